/* Bracketed trees. */
#ifndef SVMTK_TREE_H
#define SVMTK_TREE_H

#include "../../svmtk.h"
#include "../base/buffer.h"

/* Reads text into tree, whose nodes then live in storage. */
bool svmtk_read_tree(svmtk_text text, svmtk_buffer *storage, svmtk_tree *tree, svmtk_error *error);

/* The same, within the limits of the kernels that compare pairs of nodes. */
bool svmtk_read_small_tree(svmtk_text text, svmtk_buffer *storage, svmtk_tree *tree,
                           svmtk_error *error);

/* Fails where svmtk_read_tree would. */
bool svmtk_check_tree(svmtk_text text, svmtk_buffer *storage, svmtk_error *error);

#define SVMTK_FOR_CHILDREN(child, tree, parent)                                                    \
    for (int32_t child = (parent) + 1; child < (tree)->nodes[parent].end;                          \
         child = (tree)->nodes[child].end)

#endif
