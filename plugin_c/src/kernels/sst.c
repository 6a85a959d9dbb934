/* The subset tree kernel (Collins and Duffy 2002) and its relatives in SVM-light-TK.
 * Inner nodes match by production; the recurrences are in sst_lanes.h. */
#include "../base/fingerprint.h"
#include "../read/text.h"
#include "../read/tree.h"
#include "family.h"

static void derive_bow(svmtk_factor *factor) {
    factor->bag_weight = factor->lambda;
}

static void derive_semantic(svmtk_factor *factor) {
    factor->sigma = 1;
}

/* The shallow semantic kernel ignores a slot such as (A2 null). */
static bool is_empty_slot(const svmtk_tree *tree, int32_t i) {
    const svmtk_tree_node *node = &tree->nodes[i];
    return node->end == i + 1 + node->child_count && svmtk_equals(node[1].key, "null");
}

static int32_t add_production(const svmtk_factor *factor, const svmtk_tree *tree, int32_t i,
                              svmtk_builder *builder) {
    bool is_semantic = factor->family == &svmtk_shallow_semantic;
    if (is_semantic && is_empty_slot(tree, i)) {
        return SVMTK_NO_NODE;
    }
    svmtk_node node = {.key = svmtk_extend(tree->nodes[i].fingerprint, 0),
                       .origin = (uint16_t)i,
                       .recurrence =
                           factor->family == &svmtk_st ? SVMTK_SUBTREE : SVMTK_SUBSET_TREE,
                       .is_counted = !(is_semantic && svmtk_equals(tree->nodes[i].key, "BOX"))};
    SVMTK_FOR_CHILDREN (child, tree, i) {
        node.key = svmtk_extend(node.key, tree->nodes[child].fingerprint);
        svmtk_add_child(builder, builder->ids[child]);
    }
    return svmtk_add_node(builder, node);
}

static bool view(const svmtk_factor *factor, const svmtk_tree *tree, svmtk_builder *builder,
                 svmtk_error *error) {
    (void)error;
    for (int32_t i = tree->count - 1; i >= 0; i--) {
        bool is_leaf = !tree->nodes[i].child_count;
        builder->ids[i] = is_leaf ? SVMTK_NO_NODE : add_production(factor, tree, i, builder);
        if (is_leaf && factor->bag_weight != 0) {
            svmtk_node word = {
                .key = tree->nodes[i].fingerprint, .origin = (uint16_t)i, .is_in_bag = true};
            svmtk_add_node(builder, word);
        }
    }
    return true;
}

#define LAMBDA SVMTK_KEY("l", lambda, SVMTK_POSITIVE, 0.4)

static const svmtk_key plain_keys[] = {LAMBDA, {0}};
static const svmtk_key sst_keys[] = {LAMBDA, SVMTK_KEY("sigma", sigma, SVMTK_NOT_NEGATIVE, 1), {0}};

const svmtk_family svmtk_st = {"st", plain_keys, .view = view};
const svmtk_family svmtk_sst = {"sst", sst_keys, .view = view};
const svmtk_family svmtk_sst_bow = {"sst-bow", sst_keys, .derive = derive_bow, .view = view};
const svmtk_family svmtk_shallow_semantic = {"shallow-semantic", plain_keys,
                                             .derive = derive_semantic, .view = view};
