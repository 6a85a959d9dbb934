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

INLINE bool may_match(const query_child *child, const svmtk_block *block) {
    return block->filter[child->filter_word] & child->filter_mask;
}

INLINE void filter_children(query_node *query, const svmtk_block *block) {
    const query_child **next = query->active;
    for (const query_child *child = query->children; child < query->children + query->child_count;
         child++) {
        *next = child;
        next += may_match(child, block);
    }
    query->active_count = (uint32_t)(next - query->active);
}

/* X between the selected node and each inner subtree of its group. */
INLINE void compare_blocks(svmtk_recurrence recurrence, query_node query,
                           const svmtk_layout *layout, const svmtk_group *group,
                           const real *cosines, real *restrict values) {
    const svmtk_block *block = layout->blocks + group->first_block;
    const int32_t *all_cells = layout->cells;
    uint32_t count = group->inner_count;
    for (uint32_t first = 0; first < count; first += SVMTK_BLOCK, block++) {
        const int32_t *cells = all_cells + (size_t)block->first_column * SVMTK_BLOCK;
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

INLINE void filter_late_children(query_node *query, const svmtk_block *block) {
    query->active_count = 0;
    for (uint32_t i = 0; i < query->late_count; i++) {
        query->active[query->active_count] = query->late[i];
        query->active_count += may_match(query->late[i], block);
    }
}

/* Finds the late children, and makes room for the fronts' totals and for what they carry over. */
static real *prepare_fronts(query_node *query, const svmtk_layout *layout,
                            const svmtk_group *fronts, svmtk_workspace *workspace) {
    size_t stride = (size_t)svmtk_block_count(fronts) * SVMTK_BLOCK;
    real *totals = svmtk_reserve_aligned(&workspace->fronts, (query->child_count + 1) * stride,
                                         sizeof *totals);
    query->late_count = 0;
    for (uint32_t i = 0; totals && i < query->child_count; i++) {
        query_child *child = &query->children[i];
        if (child->id_count && layout->groups[child->group].follows_a_front) {
            query->late[query->late_count++] = child;
            child->after_fronts = totals + query->late_count * stride;
        }
    }
    return totals;
}

OUTLINE void compare_fronts(query_node query, const svmtk_layout *layout, const svmtk_group *fronts,
                            real *restrict totals) {
    const svmtk_block *block = layout->blocks + fronts->first_block;
    for (uint32_t first = 0; first < fronts->inner_count; first += SVMTK_BLOCK, block++) {
        const int32_t *cells = layout->cells + (size_t)block->first_column * SVMTK_BLOCK;
        filter_children(&query, block);
        for (uint32_t lane = 0; lane < SVMTK_BLOCK; lane += WIDTH) {
            lanes other = {.cells = cells + lane, .child_count = block->child_count};
            store(totals + first + lane, partial_tree_fronts(&query, &other, first + lane));
        }
    }
}

OUTLINE void compare_behind_fronts(query_node query, const svmtk_layout *layout,
                                   const svmtk_group *group, const real *totals,
                                   real *restrict values) {
    const svmtk_block *block = layout->blocks + group->first_block;
    for (uint32_t first = 0; first < group->inner_count; first += SVMTK_BLOCK, block++) {
        const int32_t *cells = layout->cells + (size_t)block->first_column * SVMTK_BLOCK;
        filter_late_children(&query, block);
        for (uint32_t lane = 0; lane < SVMTK_BLOCK; lane += WIDTH) {
            lanes other = {cells + STRIDE + lane, block->child_count - 1u, .follow_fronts = true,
                           .fronts = cells + lane};
            store(values + first + lane, partial_tree_behind(&query, &other, totals));
        }
    }
}

/* The commonest recurrences get a loop of their own, without a choice in it. */
OUTLINE bool compare_group(svmtk_recurrence recurrence, query_node *query,
                           const svmtk_layout *layout, const key_match *match,
                           svmtk_workspace *workspace, real *values) {
    const svmtk_group *group = &layout->groups[match->group];
    if (group->fronts) {
        const svmtk_group *fronts = &layout->groups[group->fronts];
        real *totals = prepare_fronts(query, layout, fronts, workspace);
        if (!totals) {
            return false;
        }
        compare_fronts(*query, layout, fronts, totals);
        compare_behind_fronts(*query, layout, group, totals, values);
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

/* Hands the totals of a group's subtrees to the items that have them, but for blocks of zeros. */
static void spread_group(const svmtk_layout *layout, const svmtk_group *group, const real *totals,
                         real *sums) {
    const svmtk_block *block = layout->blocks + group->first_block;
    const svmtk_block *waiting = block;
    for (uint32_t first = 0; first < group->inner_count; first += SVMTK_BLOCK, block++) {
        bool has_only_zeros = true;
        for (uint32_t lane = 0; lane < SVMTK_BLOCK; lane += WIDTH) {
            has_only_zeros &= is_zero(load(totals + first + lane));
        }
        if (has_only_zeros) {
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

typedef struct {
    key_match *found;
    real *values;
    real *scratch; /* for any one group */
} node_values;

/* X between each node of the item and the subtrees with its key. */
static bool compare_nodes(const svmtk_factor *factor, const svmtk_item *item,
                          const svmtk_layout *layout, const real **products,
                          svmtk_workspace *workspace, node_values *compared) {
    query_node query;
    key_match *found = svmtk_reserve(&workspace->matches, item->node_count, sizeof *found);
    if (!found || !begin_query(factor, item, layout->widest, workspace, &query)) {
        return false;
    }
    size_t value_count = match_keys(item, layout, products, found);
    real *values = svmtk_reserve_aligned(&workspace->values, value_count, sizeof(real));
    real *totals = svmtk_reserve_aligned(&workspace->totals, layout->largest_group + SVMTK_BLOCK,
                                         sizeof(real));
    if (!values || !totals) {
        return false;
    }
    for (uint32_t i = 0; i < item->node_count; i++) {
        const svmtk_node *node = &item->nodes[item->nodes[i].in_order];
        key_match *match = &found[item->nodes[i].in_order];
        if (match->id_count && node->recurrence != SVMTK_LEAF) {
            real *own = values + match->first_value;
            select_node(&query, item, node, found, values);
            spread_cosines(layout, match, totals);
            if (!compare_group(node->recurrence, &query, layout, match, workspace, own)) {
                return false;
            }
            find_variation(match, own);
        }
    }
    *compared = (node_values){found, values, totals};
    return true;
}

static bool add_nodes(const svmtk_factor *factor, const svmtk_item *item,
                      const svmtk_layout *layout, const real **products, svmtk_workspace *workspace,
                      real *sums) {
    node_values compared;
    if (!compare_nodes(factor, item, layout, products, workspace, &compared)) {
        return false;
    }
    spread_values(factor, item, layout, compared.found, compared.values, compared.scratch, sums);
    return true;
}
