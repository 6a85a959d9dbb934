/* Delta(s, t) = sim(s, t) + C(children of s, children of t), with C in O(mn).
 *
 * Of the subsequence pairs that end at children i and j, let W(i,j) be the total weight and V(i,j)
 * the weighted sum of node kernels. Both are 0 unless the two children match, and otherwise
 *
 *   W(i,j) = lambda^2 * (1 + SW(i-1,j-1))
 *   V(i,j) = lambda^2 * SV(i-1,j-1) + Delta(s_i, t_j) * W(i,j)
 *
 * SW and SV are their prefix sums, decayed as in ptk_lanes.h, and C is the sum of all V. */

typedef struct {
    vec weight;
    vec value;
} weighted;

/* One row, over the columns from first up to end. A subsequence may begin in any of them if
 * may_begin is 1, and in none if it is 0. Returns the sum of V. */
INLINE vec subsequence_row(const query_child *child, const lanes *other, uint32_t first,
                           uint32_t end, weighted *prefix, real lambda, real skipped,
                           real may_begin) {
    real square = lambda * lambda;
    weighted run = {splat(0), splat(0)};
    weighted diagonal = run;
    vec total = splat(0);
    for (uint32_t j = first; j < end; j++) {
        lane_mask is_match = matches(child, other, j);
        vec weight = keep(is_match, square * may_begin + square * skipped * diagonal.weight);
        vec value = keep(is_match, square * skipped * diagonal.value) +
                    child_value(child, other, j) * weight;
        diagonal = prefix[j];
        run.weight = weight + lambda * run.weight;
        run.value = value + lambda * run.value;
        prefix[j].weight = run.weight + lambda * skipped * diagonal.weight;
        prefix[j].value = run.value + lambda * skipped * diagonal.value;
        total += value;
    }
    return total;
}

INLINE vec dependency_node(const query_node *node, const lanes *other) {
    vec total = splat(node->matching_features);
    for (uint32_t i = 0; i < node->attribute_count && i < other->attribute_count; i++) {
        total += equal_attribute(node, other, i);
    }
    if (other->cosines) {
        total += (real)node->factor->word_weight * word_similarity(node, other);
    }
    weighted *prefix = (weighted *)node->programme;
    for (uint32_t j = 0; j < other->child_count && node->active_count; j++) {
        prefix[j] = (weighted){splat(0), splat(0)};
    }
    for (uint32_t i = 0; i < node->active_count; i++) {
        total += subsequence_row(node->active[i], other, 0, other->child_count, prefix,
                                 node->lambda, skipped_decay(node, i), 1);
    }
    return total;
}

/* The pairs of path subsequences that begin exactly at nodes i and j and span at most q nodes. */
INLINE vec path_window(const query_node *node, const lanes *other, uint32_t i, uint32_t j) {
    uint32_t window = (uint32_t)node->factor->window;
    uint32_t end = j + window < other->child_count ? j + window : other->child_count;
    weighted *prefix = (weighted *)node->programme;
    prefix[j] = (weighted){splat(0), splat(0)};
    vec total = subsequence_row(&node->children[i], other, j, j + 1, prefix, node->mu, 1, 1);
    for (uint32_t column = j + 1; column < end; column++) {
        prefix[column].weight = node->mu * prefix[column - 1].weight;
        prefix[column].value = node->mu * prefix[column - 1].value;
    }
    for (uint32_t row = i + 1; row < i + window && row < node->child_count; row++) {
        total += subsequence_row(&node->children[row], other, j, end, prefix, node->mu, 1, 0);
    }
    return total;
}

/* Equation 5, for two nodes whose children are the nodes of the paths, in O(mnq^2). */
static vec dependency_path(const query_node *node, const lanes *other) {
    vec total = splat(0);
    for (uint32_t i = 0; i < node->active_count; i++) {
        for (uint32_t j = 0; j < other->child_count; j++) {
            if (any(matches(node->active[i], other, j))) {
                total += path_window(node, other, node->active[i]->position, j);
            }
        }
    }
    return total;
}
