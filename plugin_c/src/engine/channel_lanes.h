/* One item of a query against all items of a channel: adds k(query, item i) to sums[i]. */

static void add_posting(const svmtk_postings *postings, svmtk_posting list, size_t item_count,
                        real weight, real *restrict sums) {
    if (list.kind == SVMTK_DENSE) {
        const uint8_t *restrict counts = postings->counts + list.first * item_count;
        for (size_t i = 0; i < item_count; i++) {
            sums[i] += weight * (real)counts[i];
        }
        return;
    }
    const uint16_t *items = postings->items + list.first;
    if (list.kind == SVMTK_ONES) {
        for (size_t i = 0; i < list.count; i++) {
            sums[items[i]] += weight;
        }
        return;
    }
    for (size_t i = 0; i < list.count; i++) {
        sums[items[i]] += weight * (real)postings->values[list.first_value + i];
    }
}

/* Dense rows whose keys the query has a small whole number of times. They are added in 16 bits. */
#define ROWS_AT_ONCE 8
#define MOST_TIMES (UINT16_MAX / UINT8_MAX / ROWS_AT_ONCE)

typedef struct {
    const uint8_t *rows[ROWS_AT_ONCE];
    uint16_t times[ROWS_AT_ONCE];
    size_t count;
} whole_rows;

static void add_whole_rows(whole_rows own, size_t item_count, real weight, real *restrict sums) {
    for (size_t k = own.count; k < ROWS_AT_ONCE; k++) {
        own.rows[k] = own.rows[0];
        own.times[k] = 0;
    }
    for (size_t i = 0; i < item_count; i++) {
        uint16_t total = 0;
        for (size_t k = 0; k < ROWS_AT_ONCE; k++) {
            total = (uint16_t)(total + own.times[k] * own.rows[k][i]);
        }
        sums[i] += weight * (real)total;
    }
}

OUTLINE void add_bag(const svmtk_factor *factor, const svmtk_item *item,
                     const svmtk_channel *channel, real *sums) {
    const svmtk_postings *postings = &channel->postings;
    if (postings->panel.dimensions == (size_t)postings->keys.count) {
        return;
    }
    for (uint32_t i = 0; i < item->bag_count; i++) {
        svmtk_table_prefetch(&postings->keys, item->bag[i].key);
    }
    whole_rows whole = {0};
    for (uint32_t i = 0; i < item->bag_count; i++) {
        int32_t number = svmtk_table_find(&postings->keys, item->bag[i].key);
        if (number < 0 || postings->lists[number].kind == SVMTK_IN_PANEL) {
            continue;
        }
        svmtk_posting list = postings->lists[number];
        double value = item->bag[i].value;
        if (list.kind != SVMTK_DENSE || value < 0 || value > MOST_TIMES || value != (int)value) {
            add_posting(postings, list, channel->count, (real)(factor->bag_weight * value), sums);
            continue;
        }
        if (whole.count == ROWS_AT_ONCE) {
            add_whole_rows(whole, channel->count, (real)factor->bag_weight, sums);
            whole.count = 0;
        }
        whole.rows[whole.count] = postings->counts + list.first * channel->count;
        whole.times[whole.count++] = (uint16_t)value;
    }
    if (whole.count) {
        add_whole_rows(whole, channel->count, (real)factor->bag_weight, sums);
    }
}

/* Removes the products with a panel from the front of all products. */
static const real *take_products(const real **products, const svmtk_panel *panel) {
    *products += panel->width;
    return *products - panel->width;
}

/* Finds the group of each node, and returns the number of values to keep. */
static size_t match_keys(const svmtk_item *item, const svmtk_layout *layout, const real **products,
                         key_match *found) {
    size_t value_count = 0;
    for (uint32_t i = 0; i < item->node_count; i++) {
        int32_t number = svmtk_table_find(&layout->keys, item->nodes[i].key);
        found[i] = (key_match){0};
        if (number >= 0) {
            const svmtk_group *group = &layout->groups[number];
            const svmtk_panel *words = svmtk_word_panel(layout, number, &item->nodes[i]);
            uint32_t count = group->inner_count + group->has_leaf;
            found[i] = (key_match){.first_id = group->first_id,
                                   .id_count = count,
                                   .group = (uint32_t)number,
                                   .first_value = value_count,
                                   .cosines = words ? take_products(products, words) : NULL};
            if (item->nodes[i].recurrence != SVMTK_LEAF) {
                value_count += (count + SVMTK_BLOCK - 1) / SVMTK_BLOCK * SVMTK_BLOCK;
            }
        }
    }
    return value_count;
}

/* X between the selected node and each inner subtree of its group. */
INLINE void compare_blocks(svmtk_recurrence recurrence, query_node query,
                           const svmtk_layout *layout, const svmtk_group *group,
                           const real *cosines, real *restrict values) {
    const svmtk_block *block = layout->blocks + group->first_block;
    uint32_t count = group->inner_count;
    key_filter filter = filter_of(query.active, query.active_count);
    for (uint32_t first = 0; first < count; first += SVMTK_BLOCK, block++) {
        if (recurrence == SVMTK_PARTIAL_TREE && !any_may_match(filter, block)) {
            memset(values + first, 0, SVMTK_BLOCK * sizeof *values);
            continue;
        }
        const int32_t *cells = svmtk_cells_of(layout, block);
        filter_children(&query, block);
        for (uint32_t lane = 0; lane < SVMTK_BLOCK; lane += WIDTH) {
            lanes other = {cells + lane, block->child_count, block->attribute_count,
                           .cosines = cosines ? cosines + first + lane : NULL};
            bool is_used = !lane || first + lane < count;
            store(values + first + lane,
                  is_used ? run_recurrence(recurrence, &query, &other) : splat(0));
        }
    }
}

/* The commonest recurrences get a loop of their own, without a choice in it. */
OUTLINE bool compare_group(svmtk_recurrence recurrence, query_node *query,
                           const svmtk_layout *layout, key_match *match, svmtk_workspace *workspace,
                           real *values) {
    const svmtk_group *group = &layout->groups[match->group];
    if (group->fronts) {
        if (!compare_by_fronts(query, layout, match, workspace, values)) {
            return false;
        }
    } else if (recurrence == SVMTK_PARTIAL_TREE) {
        compare_blocks(SVMTK_PARTIAL_TREE, *query, layout, group, NULL, values);
    } else if (recurrence == SVMTK_SMOOTHED_TREE) {
        compare_blocks(SVMTK_SMOOTHED_TREE, *query, layout, group, match->cosines, values);
    } else if (recurrence == SVMTK_DEPENDENCY_NODE) {
        compare_blocks(SVMTK_DEPENDENCY_NODE, *query, layout, group, match->cosines, values);
    } else {
        compare_blocks(recurrence, *query, layout, group, match->cosines, values);
    }
    if (group->has_leaf) {
        values[group->inner_count] = (real)(query->factor->leaf - query->factor->base);
    }
    return true;
}

/* From a cosine for each distinct word of the group to one for each subtree, kept in room. */
static void spread_cosines(const svmtk_layout *layout, key_match *match, real *restrict room) {
    const uint32_t *words = match->cosines ? layout->words[match->group].lanes : NULL;
    for (uint32_t i = 0; words && i < match->id_count; i += WIDTH) {
        ids at;
        memcpy(&at, words + i, sizeof at);
        store(room + i, gather(below(at, UINT32_MAX), match->cosines, at));
    }
    match->cosines = words ? room : match->cosines;
}

static void find_variation(key_match *match, const real *values) {
    for (uint32_t i = 0; i < match->id_count && match->kind != VARIED; i++) {
        if (i % WIDTH == 0 && i + WIDTH <= match->id_count && is_zero(load(values + i))) {
            i += WIDTH - 1;
        } else if (values[i] != 0) {
            match->kind = match->kind == ALL_ZERO ? ONE_EXCEPTION : VARIED;
            match->exception = i;
        }
    }
}

static void add_occurrences(const svmtk_layout *layout, const svmtk_block *first,
                            const svmtk_block *end, const real *restrict totals,
                            real *restrict sums) {
    const uint16_t *items = layout->occurrence_items;
    const uint32_t *subtrees = layout->occurrence_subtrees;
#pragma GCC unroll 4
    for (size_t i = first->first_occurrence; i < end->first_occurrence; i++) {
        sums[items[i]] += totals[subtrees[i]];
    }
}

INLINE bool has_only_zeros(const real *block) {
    bool found = true;
    for (uint32_t lane = 0; lane < SVMTK_BLOCK; lane += WIDTH) {
        found &= is_zero(load(block + lane));
    }
    return found;
}

/* Hands the totals of a group's subtrees to the items that have them, but for blocks of zeros. */
static void spread_group(const svmtk_layout *layout, const svmtk_group *group, const real *totals,
                         real *sums) {
    const svmtk_block *block = layout->blocks + group->first_block;
    const svmtk_block *waiting = block;
    for (uint32_t first = 0; first < group->inner_count; first += SVMTK_BLOCK, block++) {
        if (has_only_zeros(totals + first)) {
            add_occurrences(layout, waiting, block, totals, sums);
            waiting = block + 1;
        }
    }
    add_occurrences(layout, waiting, block, totals, sums);
}

/* A value against one subtree goes to that subtree's occurrences alone. */
static void spread_exception(const svmtk_layout *layout, const key_match *match, real value,
                             real *sums) {
    const svmtk_group *group = &layout->groups[match->group];
    if (match->exception < group->inner_count) {
        const svmtk_block *block =
            layout->blocks + group->first_block + match->exception / SVMTK_BLOCK;
        for (size_t i = block->first_occurrence; i < block[1].first_occurrence; i++) {
            if (layout->occurrence_subtrees[i] == match->exception) {
                sums[layout->occurrence_items[i]] += value;
            }
        }
    }
}

/* The sum over node i and the later nodes with the same exception, which are then done with.
 * Spreading n copies one by one would make n * n additions, too many for single precision. */
static real take_exceptions(const svmtk_item *item, uint32_t i, key_match *found,
                            const real *values) {
    double sum = 0;
    for (uint32_t j = i; j < item->node_count && item->nodes[j].key == item->nodes[i].key; j++) {
        if (item->nodes[j].is_counted && found[j].kind == ONE_EXCEPTION &&
            found[j].exception == found[i].exception) {
            sum += values[found[j].first_value + found[j].exception];
            found[j].kind = ALL_ZERO;
        }
    }
    return (real)sum;
}

/* The query's counted nodes with one key are summed first, so that a group is spread only once. */
OUTLINE void spread_values(const svmtk_factor *factor, const svmtk_item *item,
                           const svmtk_layout *layout, key_match *found, const real *values,
                           real *restrict totals, real *sums) {
    real weight = (real)factor->node_weight;
    bool has_totals = false;
    for (uint32_t i = 0; i < item->node_count; i++) {
        const svmtk_group *group = &layout->groups[found[i].group];
        const real *own = values + found[i].first_value;
        real offset = (real)offset_of(factor, &item->nodes[i]);
        bool counts = found[i].id_count && item->nodes[i].is_counted;
        if (counts && offset == 0 && found[i].kind == ONE_EXCEPTION) {
            real value = weight * take_exceptions(item, i, found, values);
            spread_exception(layout, &found[i], value, sums);
        } else if (counts && (offset != 0 || found[i].kind == VARIED)) {
            for (uint32_t j = 0; j < svmtk_block_count(group) * SVMTK_BLOCK; j += WIDTH) {
                vec before = has_totals ? load(totals + j) : splat(0);
                store(totals + j, before + weight * (load(own + j) + offset));
            }
            has_totals = true;
        }
        if (has_totals &&
            (i + 1 == item->node_count || item->nodes[i + 1].key != item->nodes[i].key)) {
            spread_group(layout, group, totals, sums);
            has_totals = false;
        }
    }
}

/* One item of a query against a layout. */
typedef struct {
    const svmtk_item *item;
    const svmtk_layout *layout;
    svmtk_workspace *workspace;
    query_node query;
    key_match *found;
    real *values;
    real *scratch; /* for any one group */
} comparison;

static bool begin_comparison(const svmtk_factor *factor, const real **products, comparison *both) {
    const svmtk_layout *layout = both->layout;
    svmtk_workspace *workspace = both->workspace;
    both->found = svmtk_reserve(&workspace->matches, both->item->node_count, sizeof *both->found);
    if (!both->found || !begin_query(factor, both->item, layout->widest, workspace, &both->query)) {
        return false;
    }
    size_t value_count = match_keys(both->item, layout, products, both->found);
    both->values = svmtk_reserve_aligned(&workspace->values, value_count, sizeof(real));
    both->scratch = svmtk_reserve_aligned(&workspace->totals, layout->largest_group + SVMTK_BLOCK,
                                          sizeof(real));
    return both->values && both->scratch;
}

/* X between one node, whose children are done, and the subtrees with its key. */
INLINE bool compare_node(comparison *both, uint32_t number) {
    const svmtk_node *node = &both->item->nodes[number];
    key_match *match = &both->found[number];
    if (!match->id_count || node->recurrence == SVMTK_LEAF) {
        return true;
    }
    real *values = both->values + match->first_value;
    select_node(&both->query, both->item, node, both->found, both->values);
    spread_cosines(both->layout, match, both->scratch);
    if (!compare_group(node->recurrence, &both->query, both->layout, match, both->workspace,
                       values)) {
        return false;
    }
    find_variation(match, values);
    return true;
}

static bool add_nodes(const svmtk_factor *factor, const svmtk_item *item,
                      const svmtk_layout *layout, const real **products, svmtk_workspace *workspace,
                      real *sums) {
    comparison both = {.item = item, .layout = layout, .workspace = workspace};
    bool ok = begin_comparison(factor, products, &both);
    for (uint32_t i = 0; ok && i < item->node_count; i++) {
        ok = compare_node(&both, item->nodes[i].in_order);
    }
    if (ok) {
        spread_values(factor, item, layout, both.found, both.values, both.scratch, sums);
    }
    return ok;
}
