#include "layout.h"

#include <stdlib.h>
#include <string.h>

#include "../base/fingerprint.h"

typedef struct {
    const svmtk_node *node; /* its first occurrence */
    const svmtk_item *item;
    const int32_t *cells;
    const int32_t *subtree_of; /* for each node of that occurrence's item */
    uint32_t group;
    uint32_t offset; /* within the group */
    uint32_t occurrences;
} subtree;

typedef struct {
    uint64_t order[3];
    int32_t subtree;
} sort_entry;

typedef struct {
    svmtk_layout *layout;
    svmtk_table fingerprints;
    subtree *subtrees;
    int32_t *subtree_of; /* for each node of each item */
    sort_entry *inner;
    size_t inner_count;
    uint32_t block_count;
    size_t *bytes;
} builder;

static const subtree *child_of(const builder *build, const subtree *parent, uint32_t i) {
    int32_t child = parent->cells[i];
    return child == SVMTK_NO_NODE ? NULL : &build->subtrees[parent->subtree_of[child]];
}

static uint64_t fingerprint_subtree(const subtree *tree) {
    const svmtk_node *node = tree->node;
    uint64_t fingerprint =
        svmtk_extend(node->key, (uint64_t)node->child_count << 8 | node->recurrence);
    for (uint32_t i = 0; i < svmtk_cell_count(node); i++) {
        int32_t cell = tree->cells[i];
        bool is_child = i < node->child_count && cell != SVMTK_NO_NODE;
        fingerprint =
            svmtk_extend(fingerprint, (uint32_t)(is_child ? tree->subtree_of[cell] : cell));
    }
    return node->word ? svmtk_extend(fingerprint, svmtk_word_of(tree->item, node)->fingerprint)
                      : fingerprint;
}

static bool add_item(builder *build, const svmtk_item *item, int32_t *subtree_of) {
    for (uint32_t i = 0; i < item->node_count; i++) {
        const svmtk_node *node = &item->nodes[item->nodes[i].in_order];
        subtree tree = {.node = node,
                        .item = item,
                        .cells = item->cells + node->first_cell,
                        .subtree_of = subtree_of};
        int32_t known = build->fingerprints.count;
        int32_t id = svmtk_table_add(&build->fingerprints, fingerprint_subtree(&tree));
        int32_t group = id == known ? svmtk_table_add(&build->layout->keys, node->key) : 0;
        if (id < 0 || group < 0) {
            return false;
        }
        if (id == known) {
            tree.group = (uint32_t)group;
            build->subtrees[id] = tree;
        }
        build->subtrees[id].occurrences += node->is_counted;
        subtree_of[item->nodes[i].in_order] = id;
    }
    return true;
}

/* By group and width, then by the inner children, since they cost a gather, then by the leaves. */
static sort_entry sort_entry_of(const builder *build, int32_t id) {
    const subtree *tree = &build->subtrees[id];
    sort_entry entry = {{(uint64_t)tree->group << 32 | tree->node->child_count, 0, 0}, id};
    int leaves = 0;
    for (uint32_t i = 0; i < tree->node->child_count && i < 8; i++) {
        const subtree *child = child_of(build, tree, i);
        if (child && child->node->recurrence != SVMTK_LEAF) {
            entry.order[1] |= (uint64_t)(child->group % 255 + 1) << (56 - 8 * i);
        } else if (child && leaves < 4) {
            entry.order[2] |= (uint64_t)(uint16_t)child->group << (48 - 16 * leaves++);
        }
    }
    return entry;
}

static int compare_entries(const void *first, const void *second) {
    const sort_entry *a = first;
    const sort_entry *b = second;
    for (int i = 0; i < 3; i++) {
        if (a->order[i] != b->order[i]) {
            return a->order[i] < b->order[i] ? -1 : 1;
        }
    }
    return (a->subtree > b->subtree) - (a->subtree < b->subtree);
}

static bool form_groups(builder *build) {
    svmtk_layout *layout = build->layout;
    layout->groups = svmtk_allocate((size_t)layout->keys.count, sizeof(svmtk_group), build->bytes);
    build->inner = svmtk_allocate((size_t)build->fingerprints.count, sizeof(sort_entry), NULL);
    if (!layout->groups || !build->inner) {
        return false;
    }
    for (int32_t id = 0; id < build->fingerprints.count; id++) {
        if (build->subtrees[id].node->recurrence != SVMTK_LEAF) {
            build->inner[build->inner_count++] = sort_entry_of(build, id);
        }
    }
    qsort(build->inner, build->inner_count, sizeof *build->inner, compare_entries);
    for (size_t i = 0; i < build->inner_count; i++) {
        subtree *tree = &build->subtrees[build->inner[i].subtree];
        tree->offset = layout->groups[tree->group].inner_count++;
    }
    for (subtree *tree = build->subtrees; tree < build->subtrees + build->fingerprints.count;
         tree++) {
        if (tree->node->recurrence == SVMTK_LEAF) {
            tree->offset = layout->groups[tree->group].inner_count;
            layout->groups[tree->group].has_leaf = true;
        }
    }
    uint32_t next_id = 0;
    for (svmtk_group *group = layout->groups; group < layout->groups + layout->keys.count;
         group++) {
        group->first_id = next_id;
        group->first_block = build->block_count;
        next_id += group->inner_count + group->has_leaf;
        build->block_count += svmtk_block_count(group);
        if (group->inner_count > layout->largest_group) {
            layout->largest_group = group->inner_count;
        }
    }
    return true;
}

static svmtk_block *block_of(const svmtk_layout *layout, const subtree *tree) {
    return &layout->blocks[layout->groups[tree->group].first_block + tree->offset / SVMTK_BLOCK];
}

/* Sizes the blocks. Each subtree's count of occurrences becomes the place of its first one. */
static bool plan_blocks(builder *build) {
    svmtk_layout *layout = build->layout;
    layout->blocks = svmtk_allocate(build->block_count + 1, sizeof(svmtk_block), build->bytes);
    if (!layout->blocks) {
        return false;
    }
    uint32_t occurrences = 0;
    for (size_t i = 0; i < build->inner_count; i++) {
        subtree *tree = &build->subtrees[build->inner[i].subtree];
        svmtk_block *block = block_of(layout, tree);
        uint32_t count = tree->occurrences;
        tree->occurrences = occurrences;
        occurrences += count;
        block[1].first_occurrence = occurrences;
        block->child_count = tree->node->child_count; /* the last is the widest */
        if (tree->node->attribute_count > block->attribute_count) {
            block->attribute_count = tree->node->attribute_count;
        }
    }
    for (svmtk_block *block = layout->blocks; block < layout->blocks + build->block_count;
         block++) {
        block[1].first_column =
            block->first_column + block->child_count + 2u * block->attribute_count;
        layout->widest = block->child_count > layout->widest ? block->child_count : layout->widest;
    }
    size_t columns = layout->blocks[build->block_count].first_column;
    layout->cells = svmtk_reserve_aligned(&layout->storage, columns * SVMTK_BLOCK, sizeof(int32_t));
    *build->bytes += columns * SVMTK_BLOCK * sizeof(int32_t);
    layout->occurrence_items = svmtk_allocate(occurrences, sizeof(uint16_t), build->bytes);
    layout->occurrence_subtrees = svmtk_allocate(occurrences, sizeof(uint32_t), build->bytes);
    return layout->cells && layout->occurrence_items && layout->occurrence_subtrees;
}

static void fill_lane(const builder *build, const subtree *tree) {
    const svmtk_layout *layout = build->layout;
    svmtk_block *block = block_of(layout, tree);
    int32_t *cells = layout->cells + (size_t)block->first_column * SVMTK_BLOCK;
    size_t child_cells = (size_t)block->child_count * SVMTK_BLOCK;
    size_t lane = tree->offset % SVMTK_BLOCK;
    if (!lane) {
        memset(cells, SVMTK_NO_NODE, child_cells * sizeof *cells);
        memset(cells + child_cells, 0, 2 * sizeof *cells * SVMTK_BLOCK * block->attribute_count);
    }
    for (uint32_t i = 0; i < tree->node->child_count; i++) {
        const subtree *child = child_of(build, tree, i);
        if (child) {
            block->filter[svmtk_filter_word(child->group)] |= svmtk_filter_mask(child->group);
            cells[i * SVMTK_BLOCK + lane] =
                (int32_t)(layout->groups[child->group].first_id + child->offset);
        }
    }
    for (size_t i = 0; i < 2u * tree->node->attribute_count; i++) {
        cells[child_cells + i * SVMTK_BLOCK + lane] = tree->cells[tree->node->child_count + i];
    }
}

/* Gives each of a group's subtrees the lane of its word. Those without a word share one. */
static bool number_words(const builder *build, const sort_entry *group, size_t count,
                         uint32_t *lanes, size_t *lane_count) {
    svmtk_table distinct = {0};
    int32_t lane = 0;
    for (size_t i = 0; lane >= 0 && i < count; i++) {
        const subtree *tree = &build->subtrees[group[i].subtree];
        lane = svmtk_table_add(
            &distinct, tree->node->word ? svmtk_word_of(tree->item, tree->node)->fingerprint : 0);
        lanes[i] = (uint32_t)lane;
    }
    *lane_count = (size_t)distinct.count;
    free(distinct.slots);
    return lane >= 0;
}

static bool fill_group_words(const builder *build, const sort_entry *group, size_t count,
                             size_t dimensions, svmtk_group_words *words) {
    svmtk_panel *panel = &words->panel;
    size_t lane_count;
    words->lanes = svmtk_allocate(count + SVMTK_BLOCK, sizeof *words->lanes, build->bytes);
    if (!words->lanes || !number_words(build, group, count, words->lanes, &lane_count) ||
        !svmtk_panel_start(panel, lane_count, dimensions, false, build->bytes) ||
        !(panel->scales = svmtk_allocate(panel->width, sizeof *panel->scales, build->bytes))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const subtree *tree = &build->subtrees[group[i].subtree];
        size_t lane = words->lanes[i];
        if (tree->node->word && panel->scales[lane] == 0) {
            const float *values = svmtk_word_values(tree->item, tree->node);
            for (size_t j = 0; j < dimensions; j++) {
                svmtk_panel_set(panel, lane, j, values[j]);
            }
            panel->scales[lane] = svmtk_word_of(tree->item, tree->node)->scale;
        }
    }
    if (lane_count == count) {
        free(words->lanes);
        words->lanes = NULL;
    }
    return true;
}

/* The sorted subtrees of a group stand together. */
static bool fill_words(const builder *build) {
    svmtk_layout *layout = build->layout;
    for (size_t i = 0; i < build->inner_count; i++) {
        const subtree *tree = &build->subtrees[build->inner[i].subtree];
        if (!tree->node->word) {
            continue;
        }
        if (!layout->words) {
            layout->words =
                svmtk_allocate((size_t)layout->keys.count, sizeof *layout->words, build->bytes);
        }
        size_t first = i - tree->offset;
        size_t count = layout->groups[tree->group].inner_count;
        if (!layout->words ||
            !fill_group_words(build, build->inner + first, count, tree->item->dimensions,
                              &layout->words[tree->group])) {
            return false;
        }
        i = first + count - 1;
    }
    return true;
}

static void fill_occurrences(builder *build, const svmtk_item *const *items, size_t count) {
    const int32_t *subtree_of = build->subtree_of;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < items[i]->node_count; j++, subtree_of++) {
            if (items[i]->nodes[j].is_counted) {
                subtree *tree = &build->subtrees[*subtree_of];
                build->layout->occurrence_items[tree->occurrences] = (uint16_t)i;
                build->layout->occurrence_subtrees[tree->occurrences++] = tree->offset;
            }
        }
    }
}

bool svmtk_layout_build(svmtk_layout *layout, const svmtk_item *const *items, size_t count,
                        size_t *bytes) {
    size_t node_count = 0;
    for (size_t i = 0; i < count; i++) {
        node_count += items[i]->node_count;
    }
    builder build = {.layout = layout, .bytes = bytes};
    build.subtrees = svmtk_allocate(node_count, sizeof *build.subtrees, NULL);
    build.subtree_of = svmtk_allocate(node_count, sizeof *build.subtree_of, NULL);
    bool ok = build.subtrees && build.subtree_of;
    for (size_t i = 0, first = 0; ok && i < count; first += items[i++]->node_count) {
        ok = add_item(&build, items[i], build.subtree_of + first);
    }
    ok = ok && form_groups(&build) && plan_blocks(&build) && fill_words(&build);
    if (ok) {
        for (size_t i = 0; i < build.inner_count; i++) {
            fill_lane(&build, &build.subtrees[build.inner[i].subtree]);
        }
        fill_occurrences(&build, items, count);
        *bytes += layout->keys.capacity * sizeof(svmtk_slot);
    }
    free(build.fingerprints.slots);
    free(build.subtrees);
    free(build.subtree_of);
    free(build.inner);
    return ok;
}

void svmtk_layout_release(svmtk_layout *layout) {
    for (int32_t i = 0; layout->words && i < layout->keys.count; i++) {
        svmtk_panel_release(&layout->words[i].panel);
        free(layout->words[i].lanes);
    }
    free(layout->words);
    free(layout->keys.slots);
    free(layout->groups);
    free(layout->blocks);
    free(layout->storage.data);
    free(layout->occurrence_items);
    free(layout->occurrence_subtrees);
}
