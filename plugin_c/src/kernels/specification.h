/* A kernel: sums and products of numbers and factors. */
#ifndef SVMTK_SPECIFICATION_H
#define SVMTK_SPECIFICATION_H

#include "family.h"

typedef enum {
    SVMTK_NUMBER,
    SVMTK_FACTOR,
    SVMTK_SUM,
    SVMTK_PRODUCT
} svmtk_term_kind;

/* Terms are in postfix order. The last one is the whole kernel, and the right operand of a sum or
 * a product is the term just before it. */
typedef struct {
    svmtk_term_kind kind;
    double number;
    size_t factor;
    size_t left;
    size_t degree; /* the most factors that it multiplies together; 0 for a constant */
} svmtk_term;

struct svmtk_kernel {
    svmtk_term *terms;
    size_t term_count;
    svmtk_factor *factors;
    size_t factor_count;
    size_t height; /* the most operands that wait at once */
};

#endif
