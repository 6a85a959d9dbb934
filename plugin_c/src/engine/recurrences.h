/* One node of a query against WIDTH subtrees with the same key: what the kernels' recurrences are
 * given, and the choice between them. Included after lanes.h, once for each kind of vector.
 * STRIDE is the distance between one subtree's cells. */

/* How a query node's X varies over the subtrees with its key. Gathers are slow, and a node such as
 * (NN dog) needs none: its X is 0 against every NN but (NN dog) itself. */
typedef enum {
    ALL_ZERO, /* also for a leaf */
    ONE_EXCEPTION,
    VARIED
} variation;

/* Subtrees with one key have consecutive ids, so a range test tells whether a child matches. */
typedef struct {
    uint32_t first_id;
    uint32_t id_count; /* 0 if the other side lacks the key */
    uint32_t group;
    variation kind;
    uint32_t exception;
    size_t first_value;  /* where the query node's X against each of them is kept */
    const real *cosines; /* of its word with theirs, or NULL */

    /* Where they share fronts, the part of X that each front gives, and the same for each of them.
     * These hold only until the next node is compared. */
    const real *of_fronts;
    const real *front_parts;
} key_match;

typedef struct {
    uint32_t first_id;
    uint32_t id_count;
    uint32_t position;
    variation kind;
    uint32_t exception;
    uint32_t group;
    uint32_t filter_word; /* its key in a block's filter */
    uint64_t filter_mask;
    const real *values; /* its X against those subtrees */
    real constant;      /* D - X */
    real *after_fronts; /* for each front, what it carries over to this child (ptk_lanes.h) */
} query_child;

typedef struct {
    const svmtk_factor *factor;
    real lambda;
    real mu;
    real matching_features;
    const int32_t *cells;
    uint32_t child_count;
    uint32_t attribute_count;
    query_child *children;
    const query_child **active; /* the children that may match in some lane, in order */
    uint32_t active_count;
    const query_child **late; /* those that may match behind a front */
    uint32_t late_count;
    real *powers; /* of lambda */
    vec *programme;
} query_node;

typedef struct {
    const int32_t *cells;
    uint32_t child_count;
    uint32_t attribute_count;
    const real *cosines;   /* with the query node's word, or NULL */
    bool follow_fronts;    /* then the children are only those behind each subtree's front */
    const int32_t *fronts; /* which front that is */
} lanes;

INLINE ids cell(const lanes *other, uint32_t column) {
    ids cells;
    memcpy(&cells, other->cells + (size_t)column * STRIDE, sizeof cells);
    return cells;
}

INLINE lane_mask matches(const query_child *child, const lanes *other, uint32_t column) {
    return below(cell(other, column) - child->first_id, child->id_count);
}

/* D between a child and the children in one column. A caller may give kind as a constant. */
INLINE vec value_of_kind(const query_child *child, variation kind, const lanes *other,
                         uint32_t column) {
    ids offsets = cell(other, column) - child->first_id;
    lane_mask is_match = below(offsets, child->id_count);
    vec constant = splat(child->constant);
    if (kind == ALL_ZERO) {
        return keep(is_match, constant);
    }
    if (kind == ONE_EXCEPTION) {
        lane_mask is_exception = equal(offsets, child->exception);
        return keep(is_match, constant) +
               keep(is_exception, splat(child->values[child->exception]));
    }
    if (!any(is_match)) {
        return splat(0);
    }
    return keep(is_match, gather(is_match, child->values, offsets) + constant);
}

INLINE vec child_value(const query_child *child, const lanes *other, uint32_t column) {
    return value_of_kind(child, child->kind, other, column);
}

/* 1 in the lanes whose i-th attribute is the query's, 0 in the others. */
INLINE vec equal_attribute(const query_node *node, const lanes *other, uint32_t i) {
    uint32_t low = (uint32_t)node->cells[node->child_count + 2 * i];
    uint32_t high = (uint32_t)node->cells[node->child_count + 2 * i + 1];
    uint32_t column = other->child_count + 2 * i;
    ids difference = (cell(other, column) ^ low) | (cell(other, column + 1) ^ high);
    return keep(below(difference, (uint32_t)(low || high)), splat(1));
}

INLINE vec cosines(const lanes *other) {
    return other->cosines ? load(other->cosines) : splat(SVMTK_NO_COSINE);
}

/* ((1 + cosine) / 2)^d */
INLINE vec word_similarity(const query_node *node, const lanes *other) {
    vec base = (1 + cosines(other)) / 2;
    vec power = base;
    for (int rest = node->factor->word_degree - 1; rest; rest >>= 1, base *= base) {
        if (rest & 1) {
            power *= base;
        }
    }
    return power;
}

/* What a counted pair adds to its X. */
INLINE double offset_of(const svmtk_factor *factor, const svmtk_node *node) {
    return node->recurrence == SVMTK_SMOOTHED_TREE ? 0 : factor->node_offset;
}

/* D - X */
INLINE double constant_of(const svmtk_factor *factor, const svmtk_node *node) {
    if (node->recurrence == SVMTK_LEAF) {
        return factor->leaf;
    }
    return node->recurrence == SVMTK_SMOOTHED_TREE ? 0 : factor->base;
}

/* lambda to the number of children that were skipped just before the i-th active one. */
INLINE real skipped_decay(const query_node *node, uint32_t i) {
    return i ? node->powers[node->active[i]->position - node->active[i - 1]->position - 1] : 0;
}

#include "../kernels/dtk_lanes.h"
#include "../kernels/ptk_lanes.h"
#include "../kernels/spk_lanes.h"
#include "../kernels/sptk_lanes.h"
#include "../kernels/sst_lanes.h"

INLINE vec run_recurrence(svmtk_recurrence recurrence, const query_node *node, const lanes *other) {
    switch (recurrence) {
    case SVMTK_PARTIAL_TREE:
        return partial_tree(node, other);
    case SVMTK_SMOOTHED_TREE:
        return smoothed_tree(node, other);
    case SVMTK_SUBSET_TREE:
        return subset_tree(node, other);
    case SVMTK_SUBTREE:
        return subtree(node, other);
    case SVMTK_DEPENDENCY_NODE:
        return dependency_node(node, other);
    case SVMTK_DEPENDENCY_PATH:
        return dependency_path(node, other);
    case SVMTK_SHORTEST_PATH:
        return shortest_path(node, other);
    case SVMTK_LEAF:
        break;
    }
    return splat(0);
}

/* Makes room for any node of item against subtrees of up to widest children. */
static bool begin_query(const svmtk_factor *factor, const svmtk_item *item, size_t widest,
                        svmtk_workspace *workspace, query_node *query) {
    size_t cap = (size_t)factor->cap;
    size_t depth = cap > 2 && cap < widest && cap < item->widest ? cap : 2;
    size_t each = sizeof *query->children + 2 * sizeof *query->active + sizeof *query->powers;
    *query = (query_node){.factor = factor,
                          .lambda = (real)factor->lambda,
                          .mu = (real)factor->mu,
                          .matching_features = (real)factor->matching_features};
    query->children = svmtk_reserve(&workspace->children, item->widest, each);
    query->programme =
        svmtk_reserve_aligned(&workspace->programme, depth * (widest + 2), sizeof(vec));
    if (!query->children || !query->programme) {
        return false;
    }
    query->active = (const query_child **)(query->children + item->widest);
    query->late = query->active + item->widest;
    query->powers = (real *)(query->late + item->widest);
    for (uint32_t i = 0; i < item->widest; i++) {
        query->powers[i] = i ? query->powers[i - 1] * query->lambda : 1;
    }
    return true;
}

/* Turns query to node, with all children active whose keys the other side has. */
INLINE void select_node(query_node *query, const svmtk_item *item, const svmtk_node *node,
                        const key_match *found, const real *values) {
    query->cells = item->cells + node->first_cell;
    query->child_count = node->child_count;
    query->attribute_count = node->attribute_count;
    query->active_count = 0;
    for (uint32_t i = 0; i < node->child_count; i++) {
        int32_t id = query->cells[i];
        key_match match = id == SVMTK_NO_NODE ? (key_match){0} : found[id];
        double constant = match.id_count ? constant_of(query->factor, &item->nodes[id]) : 0;
        query->children[i] =
            (query_child){.first_id = match.first_id,
                          .id_count = match.id_count,
                          .position = i,
                          .kind = match.kind,
                          .exception = match.exception,
                          .group = match.group,
                          .filter_word = svmtk_filter_word(match.group),
                          .filter_mask = match.id_count ? svmtk_filter_mask(match.group) : 0,
                          .values = values + match.first_value,
                          .constant = (real)constant};
        query->active[query->active_count] = &query->children[i];
        query->active_count += match.id_count != 0;
    }
}
