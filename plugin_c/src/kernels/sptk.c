/* The smoothed partial tree kernel (Croce, Moschitti and Basili 2011): the PTK, with each D(a, b)
 * multiplied by the similarity of the two nodes (sptk_lanes.h). Only words are smoothed; the other
 * nodes are those of ptk.c, and cost no more than there. */
#include "../base/error.h"
#include "../base/fingerprint.h"
#include "../read/text.h"
#include "../read/tree.h"
#include "family.h"

#define IS_KELP own_choices[0]
#define ANY_POS own_choices[1]
#define BY_LEMMA own_choices[2]
#define KELP_THRESHOLD 0.01

#define WORD_KEY svmtk_fingerprint("(word)", 6)

static const svmtk_key keys[] = {SVMTK_PTK_KEYS,
                                 SVMTK_WORD_DEGREE_KEY,
                                 SVMTK_CHOICE_KEY("sim", IS_KELP, "cosine kelp"),
                                 SVMTK_KEY("min", least_cosine, SVMTK_REAL, KELP_THRESHOLD),
                                 SVMTK_CHOICE_KEY("anypos", ANY_POS, "0 1"),
                                 SVMTK_CHOICE_KEY("lemma", BY_LEMMA, "0 1"),
                                 {0}};

static void derive(svmtk_factor *factor) {
    svmtk_ptk.derive(factor);
    factor->word_weight = 1;
}

static bool check(svmtk_factor *factor, svmtk_error *error) {
    if (!factor->IS_KELP &&
        (factor->least_cosine != KELP_THRESHOLD || factor->ANY_POS || factor->BY_LEMMA)) {
        return svmtk_fail(error, SVMTK_BAD_INPUT, "min=, anypos= and lemma= need sim=kelp");
    }
    if (factor->IS_KELP && factor->word_degree != SVMTK_WORD_DEGREE) {
        return svmtk_fail(error, SVMTK_BAD_INPUT, "d= cannot apply with sim=kelp");
    }
    return factor->least_cosine <= 1 ||
           svmtk_fail(error, SVMTK_BAD_INPUT, "min= cannot pass 1, or no two nodes would match");
}

/* What comes before the first separator, or all of text. */
static svmtk_text before(svmtk_text text, const char *separator) {
    svmtk_text rest = text;
    while (rest.length && !svmtk_starts_with(rest, separator)) {
        svmtk_take(&rest, 1);
    }
    return (svmtk_text){text.start, text.length - rest.length};
}

/* KeLP writes a word as LEX##lemma::pos, or as lemma::pos alone. Removes the type. */
static bool is_kelp_word(svmtk_text *label) {
    return svmtk_accept(label, "LEX##") || (before(*label, "##").length == label->length &&
                                            before(*label, "::").length < label->length);
}

/* The first attribute gives the similarity 1 if equal. A second is needed for the cosine to count.
 */
static bool make_kelp_word(const svmtk_factor *factor, svmtk_text text, svmtk_builder *builder,
                           svmtk_node *node, svmtk_error *error) {
    if (!builder->table) {
        return svmtk_fail(error, SVMTK_NO_WORD_SPACE,
                          "sim=kelp needs a word space for '%.*s', and none was given",
                          SVMTK_QUOTE(text));
    }
    uint64_t name = svmtk_name_id(text.start, text.length);
    svmtk_text lemma = svmtk_take(&text, before(text, "::").length);
    uint64_t pos = svmtk_fingerprint(text.start, text.length);
    svmtk_add_attribute(builder,
                        factor->BY_LEMMA ? svmtk_fingerprint(lemma.start, lemma.length) : name);
    if (factor->BY_LEMMA && !factor->ANY_POS) {
        svmtk_add_attribute(builder, pos);
    }
    node->key = svmtk_extend(WORD_KEY, factor->BY_LEMMA || factor->ANY_POS ? 0 : pos);
    node->recurrence = SVMTK_SMOOTHED_TREE;
    const svmtk_stored_vector *vector = svmtk_find_vector(builder->table, name);
    return !vector || svmtk_add_word(builder, vector, node, error);
}

/* A node with a vector matches none without, which keeps the kernel positive semi-definite. */
static bool make_word(const svmtk_factor *factor, const svmtk_tree_node *source,
                      svmtk_builder *builder, svmtk_node *node, svmtk_error *error) {
    if (factor->IS_KELP) {
        svmtk_text text = source->key;
        return !is_kelp_word(&text) || make_kelp_word(factor, text, builder, node, error);
    }
    if (!svmtk_add_referred_word(builder, source, node, error)) {
        return false;
    }
    if (node->word) {
        node->key = svmtk_extend(WORD_KEY, node->key);
        node->recurrence = SVMTK_SMOOTHED_TREE;
    }
    return true;
}

static bool view(const svmtk_factor *factor, const svmtk_tree *tree, svmtk_builder *builder,
                 svmtk_error *error) {
    for (int32_t i = tree->count - 1; i >= 0; i--) {
        svmtk_node node = svmtk_begin_partial_tree(factor, tree, i, builder);
        if (!make_word(factor, &tree->nodes[i], builder, &node, error)) {
            return false;
        }
        if (node.recurrence == SVMTK_SMOOTHED_TREE) {
            node.is_counted = true;
            node.is_in_bag = false;
        }
        builder->ids[i] = svmtk_add_node(builder, node);
    }
    return true;
}

const svmtk_family svmtk_sptk = {"sptk", keys, .derive = derive, .check = check, .view = view};
