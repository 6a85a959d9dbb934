/* Products of the matrix of features with weight vectors. */
#include <stdlib.h>
#include <string.h>

#include "../base/error.h"
#include "../base/parallel.h"
#include "features.h"
#include "lanes.h"

#define ROWS_PER_TASK 256

/* ---- One row and one vector. Partial sums keep an addition from waiting for the one before ----
 */

#define SPARSE_PARTS 4
#define DENSE_PARTS 16

typedef struct {
    const svmtk_segment *segment;
    const double *vector;
    double result;
} dense_product;

INLINE void dense_times_body(dense_product *job, bool is_double) {
    (void)is_double;
    const float *values = job->segment->dense;
    const double *vector = job->vector + job->segment->first_column;
    size_t count = job->segment->count;
    double parts[DENSE_PARTS] = {0};
    size_t j = 0;
    for (; j + DENSE_PARTS <= count; j += DENSE_PARTS) {
#pragma GCC unroll 4
        for (size_t k = 0; k < DENSE_PARTS; k++) {
            parts[k] += vector[j + k] * values[j + k];
        }
    }
    double sum = 0;
    for (; j < count; j++) {
        sum += vector[j] * values[j];
    }
    for (size_t k = 0; k < DENSE_PARTS; k++) {
        sum += parts[k];
    }
    job->result = sum;
}

FOR_EACH_PATH(dense_times, dense_product)

static double sparse_times(const svmtk_segment *part, const double *vector) {
    double sums[SPARSE_PARTS] = {0};
    size_t j = 0;
    for (; j + SPARSE_PARTS <= part->count; j += SPARSE_PARTS) {
        for (size_t k = 0; k < SPARSE_PARTS; k++) {
            sums[k] += vector[part->columns[j + k]] * (part->values ? part->values[j + k] : 1);
        }
    }
    for (; j < part->count; j++) {
        sums[0] += vector[part->columns[j]] * (part->values ? part->values[j] : 1);
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

double svmtk_row_times(const svmtk_feature_row *row, const double *vector) {
    double sum = 0;
    for (const svmtk_segment *part = row->first; part < row->end; part++) {
        if (part->columns) {
            sum += part->scale * sparse_times(part, vector);
        } else {
            dense_product job = {part, vector, 0};
            dense_times(&job, true);
            sum += part->scale * job.result;
        }
    }
    return sum;
}

typedef struct {
    const svmtk_segment *segment;
    double scale;
    double *vector;
} dense_addition;

INLINE void add_dense_body(dense_addition *job, bool is_double) {
    (void)is_double;
    const float *values = job->segment->dense;
    double *restrict vector = job->vector + job->segment->first_column;
    double scale = job->scale;
    size_t count = job->segment->count;
    for (size_t j = 0; j < count; j++) {
        vector[j] += scale * values[j];
    }
}

FOR_EACH_PATH(add_dense, dense_addition)

void svmtk_add_feature_row(const svmtk_feature_row *row, double times, double *vector) {
    for (const svmtk_segment *part = row->first; part < row->end; part++) {
        double scale = times * part->scale;
        if (!part->columns) {
            add_dense(&(dense_addition){part, scale, vector}, true);
            continue;
        }
        for (size_t j = 0; j < part->count; j++) {
            vector[part->columns[j]] += scale * (part->values ? part->values[j] : 1);
        }
    }
}

/* ---- Weighted sums of kernel values. Some weight vectors share one pass over the rows ---- */

typedef struct {
    const svmtk_features *features;
    const double *weights;
    size_t sum_count;
    double *sums;
    double *vectors; /* one after another */
} summing;

static bool add_up_vector(void *context, size_t k, svmtk_workspace *workspace, svmtk_error *error) {
    (void)workspace;
    (void)error;
    const summing *job = context;
    const svmtk_features *features = job->features;
    const double *weights = job->weights + k * features->row_count;
    double *vector = job->vectors + k * features->column_count;
    memset(vector, 0, features->column_count * sizeof *vector);
    for (size_t i = 0; i < features->row_count; i++) {
        if (weights[i] != 0) {
            svmtk_add_feature_row(&features->rows[i], weights[i], vector);
        }
    }
    return true;
}

static bool sum_rows(void *context, size_t task, svmtk_workspace *workspace, svmtk_error *error) {
    (void)workspace;
    (void)error;
    const summing *job = context;
    size_t count = job->features->row_count;
    size_t end = smaller((task + 1) * ROWS_PER_TASK, count);
    for (size_t k = 0; k < job->sum_count; k++) {
        const double *vector = job->vectors + k * job->features->column_count;
        for (size_t i = task * ROWS_PER_TASK; i < end; i++) {
            const svmtk_feature_row *row = &job->features->rows[i];
            double own = job->weights[k * count + i] * row->unique_square;
            job->sums[k * count + i] = own + svmtk_row_times(row, vector);
        }
    }
    return true;
}

bool svmtk_feature_sums(const svmtk_features *features, const double *weights, size_t sum_count,
                        double *sums, int threads, svmtk_error *error) {
    size_t at_once = smaller(sum_count, SVMTK_PROBLEMS_AT_ONCE);
    double *vectors = svmtk_allocate(at_once * features->column_count, sizeof *vectors, NULL);
    size_t count = features->row_count;
    size_t tasks = (count + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    bool ok = vectors || svmtk_out_of_memory(error);
    for (size_t first = 0; ok && first < sum_count; first += at_once) {
        summing job = {features, weights + first * count, smaller(sum_count - first, at_once),
                       sums + first * count, vectors};
        ok = svmtk_parallel(add_up_vector, &job, job.sum_count, threads, error) &&
             svmtk_parallel(sum_rows, &job, tasks, threads, error);
    }
    free(vectors);
    return ok;
}
