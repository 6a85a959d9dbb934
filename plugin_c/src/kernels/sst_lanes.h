/* Between equal productions, X(a, b) = lambda * product over child positions i of f(i). */

/* f(i) = sigma + D(a_i, b_i) if the children's productions are equal, and 1 otherwise. */
INLINE vec subset_tree(const query_node *node, const lanes *other) {
    real sigma = (real)node->factor->sigma;
    vec product = splat(node->lambda);
    for (uint32_t i = 0; i < node->active_count; i++) {
        const query_child *child = node->active[i];
        vec stop_here = 1 + keep(matches(child, other, child->position), splat(sigma - 1));
        product *= stop_here + child_value(child, other, child->position);
    }
    return product;
}

/* f(i) = 1 if either child is a leaf, and D(a_i, b_i) otherwise. */
INLINE vec subtree(const query_node *node, const lanes *other) {
    vec product = splat(node->lambda);
    for (uint32_t i = 0; i < node->child_count; i++) {
        if (node->cells[i] != SVMTK_NO_NODE) {
            lane_mask is_leaf = equal(cell(other, i), (uint32_t)SVMTK_NO_NODE);
            product *= keep(is_leaf, splat(1)) + child_value(&node->children[i], other, i);
        }
    }
    return product;
}
