#include "agreement.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "check.h"

void check_refusal(const svmtk_error *error) {
    CHECK(error->status != SVMTK_OK && error->status != SVMTK_NO_MEMORY);
    CHECK(*error->message && memchr(error->message, '\0', sizeof error->message));
}

static bool succeeded(const corpus *set, bool ok, const svmtk_error *error) {
    CHECK_THAT(ok || (set->may_overflow && error->status == SVMTK_NOT_FINITE), "%s: %s",
               set->specification, error->message);
    return ok;
}

static void check_value(const corpus *set, const double *pairs, size_t at, double found,
                        bool is_single, const char *way) {
    size_t row = at / set->count;
    size_t column = at % set->count;
    double scale = fabs(pairs[at]) + sqrt(fabs(pairs[row * set->count + row])) *
                                         sqrt(fabs(pairs[column * set->count + column]));
    double allowed =
        is_single ? SINGLE_TOLERANCE * scale + FLT_MIN : DOUBLE_TOLERANCE * scale + DBL_MIN;
    CHECK_THAT(isfinite(found) && (set->may_cancel || fabs(found - pairs[at]) <= allowed),
               "%s at (%zu, %zu): the pair gives %.17g, and %s in %s precision %.17g",
               set->specification, row, column, pairs[at], way, is_single ? "single" : "double",
               found);
}

static bool fill_pairs(const corpus *set, double *pairs) {
    svmtk_error error;
    bool ok = true;
    for (size_t at = 0; ok && at < set->count * set->count; at++) {
        ok = svmtk_pair(set->kernel, set->examples[at / set->count], set->examples[at % set->count],
                        &pairs[at], &error);
    }
    return succeeded(set, ok, &error);
}

static void check_rows(const corpus *set, const double *pairs, svmtk_isa isa) {
    static const char *const ways[] = {"a row of pairs", "a portable row", "an AVX2 row",
                                       "an AVX-512 row"};
    size_t size = set->count * set->count;
    svmtk_error error;
    svmtk_index *index = svmtk_index_create(set->kernel, set->examples, set->count, isa, 1, &error);
    CHECK_THAT(index, "%s: %s", set->specification, error.message);
    svmtk_matrix matrices[] = {{.doubles = malloc(size * sizeof(double))},
                               {.singles = malloc(size * sizeof(float))}};
    for (svmtk_matrix *out = matrices; out < matrices + COUNT(matrices); out++) {
        bool ok =
            succeeded(set, svmtk_rows(index, set->examples, set->count, out, 1, &error), &error);
        for (size_t at = 0; ok && at < size; at++) {
            double found = out->singles ? out->singles[at] : out->doubles[at];
            check_value(set, pairs, at, found, out->singles, ways[isa]);
        }
        free(out->singles);
        free(out->doubles);
    }
    svmtk_index_destroy(index);
}

void check_agreement(const corpus *set) {
    size_t count = set->count;
    double *pairs = malloc(count * count * sizeof *pairs);
    if (fill_pairs(set, pairs)) {
        for (size_t at = 0; at < count * count; at++) {
            double mirrored = pairs[at % count * count + at / count];
            check_value(set, pairs, at, mirrored, false, "the mirrored pair");
        }
        for (svmtk_isa isa = SVMTK_PAIR_BY_PAIR; isa <= svmtk_best_isa(); isa++) {
            check_rows(set, pairs, isa);
        }
    }
    free(pairs);
}
