/* The recurrences with a single lane. An item's nodes are sorted by key, so it needs no layout. */
#include <string.h>

#include "../base/error.h"
#include "layout.h"
#include "pair.h"

typedef double real;
#define LANE_BITS 64
#define VECTOR_BITS 0
#define STRIDE 1
#include "lanes.h"
#include "recurrences.h"

/* Finds b's nodes for each node of a, and returns the number of values to keep. */
static size_t match_keys(const svmtk_item *a, const svmtk_item *b, key_match *found) {
    size_t value_count = 0;
    uint32_t first = 0;
    for (uint32_t i = 0; i < a->node_count; i++) {
        uint64_t key = a->nodes[i].key;
        while (first < b->node_count && b->nodes[first].key < key) {
            first++;
        }
        uint32_t end = first;
        if (i && a->nodes[i - 1].key == key) {
            end += found[i - 1].id_count;
        }
        while (end < b->node_count && b->nodes[end].key == key) {
            end++;
        }
        bool is_leaf = a->nodes[i].recurrence == SVMTK_LEAF;
        found[i] =
            (key_match){.first_id = first, .id_count = end - first, .first_value = value_count};
        found[i].kind = is_leaf ? ALL_ZERO : VARIED;
        value_count += is_leaf ? 0 : end - first;
    }
    return value_count;
}

typedef struct {
    const svmtk_item *a;
    const svmtk_item *b;
    const svmtk_sharing *sharing;
} comparison;

static void share_words(const comparison *pair, const svmtk_node *u, const svmtk_node *v,
                        double similarity, double part) {
    svmtk_shares *shares = pair->sharing->shares;
    if (similarity > 0 && shares->match_count++ < shares->match_room) {
        shares->matches[shares->match_count - 1] = (svmtk_word_match){
            pair->a->offset + u->origin, pair->sharing->other, pair->b->offset + v->origin,
            similarity, pair->sharing->scale * part};
    }
}

/* Keeps X for each of b's nodes that match u, and returns the sum over the counted ones. */
static double compare_node(const comparison *pair, const query_node *query, const svmtk_node *u,
                           key_match match, double *values) {
    const svmtk_factor *factor = query->factor;
    bool is_smoothed = u->recurrence == SVMTK_SMOOTHED_TREE;
    double offset = offset_of(factor, u);
    double sum = 0;
    for (uint32_t i = 0; i < match.id_count; i++) {
        const svmtk_node *v = &pair->b->nodes[match.first_id + i];
        double cosine = u->word ? svmtk_cosine(pair->a, u, pair->b, v) : 0;
        lanes other = {pair->b->cells + v->first_cell, v->child_count, v->attribute_count,
                       .cosines = u->word ? &cosine : NULL};
        values[i] = v->recurrence == SVMTK_LEAF ? factor->leaf - factor->base
                                                : run_recurrence(v->recurrence, query, &other);
        sum += v->is_counted ? values[i] + offset : 0;
        if (pair->sharing && (u->word || is_smoothed) && u->is_counted && v->is_counted) {
            double similarity =
                is_smoothed ? smoothing(query, &other) : word_similarity(query, &other);
            share_words(pair, u, v, similarity, values[i] * factor->node_weight);
        }
    }
    return sum * factor->node_weight;
}

bool svmtk_node_pairs(const svmtk_factor *factor, const svmtk_item *a, const svmtk_item *b,
                      svmtk_workspace *workspace, double *value, const svmtk_sharing *sharing,
                      svmtk_error *error) {
    comparison pair = {a, b, sharing};
    query_node query;
    key_match *found = svmtk_reserve(&workspace->matches, a->node_count, sizeof *found);
    double *values =
        found ? svmtk_reserve(&workspace->values, match_keys(a, b, found), sizeof *values) : NULL;
    if (!values || !begin_query(factor, a, b->widest, workspace, &query)) {
        return svmtk_out_of_memory(error);
    }
    *value = 0;
    for (uint32_t i = 0; i < a->node_count; i++) {
        const svmtk_node *node = &a->nodes[a->nodes[i].in_order];
        key_match match = found[a->nodes[i].in_order];
        if (!match.id_count || node->recurrence == SVMTK_LEAF) {
            continue;
        }
        select_node(&query, a, node, found, values);
        double part = compare_node(&pair, &query, node, match, values + match.first_value);
        if (node->is_counted) {
            *value += part;
        }
        if (node->is_counted && sharing) {
            sharing->shares->nodes[a->offset + node->origin] += sharing->scale * part;
        }
    }
    return true;
}
