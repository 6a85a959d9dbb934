/* What the relation kernels read from a tree: its nodes' features, the arguments, and the path. */
#ifndef SVMTK_RELATION_H
#define SVMTK_RELATION_H

#include "../../svmtk.h"

/* Positions in a label's list of features, counted from 0. */
enum {
    SVMTK_GENERAL_POS,
    SVMTK_ENTITY_TYPE,
    SVMTK_ARGUMENT,
    SVMTK_WORD,
    SVMTK_POS
};

#define SVMTK_MAX_NODE_FEATURES 1000

typedef struct {
    int32_t first;
    int32_t second;
    int32_t ancestor; /* their lowest common one */
    int32_t rise;     /* steps from the first argument up to it */
    int32_t length;   /* nodes on the path */
} svmtk_relation;

/* Finds the arguments, and checks that each label has at least needed_features. */
bool svmtk_find_relation(const svmtk_tree *tree, int needed_features, svmtk_relation *relation,
                         svmtk_error *error);

/* The node that is step steps along the path from the first argument to the second. */
int32_t svmtk_path_node(const svmtk_tree *tree, const svmtk_relation *relation, int32_t step);

/* Removes the next feature from a label. False when none is left. */
bool svmtk_next_feature(svmtk_text *label, svmtk_text *feature);

/* One feature of a label, which is empty if the label is shorter. */
svmtk_text svmtk_feature_at(svmtk_text label, int position);

#endif
