/* Examples as the rows of a sparse matrix X, for a kernel that equals XX' or is close to it.
 *
 * A feature that occurs once adds to one value on the diagonal and to nothing else. Such features
 * are most of a text's or a tree's vocabulary, so they get no column, and weight vectors stay
 * small.
 */
#ifndef SVMTK_FEATURES_H
#define SVMTK_FEATURES_H

#include "../../svmtk.h"

/* The part of a row that comes from one bag or vector, or from a tree's paths of one length. */
typedef struct {
    uint32_t *columns; /* NULL if it is dense */
    union {
        double *values; /* NULL if all are 1 */
        float *dense;   /* for the columns from first_column on */
    };
    uint32_t first_column;
    uint32_t count;
    double scale; /* of all its values */
} svmtk_segment;

typedef struct {
    svmtk_segment *first;
    svmtk_segment *end;
    double square;        /* K(x, x) */
    double unique_square; /* the part of that from features without a column */
    double with_mean;     /* the mean of K(x, y) over all rows y */
} svmtk_feature_row;

struct svmtk_features {
    svmtk_feature_row *rows;
    size_t row_count;
    size_t column_count;
    svmtk_segment *segments;
    uint32_t *columns;
    double *values;
    float *dense;
    size_t bytes;
    double mean_square; /* the mean of all kernel values */
    double variance;    /* the mean squared distance of a row from the mean row */
};

/* A row times a vector with a value for each column, and vector += times * row. */
double svmtk_row_times(const svmtk_feature_row *row, const double *vector);
void svmtk_add_feature_row(const svmtk_feature_row *row, double times, double *vector);

#endif
