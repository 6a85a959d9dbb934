/* The dependency tree kernels as their paper computes them: pair by pair, with a cache for Delta.
 * These serve as baselines and as a cross-check; the row engine does not use them. */
#ifndef SVMTK_SUBSEQUENCES_H
#define SVMTK_SUBSEQUENCES_H

#include "family.h"

/* The most children for which Algorithm 2 has its index sequences prepared. */
#define SVMTK_MAX_ENUMERATED 16

bool svmtk_prepare_index_sequences(svmtk_factor *factor, svmtk_error *error);

/* The sum of Delta over the counted nodes, by factor->algorithm. */
bool svmtk_published_dtk(const svmtk_factor *factor, const svmtk_item *a, const svmtk_item *b,
                         svmtk_workspace *workspace, double *value, svmtk_error *error);

#endif
