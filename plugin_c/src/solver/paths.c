#include "paths.h"

#include <math.h>

#include "../base/fingerprint.h"

/* Lists the paths that go on from a node. `above` is the fingerprint of the way to it. */
static size_t list_from(const svmtk_item *item, const svmtk_node *node, uint64_t above, int edges,
                        uint64_t *keys) {
    if (!edges) {
        *keys = svmtk_extend(above, node->key);
        return 1;
    }
    if (node->recurrence != SVMTK_PARTIAL_TREE) {
        return 0;
    }
    uint64_t here = svmtk_extend(above, node->key);
    size_t count = 0;
    for (uint32_t i = 0; i < node->child_count; i++) {
        const svmtk_node *child = &item->nodes[item->cells[node->first_cell + i]];
        count += list_from(item, child, here, edges - 1, keys + count);
    }
    return count;
}

size_t svmtk_list_paths(const svmtk_item *item, int edges, uint64_t *keys) {
    size_t count = 0;
    for (uint32_t i = 0; i < item->node_count; i++) {
        count += list_from(item, &item->nodes[i], 0, edges, keys + count);
    }
    return count;
}

double svmtk_path_weight(const svmtk_factor *factor, int edges) {
    return factor->leaf * pow(factor->mu, edges);
}
