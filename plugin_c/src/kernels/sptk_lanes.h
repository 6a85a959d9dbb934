/* D(a, b) = similarity(a, b) * the PTK's D(a, b), for two words. */

/* Words that have attributes follow KeLP's rule (sptk.c): a clipped cosine. */
INLINE vec smoothing(const query_node *node, const lanes *other) {
    if (!node->attribute_count) {
        return word_similarity(node, other);
    }
    double least = node->factor->least_cosine;
    vec cosine = cosines(other);
    vec similarity = keep(at_least(cosine, splat(least > 0 ? (real)least : 0)), cosine);
    if (node->attribute_count > 1) {
        similarity *= equal_attribute(node, other, 1);
    }
    vec is_same = equal_attribute(node, other, 0);
    return is_same + (1 - is_same) * similarity;
}

INLINE vec smoothed_tree(const query_node *node, const lanes *other) {
    vec similarity = smoothing(node, other);
    vec leaf = splat((real)node->factor->leaf);
    if (!node->child_count || !other->child_count) {
        return similarity * leaf;
    }
    lane_mask is_leaf = equal(cell(other, 0), (uint32_t)SVMTK_NO_NODE);
    lane_mask is_inner = below(cell(other, 0), (uint32_t)SVMTK_NO_NODE);
    vec inner = (real)node->factor->base + partial_tree(node, other);
    return similarity * (keep(is_leaf, leaf) + keep(is_inner, inner));
}
