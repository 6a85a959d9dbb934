/* The dependency tree kernels of Reichartz, Korte and Paass (2009). All three sum the node kernel
 * Delta (dtk_lanes.h), over different nodes below the arguments' lowest common ancestor. */
#include "../base/error.h"
#include "../base/fingerprint.h"
#include "../read/tree.h"
#include "family.h"
#include "relation.h"
#include "subsequences.h"

#define PATH_KEY svmtk_fingerprint("(path)", 6)

/* Bit i is set if feature i, counted from 0, must be equal. */
#define MATCH own_choices[0]

#define LAMBDA(preset) SVMTK_KEY("l", lambda, SVMTK_POSITIVE, preset)
#define NODE_KEYS                                                                                  \
    SVMTK_KEY("match", MATCH, SVMTK_POSITIONS, 7),                                                 \
        SVMTK_CHOICE_KEY("algorithm", algorithm, "fast 1 2 zelenko"),                              \
        SVMTK_KEY("w", word_weight, SVMTK_NOT_NEGATIVE, 0), SVMTK_WORD_DEGREE_KEY

static const svmtk_key dtk_keys[] = {LAMBDA(0.65), NODE_KEYS, {0}};
static const svmtk_key all_pairs_keys[] = {LAMBDA(0.6), NODE_KEYS, {0}};
static const svmtk_key path_keys[] = {LAMBDA(0.5),
                                      SVMTK_KEY("m", mu, SVMTK_POSITIVE, 0.5),
                                      SVMTK_KEY("q", window, SVMTK_COUNT_FROM_1, 1),
                                      NODE_KEYS,
                                      {0}};

static void derive(svmtk_factor *factor) {
    factor->matching_features = __builtin_popcount((unsigned)factor->MATCH);
}

/* With q = 1, equation 5 is mu^2 times the sum of Delta over all pairs of path nodes. */
static void derive_path(svmtk_factor *factor) {
    derive(factor);
    factor->node_weight = factor->window == 1 ? factor->mu * factor->mu : 1;
}

static bool check(svmtk_factor *factor, svmtk_error *error) {
    if (factor->word_weight == 0 && factor->word_degree != SVMTK_WORD_DEGREE) {
        return svmtk_fail(error, SVMTK_BAD_INPUT, "d= needs a weight for the words, such as w=1");
    }
    return factor->algorithm != SVMTK_ALGORITHM_2 || svmtk_prepare_index_sequences(factor, error);
}

static bool must_match(const svmtk_factor *factor, int position) {
    return position < 9 && (factor->MATCH >> position & 1);
}

static int needed_features(const svmtk_factor *factor) {
    int needed = SVMTK_ARGUMENT + 1;
    while (factor->MATCH >> needed) {
        needed++;
    }
    return needed;
}

static uint64_t matching_key(const svmtk_factor *factor, svmtk_text label) {
    uint64_t key = 0;
    svmtk_text feature;
    for (int i = 0; factor->MATCH >> i && svmtk_next_feature(&label, &feature); i++) {
        if (must_match(factor, i)) {
            key = svmtk_extend(key, svmtk_fingerprint(feature.start, feature.length));
        }
    }
    return key;
}

static bool contains(const svmtk_tree *tree, int32_t node, int32_t descendant) {
    return node <= descendant && descendant < tree->nodes[node].end;
}

static bool is_counted(const svmtk_factor *factor, const svmtk_tree *tree,
                       const svmtk_relation *relation, int32_t i) {
    if (factor->family == &svmtk_path_dtk) {
        return factor->window == 1 &&
               (contains(tree, i, relation->first) || contains(tree, i, relation->second));
    }
    return factor->family == &svmtk_all_pairs || i == relation->ancestor;
}

/* The plain DTK reaches a pair of nodes only through matching parents. So a key may take in the
 * keys of all ancestors, which makes the groups of the row engine much smaller. */
static void fill_keys(const svmtk_factor *factor, const svmtk_tree *tree, int32_t root,
                      uint64_t *keys) {
    for (int32_t i = root; i < tree->nodes[root].end; i++) {
        keys[i] = matching_key(factor, tree->nodes[i].key);
        if (factor->family == &svmtk_dtk && i != root) {
            keys[i] = svmtk_extend(keys[tree->nodes[i].parent], keys[i]);
        }
    }
}

/* The matching features are equal in every pair that counts, so only the others are attributes. */
static void add_attributes(const svmtk_factor *factor, svmtk_text label, svmtk_builder *builder) {
    svmtk_text feature;
    for (int i = 0; svmtk_next_feature(&label, &feature); i++) {
        if (!must_match(factor, i)) {
            svmtk_add_attribute(builder, svmtk_fingerprint(feature.start, feature.length));
        }
    }
}

static void add_path(const svmtk_tree *tree, const svmtk_relation *relation,
                     svmtk_builder *builder) {
    for (int32_t step = 0; step < relation->length; step++) {
        svmtk_add_child(builder, builder->ids[svmtk_path_node(tree, relation, step)]);
    }
    svmtk_node path = {.key = PATH_KEY,
                       .origin = (uint16_t)relation->ancestor,
                       .recurrence = SVMTK_DEPENDENCY_PATH,
                       .is_counted = true};
    svmtk_add_node(builder, path);
}

static bool view(const svmtk_factor *factor, const svmtk_tree *tree, svmtk_builder *builder,
                 svmtk_error *error) {
    svmtk_relation relation;
    if (!svmtk_find_relation(tree, needed_features(factor), &relation, error)) {
        return false;
    }
    if (factor->algorithm != SVMTK_FAST && factor->window > SVMTK_MAX_ENUMERATED &&
        relation.length > SVMTK_MAX_ENUMERATED) {
        return svmtk_fail(error, SVMTK_PAST_LIMIT,
                          "with algorithm=, a path takes exponential time, and q has a limit of "
                          "%d; leave the key out",
                          SVMTK_MAX_ENUMERATED);
    }
    uint64_t *keys = svmtk_reserve(&builder->workspace->ranks, (size_t)tree->count, sizeof *keys);
    if (!keys) {
        return svmtk_out_of_memory(error);
    }
    fill_keys(factor, tree, relation.ancestor, keys);
    for (int32_t i = tree->nodes[relation.ancestor].end - 1; i >= relation.ancestor; i--) {
        if (factor->algorithm == SVMTK_ALGORITHM_2 &&
            tree->nodes[i].child_count > SVMTK_MAX_ENUMERATED) {
            return svmtk_fail(error, SVMTK_PAST_LIMIT,
                              "algorithm=2 takes exponential time, and has a limit of %d children "
                              "of one node; leave the key out",
                              SVMTK_MAX_ENUMERATED);
        }
        SVMTK_FOR_CHILDREN (child, tree, i) {
            svmtk_add_child(builder, builder->ids[child]);
        }
        add_attributes(factor, tree->nodes[i].key, builder);
        svmtk_node node = {.key = keys[i],
                           .origin = (uint16_t)i,
                           .recurrence = SVMTK_DEPENDENCY_NODE,
                           .is_counted = is_counted(factor, tree, &relation, i)};
        if (factor->word_weight != 0 &&
            !svmtk_add_referred_word(builder, &tree->nodes[i], &node, error)) {
            return false;
        }
        builder->ids[i] = svmtk_add_node(builder, node);
    }
    if (factor->window > 1) {
        add_path(tree, &relation, builder);
    }
    return true;
}

#define ON_RELATIONS .reads_relations = true, .check = check, .view = view

const svmtk_family svmtk_dtk = {"dtk", dtk_keys, ON_RELATIONS, .derive = derive};
const svmtk_family svmtk_all_pairs = {"all-pairs", all_pairs_keys, ON_RELATIONS, .derive = derive};
const svmtk_family svmtk_path_dtk = {"path-dtk", path_keys, ON_RELATIONS, .derive = derive_path};
