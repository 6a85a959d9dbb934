/* One node of a query against a group whose subtrees share their fronts (subtrees.h).
 *
 * The PTK's programme runs once on each front, and goes on from there only in the blocks where a
 * later child can match. Neighbouring queries often have the same leaves, as the words of a
 * sentence have in their common ancestors, so the fronts' part is remembered for a while. */

/* Finds the children that may match behind a front. Returns a fingerprint of all that the fronts'
 * part depends on. */
static uint64_t find_late_children(query_node *query, const svmtk_layout *layout,
                                   const svmtk_group *group) {
    uint64_t fingerprint = svmtk_extend((uintptr_t)group, sizeof(real));
    query->late_count = 0;
    for (uint32_t i = 0; i < query->active_count; i++) {
        const query_child *child = query->active[i];
        const svmtk_group *alike = &layout->groups[child->group];
        if (alike->has_leaf) {
            uint64_t constant = 0;
            memcpy(&constant, &child->constant, sizeof(real));
            uint64_t place = (uint64_t)child->group << 32 | child->position;
            fingerprint = svmtk_extend(svmtk_extend(fingerprint, place), constant);
        }
        if (alike->follows_a_front) {
            query->late[query->late_count++] = child;
            fingerprint = svmtk_extend(fingerprint, ~(uint64_t)child->position);
        }
    }
    return fingerprint;
}

OUTLINE void compare_fronts(query_node query, const svmtk_layout *layout, const svmtk_group *fronts,
                            real *restrict of_fronts) {
    const svmtk_block *block = layout->blocks + fronts->first_block;
    for (uint32_t first = 0; first < fronts->inner_count; first += SVMTK_BLOCK, block++) {
        const int32_t *cells = svmtk_cells_of(layout, block);
        filter_children(&query, block);
        for (uint32_t lane = 0; lane < SVMTK_BLOCK; lane += WIDTH) {
            lanes other = {.cells = cells + lane, .child_count = block->child_count};
            store(of_fronts + first + lane, partial_tree_fronts(&query, &other, first + lane));
        }
    }
}

/* Gives each subtree the value of its front. */
static void spread_fronts(const svmtk_layout *layout, const svmtk_group *group,
                          const real *of_fronts, real *restrict front_parts) {
    const svmtk_block *block = layout->blocks + group->first_block;
    for (uint32_t first = 0; first < group->inner_count; first += SVMTK_BLOCK, block++) {
        for (uint32_t lane = 0; lane < SVMTK_BLOCK; lane += WIDTH) {
            store(front_parts + first + lane,
                  pick(of_fronts, svmtk_cells_of(layout, block) + lane));
        }
    }
}

OUTLINE void add_late_children(query_node query, const svmtk_layout *layout,
                               const svmtk_group *group, real *restrict values) {
    const svmtk_block *block = layout->blocks + group->first_block;
    key_filter filter = filter_of(query.late, query.late_count);
    for (uint32_t first = 0; first < group->inner_count; first += SVMTK_BLOCK, block++) {
        if (!any_may_match(filter, block)) {
            continue;
        }
        query.active_count = 0;
        for (uint32_t i = 0; i < query.late_count; i++) {
            query.active[query.active_count] = query.late[i];
            query.active_count += may_match(query.late[i], block);
        }
        const int32_t *cells = svmtk_cells_of(layout, block);
        for (uint32_t lane = 0; lane < SVMTK_BLOCK; lane += WIDTH) {
            lanes other = {cells + STRIDE + lane, block->child_count - 1u, .follow_fronts = true,
                           .fronts = cells + lane};
            real *value = values + first + lane;
            store(value, load(value) + query.mu * partial_tree_unlimited(&query, &other));
        }
    }
}

/* False if there is no memory. */
static bool compare_by_fronts(query_node *query, const svmtk_layout *layout, key_match *match,
                              svmtk_workspace *workspace, real *values) {
    const svmtk_group *group = &layout->groups[match->group];
    const svmtk_group *fronts = &layout->groups[group->fronts];
    uint64_t fingerprint = find_late_children(query, layout, group);

    /* A value for each subtree, one for each front, and what each carries to each late child. */
    size_t subtree_lanes = (size_t)svmtk_block_count(group) * SVMTK_BLOCK;
    size_t front_lanes = (size_t)svmtk_block_count(fronts) * SVMTK_BLOCK;
    size_t bytes = (subtree_lanes + (1 + query->late_count) * front_lanes) * sizeof(real);
    bool is_known;
    real *front_parts = svmtk_recall(&workspace->fronts, fingerprint, bytes, &is_known);
    if (!front_parts) {
        return false;
    }
    real *of_fronts = front_parts + subtree_lanes;
    for (uint32_t i = 0; i < query->late_count; i++) {
        query->children[query->late[i]->position].after_fronts = of_fronts + (1 + i) * front_lanes;
    }
    if (!is_known) {
        compare_fronts(*query, layout, fronts, of_fronts);
        spread_fronts(layout, group, of_fronts, front_parts);
    }
    match->of_fronts = of_fronts;
    match->front_parts = front_parts;
    memcpy(values, front_parts, subtree_lanes * sizeof *values);
    if (query->late_count) {
        add_late_children(*query, layout, group, values);
    }
    return true;
}
