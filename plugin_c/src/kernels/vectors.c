/* SVM-light's kernels on flat features. A vector is an item with a bag and no nodes. */
#include <math.h>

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

static double sigmoid(const svmtk_factor *factor, double dot, double square_a, double square_b) {
    (void)square_a;
    (void)square_b;
    return tanh(factor->vector.scale * dot + factor->vector.offset);
}

const svmtk_family svmtk_linear = {"linear", "", NULL, derive, NULL, NULL};
const svmtk_family svmtk_poly = {"poly", "d s r", NULL, derive, NULL, polynomial};
const svmtk_family svmtk_rbf = {"rbf", "g", NULL, derive, NULL, radial};
const svmtk_family svmtk_sigmoid = {"sigmoid", "s r", NULL, derive, NULL, sigmoid};
