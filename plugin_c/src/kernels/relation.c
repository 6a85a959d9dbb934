#include "relation.h"

#include "../base/error.h"
#include "../read/text.h"

bool svmtk_next_feature(svmtk_text *label, svmtk_text *feature) {
    if (!label->start) {
        return false;
    }
    const char *end = memchr(label->start, ';', label->length);
    *feature = svmtk_take(label, end ? (size_t)(end - label->start) : label->length);
    if (end) {
        svmtk_take(label, 1);
    } else {
        label->start = NULL;
    }
    return true;
}

svmtk_text svmtk_feature_at(svmtk_text label, int position) {
    svmtk_text feature = {"", 0};
    for (int i = 0; i <= position; i++) {
        if (!svmtk_next_feature(&label, &feature)) {
            return (svmtk_text){"", 0};
        }
    }
    return feature;
}

static bool check_features(svmtk_text label, int needed, svmtk_error *error) {
    size_t count = 1;
    for (size_t i = 0; i < label.length; i++) {
        count += label.start[i] == ';';
    }
    if (count > SVMTK_MAX_NODE_FEATURES) {
        return svmtk_fail(error, SVMTK_PAST_LIMIT, "a label passes the limit of %d features",
                          SVMTK_MAX_NODE_FEATURES);
    }
    if (count < (size_t)needed) {
        return svmtk_fail(error, SVMTK_BAD_INPUT,
                          "this relation kernel needs %d or more features in each label "
                          "(general POS;entity type;argument;...), but found '%.*s'",
                          needed, SVMTK_QUOTE(label));
    }
    return true;
}

static bool find_argument(const svmtk_tree *tree, const char *name, int32_t *found,
                          svmtk_error *error) {
    int count = 0;
    for (int32_t i = 0; i < tree->count; i++) {
        svmtk_text argument = svmtk_feature_at(tree->nodes[i].key, SVMTK_ARGUMENT);
        if (svmtk_equals(argument, name) || svmtk_equals(argument, "12")) {
            *found = i;
            count++;
        }
    }
    return count == 1 ||
           svmtk_fail(error, SVMTK_BAD_INPUT,
                      "a relation kernel needs both arguments, each once, but %d nodes are marked "
                      "as argument %s in the third feature of their label",
                      count, name);
}

bool svmtk_find_relation(const svmtk_tree *tree, int needed_features, svmtk_relation *relation,
                         svmtk_error *error) {
    *relation = (svmtk_relation){0};
    if (!find_argument(tree, "1", &relation->first, error) ||
        !find_argument(tree, "2", &relation->second, error)) {
        return false;
    }
    for (int32_t i = 0; i < tree->count; i++) {
        if (!check_features(tree->nodes[i].key, needed_features, error)) {
            return false;
        }
    }
    int32_t at = relation->first;
    while (at > relation->second || relation->second >= tree->nodes[at].end) {
        at = tree->nodes[at].parent;
        relation->rise++;
    }
    relation->ancestor = at;
    relation->length = relation->rise + 1;
    for (at = relation->second; at != relation->ancestor; at = tree->nodes[at].parent) {
        relation->length++;
    }
    return true;
}

int32_t svmtk_path_node(const svmtk_tree *tree, const svmtk_relation *relation, int32_t step) {
    bool is_rising = step <= relation->rise;
    int32_t at = is_rising ? relation->first : relation->second;
    for (int32_t i = is_rising ? step : relation->length - 1 - step; i > 0; i--) {
        at = tree->nodes[at].parent;
    }
    return at;
}
