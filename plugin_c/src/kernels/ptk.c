/* The partial tree kernel (Moschitti 2006), as SVM-light-TK 1.5 and KeLP compute it, and two
 * kernels on the same recurrence (ptk_lanes.h). Nodes match by label. */
#include "../base/fingerprint.h"
#include "../read/tree.h"
#include "family.h"

#define SEQUENCE_KEY svmtk_fingerprint("(sequence)", 10)

static const svmtk_key tree_keys[] = {SVMTK_PTK_KEYS, {0}};
static const svmtk_key sequence_keys[] = {
    SVMTK_KEY("l", lambda, SVMTK_POSITIVE, 0.4), SVMTK_KEY("cap", cap, SVMTK_COUNT_FROM_0, 5), {0}};

/* Every pair of equal labels is worth `leaf` at least. The bag counts that much for all of them
 * at once, which leaves only the pairs of inner nodes to the recurrence. */
static void derive_ptk(svmtk_factor *factor) {
    factor->base = factor->mu * factor->lambda * factor->lambda;
    factor->leaf = factor->terminal_factor * factor->base;
    factor->bag_weight = factor->leaf;
    factor->node_offset = factor->base - factor->leaf;
}

/* The same without the fragments of a single node. */
static void derive_uptk(svmtk_factor *factor) {
    derive_ptk(factor);
    factor->bag_weight = 0;
    factor->node_offset = 0;
}

svmtk_node svmtk_begin_partial_tree(const svmtk_factor *factor, const svmtk_tree *tree, int32_t i,
                                    svmtk_builder *builder) {
    bool is_inner = tree->nodes[i].child_count > 0;
    SVMTK_FOR_CHILDREN (child, tree, i) {
        svmtk_add_child(builder, builder->ids[child]);
    }
    return (svmtk_node){.key = tree->nodes[i].fingerprint,
                        .origin = (uint16_t)i,
                        .recurrence = is_inner ? SVMTK_PARTIAL_TREE : SVMTK_LEAF,
                        .is_counted = is_inner,
                        .is_in_bag = factor->bag_weight != 0};
}

static bool view_tree(const svmtk_factor *factor, const svmtk_tree *tree, svmtk_builder *builder,
                      svmtk_error *error) {
    (void)error;
    for (int32_t i = tree->count - 1; i >= 0; i--) {
        builder->ids[i] =
            svmtk_add_node(builder, svmtk_begin_partial_tree(factor, tree, i, builder));
    }
    return true;
}

/* The string kernel is X between two roots whose children are leaves of weight 1. */
static void derive_sk(svmtk_factor *factor) {
    factor->mu = 1;
    factor->leaf = 1;
}

static bool view_sequence(const svmtk_factor *factor, const svmtk_tree *tree,
                          svmtk_builder *builder, svmtk_error *error) {
    (void)factor;
    (void)error;
    SVMTK_FOR_CHILDREN (child, tree, 0) {
        svmtk_node leaf = {.key = tree->nodes[child].fingerprint, .recurrence = SVMTK_LEAF};
        builder->ids[child] = svmtk_add_node(builder, leaf);
    }
    SVMTK_FOR_CHILDREN (child, tree, 0) {
        svmtk_add_child(builder, builder->ids[child]);
    }
    svmtk_node root = {.key = SEQUENCE_KEY, .recurrence = SVMTK_PARTIAL_TREE, .is_counted = true};
    svmtk_add_node(builder, root);
    return true;
}

const svmtk_family svmtk_ptk = {"ptk", tree_keys, .derive = derive_ptk, .view = view_tree};
const svmtk_family svmtk_uptk = {"uptk", tree_keys, .derive = derive_uptk, .view = view_tree};
const svmtk_family svmtk_sk = {"sk", sequence_keys, .derive = derive_sk, .view = view_sequence};
