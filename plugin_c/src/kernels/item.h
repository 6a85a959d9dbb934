/* An item is one tree or vector as one factor of a kernel sees it. Every kernel has the form
 *
 *   k(a, b) = node_weight * sum of X(u, v) over counted nodes u of a and v of b with equal keys
 *           + bag_weight * (bag of a) . (bag of b)
 *
 * where X is given by the nodes' recurrence, and a parent sees its children's D = base + X.
 * So a kernel only chooses keys, children and a recurrence; the engines know no more of it. */
#ifndef SVMTK_ITEM_H
#define SVMTK_ITEM_H

#include "../../svmtk.h"
#include "../base/parallel.h"

/* Nodes with equal keys have the same recurrence, or are leaves. */
typedef enum {
    SVMTK_LEAF, /* D is the factor's `leaf` against any node with the same key */
    SVMTK_PARTIAL_TREE,
    SVMTK_SUBSET_TREE,
    SVMTK_SUBTREE,
    SVMTK_DEPENDENCY_NODE,
    SVMTK_DEPENDENCY_PATH,
    SVMTK_SHORTEST_PATH
} svmtk_recurrence;

/* A child that takes up its position but matches nothing. */
#define SVMTK_NO_NODE (-1)

typedef struct {
    uint64_t key;
    uint32_t first_cell; /* the node's children, followed by its attributes in two cells each */
    uint16_t child_count;
    uint16_t attribute_count;
    uint16_t origin;   /* the tree node that it stands for */
    uint16_t in_order; /* nodes[nodes[i].in_order] is the i-th node, children before parents */
    uint8_t recurrence;
    bool is_counted;
    bool is_in_bag;
} svmtk_node;

typedef struct {
    svmtk_node *nodes; /* sorted by key; the item's one allocation */
    int32_t *cells;
    svmtk_feature *bag; /* sorted by key */
    uint32_t node_count;
    uint32_t cell_count;
    uint32_t bag_count;
    uint32_t widest;  /* the most children of one node */
    uint32_t channel; /* two examples compare those of their items that share a channel */
    size_t offset;    /* where its tree or vector begins in svmtk_shares */
    double weight;    /* the normalisation, with the sign that re-ranking gives */
    double square;    /* the bag's squared length */
} svmtk_item;

/* Collects nodes, children before parents. A failed allocation shows at svmtk_builder_finish. */
typedef struct {
    svmtk_workspace *workspace;
    int32_t *ids; /* for the kernel's own use: the node that stands for each tree node */
    uint32_t node_count;
    uint32_t cell_count;
    svmtk_node next; /* where the cells added so far begin, and how many there are */
    bool failed;
} svmtk_builder;

bool svmtk_builder_start(svmtk_builder *builder, const svmtk_tree *tree, svmtk_workspace *workspace,
                         svmtk_error *error);

/* The children of the next node, and after them its attributes. The attribute 0 equals no other. */
void svmtk_add_child(svmtk_builder *builder, int32_t child);
void svmtk_add_attribute(svmtk_builder *builder, uint64_t attribute);

/* Takes the key, origin, recurrence and flags of node, and returns the id for svmtk_add_child. */
int32_t svmtk_add_node(svmtk_builder *builder, svmtk_node node);

bool svmtk_builder_finish(svmtk_builder *builder, svmtk_item *item, svmtk_error *error);
bool svmtk_item_of_vector(const svmtk_feature *features, size_t count, svmtk_item *item,
                          svmtk_error *error);
size_t svmtk_item_bytes(const svmtk_item *item);

static inline uint32_t svmtk_cell_count(const svmtk_node *node) {
    return node->child_count + 2u * node->attribute_count;
}

#endif
