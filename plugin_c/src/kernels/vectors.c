/* SVM-light's kernels on flat features. A vector is an item with a bag and no nodes. */
#include <math.h>

#include "../base/error.h"
#include "family.h"

static void derive(svmtk_factor *factor) {
    factor->bag_weight = 1;
}

static double polynomial(const svmtk_factor *factor, double dot, double square_a, double square_b) {
    (void)square_a;
    (void)square_b;
    double base = factor->vector.scale * dot + factor->vector.offset;
    double power = 1;
    for (long rest = (long)factor->vector.degree; rest; rest /= 2) {
        power *= rest % 2 ? base : 1;
        base *= base;
    }
    return power;
}

static double radial(const svmtk_factor *factor, double dot, double square_a, double square_b) {
    double distance = square_a - 2 * dot + square_b;
    return exp(-factor->vector.gamma * (distance < 0 ? 0 : distance));
}

static bool is_radial_stable(const svmtk_factor *factor, double square) {
    return fabs(factor->vector.gamma) * square <= 2;
}

static double sigmoid(const svmtk_factor *factor, double dot, double square_a, double square_b) {
    (void)square_a;
    (void)square_b;
    return tanh(factor->vector.scale * dot + factor->vector.offset);
}

/* The host's -d does not pass through the reader of keys. */
static bool check_degree(svmtk_factor *factor, svmtk_error *error) {
    return svmtk_is_whole(factor->vector.degree, 0) ||
           svmtk_fail(error, SVMTK_BAD_INPUT, "the degree must lie from 0 to 1000000");
}

#define SCALE SVMTK_KEY("s", vector.scale, SVMTK_REAL, 1)
#define OFFSET SVMTK_KEY("r", vector.offset, SVMTK_REAL, 1)

static const svmtk_key poly_keys[] = {
    SVMTK_KEY("d", vector.degree, SVMTK_WHOLE, 3), SCALE, OFFSET, {0}};
static const svmtk_key rbf_keys[] = {SVMTK_KEY("g", vector.gamma, SVMTK_NOT_NEGATIVE, 1), {0}};
static const svmtk_key sigmoid_keys[] = {SCALE, OFFSET, {0}};

const svmtk_family svmtk_linear = {"linear", .derive = derive};
const svmtk_family svmtk_poly = {"poly", poly_keys, .derive = derive, .check = check_degree,
                                 .transform = polynomial};
const svmtk_family svmtk_rbf = {"rbf", rbf_keys, .derive = derive, .transform = radial,
                                .is_stable = is_radial_stable};
const svmtk_family svmtk_sigmoid = {"sigmoid", sigmoid_keys, .derive = derive,
                                    .transform = sigmoid};
