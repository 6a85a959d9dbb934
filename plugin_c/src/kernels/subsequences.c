/* Three ways to the child subsequence kernel C(s, t) of Reichartz, Korte and Paass (2009). */
#include "subsequences.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../base/error.h"

typedef struct {
    const svmtk_factor *factor;
    const svmtk_item *a;
    const svmtk_item *b;
    double *cache;  /* Delta for each pair of nodes; 0 until known, as a match is worth 1 or more */
    double *tables; /* room for the four tables of one dynamic programme */
    double powers[2 * SVMTK_MAX_ENUMERATED + 1]; /* of lambda */
} comparison;

/* Two child sequences. */
typedef struct {
    const int32_t *s;
    const int32_t *t;
    size_t m;
    size_t n;
} sequences;

static double delta(comparison *pair, int32_t u, int32_t v);

static bool match(const comparison *pair, int32_t u, int32_t v) {
    return pair->a->nodes[u].key == pair->b->nodes[v].key;
}

/* The dynamic programmes share their tables, so the recursion into the children comes first. */
static void fill_cache(comparison *pair, sequences in) {
    for (size_t i = 0; i < in.m; i++) {
        for (size_t j = 0; j < in.n; j++) {
            delta(pair, in.s[i], in.t[j]);
        }
    }
}

/* Algorithm 1, in O(mn^2), with the paper's names. */
static double algorithm_1(comparison *pair, sequences in) {
    fill_cache(pair, in);
    size_t width = in.n + 1;
    size_t size = (in.m + 1) * width;
    double *dps = memset(pair->tables, 0, 4 * size * sizeof *dps);
    double *dqs = dps + size;
    double *dp = dqs + size;
    double *dq = dp + size;
    double l = pair->factor->lambda;
    double k = 0;
    for (size_t length = 1; length <= in.m && length <= in.n; length++) {
        for (size_t i = 1; i <= in.m; i++) {
            for (size_t j = 1; j <= in.n; j++) {
                size_t at = i * width + j;
                size_t corner = at - width - 1;
                if (length > 1) {
                    dp[at] = dps[at] + l * dp[at - width] + l * dp[at - 1] - l * l * dp[corner];
                    dq[at] = dqs[at] + l * dq[at - width] + l * dq[at - 1] - l * l * dq[corner];
                }
                if (match(pair, in.s[i - 1], in.t[j - 1])) {
                    dps[at] = l * l * (length > 1 ? dp[corner] : 1);
                    dqs[at] = l * l * dq[corner] + delta(pair, in.s[i - 1], in.t[j - 1]) * dps[at];
                    k += dqs[at];
                }
            }
        }
    }
    return k;
}

/* An O(mn^3) recursion in the manner of Zelenko et al. (2003). It is derived here from that of the
 * string subsequence kernel (Lodhi et al. 2002), not taken from their paper:
 *
 *   K'_p(i,j) = l * K'_p(i-1,j) + sum over matches (i,j'), j' <= j, of l^(j-j'+2)
 * K'_(p-1)(i-1,j'-1)
 *
 * with K'_0 = 1, once for the weights and once for the weighted sums of Delta. */
static double zelenko(comparison *pair, sequences in) {
    fill_cache(pair, in);
    size_t width = in.n + 1;
    size_t size = (in.m + 1) * width;
    double *shorter = memset(pair->tables, 0, 4 * size * sizeof *shorter);
    double *longer = shorter + 2 * size;
    double l = pair->factor->lambda;
    double k = 0;
    for (size_t length = 1; length <= in.m && length <= in.n; length++) {
        for (size_t i = 1; i <= in.m; i++) {
            for (size_t j = 1; j <= in.n; j++) {
                double weight = l * longer[(i - 1) * width + j];
                double value = l * longer[size + (i - 1) * width + j];
                double decay = l * l;
                for (size_t last = j; last >= 1; last--, decay *= l) {
                    if (match(pair, in.s[i - 1], in.t[last - 1])) {
                        size_t corner = (i - 1) * width + last - 1;
                        double before = length > 1 ? shorter[corner] : 1;
                        double ending = decay * (shorter[size + corner] +
                                                 before * delta(pair, in.s[i - 1], in.t[last - 1]));
                        weight += decay * before;
                        value += ending;
                        k += last == j ? ending : 0;
                    }
                }
                longer[i * width + j] = weight;
                longer[size + i * width + j] = value;
            }
        }
        double *finished = longer;
        longer = shorter;
        shorter = finished;
    }
    return k;
}

/* The index sequences of each length q stand together, in the order of their bit masks. So those
 * over the first m children are the first (m choose q) of them. */
bool svmtk_prepare_index_sequences(svmtk_factor *factor, svmtk_error *error) {
    uint8_t *next = malloc(SVMTK_MAX_ENUMERATED << (SVMTK_MAX_ENUMERATED - 1));
    factor->index_sequences = next;
    if (!next) {
        return svmtk_out_of_memory(error);
    }
    for (int q = 1; q <= SVMTK_MAX_ENUMERATED; q++) {
        for (unsigned mask = 0; mask < 1u << SVMTK_MAX_ENUMERATED; mask++) {
            for (unsigned rest = __builtin_popcount(mask) == q ? mask : 0; rest; rest &= rest - 1) {
                *next++ = (uint8_t)__builtin_ctz(rest);
            }
        }
    }
    return true;
}

static double aligned_sum(comparison *pair, sequences in, const uint8_t *i, const uint8_t *j,
                          size_t q) {
    double x = 0;
    for (size_t r = 0; r < q; r++) {
        if (!match(pair, in.s[i[r]], in.t[j[r]])) {
            return 0;
        }
        x += delta(pair, in.s[i[r]], in.t[j[r]]);
    }
    return x * pair->powers[i[q - 1] - i[0] + j[q - 1] - j[0] + 2];
}

/* Algorithm 2: every pair of prepared index sequences. */
static double algorithm_2(comparison *pair, sequences in) {
    /* 16 choose q */
    static const size_t prepared[SVMTK_MAX_ENUMERATED + 1] = {
        1, 16, 120, 560, 1820, 4368, 8008, 11440, 12870, 11440, 8008, 4368, 1820, 560, 120, 16, 1};
    const uint8_t *first = pair->factor->index_sequences;
    double k = 0;
    for (size_t q = 1; q <= in.m && q <= in.n; q++) {
        const uint8_t *end = first + q * prepared[q];
        for (const uint8_t *i = first; i < end && i[q - 1] < in.m; i += q) {
            for (const uint8_t *j = first; j < end && j[q - 1] < in.n; j += q) {
                k += aligned_sum(pair, in, i, j, q);
            }
        }
        first = end;
    }
    return k;
}

/* Equation 5 for the subsequences that take nodes i and j next, after those that make up sum.
 * Both sequences begin at the subsequences' first nodes, and are cut to q nodes. */
static double extend_path(comparison *pair, sequences in, size_t i, size_t j, double sum) {
    if (!match(pair, in.s[i], in.t[j])) {
        return 0;
    }
    sum += delta(pair, in.s[i], in.t[j]);
    double k = sum * pow(pair->factor->mu, (double)(i + j + 2));
    for (size_t next_i = i + 1; next_i < in.m; next_i++) {
        for (size_t next_j = j + 1; next_j < in.n; next_j++) {
            k += extend_path(pair, in, next_i, next_j, sum);
        }
    }
    return k;
}

static double path_sum(comparison *pair, sequences in) {
    size_t q = (size_t)pair->factor->window;
    double k = 0;
    for (size_t i = 0; i < in.m; i++) {
        for (size_t j = 0; j < in.n; j++) {
            sequences window = {in.s + i, in.t + j, in.m - i < q ? in.m - i : q,
                                in.n - j < q ? in.n - j : q};
            k += extend_path(pair, window, 0, 0, 0);
        }
    }
    return k;
}

static double node_kernel(comparison *pair, const svmtk_node *u, const svmtk_node *v) {
    sequences in = {pair->a->cells + u->first_cell, pair->b->cells + v->first_cell, u->child_count,
                    v->child_count};
    if (u->recurrence == SVMTK_DEPENDENCY_PATH) {
        return path_sum(pair, in);
    }
    double similarity = pair->factor->matching_features;
    for (size_t i = 0; i < u->attribute_count && i < v->attribute_count; i++) {
        similarity += !memcmp(in.s + in.m + 2 * i, in.t + in.n + 2 * i, 2 * sizeof *in.s);
    }
    if (u->word) {
        double cosine = svmtk_cosine(pair->a, u, pair->b, v);
        similarity += pair->factor->word_weight * pow((1 + cosine) / 2, pair->factor->word_degree);
    }
    if (!in.m || !in.n) {
        return similarity;
    }
    switch (pair->factor->algorithm) {
    case SVMTK_ALGORITHM_1:
        return similarity + algorithm_1(pair, in);
    case SVMTK_ALGORITHM_2:
        return similarity + algorithm_2(pair, in);
    default:
        return similarity + zelenko(pair, in);
    }
}

static double delta(comparison *pair, int32_t u, int32_t v) {
    if (!match(pair, u, v)) {
        return 0;
    }
    double *cached = &pair->cache[(size_t)u * pair->b->node_count + (size_t)v];
    if (*cached == 0) {
        *cached = node_kernel(pair, &pair->a->nodes[u], &pair->b->nodes[v]);
    }
    return *cached;
}

bool svmtk_published_dtk(const svmtk_factor *factor, const svmtk_item *a, const svmtk_item *b,
                         svmtk_workspace *workspace, double *value, svmtk_error *error) {
    size_t pairs = (size_t)a->node_count * b->node_count;
    comparison pair;
    pair.factor = factor;
    pair.a = a;
    pair.b = b;
    pair.cache = svmtk_reserve(&workspace->values, pairs, sizeof(double));
    pair.tables = svmtk_reserve(&workspace->programme, 4 * pairs, sizeof(double));
    if (!pair.cache || !pair.tables) {
        return svmtk_out_of_memory(error);
    }
    memset(pair.cache, 0, pairs * sizeof(double));
    pair.powers[0] = 1;
    for (size_t i = 1; factor->algorithm == SVMTK_ALGORITHM_2 && i <= 2 * SVMTK_MAX_ENUMERATED &&
                       i <= a->node_count + b->node_count;
         i++) {
        pair.powers[i] = pair.powers[i - 1] * factor->lambda;
    }
    *value = 0;
    for (int32_t u = 0; u < (int32_t)a->node_count; u++) {
        for (int32_t v = 0; a->nodes[u].is_counted && v < (int32_t)b->node_count; v++) {
            *value += b->nodes[v].is_counted ? delta(&pair, u, v) : 0;
        }
    }
    return true;
}
