/* Sparse vectors in SVM-light's notation. */
#ifndef SVMTK_VECTOR_H
#define SVMTK_VECTOR_H

#include "../../svmtk.h"
#include "../base/buffer.h"

/* Reads text, such as "3:1 17:0.5" or "@ID @ID", into storage, as *count svmtk_features. */
bool svmtk_read_vector(svmtk_text text, const svmtk_vectors *table, svmtk_buffer *storage,
                       size_t *count, svmtk_error *error);

/* Checks the form of text, for which no table is needed. */
bool svmtk_check_vector(svmtk_text text, svmtk_buffer *storage, svmtk_error *error);

#endif
