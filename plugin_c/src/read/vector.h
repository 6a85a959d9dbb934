/* Sparse vectors in SVM-light's notation. */
#ifndef SVMTK_VECTOR_H
#define SVMTK_VECTOR_H

#include "../../svmtk.h"
#include "../base/buffer.h"

/* Reads text into storage, as *count svmtk_features. */
bool svmtk_read_vector(svmtk_text text, svmtk_buffer *storage, size_t *count, svmtk_error *error);

#endif
