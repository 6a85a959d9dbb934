/* A prepared example: for each factor of the kernel, the items that it compares. */
#ifndef SVMTK_EXAMPLE_H
#define SVMTK_EXAMPLE_H

#include "../kernels/specification.h"

struct svmtk_example {
    svmtk_item *items; /* by factor, then by channel */
    size_t item_count;
    double diagonal;
    uint32_t dimensions; /* of its word vectors, or 0 */
    bool is_empty;
    bool fits_single;      /* a float has the range and the precision for its kernel values */
    uint32_t first_item[]; /* for each factor, and one more */
};

#endif
