#include "subtrees.h"

#include <stdlib.h>

#include "../base/fingerprint.h"

#define FRONT_KEY svmtk_fingerprint("(front)", 7)

/* Fetching what a front gives costs a subtree about as much as so many children do. */
#ifndef SVMTK_FETCH_COST
#define SVMTK_FETCH_COST 2
#endif

/* A smaller group would not fill the lanes of its fronts. More fronts would not stay in cache. */
#define FEWEST_SUBTREES 32
#define MOST_FRONTS 4096

static uint64_t fingerprint_subtree(const svmtk_subtree *tree) {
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

/* The number of the subtree, which is added unless it is known. -1 if there is no memory. */
static int32_t add_subtree(svmtk_subtrees *all, const svmtk_subtree *tree, uint64_t key,
                           uint64_t fingerprint) {
    int32_t known = all->fingerprints.count;
    int32_t id = svmtk_table_add(&all->fingerprints, fingerprint);
    if (id == known) {
        int32_t group = svmtk_table_add(all->keys, key);
        if (group < 0) {
            return -1;
        }
        all->list[id] = *tree;
        all->list[id].group = (uint32_t)group;
    }
    return id;
}

static bool add_item(svmtk_subtrees *all, const svmtk_item *item, int32_t *subtree_of) {
    for (uint32_t i = 0; i < item->node_count; i++) {
        const svmtk_node *node = &item->nodes[item->nodes[i].in_order];
        svmtk_subtree tree = {.node = node,
                              .item = item,
                              .cells = item->cells + node->first_cell,
                              .subtree_of = subtree_of,
                              .child_count = node->child_count};
        int32_t id = add_subtree(all, &tree, node->key, fingerprint_subtree(&tree));
        if (id < 0) {
            return false;
        }
        all->list[id].occurrences += node->is_counted;
        subtree_of[item->nodes[i].in_order] = id;
    }
    return true;
}

bool svmtk_subtrees_collect(svmtk_subtrees *all, const svmtk_item *const *items, size_t count) {
    size_t node_count = 0;
    for (size_t i = 0; i < count; i++) {
        node_count += items[i]->node_count;
    }
    /* Each node may bring a subtree and a front. */
    all->list = malloc((2 * node_count + 1) * sizeof *all->list);
    all->subtree_of = svmtk_allocate(node_count, sizeof *all->subtree_of, NULL);
    bool ok = all->list && all->subtree_of;
    for (size_t i = 0, first = 0; ok && i < count; first += items[i++]->node_count) {
        ok = add_item(all, items[i], all->subtree_of + first);
    }
    return ok;
}

typedef struct {
    uint64_t key;
    uint64_t fingerprint;
    uint16_t length;
} front_name;

static front_name name_front(const svmtk_subtrees *all, const svmtk_subtree *tree) {
    uint64_t key = svmtk_extend(tree->node->key, FRONT_KEY);
    front_name name = {key, key, 0};
    for (; name.length < tree->child_count; name.length++) {
        const svmtk_subtree *child = svmtk_child_of(all, tree, name.length);
        if (!child || child->node->recurrence != SVMTK_LEAF) {
            break;
        }
        name.fingerprint = svmtk_extend(name.fingerprint, child->group);
    }
    return name;
}

typedef struct {
    size_t subtrees;
    size_t fronts;
    size_t repeated_leaves;
} group_survey;

static bool survey_fronts(const svmtk_subtrees *all, front_name *names, group_survey *surveys) {
    svmtk_table seen = {0};
    bool ok = true;
    for (int32_t id = 0; ok && id < all->fingerprints.count; id++) {
        const svmtk_subtree *tree = &all->list[id];
        if (tree->node->recurrence == SVMTK_PARTIAL_TREE) {
            names[id] = name_front(all, tree);
            int32_t known = seen.count;
            ok = svmtk_table_add(&seen, names[id].fingerprint) >= 0;
            bool is_new = seen.count > known;
            surveys[tree->group].subtrees++;
            surveys[tree->group].fronts += is_new;
            surveys[tree->group].repeated_leaves += is_new ? 0 : names[id].length;
        }
    }
    free(seen.slots);
    return ok;
}

static bool sharing_pays(group_survey group) {
    return group.subtrees >= FEWEST_SUBTREES && group.fronts <= MOST_FRONTS &&
           group.repeated_leaves >= SVMTK_FETCH_COST * group.subtrees;
}

static bool split_off_front(svmtk_subtrees *all, svmtk_subtree *tree, front_name name) {
    svmtk_subtree front = *tree;
    front.child_count = name.length;
    front.occurrences = 0;
    front.is_front = true;
    int32_t id = add_subtree(all, &front, name.key, name.fingerprint);
    if (id < 0) {
        return false;
    }
    tree->front = &all->list[id];
    tree->child_count = (uint16_t)(tree->child_count - name.length + 1);
    return true;
}

bool svmtk_subtrees_share_fronts(svmtk_subtrees *all) {
    int32_t count = all->fingerprints.count;
    front_name *names = svmtk_allocate((size_t)count, sizeof *names, NULL);
    group_survey *surveys = svmtk_allocate((size_t)all->keys->count, sizeof *surveys, NULL);
    bool ok = names && surveys && survey_fronts(all, names, surveys);
    for (int32_t id = 0; ok && id < count; id++) {
        svmtk_subtree *tree = &all->list[id];
        if (tree->node->recurrence == SVMTK_PARTIAL_TREE && sharing_pays(surveys[tree->group])) {
            ok = split_off_front(all, tree, names[id]);
        }
    }
    free(names);
    free(surveys);
    return ok;
}

void svmtk_subtrees_release(svmtk_subtrees *all) {
    free(all->fingerprints.slots);
    free(all->list);
    free(all->subtree_of);
}
