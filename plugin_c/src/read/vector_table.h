/* Tables of vectors, and the references to them in trees and vectors. */
#ifndef SVMTK_VECTOR_TABLE_H
#define SVMTK_VECTOR_TABLE_H

#include "../../svmtk.h"

typedef struct {
    const unsigned char *bytes;
    uint32_t dimensions;
    uint32_t value_bytes;
} svmtk_stored_vector;

/* NULL if the table lacks it, or is NULL itself. */
const svmtk_stored_vector *svmtk_find_vector(const svmtk_vectors *table, uint64_t id);

/* The error for a reference that svmtk_find_vector did not find. */
bool svmtk_missing_vector(const svmtk_vectors *table, svmtk_text reference, svmtk_error *error);

void svmtk_unpack_vector(const svmtk_stored_vector *vector, float *values);

/* "@" and 16 hexadecimal digits. */
#define SVMTK_REFERENCE_BYTES 17

/* False unless text is one reference, and nothing else. */
bool svmtk_read_reference(svmtk_text text, uint64_t *id);

#endif
