/* The library's ways to a kernel value, checked against each other. */
#ifndef AGREEMENT_H
#define AGREEMENT_H

#include "svmtk.h"

/* Errors allowed, as fractions of |K(a, b)| + sqrt(|K(a, a) * K(b, b)|). */
#define DOUBLE_TOLERANCE 1e-10
#define SINGLE_TOLERANCE 1e-5

typedef struct {
    const char *specification;
    const svmtk_kernel *kernel;
    svmtk_example *const *examples;
    size_t count;
    bool may_overflow; /* SVMTK_NOT_FINITE is an answer too */
    bool may_cancel;   /* large terms may cancel, so values need only be finite */
} corpus;

/* Pairs are symmetric, and rows equal pairs on every path and in both precisions. */
void check_agreement(const corpus *set);

/* A refusal has a status that blames the input, and a message. */
void check_refusal(const svmtk_error *error);

#endif
