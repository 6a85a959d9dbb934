/* What a solver does with the rows that it keeps: adds them up, and copies a working set's part. */
#include "../base/parallel.h"
#include "lanes.h"

/* A tile stays in a core's cache while every problem takes its share of it. */
#define TILE_COLUMNS 4096
#define TILE_ROWS 32
#define AT_ONCE 8
#define ROWS_PER_TASK 64

typedef struct {
    const void *rows[AT_ONCE];
    double weights[AT_ONCE];
    size_t count;
    double *sums;
    size_t first, end;
} terms;

INLINE void add_terms_body(terms *some, bool is_double) {
    terms own = *some;
    for (size_t i = own.count; i < AT_ONCE; i++) {
        own.rows[i] = own.rows[0];
        own.weights[i] = 0;
    }
    double *restrict sums = own.sums;
    for (size_t k = own.first; k < own.end; k++) {
        double sum = sums[k];
        for (size_t i = 0; i < AT_ONCE; i++) {
            sum += own.weights[i] * value_at(own.rows[i], k, is_double);
        }
        sums[k] = sum;
    }
    some->count = 0;
}

FOR_EACH_PATH(add_terms, terms)

typedef struct {
    const svmtk_row_list *list;
    const double *weights;
    size_t sum_count;
    double *sums;
    size_t width;
} addition;

static bool add_columns(void *context, size_t task, svmtk_workspace *workspace,
                        svmtk_error *error) {
    (void)workspace;
    (void)error;
    const addition *job = context;
    const svmtk_row_list *list = job->list;
    terms some = {.first = task * TILE_COLUMNS};
    some.end = smaller(some.first + TILE_COLUMNS, job->width);
    for (size_t first = 0; first < list->count; first += TILE_ROWS) {
        size_t end = smaller(first + TILE_ROWS, list->count);
        for (size_t p = 0; p < job->sum_count; p++) {
            some.sums = job->sums + p * job->width;
            for (size_t i = first; i < end; i++) {
                some.rows[some.count] = list->rows[i];
                some.weights[some.count] = job->weights[p * list->count + i];
                some.count += some.weights[some.count] != 0;
                if (some.count == AT_ONCE || (some.count && i + 1 == end)) {
                    add_terms(&some, list->is_double);
                }
            }
        }
    }
    return true;
}

bool svmtk_add_rows(const svmtk_row_list *list, const double *weights, size_t sum_count,
                    double *sums, size_t width, int threads, svmtk_error *error) {
    addition job = {list, weights, sum_count, sums, width};
    size_t tasks = (width + TILE_COLUMNS - 1) / TILE_COLUMNS;
    return svmtk_parallel(add_columns, &job, tasks, threads, error);
}

typedef struct {
    const svmtk_row_list *gram;
    const svmtk_row_list *list;
    const size_t *places;
    const size_t *columns;
} placement;

INLINE void copy_value(void *to, size_t at, const void *from, size_t column, bool is_double) {
    if (is_double) {
        ((double *)to)[at] = ((const double *)from)[column];
    } else {
        ((float *)to)[at] = ((const float *)from)[column];
    }
}

static bool gather_row(void *context, size_t i, svmtk_workspace *workspace, svmtk_error *error) {
    (void)workspace;
    (void)error;
    const placement *job = context;
    void *row = job->gram->rows[job->places[i]];
    for (size_t k = 0; k < job->gram->count; k++) {
        copy_value(row, k, job->list->rows[i], job->columns[k], job->gram->is_double);
    }
    return true;
}

/* Where two new rows cross, both take the value of the one that comes later in the list. */
static bool mirror_rows(void *context, size_t task, svmtk_workspace *workspace,
                        svmtk_error *error) {
    (void)workspace;
    (void)error;
    const placement *job = context;
    void *const *rows = job->gram->rows;
    size_t first = task * ROWS_PER_TASK;
    size_t end = smaller(first + ROWS_PER_TASK, job->gram->count);
    size_t start[ROWS_PER_TASK] = {0};
    for (size_t i = 0; i < job->list->count; i++) {
        if (job->places[i] >= first && job->places[i] < end) {
            start[job->places[i] - first] = i + 1;
        }
    }
    for (size_t tile = 0; tile < job->list->count; tile += TILE_ROWS) {
        size_t tile_end = smaller(tile + TILE_ROWS, job->list->count);
        for (size_t k = first; k < end; k++) {
            for (size_t i = start[k - first] > tile ? start[k - first] : tile; i < tile_end; i++) {
                copy_value(rows[k], job->places[i], rows[job->places[i]], k, job->gram->is_double);
            }
        }
    }
    return true;
}

bool svmtk_place_rows(const svmtk_row_list *gram, const svmtk_row_list *list, const size_t *places,
                      const size_t *columns, int threads, svmtk_error *error) {
    placement job = {gram, list, places, columns};
    size_t tasks = (gram->count + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    return svmtk_parallel(gather_row, &job, list->count, threads, error) &&
           svmtk_parallel(mirror_rows, &job, tasks, threads, error);
}
