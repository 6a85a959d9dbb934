/* SMO reaches the optimality conditions, in slices or at once, and on any number of threads. */
#include <math.h>
#include <string.h>

#include "support/check.h"
#include "support/samples.h"
#include "support/scarcity.h"

#define SIZE 150 /* past two stretches of the searches */
#define RANK 3
#define PROBLEMS 4
#define WIDTH 4100 /* past a tile of the sums */

static double doubles[SIZE][SIZE];
static float singles[SIZE][SIZE];
static void *rows[SIZE];

typedef struct {
    double lower[SIZE], knee[SIZE], upper[SIZE], target[SIZE], coefficients[SIZE], sums[SIZE];
} arrays;

/* Small integers, so that both precisions hold the same matrix. sign -1 makes it indefinite. */
static svmtk_row_list make_gram(double sign, bool is_double) {
    uint64_t seed = 1;
    double points[SIZE][RANK];
    for (size_t i = 0; i < SIZE * RANK; i++) {
        points[i / RANK][i % RANK] = (double)draw(&seed, 9) - 4;
    }
    for (size_t i = 0; i < SIZE; i++) {
        for (size_t j = 0; j < SIZE; j++) {
            const double *a = points[i], *b = points[j];
            doubles[i][j] = a[0] * b[0] + a[1] * b[1] + sign * a[2] * b[2];
            singles[i][j] = (float)doubles[i][j];
        }
        rows[i] = is_double ? (void *)doubles[i] : (void *)singles[i];
    }
    return (svmtk_row_list){rows, SIZE, is_double};
}

/* Odd numbers are regressions. Some examples have both classes, and some are held out. */
static svmtk_dual make_dual(arrays *own, size_t number) {
    uint64_t seed = number + 2;
    double cost = number < 2 ? 0.5 : 1e6;
    bool is_regression = number % 2;
    *own = (arrays){0};
    for (size_t i = 0; i < SIZE; i++) {
        own->upper[i] = cost * (double)draw(&seed, 2);
        own->lower[i] = is_regression ? -own->upper[i] : -2 * cost * (double)draw(&seed, 2);
        own->knee[i] = own->upper[i] + own->lower[i];
        own->target[i] = is_regression ? (double)draw(&seed, 7) : 0;
    }
    return (svmtk_dual){own->lower,        own->knee, own->upper, own->target,
                        own->coefficients, own->sums, .tube = 1,  .tolerance = 1e-3};
}

static void check_optimal(const svmtk_dual *dual) {
    double gain = -INFINITY, loss = INFINITY, total = 0;
    for (size_t i = 0; i < SIZE; i++) {
        double value = dual->coefficients[i], rest = dual->target[i];
        for (size_t j = 0; j < SIZE; j++) {
            rest -= doubles[i][j] * dual->coefficients[j];
        }
        CHECK(dual->lower[i] <= value && value <= dual->upper[i]);
        if (value < dual->upper[i]) {
            gain = fmax(gain, rest + (value < dual->knee[i] ? 1 : -1));
        }
        if (value > dual->lower[i]) {
            loss = fmin(loss, rest + (value > dual->knee[i] ? -1 : 1));
        }
        total += value;
    }
    CHECK_THAT(dual->is_solved && gain - loss < 1.01e-3, "the gap is %g", gain - loss);
    CHECK_THAT(fabs(total) < 1e-5, "the coefficients sum to %g", total);
}

static bool solve(const svmtk_row_list *gram, arrays *own, size_t steps, int threads) {
    svmtk_dual duals[PROBLEMS];
    svmtk_error error;
    for (size_t p = 0; p < PROBLEMS; p++) {
        duals[p] = make_dual(&own[p], p);
    }
    for (size_t taken = 0; taken < 100000; taken += steps) {
        if (!svmtk_smo(gram, duals, PROBLEMS, steps, threads, &error)) {
            CHECK(error.status == SVMTK_NO_MEMORY);
            return false;
        }
    }
    for (size_t p = 0; p < PROBLEMS; p++) {
        check_optimal(&duals[p]);
    }
    return true;
}

static void test_smo(void) {
    static arrays one[PROBLEMS], three[PROBLEMS];
    for (int kind = 0; kind < 4; kind++) {
        svmtk_row_list gram = make_gram(kind / 2 ? -1 : 1, kind % 2);
        CHECK(solve(&gram, one, 77, 1) && solve(&gram, three, 77, 3));
        CHECK(!memcmp(one, three, sizeof one));
    }
}

static void test_scarce_memory(void) {
    static arrays own[PROBLEMS];
    svmtk_row_list gram = make_gram(1, true);
    long blocks = live_blocks();
    bool was_refused = true;
    for (long count = 0; was_refused; count++) {
        refuse_after(count);
        bool ok = solve(&gram, own, 100000, 1);
        was_refused = stop_refusing();
        CHECK(ok != was_refused && live_blocks() == blocks);
    }
}

static void test_adding(void) {
    static float wide[SIZE][WIDTH];
    static double weights[2][SIZE], sums[2][WIDTH], expected[2][WIDTH];
    uint64_t seed = 3;
    for (size_t i = 0; i < SIZE; i++) {
        rows[i] = wide[i];
        weights[0][i] = (double)draw(&seed, 3);
        weights[1][i] = i == SIZE - 1;
        for (size_t k = 0; k < WIDTH; k++) {
            wide[i][k] = (float)draw(&seed, 100);
            expected[0][k] += weights[0][i] * wide[i][k];
            expected[1][k] += weights[1][i] * wide[i][k];
        }
    }
    svmtk_error error;
    svmtk_row_list list = {rows, SIZE, false};
    CHECK(svmtk_add_rows(&list, &weights[0][0], 2, &sums[0][0], WIDTH, 3, &error));
    CHECK(!memcmp(sums, expected, sizeof sums));
}

/* The working set is the examples in reverse, and is filled in two turns. */
static void test_placing(void) {
    static double placed[SIZE][SIZE];
    void *own[SIZE], *given[SIZE];
    size_t places[SIZE], columns[SIZE];
    make_gram(1, true);
    for (size_t i = 0; i < SIZE; i++) {
        own[i] = placed[i];
        columns[i] = SIZE - 1 - i;
        places[i] = i < 50 ? i : SIZE + 49 - i;
        given[i] = doubles[SIZE - 1 - places[i]];
    }
    svmtk_error error;
    svmtk_row_list first = {own, 50, true}, all = {own, SIZE, true};
    CHECK(svmtk_place_rows(&first, &(svmtk_row_list){given, 50, true}, places, columns, 3, &error));
    CHECK(svmtk_place_rows(&all, &(svmtk_row_list){given + 50, SIZE - 50, true}, places + 50,
                           columns, 3, &error));
    for (size_t i = 0; i < SIZE * SIZE; i++) {
        CHECK(placed[i / SIZE][i % SIZE] == doubles[columns[i / SIZE]][columns[i % SIZE]]);
    }
}

int main(void) {
    test_smo();
    test_scarce_memory();
    test_adding();
    test_placing();
    return 0;
}
