/* Rows of the kernel matrix. A task is a few queries against one shard, which so stays in cache. */
#include <float.h>
#include <math.h>

#include "../base/error.h"
#include "index.h"
#include "pair.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#define QUERIES_PER_TASK 32

/* Fewer values than this take about as long as starting a thread. */
#define VALUES_PER_THREAD 8000

typedef struct {
    const svmtk_index *index;
    svmtk_example *const *queries;
    size_t count;
    size_t tasks_per_shard;
    const svmtk_matrix *matrix;
} job;

typedef struct {
    float *singles;
    double *doubles;
} destination;

static void put(destination out, size_t column, double value) {
    if (out.singles) {
        out.singles[column] = (float)value;
    } else {
        out.doubles[column] = value;
    }
}

static bool pair_by_pair(const svmtk_index *index, const svmtk_shard *shard,
                         const svmtk_example *query, svmtk_workspace *workspace, destination out,
                         svmtk_error *error) {
    for (size_t i = 0; i < shard->count; i++) {
        double value;
        const svmtk_example *column = index->examples[shard->first + i];
        if (!svmtk_example_pair(index->kernel, query, column, workspace, &value, error)) {
            return false;
        }
        if (out.singles && fabs(value) > FLT_MAX) {
            return svmtk_overflow(error);
        }
        put(out, i, value);
    }
    return true;
}

/* Long subsequences weigh so little that they reach the denormal range, where x86 is very slow.
 * Beside the norms that fits_single vouches for they are nothing, and are flushed to zero. */
static svmtk_status in_single_precision(const svmtk_index *index, const svmtk_shard *shard,
                                        const svmtk_example *query, svmtk_workspace *workspace,
                                        float *out) {
    svmtk_shard_row *paths[] = {NULL, svmtk_portable_single, svmtk_avx2_single,
                                svmtk_avx512_single};
#ifdef __x86_64__
    unsigned control = _mm_getcsr();
    _mm_setcsr(control | _MM_FLUSH_ZERO_ON);
#endif
    svmtk_status status = paths[index->isa](index->kernel, shard, query, workspace, out, NULL);
#ifdef __x86_64__
    _mm_setcsr(control);
#endif
    return status;
}

static bool shard_row(const svmtk_index *index, const svmtk_shard *shard,
                      const svmtk_example *query, svmtk_workspace *workspace, destination out,
                      svmtk_error *error) {
    svmtk_shard_row *paths[] = {NULL, svmtk_portable_double, svmtk_avx2_double,
                                svmtk_avx512_double};
    if (index->isa == SVMTK_PAIR_BY_PAIR || query->is_empty) {
        return pair_by_pair(index, shard, query, workspace, out, error);
    }
    svmtk_status status = SVMTK_NOT_FINITE;
    if (out.singles && shard->fits_single && query->fits_single) {
        status = in_single_precision(index, shard, query, workspace, out.singles);
    }
    if (status == SVMTK_NOT_FINITE) {
        status =
            paths[index->isa](index->kernel, shard, query, workspace, out.singles, out.doubles);
    }
    if (status != SVMTK_OK) {
        return status == SVMTK_NO_MEMORY ? svmtk_out_of_memory(error) : svmtk_overflow(error);
    }
    for (size_t i = 0; shard->has_empty && i < shard->count; i++) {
        if (index->examples[shard->first + i]->is_empty) {
            put(out, i, 0);
        }
    }
    return true;
}

static bool run_task(void *context, size_t number, svmtk_workspace *workspace, svmtk_error *error) {
    const job *rows = context;
    const svmtk_matrix *matrix = rows->matrix;
    const svmtk_shard *shard = &rows->index->shards[number / rows->tasks_per_shard];
    if (shard->first + shard->count <= matrix->first_column) {
        return true;
    }
    size_t part = number % rows->tasks_per_shard;
    size_t end = (part + 1) * rows->count / rows->tasks_per_shard;
    for (size_t i = part * rows->count / rows->tasks_per_shard; i < end; i++) {
        size_t at = i * rows->index->count + shard->first;
        destination out = {matrix->singles ? matrix->singles + at : NULL,
                           matrix->singles ? NULL : matrix->doubles + at};
        if (!shard_row(rows->index, shard, rows->queries[i], workspace, out, error)) {
            return false;
        }
    }
    return true;
}

bool svmtk_rows(const svmtk_index *index, svmtk_example *const *queries, size_t count,
                const svmtk_matrix *matrix, int threads, svmtk_error *error) {
    size_t worthwhile = count * index->count / VALUES_PER_THREAD;
    size_t used = threads > 1 ? (size_t)threads : 1;
    used = used < worthwhile ? used : worthwhile;
    size_t tasks = (count + QUERIES_PER_TASK - 1) / QUERIES_PER_TASK;
    while (tasks < count && tasks * index->shard_count < 4 * used) {
        tasks++;
    }
    job rows = {index, queries, count, tasks, matrix};
    return svmtk_parallel(run_task, &rows, tasks * index->shard_count, (int)used, error);
}
