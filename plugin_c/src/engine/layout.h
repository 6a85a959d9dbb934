/* The distinct subtrees of some items, laid out so that one vector lane holds one subtree.
 *
 * Subtrees with one key form a group, with consecutive ids: first the inner nodes, then the leaf if
 * there is one. The inner ones lie in blocks, sorted so that a block's children are much alike. */
#ifndef SVMTK_LAYOUT_H
#define SVMTK_LAYOUT_H

#include "../base/table.h"
#include "../kernels/item.h"
#include "panel.h"

#define SVMTK_FILTER_WORDS 4

typedef struct {
    uint32_t first_id;
    uint32_t inner_count;
    uint32_t first_block;
    uint32_t fronts; /* the group of its subtrees' fronts (subtrees.h), or 0 */
    bool has_leaf;
    bool follows_a_front; /* in some subtree */
} svmtk_group;

/* Its cells are columns of SVMTK_BLOCK: the first children, the second ones, ..., the attributes.
 * Shorter subtrees are padded at the end with cells that match nothing, and shorter fronts at the
 * beginning. A child's cell has its id, and a front's cell has its place in its group. */
typedef struct {
    uint64_t filter[SVMTK_FILTER_WORDS]; /* a Bloom filter of the children's groups */
    uint32_t first_column;
    uint32_t first_occurrence;
    uint16_t child_count;
    uint16_t attribute_count;
} svmtk_block;

/* The distinct words of a group. A panel without width means that it has none. */
typedef struct {
    svmtk_panel panel;
    uint32_t *lanes; /* each subtree's word in the panel, or NULL if they are in the same order */
} svmtk_group_words;

typedef struct {
    svmtk_table keys;
    svmtk_group *groups;
    svmtk_block *blocks; /* and one more, to end the occurrences */
    int32_t *cells;
    svmtk_buffer storage;          /* of the cells */
    uint16_t *occurrence_items;    /* the counted nodes, block by block: in which item, */
    uint32_t *occurrence_subtrees; /* and which subtree of the group */
    svmtk_group_words *words;      /* for each group, or NULL if no item has any */
    uint32_t widest;
    uint32_t largest_group;
} svmtk_layout;

static inline uint32_t svmtk_filter_word(uint32_t group) {
    return group / 64 % SVMTK_FILTER_WORDS;
}

static inline uint64_t svmtk_filter_mask(uint32_t group) {
    return (uint64_t)1 << group % 64;
}

static inline uint32_t svmtk_block_count(const svmtk_group *group) {
    return (group->inner_count + SVMTK_BLOCK - 1) / SVMTK_BLOCK;
}

static inline int32_t *svmtk_cells_of(const svmtk_layout *layout, const svmtk_block *block) {
    return layout->cells + (size_t)block->first_column * SVMTK_BLOCK;
}

/* The words that node's word is compared with, or NULL. group may be -1. */
static inline const svmtk_panel *svmtk_word_panel(const svmtk_layout *layout, int32_t group,
                                                  const svmtk_node *node) {
    bool exists = node->word && layout->words && group >= 0 && layout->words[group].panel.width;
    return exists ? &layout->words[group].panel : NULL;
}

/* False if there is no memory. Adds what it keeps to *bytes. */
bool svmtk_layout_build(svmtk_layout *layout, const svmtk_item *const *items, size_t count,
                        bool may_share_fronts, size_t *bytes);
void svmtk_layout_release(svmtk_layout *layout);

#endif
