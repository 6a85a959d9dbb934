/* Sequential minimal optimisation with second-order selection (Fan, Chen and Lin 2005, "Working set
 * selection using second order information for training support vector machines").
 *
 * A step raises the variable that gains most, and lowers by as much the one with which the
 * objective then falls furthest. Both searches test a stretch of variables in the vector lanes, and
 * look at them one by one only if it holds a new best, which is rare. */
#include <float.h>

#include "../base/error.h"
#include "descent.h"

#define STRETCH 64

typedef struct {
    size_t at;
    double value;
} best;

INLINE void find_riser(const double *gain, size_t first, size_t end, best *riser) {
    for (size_t k = first; k < end; k++) {
        if (gain[k] > riser->value) {
            *riser = (best){k, gain[k]};
        }
    }
}

INLINE double curvature(const svmtk_descent *state, size_t i, size_t k, double product) {
    double value = state->diagonal[i] + state->diagonal[k] - 2 * product;
    return value > state->flat ? value : state->flat;
}

/* The variable to lower, or the number of variables if the solution is within the tolerance. */
INLINE size_t find_faller(const svmtk_descent *state, best riser, bool is_double) {
    size_t count = state->gram->count;
    const void *row = state->gram->rows[riser.at];
    double tolerance = state->dual->tolerance;
    best faller = {count, 0};
    int64_t is_violated = 0;
    for (size_t first = 0; first < count; first += STRETCH) {
        size_t end = smaller(first + STRETCH, count);
        int64_t has_better = 0;
        for (size_t k = first; k < end; k++) {
            double slope = riser.value - state->loss[k];
            double bend = curvature(state, riser.at, k, value_at(row, k, is_double));
            is_violated |= slope > tolerance;
            has_better |= slope * fabs(slope) > faller.value * bend;
        }
        for (size_t k = first; has_better && k < end; k++) {
            double slope = riser.value - state->loss[k];
            double bend = curvature(state, riser.at, k, value_at(row, k, is_double));
            if (slope * fabs(slope) > faller.value * bend) {
                faller = (best){k, slope * slope / bend};
            }
        }
    }
    return is_violated ? faller.at : count;
}

/* Moves the pair as far as pays, and returns the next variable to raise. */
INLINE best take_step(svmtk_descent *state, size_t i, size_t j, bool is_double) {
    const svmtk_dual *dual = state->dual;
    const void *rising = state->gram->rows[i];
    const void *falling = state->gram->rows[j];
    double *restrict gain = state->gain;
    double *restrict loss = state->loss;
    double above = svmtk_ceiling(dual, i) - dual->coefficients[i];
    double below = dual->coefficients[j] - svmtk_floor(dual, j);
    double step = (gain[i] - loss[j]) / curvature(state, i, j, value_at(rising, j, is_double));
    step = fmin(step, fmin(above, below));
    svmtk_set(state, i, step < above ? dual->coefficients[i] + step : svmtk_ceiling(dual, i),
              svmtk_sum_at(state, i));
    svmtk_set(state, j, step < below ? dual->coefficients[j] - step : svmtk_floor(dual, j),
              svmtk_sum_at(state, j));

    size_t count = state->gram->count;
    best riser = {0, -INFINITY};
    for (size_t first = 0; first < count; first += STRETCH) {
        size_t end = smaller(first + STRETCH, count);
        int64_t has_better = 0;
        for (size_t k = first; k < end; k++) {
            double change =
                step * (value_at(rising, k, is_double) - value_at(falling, k, is_double));
            loss[k] -= change;
            gain[k] -= change;
            has_better |= gain[k] > riser.value;
        }
        if (has_better) {
            find_riser(gain, first, end, &riser);
        }
    }
    return riser;
}

INLINE void descend_body(svmtk_descent *state, bool is_double) {
    svmtk_dual *dual = state->dual;
    size_t count = state->gram->count;
    best riser = {0, -INFINITY};
    find_riser(state->gain, 0, count, &riser);
    for (; dual->steps < state->last_step; dual->steps++) {
        size_t faller = find_faller(state, riser, is_double);
        if (faller == count) {
            dual->is_solved = true;
            return;
        }
        riser = take_step(state, riser.at, faller, is_double);
    }
}

FOR_EACH_PATH(descend, svmtk_descent)

typedef struct {
    const svmtk_row_list *gram;
    svmtk_dual *duals;
    size_t steps;
} job;

static bool begin(svmtk_descent *state, svmtk_workspace *workspace) {
    const svmtk_row_list *gram = state->gram;
    size_t stride = (gram->count / STRETCH + 1) * STRETCH;
    state->gain = svmtk_reserve_aligned(&workspace->sums, 3 * stride, sizeof(double));
    if (!state->gain) {
        return false;
    }
    state->loss = state->gain + stride;
    state->diagonal = state->loss + stride;
    state->flat = sqrt(DBL_MIN);
    for (size_t i = 0; i < gram->count; i++) {
        state->diagonal[i] = value_at(gram->rows[i], i, gram->is_double);
        state->flat = fmax(state->flat, DBL_EPSILON * fabs(state->diagonal[i]));
        svmtk_set(state, i, state->dual->coefficients[i], state->dual->sums[i]);
    }
    return true;
}

static bool solve_one(void *context, size_t number, svmtk_workspace *workspace,
                      svmtk_error *error) {
    const job *all = context;
    svmtk_dual *dual = &all->duals[number];
    size_t count = all->gram->count;
    size_t end = dual->steps + all->steps;
    svmtk_descent state = {.gram = all->gram, .dual = dual};
    dual->is_solved |= !count;
    if (dual->is_solved) {
        return true;
    }
    bool ok = begin(&state, workspace);
    while (ok && !dual->is_solved && dual->steps < end) {
        state.last_step = smaller(end, (dual->steps / count + 1) * count);
        descend(&state, all->gram->is_double);
        ok = dual->is_solved || dual->steps % count || svmtk_newton(&state, workspace);
    }
    for (size_t i = 0; ok && i < count; i++) {
        if (dual->lower[i] < dual->upper[i]) {
            dual->sums[i] = svmtk_sum_at(&state, i);
        }
    }
    return ok || svmtk_out_of_memory(error);
}

bool svmtk_smo(const svmtk_row_list *gram, svmtk_dual *duals, size_t count, size_t steps,
               int threads, svmtk_error *error) {
    job all = {gram, duals, steps};
    return svmtk_parallel(solve_one, &all, count, threads, error);
}
