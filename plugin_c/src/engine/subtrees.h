/* The distinct subtrees of some items, from which a layout is made.
 *
 * A subtree's front is the run of leaves with which its children begin, such as a word's
 * decorations. Many subtrees differ only behind their fronts. Where that pays, a group's distinct
 * fronts become a group of their own, and stand as the first child in the place of those leaves. */
#ifndef SVMTK_SUBTREES_H
#define SVMTK_SUBTREES_H

#include "../base/table.h"
#include "../kernels/item.h"

typedef struct svmtk_subtree {
    const svmtk_node *node; /* its first occurrence */
    const svmtk_item *item;
    const int32_t *cells;
    const int32_t *subtree_of; /* for each node of that occurrence's item */
    const struct svmtk_subtree *front;
    uint32_t group;
    uint32_t offset; /* within the group */
    uint32_t occurrences;
    uint16_t child_count;
    bool is_front;
} svmtk_subtree;

typedef struct {
    svmtk_subtree *list;
    svmtk_table fingerprints; /* its count is that of the list */
    svmtk_table *keys;        /* it numbers the groups */
    int32_t *subtree_of;      /* for each node of each item */
} svmtk_subtrees;

/* Fills in all but the keys, which the caller gives. Both are false if there is no memory. */
bool svmtk_subtrees_collect(svmtk_subtrees *all, const svmtk_item *const *items, size_t count);
bool svmtk_subtrees_share_fronts(svmtk_subtrees *all);
void svmtk_subtrees_release(svmtk_subtrees *all);

/* NULL for a child that matches nothing. */
static inline const svmtk_subtree *svmtk_child_of(const svmtk_subtrees *all,
                                                  const svmtk_subtree *parent, uint32_t i) {
    if (parent->front && !i) {
        return parent->front;
    }
    int32_t child = parent->cells[parent->front ? parent->front->child_count + i - 1 : i];
    return child == SVMTK_NO_NODE ? NULL : &all->list[parent->subtree_of[child]];
}

#endif
