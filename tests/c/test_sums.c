/* Weighted sums equal those of the rows, on every path and thread count, and leak nothing. */
#include <math.h>
#include <string.h>

#include "support/check.h"
#include "support/samples.h"
#include "support/scarcity.h"

#define EXAMPLES 70
#define SUMS 2

static double of_columns[SUMS][EXAMPLES];
static double rows[EXAMPLES][EXAMPLES];

static bool compute(const svmtk_index *index, svmtk_example **examples, bool single, int threads,
                    double sums[EXAMPLES][SUMS]) {
    svmtk_error error;
    svmtk_weights *weights = svmtk_weights_create(index, &of_columns[0][0], SUMS, threads, &error);
    bool ok = weights &&
              svmtk_sums(index, weights, examples, EXAMPLES, single, &sums[0][0], threads, &error);
    svmtk_weights_destroy(weights);
    CHECK(ok || error.status == SVMTK_NO_MEMORY);
    return ok;
}

static void check_sums(const svmtk_index *index, svmtk_example **examples, const char *name) {
    double one[EXAMPLES][SUMS], three[EXAMPLES][SUMS];
    svmtk_error error;
    CHECK(
        svmtk_rows(index, examples, EXAMPLES, &(svmtk_matrix){.doubles = &rows[0][0]}, 1, &error));
    for (int single = 0; single < 2; single++) {
        CHECK(compute(index, examples, single, 1, one) &&
              compute(index, examples, single, 3, three));
        CHECK(!memcmp(one, three, sizeof one));
        for (size_t i = 0; i < EXAMPLES * SUMS; i++) {
            double expected = 0, size = 1;
            for (size_t j = 0; j < EXAMPLES; j++) {
                expected += of_columns[i % SUMS][j] * rows[i / SUMS][j];
                size += fabs(of_columns[i % SUMS][j] * rows[i / SUMS][j]);
            }
            double found = one[i / SUMS][i % SUMS];
            CHECK_THAT(fabs(found - expected) < size * (single ? 1e-5 : 1e-11), "%s: %g for %g",
                       name, found, expected);
        }
    }
}

static void check_scarcity(const svmtk_index *index, svmtk_example **examples) {
    double sums[EXAMPLES][SUMS];
    long blocks = live_blocks();
    bool was_refused = true;
    for (long count = 0; was_refused; count++) {
        refuse_after(count);
        bool ok = compute(index, examples, true, 1, sums);
        was_refused = stop_refusing();
        CHECK(ok != was_refused && live_blocks() == blocks);
    }
}

int main(void) {
    uint64_t seed = 1;
    for (size_t i = 0; i < SUMS * EXAMPLES; i++) {
        of_columns[i % SUMS][i / SUMS] = (double)draw(&seed, 9) / 3 - 1;
    }
    sample texts = sample_create(2, EXAMPLES);
    size_t checked = 0;
    for (size_t k = 0; k <= every_kernel_count; k++) {
        const char *name = k ? every_kernel[k - 1] : "2*(ptk:tf=0.3+0.5*sst)+dtk";
        svmtk_kernel *kernel = kernel_of(name);
        svmtk_example **examples = prepare(kernel, &texts, 1);
        for (svmtk_isa isa = SVMTK_PORTABLE; isa <= svmtk_best_isa(); isa++) {
            svmtk_error error;
            svmtk_index *index = svmtk_index_create(kernel, examples, EXAMPLES, isa, 1, &error);
            if (svmtk_index_takes_weights(index)) {
                check_sums(index, examples, name);
                if (!checked++) {
                    check_scarcity(index, examples);
                }
            }
            svmtk_index_destroy(index);
        }
        release(examples, EXAMPLES);
        svmtk_kernel_destroy(kernel);
    }
    sample_destroy(&texts);
    CHECK(checked > 5);
    return 0;
}
