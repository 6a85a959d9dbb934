#include "layout.h"

#include <stdlib.h>
#include <string.h>

#include "subtrees.h"

typedef struct {
    uint64_t order[3];
    int32_t subtree;
} sort_entry;

typedef struct {
    svmtk_layout *layout;
    svmtk_subtrees subtrees;
    sort_entry *inner;
    size_t inner_count;
    uint32_t block_count;
    size_t *bytes;
} builder;

/* By group and width, then by the inner children, since they cost a gather, then by the leaves. */
static sort_entry sort_entry_of(const builder *build, int32_t id) {
    const svmtk_subtree *tree = &build->subtrees.list[id];
    sort_entry entry = {{(uint64_t)tree->group << 32 | tree->child_count, 0, 0}, id};
    int leaves = 0;
    for (uint32_t i = 0; i < tree->child_count && i < 8; i++) {
        const svmtk_subtree *child = svmtk_child_of(&build->subtrees, tree, i);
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
    build->inner =
        svmtk_allocate((size_t)build->subtrees.fingerprints.count, sizeof(sort_entry), NULL);
    if (!layout->groups || !build->inner) {
        return false;
    }
    for (int32_t id = 0; id < build->subtrees.fingerprints.count; id++) {
        if (build->subtrees.list[id].node->recurrence != SVMTK_LEAF) {
            build->inner[build->inner_count++] = sort_entry_of(build, id);
        }
    }
    qsort(build->inner, build->inner_count, sizeof *build->inner, compare_entries);
    for (size_t i = 0; i < build->inner_count; i++) {
        svmtk_subtree *tree = &build->subtrees.list[build->inner[i].subtree];
        tree->offset = layout->groups[tree->group].inner_count++;
        layout->groups[tree->group].fronts = tree->front ? tree->front->group : 0;
    }
    for (int32_t id = 0; id < build->subtrees.fingerprints.count; id++) {
        svmtk_subtree *tree = &build->subtrees.list[id];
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

static svmtk_block *block_of(const svmtk_layout *layout, const svmtk_subtree *tree) {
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
        svmtk_subtree *tree = &build->subtrees.list[build->inner[i].subtree];
        svmtk_block *block = block_of(layout, tree);
        uint32_t count = tree->occurrences;
        tree->occurrences = occurrences;
        occurrences += count;
        block[1].first_occurrence = occurrences;
        block->child_count = tree->child_count; /* the last is the widest */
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

static void fill_lane(const builder *build, const svmtk_subtree *tree) {
    const svmtk_layout *layout = build->layout;
    svmtk_block *block = block_of(layout, tree);
    int32_t *cells = svmtk_cells_of(layout, block);
    size_t child_cells = (size_t)block->child_count * SVMTK_BLOCK;
    size_t lane = tree->offset % SVMTK_BLOCK;
    if (!lane) {
        memset(cells, SVMTK_NO_NODE, child_cells * sizeof *cells);
        memset(cells + child_cells, 0, 2 * sizeof *cells * SVMTK_BLOCK * block->attribute_count);
    }
    if (!lane && tree->front) { /* even the lanes without a subtree fetch some front's values */
        memset(cells, 0, SVMTK_BLOCK * sizeof *cells);
    }
    uint32_t padding = tree->is_front ? (uint32_t)(block->child_count - tree->child_count) : 0;
    for (uint32_t i = 0; i < tree->child_count; i++) {
        const svmtk_subtree *child = svmtk_child_of(&build->subtrees, tree, i);
        if (!child) {
            continue;
        }
        svmtk_group *group = &layout->groups[child->group];
        uint32_t first_id = child->is_front ? 0 : group->first_id;
        cells[(padding + i) * SVMTK_BLOCK + lane] = (int32_t)(first_id + child->offset);
        if (!child->is_front) {
            block->filter[svmtk_filter_word(child->group)] |= svmtk_filter_mask(child->group);
            group->follows_a_front |= tree->front != NULL;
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
        const svmtk_subtree *tree = &build->subtrees.list[group[i].subtree];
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
        const svmtk_subtree *tree = &build->subtrees.list[group[i].subtree];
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
        const svmtk_subtree *tree = &build->subtrees.list[build->inner[i].subtree];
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
    const int32_t *subtree_of = build->subtrees.subtree_of;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < items[i]->node_count; j++, subtree_of++) {
            if (items[i]->nodes[j].is_counted) {
                svmtk_subtree *tree = &build->subtrees.list[*subtree_of];
                build->layout->occurrence_items[tree->occurrences] = (uint16_t)i;
                build->layout->occurrence_subtrees[tree->occurrences++] = tree->offset;
            }
        }
    }
}

bool svmtk_layout_build(svmtk_layout *layout, const svmtk_item *const *items, size_t count,
                        bool may_share_fronts, size_t *bytes) {
    builder build = {.layout = layout, .subtrees.keys = &layout->keys, .bytes = bytes};
    bool ok = svmtk_subtrees_collect(&build.subtrees, items, count) &&
              (!may_share_fronts || svmtk_subtrees_share_fronts(&build.subtrees)) &&
              form_groups(&build) && plan_blocks(&build) && fill_words(&build);
    if (ok) {
        for (size_t i = 0; i < build.inner_count; i++) {
            fill_lane(&build, &build.subtrees.list[build.inner[i].subtree]);
        }
        fill_occurrences(&build, items, count);
        *bytes += layout->keys.capacity * sizeof(svmtk_slot);
    }
    svmtk_subtrees_release(&build.subtrees);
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
