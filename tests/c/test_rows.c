/* Rows equal pairs, for every kernel, instruction set and precision, over several shards. */
#include <math.h>

#include "support/agreement.h"
#include "support/check.h"
#include "support/samples.h"

#define EXAMPLES 80

/* Columns from first_column on are written, wherever it falls in a shard. */
static void check_first_column(const corpus *set) {
    svmtk_error error;
    svmtk_index *index =
        svmtk_index_create(set->kernel, set->examples, EXAMPLES, svmtk_best_isa(), 1, &error);
    double whole[EXAMPLES];
    CHECK(index && svmtk_rows(index, set->examples, 1, &(svmtk_matrix){NULL, whole, 0}, 1, &error));
    for (size_t first = 1; first <= EXAMPLES; first++) {
        double part[EXAMPLES];
        for (size_t i = 0; i < EXAMPLES; i++) {
            part[i] = NAN;
        }
        CHECK(svmtk_rows(index, set->examples, 1, &(svmtk_matrix){NULL, part, first}, 1, &error));
        for (size_t i = first; i < EXAMPLES; i++) {
            CHECK_THAT(part[i] == whole[i], "%s from column %zu", set->specification, first);
        }
    }
    svmtk_index_destroy(index);
}

static void check_shares_add_up(const corpus *set, size_t query) {
    double nodes[4 * 16] = {0};
    double features[4 * 24] = {0};
    double weights[EXAMPLES];
    double expected = 0;
    svmtk_error error;
    for (size_t i = 0; i < EXAMPLES; i++) {
        double value;
        CHECK(svmtk_pair(set->kernel, set->examples[query], set->examples[i], &value, &error));
        weights[i] = (double)(i % 4) - 1;
        expected += weights[i] * value;
    }
    svmtk_shares shares = {.nodes = nodes, .features = features};
    CHECK(svmtk_split(set->kernel, set->examples[query], set->examples, weights, EXAMPLES, &shares,
                      &error));
    for (size_t i = 0; i < COUNT(features); i++) {
        shares.rest += features[i] + (i < COUNT(nodes) ? nodes[i] : 0);
    }
    CHECK_THAT(fabs(shares.rest - expected) <= DOUBLE_TOLERANCE * (1 + fabs(expected)),
               "%s: the shares add up to %.17g, not %.17g", set->specification, shares.rest,
               expected);
}

/* Agreement on a matrix of zeros would show nothing. */
static void check_some_match(const corpus *set) {
    size_t matching = 0;
    for (size_t i = 0; i < EXAMPLES * EXAMPLES && matching <= 2 * EXAMPLES; i++) {
        double value;
        svmtk_error error;
        CHECK(svmtk_pair(set->kernel, set->examples[i / EXAMPLES], set->examples[i % EXAMPLES],
                         &value, &error));
        matching += value != 0;
    }
    CHECK_THAT(matching > 2 * EXAMPLES, "%s: only %zu values are not 0", set->specification,
               matching);
}

int main(void) {
    for (size_t i = 0; i < every_kernel_count; i++) {
        sample examples = sample_create(i, EXAMPLES);
        svmtk_kernel *kernel = kernel_of(every_kernel[i]);
        svmtk_example **prepared = prepare(kernel, &examples, 1);
        corpus set = {every_kernel[i], kernel, prepared, EXAMPLES, false, false};
        check_some_match(&set);
        check_agreement(&set);
        check_first_column(&set);
        for (size_t query = 0; query < 10; query++) {
            check_shares_add_up(&set, query);
        }
        release(prepared, EXAMPLES);
        svmtk_kernel_destroy(kernel);
        sample_destroy(&examples);
    }
    return 0;
}
