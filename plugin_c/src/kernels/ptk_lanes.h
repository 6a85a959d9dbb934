/* X(a, b) = mu * sum over pairs of equally long child subsequences of lambda^gaps * product of D.
 *
 * With E(i,j) the weight of the pairs that end at children i and j, and S its decayed prefix sum,
 *
 *   E(i,j) = D(a_i, b_j) * (1 + S(i-1,j-1))
 *   R(i,j) = E(i,j) + lambda * R(i,j-1)
 *   S(i,j) = R(i,j) + lambda * S(i-1,j)
 *
 * which covers all lengths in one pass, and never subtracts. A row i that matches in no lane only
 * decays S, so it is skipped, and the next row makes up for it. */

/* One row of the programme. is_leaf is a constant at each call, which gives two tight loops. */
INLINE vec partial_tree_row(const query_child *child, bool is_leaf, const lanes *other, vec *prefix,
                            real lambda, real skipped, vec total) {
    real decay = skipped * lambda;
    vec run = splat(0);
    vec diagonal = splat(0);
    for (uint32_t j = 0; j < other->child_count; j++) {
        vec longer = 1 + skipped * diagonal;
        vec ending = is_leaf ? keep(matches(child, other, j), child->constant * longer)
                             : inner_value(child, other, j) * longer;
        diagonal = prefix[j];
        run = ending + lambda * run;
        prefix[j] = run + decay * diagonal;
        total += ending;
    }
    return total;
}

INLINE vec partial_tree_unlimited(const query_node *node, const lanes *other) {
    vec *prefix = node->programme;
    vec total = splat(0);
    for (uint32_t j = 0; j < other->child_count; j++) {
        prefix[j] = splat(0);
    }
    for (uint32_t i = 0; i < node->active_count; i++) {
        const query_child *child = node->active[i];
        real skipped = skipped_decay(node, i);
        total = child->values
                    ? partial_tree_row(child, false, other, prefix, node->lambda, skipped, total)
                    : partial_tree_row(child, true, other, prefix, node->lambda, skipped, total);
    }
    return total;
}

/* A cap needs E, R and S for each length p: E_p(i,j) = D(a_i, b_j) * S_(p-1)(i-1,j-1). */
static vec partial_tree_capped(const query_node *node, const lanes *other, size_t cap) {
    vec *run = node->programme;
    vec *diagonal = run + cap;
    vec *prefixes = diagonal + cap;
    vec total = splat(0);
    memset(prefixes, 0, cap * other->child_count * sizeof *prefixes);
    for (uint32_t i = 0; i < node->active_count; i++) {
        real skipped = skipped_decay(node, i);
        memset(run, 0, 2 * cap * sizeof *run);
        for (uint32_t j = 0; j < other->child_count; j++) {
            vec value = child_value(node->active[i], other, j);
            vec *prefix = &prefixes[j * cap];
            vec shorter = splat(1);
            for (size_t p = 0; p < cap; p++) {
                vec ending = value * shorter;
                shorter = diagonal[p];
                diagonal[p] = skipped * prefix[p];
                run[p] = ending + node->lambda * run[p];
                prefix[p] = run[p] + node->lambda * diagonal[p];
                total += ending;
            }
        }
    }
    return total;
}

INLINE vec partial_tree(const query_node *node, const lanes *other) {
    uint32_t cap = (uint32_t)node->factor->cap;
    if (!node->active_count) {
        return splat(0);
    }
    if (cap && cap < node->active_count && cap < other->child_count) {
        return node->mu * partial_tree_capped(node, other, cap);
    }
    return node->mu * partial_tree_unlimited(node, other);
}
