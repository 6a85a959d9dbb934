/* A dual problem while it is being solved. */
#ifndef SVMTK_DESCENT_H
#define SVMTK_DESCENT_H

#include <math.h>

#include "../base/parallel.h"
#include "lanes.h"

/* The solution is optimal when no variable gains more by rising than another loses by falling. */
typedef struct {
    const svmtk_row_list *gram;
    svmtk_dual *dual;
    double *gain; /* for each unit that a variable rises; -infinity at its upper bound */
    double *loss; /* for each unit that it falls; infinity at its lower bound */
    double *diagonal;
    double flat; /* the least curvature, beside which rounding errors are small */
    size_t last_step;
} svmtk_descent;

static inline double svmtk_rising_target(const svmtk_dual *dual, size_t i) {
    return dual->target[i] + (dual->coefficients[i] < dual->knee[i] ? dual->tube : -dual->tube);
}

static inline double svmtk_falling_target(const svmtk_dual *dual, size_t i) {
    return dual->target[i] + (dual->coefficients[i] > dual->knee[i] ? -dual->tube : dual->tube);
}

/* How far a variable can go at one slope: to its knee, or else to its bound. */
static inline double svmtk_ceiling(const svmtk_dual *dual, size_t i) {
    return dual->coefficients[i] < dual->knee[i] ? dual->knee[i] : dual->upper[i];
}

static inline double svmtk_floor(const svmtk_dual *dual, size_t i) {
    return dual->coefficients[i] > dual->knee[i] ? dual->knee[i] : dual->lower[i];
}

/* Row i of the matrix times the coefficients. The variable must have room to move. */
static inline double svmtk_sum_at(const svmtk_descent *state, size_t i) {
    return isfinite(state->gain[i]) ? svmtk_rising_target(state->dual, i) - state->gain[i]
                                    : svmtk_falling_target(state->dual, i) - state->loss[i];
}

/* Sets a variable, with its gain and loss at the given sum. */
static inline void svmtk_set(svmtk_descent *state, size_t i, double coefficient, double sum) {
    svmtk_dual *dual = state->dual;
    dual->coefficients[i] = coefficient;
    state->gain[i] = coefficient < dual->upper[i] ? svmtk_rising_target(dual, i) - sum : -INFINITY;
    state->loss[i] = coefficient > dual->lower[i] ? svmtk_falling_target(dual, i) - sum : INFINITY;
}

/* Takes Newton steps if SMO has worked as long as they would. False if there is no memory. */
bool svmtk_newton(svmtk_descent *state, svmtk_workspace *workspace);

#endif
