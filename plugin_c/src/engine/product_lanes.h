/* The dense part of some queries' rows, as matrix products: the cosines of their words with those
 * of the same key, and the dot products of their dense features. A panel is too large for a core's
 * cache, so each of its blocks is loaded once for all queries.
 *
 * Every sum runs over the dimensions in order, so it does not depend on the queries beside it. */

/* How many vectors of the queries meet two registers of a panel. Their sums fill the others. */
#define TILE (VECTOR_BITS == 512 ? 12 : 6)

/* How far ahead a panel is fetched. */
#define PREFETCH_BYTES 2048

/* More products than these wait for the next round. */
#define PRODUCTS_PER_ROUND (1 << 20)

/* One vector of a query against one panel. */
typedef struct {
    const svmtk_panel *panel;
    const svmtk_item *item;
    const svmtk_node *node;         /* whose word it is, or NULL for the item's bag */
    const svmtk_postings *postings; /* which number the bag's dense keys */
    size_t first_lane; /* the same in all requests for a panel; earlier products are 0 */
    size_t first_product;
} request;

typedef struct {
    svmtk_buffer *requests;
    size_t first_column;
    size_t request_count;
    size_t product_count;
} plan;

static bool add_request(plan *round, request next) {
    if (!next.panel) {
        return true;
    }
    request *requests = svmtk_reserve(round->requests, round->request_count + 1, sizeof next);
    if (requests) {
        next.first_product = round->product_count;
        requests[round->request_count++] = next;
        round->product_count += next.panel->width;
    }
    return requests;
}

/* In the order in which add_item takes the products. */
static bool plan_item(plan *round, const svmtk_item *item, const svmtk_channel *channel) {
    const svmtk_postings *postings = &channel->postings;
    const svmtk_panel *dense = postings->panel.width ? &postings->panel : NULL;
    size_t first_lane = channel->is_one_each && round->first_column < channel->count
                            ? round->first_column / SVMTK_BLOCK * SVMTK_BLOCK
                            : 0;
    bool ok = add_request(round, (request){dense, item, NULL, postings, first_lane, 0});
    for (uint32_t i = 0; ok && item->word_count && i < item->node_count; i++) {
        const svmtk_node *node = &item->nodes[i];
        int32_t group = svmtk_table_find(&channel->layout.keys, node->key);
        const svmtk_panel *words = svmtk_word_panel(&channel->layout, group, node);
        ok = add_request(round, (request){words, item, node, NULL, 0, 0});
    }
    return ok;
}

static bool plan_query(plan *round, const svmtk_kernel *kernel, const svmtk_shard *shard,
                       const svmtk_example *query) {
    for (size_t factor = 0; factor < kernel->factor_count; factor++) {
        const svmtk_shard_factor *part = &shard->factors[factor];
        for (uint32_t i = query->first_item[factor]; i < query->first_item[factor + 1]; i++) {
            const svmtk_item *item = &query->items[i];
            if (item->channel < part->channel_count &&
                !plan_item(round, item, &part->channels[item->channel])) {
                return false;
            }
        }
    }
    return true;
}

/* The vectors of a tile are interleaved, so this one's values lie `step` apart. */
static void pack(const request *from, real *restrict to, size_t step) {
    const svmtk_item *item = from->item;
    if (from->node) {
        const float *values = svmtk_word_values(item, from->node);
        double scale = svmtk_word_of(item, from->node)->scale;
        for (size_t i = 0; i < item->dimensions; i++) {
            to[i * step] = (real)(values[i] * scale);
        }
        return;
    }
    for (size_t i = 0; i < from->panel->dimensions; i++) {
        to[i * step] = 0;
    }
    for (uint32_t i = 0; i < item->bag_count; i++) {
        int64_t dimension = svmtk_dimension_of(from->postings, item->bag[i].key, i);
        if (dimension >= 0) {
            to[(size_t)dimension * step] = (real)item->bag[i].value;
        }
    }
}

/* A tile against the lanes from first on, and the next ones if there are any. The calls give size
 * and has_doubles as constants, so that the sums stay in registers. */
INLINE void multiply_tile(const request *tile, size_t size, const real *restrict packed,
                          size_t first, bool has_doubles, real *restrict products) {
    const svmtk_panel *panel = tile->panel;
    size_t value_bytes = has_doubles ? sizeof(double) : sizeof(float);
    size_t lane[2] = {first, first + WIDTH < panel->width ? first + WIDTH : first};
    const char *values[2];
    vec sums[2][TILE];
    for (size_t j = 0; j < 2; j++) {
        values[j] =
            (const char *)panel->values + svmtk_panel_place(panel, lane[j], 0) * value_bytes;
        UNROLLED for (size_t i = 0; i < size; i++) {
            sums[j][i] = splat(0);
        }
    }
    for (size_t k = panel->dimensions; k; k--, packed += size) {
        vec theirs[2];
        UNROLLED for (size_t j = 0; j < 2; j++) {
            const void *at = values[j];
            theirs[j] = has_doubles ? load_doubles(at) : load_floats(at);
            __builtin_prefetch(values[j] + PREFETCH_BYTES);
            values[j] += SVMTK_BLOCK * value_bytes;
        }
        __builtin_prefetch(packed + PREFETCH_BYTES / 2 / sizeof(real));
        UNROLLED for (size_t i = 0; i < size; i++) {
            sums[0][i] += packed[i] * theirs[0];
            sums[1][i] += packed[i] * theirs[1];
        }
    }
    UNROLLED for (size_t j = 0; j < 2; j++) {
        vec scale = panel->scales ? load_doubles(panel->scales + lane[j]) : splat(1);
        vec missing = keep(at_least(splat(0), scale), splat(SVMTK_NO_COSINE));
        UNROLLED for (size_t i = 0; i < size; i++) {
            store(products + tile[i].first_product + lane[j], sums[j][i] * scale + missing);
        }
    }
}

/* Only in a function of its own does a whole tile get all the registers. */
OUTLINE void multiply_whole_tile(const request *tile, const real *packed, size_t first,
                                 real *products) {
    if (tile->panel->has_doubles) {
        multiply_tile(tile, TILE, packed, first, true, products);
    } else {
        multiply_tile(tile, TILE, packed, first, false, products);
    }
}

static size_t tile_size(size_t left) {
    return left >= TILE ? TILE : left >= 8 ? 8 : left >= 4 ? 4 : left >= 2 ? 2 : 1;
}

INLINE void multiply_lanes(const request *requests, size_t count, const real *packed, size_t first,
                           bool has_doubles, real *products) {
    for (size_t i = 0, size; i < count; i += size) {
        const real *tile = packed + i * requests->panel->dimensions;
        size = tile_size(count - i);
        if (size == TILE) {
            multiply_whole_tile(requests + i, tile, first, products);
        } else if (TILE > 8 && size == 8) {
            multiply_tile(requests + i, 8, tile, first, has_doubles, products);
        } else if (size == 4) {
            multiply_tile(requests + i, 4, tile, first, has_doubles, products);
        } else if (size == 2) {
            multiply_tile(requests + i, 2, tile, first, has_doubles, products);
        } else {
            multiply_tile(requests + i, 1, tile, first, has_doubles, products);
        }
    }
}

OUTLINE bool multiply_panel(const request *requests, size_t count, svmtk_workspace *workspace,
                            real *products) {
    const svmtk_panel *panel = requests->panel;
    real *packed = svmtk_reserve(&workspace->packed, count * panel->dimensions, sizeof *packed);
    if (!packed) {
        return false;
    }
    for (size_t i = 0, size; i < count; i += size) {
        size = tile_size(count - i);
        for (size_t j = 0; j < size; j++) {
            pack(&requests[i + j], packed + i * panel->dimensions + j, size);
            memset(products + requests[i + j].first_product, 0,
                   requests->first_lane * sizeof(real));
        }
    }
    for (size_t first = requests->first_lane; first < panel->width; first += 2 * WIDTH) {
        if (panel->has_doubles) {
            multiply_lanes(requests, count, packed, first, true, products);
        } else {
            multiply_lanes(requests, count, packed, first, false, products);
        }
    }
    return true;
}

static int compare_panels(const void *first, const void *second) {
    uintptr_t a = (uintptr_t)((const request *)first)->panel;
    uintptr_t b = (uintptr_t)((const request *)second)->panel;
    return (a > b) - (a < b);
}

/* The products for the first *count rows, end to end, or NULL if there is no memory. Lowers *count
 * to what one round takes. */
static const real *multiply(const svmtk_kernel *kernel, const svmtk_shard *shard,
                            const svmtk_row *rows, size_t *count, svmtk_workspace *workspace) {
    plan round = {.requests = &workspace->requests, .first_column = rows->first_column};
    for (size_t i = 0; shard->has_panels && i < *count; i++) {
        if (!plan_query(&round, kernel, shard, rows[i].query)) {
            return NULL;
        }
        *count = round.product_count < PRODUCTS_PER_ROUND ? *count : i + 1;
    }
    real *products = svmtk_reserve_aligned(&workspace->products, round.product_count, sizeof(real));
    request *requests = workspace->requests.data;
    if (round.request_count) {
        qsort(requests, round.request_count, sizeof *requests, compare_panels);
    }
    for (size_t first = 0, end = 0; products && first < round.request_count; first = end) {
        while (end < round.request_count && requests[end].panel == requests[first].panel) {
            end++;
        }
        if (!multiply_panel(requests + first, end - first, workspace, products)) {
            return NULL;
        }
    }
    return products;
}
