/* X(a, b) = mu * sum over pairs of equally long child subsequences of lambda^gaps * product of D.
 *
 * With E(i,j) the weight of the pairs that end at children i and j, and S its decayed prefix sum,
 *
 *   E(i,j) = D(a_i, b_j) * (1 + S(i-1,j-1))
 *   R(i,j) = E(i,j) + lambda * R(i,j-1)
 *   S(i,j) = R(i,j) + lambda * S(i-1,j)
 *
 * which covers all lengths in one pass, and never subtracts. A row i that matches in no lane only
 * decays S, so it is skipped, and the next row makes up for it.
 *
 * The columns of a shared front (engine/subtrees.h) are computed once. With f the last of them, all
 * that they add to a later E(i,j) is the term lambda^(j-1-f) * S(i-1,f) beside the 1. */

/* One row of the programme. The calls give kind and is_first as constants, for tight loops. */
INLINE vec partial_tree_row(query_child child, variation kind, bool is_first, const lanes *other,
                            vec *restrict prefix, real lambda, real skipped, vec total) {
    real decay = skipped * lambda;
    vec run = splat(0);
    vec diagonal = splat(0);
    vec carried = other->follow_fronts ? pick(child.after_fronts, other->fronts) : splat(0);
    for (uint32_t j = 0; j < other->child_count; j++) {
        vec before = splat(1);
        if (other->follow_fronts) {
            before += carried;
            carried *= lambda;
        }
        if (!is_first) {
            before += skipped * diagonal;
            diagonal = prefix[j];
        }
        vec ending = before * value_of_kind(&child, kind, other, j);
        run = ending + lambda * run;
        prefix[j] = is_first ? run : run + decay * diagonal;
        total += ending;
    }
    return total;
}

INLINE vec add_partial_tree_row(const query_node *node, uint32_t i, bool is_first,
                                const lanes *other, vec total) {
    query_child child = *node->active[i];
    real skipped = is_first ? 0 : skipped_decay(node, i);
    vec *prefix = node->programme;
    if (child.kind == ALL_ZERO) {
        return partial_tree_row(child, ALL_ZERO, is_first, other, prefix, node->lambda, skipped,
                                total);
    }
    if (child.kind == ONE_EXCEPTION) {
        return partial_tree_row(child, ONE_EXCEPTION, is_first, other, prefix, node->lambda,
                                skipped, total);
    }
    return partial_tree_row(child, VARIED, is_first, other, prefix, node->lambda, skipped, total);
}

INLINE vec partial_tree_unlimited(const query_node *node, const lanes *other) {
    vec total = add_partial_tree_row(node, 0, true, other, splat(0));
    for (uint32_t i = 1; i < node->active_count; i++) {
        total = add_partial_tree_row(node, i, false, other, total);
    }
    return total;
}

/* Returns the part of X from the fronts' columns, and keeps S(i-1,f) for each late child i. */
INLINE vec partial_tree_fronts(const query_node *node, const lanes *fronts, uint32_t first_front) {
    vec total = splat(0);
    uint32_t done = 0;
    for (uint32_t i = 0; i <= node->late_count; i++) {
        uint32_t position = i < node->late_count ? node->late[i]->position : node->child_count;
        for (; done < node->active_count && node->active[done]->position < position; done++) {
            total = done ? add_partial_tree_row(node, done, false, fronts, total)
                         : add_partial_tree_row(node, 0, true, fronts, total);
        }
        if (i < node->late_count) {
            vec carried = splat(0);
            if (done) {
                carried = node->powers[position - 1 - node->active[done - 1]->position] *
                          node->programme[fronts->child_count - 1];
            }
            store(node->late[i]->after_fronts + first_front, carried);
        }
    }
    return node->mu * total;
}

/* A cap needs E, R and S for each length p: E_p(i,j) = D(a_i, b_j) * S_(p-1)(i-1,j-1). */
OUTLINE vec partial_tree_capped(const query_node *node, const lanes *other, size_t cap) {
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
