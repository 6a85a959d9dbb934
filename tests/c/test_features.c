/* Explicit features give the kernel's own sums, and coordinate descent lowers the objective. */
#include <math.h>
#include <string.h>

#include "support/check.h"
#include "support/samples.h"

#define SIZE 300 /* past one task of the sums */
#define SUMS 9   /* past the weight vectors that share a pass */

static double gram[SIZE][SIZE];

static void check_sums(const svmtk_features *features) {
    static double weights[SUMS][SIZE], sums[SUMS][SIZE];
    uint64_t seed = 1;
    svmtk_error error;
    for (size_t i = 0; i < SUMS * SIZE; i++) {
        weights[i / SIZE][i % SIZE] = (double)draw(&seed, 3) - 1;
    }
    CHECK(svmtk_feature_sums(features, (double *)weights, SUMS, (double *)sums, 3, &error));
    for (size_t k = 0; k < SUMS; k++) {
        for (size_t i = 0; i < SIZE; i++) {
            double expected = 0;
            for (size_t j = 0; j < SIZE; j++) {
                expected += weights[k][j] * gram[i][j];
            }
            CHECK_THAT(fabs(sums[k][i] - expected) < 1e-8, "%g for %g", sums[k][i], expected);
        }
    }
}

/* One example in three is positive. The objective starts at 0. */
static void check_descent(const svmtk_features *features) {
    double lower[SIZE], knee[SIZE], upper[SIZE], zeros[SIZE] = {0}, coefficients[SIZE] = {0};
    for (size_t i = 0; i < SIZE; i++) {
        knee[i] = i % 3 ? -0.1 : 0.1;
        lower[i] = fmin(knee[i], 0);
        upper[i] = fmax(knee[i], 0);
    }
    svmtk_dual dual = {lower,        knee,  upper,     zeros,
                       coefficients, zeros, .tube = 1, .tolerance = 1e-3};
    svmtk_error error;
    CHECK(svmtk_descend_coordinates(features, &dual, &(double){0}, 1, 1000 * SIZE, 1, &error));
    double objective = 0;
    double total = 0;
    for (size_t i = 0; i < SIZE; i++) {
        CHECK(lower[i] <= coefficients[i] && coefficients[i] <= upper[i]);
        for (size_t j = 0; j < SIZE; j++) {
            objective += coefficients[i] * gram[i][j] * coefficients[j] / 2;
        }
        objective -= fabs(coefficients[i]);
        total += coefficients[i];
    }
    CHECK_THAT(dual.is_solved && objective < -1, "the objective is %g", objective);
    CHECK_THAT(fabs(total) < 0.05, "the coefficients sum to %g", total);
}

static void check_kernel(const char *specification, const sample *texts, bool has_weights) {
    svmtk_error error;
    svmtk_kernel *kernel = kernel_of(specification);
    if (has_weights) {
        svmtk_kernel *plain = kernel_of(specification);
        svmtk_example **counted = prepare(plain, texts, 1);
        CHECK(svmtk_kernel_weigh_fragments(kernel, counted, SIZE / 2, &error));
        release(counted, SIZE);
        svmtk_kernel_destroy(plain);
    }
    svmtk_example **examples = prepare(kernel, texts, 2);
    svmtk_index *index = svmtk_index_create(kernel, examples, SIZE, svmtk_best_isa(), 1, &error);
    svmtk_matrix matrix = {.doubles = (double *)gram};
    CHECK(index && svmtk_rows(index, examples, SIZE, &matrix, 1, &error));
    CHECK(!svmtk_features_create(kernel, examples, SIZE, 1000, &error));
    CHECK(error.status == SVMTK_PAST_LIMIT);
    svmtk_features *features = svmtk_features_create(kernel, examples, SIZE, SIZE_MAX, &error);
    CHECK(features);
    check_sums(features);
    check_descent(features);
    svmtk_features_destroy(features);
    svmtk_index_destroy(index);
    release(examples, SIZE);
    svmtk_kernel_destroy(kernel);
}

int main(void) {
    sample texts = sample_create(4, SIZE);
    check_kernel("fragments", &texts, false);
    check_kernel("fragments:pair=rerank+2*(linear:pair=all+0.5*fragments@0)", &texts, false);
    check_kernel("linear+fragments", &texts, true);
    sample_destroy(&texts);
    return 0;
}
