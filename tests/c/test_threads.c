/* The number of threads changes no bit of a result, and callers' threads may share objects. */
#define _GNU_SOURCE
#include <pthread.h>
#include <string.h>

#include "src/base/parallel.h"
#include "support/check.h"
#include "support/samples.h"

/* Enough for three threads to prepare examples, and for three to compute rows. */
#define EXAMPLES 300
#define QUERIES 80

typedef struct {
    float singles[QUERIES * EXAMPLES];
    double doubles[QUERIES * EXAMPLES];
} rows;

typedef struct {
    const svmtk_kernel *kernel;
    svmtk_example **examples;
    const svmtk_index *index;
    int threads;
    rows *found;
} request;

static void *answer(void *argument) {
    const request *asked = argument;
    svmtk_error error;
    svmtk_matrix singles = {.singles = asked->found->singles};
    svmtk_matrix doubles = {.doubles = asked->found->doubles};
    double value;
    CHECK(svmtk_pair(asked->kernel, asked->examples[0], asked->examples[1], &value, &error));
    CHECK(svmtk_rows(asked->index, asked->examples, QUERIES, &singles, asked->threads, &error));
    CHECK(svmtk_rows(asked->index, asked->examples, QUERIES, &doubles, asked->threads, &error));
    return NULL;
}

/* Fills found[0] to found[callers - 1] at the same time. */
static void compute(const svmtk_kernel *kernel, const sample *examples, svmtk_isa isa, int threads,
                    size_t callers, rows *found) {
    svmtk_error error;
    svmtk_example **prepared = prepare(kernel, examples, threads);
    svmtk_index *index = svmtk_index_create(kernel, prepared, EXAMPLES, isa, threads, &error);
    CHECK(index);
    pthread_t started[2];
    request requests[2];
    for (size_t i = 0; i < callers; i++) {
        requests[i] = (request){kernel, prepared, index, threads, &found[i]};
        CHECK(!pthread_create(&started[i], NULL, answer, &requests[i]));
    }
    for (size_t i = 0; i < callers; i++) {
        pthread_join(started[i], NULL);
    }
    svmtk_index_destroy(index);
    release(prepared, EXAMPLES);
}

static void check_same_rows(const char *specification, const sample *examples, svmtk_isa isa,
                            int threads, size_t callers) {
    svmtk_kernel *kernel = kernel_of(specification);
    rows *found = calloc(1 + callers, sizeof *found);
    compute(kernel, examples, isa, 1, 1, found);
    compute(kernel, examples, isa, threads, callers, found + 1);
    for (size_t i = 1; i <= callers; i++) {
        CHECK_THAT(!memcmp(&found[0], &found[i], sizeof *found), "%s on %d threads and path %d",
                   specification, threads, (int)isa);
    }
    free(found);
    svmtk_kernel_destroy(kernel);
}

/* Threads fail at the same time, and the first example at fault is the one that is named. */
static void check_first_failure_wins(void) {
    static char texts[4 * 1000];
    static uint32_t sizes[2 * 1000];
    static svmtk_example *prepared[1000];
    for (size_t i = 0; i < COUNT(prepared); i++) {
        strcpy(texts + 4 * i, i < 250 ? "(a)" : "(a(");
        sizes[2 * i] = 1;
    }
    svmtk_kernel *kernel = kernel_of("ptk");
    for (int threads = 1; threads <= 16; threads++) {
        svmtk_error error;
        CHECK(!svmtk_examples_create(kernel, texts, sizes, NULL, 1000, threads, prepared, &error));
        CHECK(error.status == SVMTK_BAD_INPUT && error.example == 250 && !prepared[0]);
    }
    svmtk_kernel_destroy(kernel);
}

/* The barrier makes each of two threads take one task. */
static bool fill_stack(void *barrier, size_t number, svmtk_workspace *workspace,
                       svmtk_error *error) {
    (void)number;
    (void)workspace;
    (void)error;
    pthread_barrier_wait(barrier);
    volatile char frames[SVMTK_MAX_DEPTH * 500];
    for (size_t i = sizeof frames; i > 0; i--) {
        frames[i - 1] = 1;
    }
    return frames[0];
}

/* musl gives a thread 128 kB by default, and macOS 512 kB. */
static void check_stacks_hold_the_deepest_tree(void) {
    pthread_attr_t small;
    pthread_barrier_t barrier;
    svmtk_error error;
    CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 128 << 10));
    CHECK(!pthread_setattr_default_np(&small) && !pthread_barrier_init(&barrier, NULL, 2));
    CHECK(svmtk_parallel(fill_stack, &barrier, 2, 2, &error));
    pthread_barrier_destroy(&barrier);
    pthread_attr_destroy(&small);
}

int main(void) {
    sample examples = sample_create(1, EXAMPLES);
    static const int thread_counts[] = {2, 3, 64};
    size_t row_paths = svmtk_best_isa();
    for (size_t i = 0; i < every_kernel_count; i++) {
        svmtk_isa isa = (svmtk_isa)(SVMTK_PORTABLE + i % row_paths);
        check_same_rows(every_kernel[i], &examples, isa, thread_counts[i / 3 % 3], 1);
    }
    for (svmtk_isa isa = SVMTK_PAIR_BY_PAIR; isa <= svmtk_best_isa(); isa++) {
        check_same_rows("ptk+sst*linear", &examples, isa, 3, 2);
    }
    check_first_failure_wins();
    check_stacks_hold_the_deepest_tree();
    sample_destroy(&examples);
    return 0;
}
