/* Dual coordinate descent (Hsieh, Chang, Lin, Keerthi and Sundararajan 2008), the method of
 * LIBLINEAR: with the weight vector w = X'b at hand, a step on one variable costs its own features.
 *
 * That method has no bias, since one variable cannot move alone while the sum of all stays 0. Here
 * the method of multipliers restores it: the objective gets offset * sum + penalty * sum^2 / 2, and
 * after each sweep the offset grows by penalty * sum.
 *
 * Where the sum is 0, moving all rows by one vector changes nothing. So the steps are those for the
 * rows less their mean, which are far closer to orthogonal, and need fewer sweeps. */
#include <float.h>
#include <string.h>

#include "../base/error.h"
#include "../base/fingerprint.h"
#include "descent.h"
#include "features.h"

/* These change only the speed, and that little. */
#define PENALTY 0.05    /* times the rows' variance */
#define NEAR_MARGIN 0.1 /* variables further than this from a violation are left out */
#define SLACK 0.5       /* and so are those further than this times the last sweep's worst one */
#define IMBALANCE 10    /* tolerances, by which the sum may move a decision at the end */

#define CACHE_LINE 64
#define MOST_AHEAD 512 /* bytes; the processor foresees the rest of a long array by itself */

typedef struct {
    const svmtk_features *features;
    svmtk_dual *dual;
    double *vector;
    size_t *active; /* the variables that the next sweep visits */
    size_t active_count;
    double total; /* of the coefficients */
    double offset;
    double penalty;
} sweeper;

static double decision_at(const sweeper *state, size_t i) {
    const svmtk_feature_row *row = &state->features->rows[i];
    double sum = state->dual->coefficients[i] * row->unique_square;
    sum += svmtk_row_times(row, state->vector);
    return sum - state->total * row->with_mean + state->offset;
}

/* What a variable gains for each unit that it rises, or falls. At that bound it is -infinity. */
static double rising_gain(const svmtk_dual *dual, size_t i, double decision) {
    return dual->coefficients[i] < dual->upper[i] ? svmtk_rising_target(dual, i) - decision
                                                  : -INFINITY;
}

static double falling_gain(const svmtk_dual *dual, size_t i, double decision) {
    return dual->coefficients[i] > dual->lower[i] ? decision - svmtk_falling_target(dual, i)
                                                  : -INFINITY;
}

/* Moves a variable as far as pays. Returns its violation before, which is negative if it stays. */
static double take_step(sweeper *state, size_t i) {
    svmtk_dual *dual = state->dual;
    const svmtk_feature_row *row = &state->features->rows[i];
    double decision = decision_at(state, i);
    double rising = rising_gain(dual, i, decision);
    double falling = falling_gain(dual, i, decision);
    if (rising > 0 || falling > 0) {
        double pull = state->features->mean_square + state->penalty - row->with_mean;
        double curvature = fmax(row->square - row->with_mean + pull, state->penalty);
        double before = dual->coefficients[i];
        double after = rising > 0 ? fmin(before + rising / curvature, svmtk_ceiling(dual, i))
                                  : fmax(before - falling / curvature, svmtk_floor(dual, i));
        dual->coefficients[i] = after;
        svmtk_add_feature_row(row, after - before, state->vector);
        state->total += after - before;
        state->offset += (after - before) * pull;
    }
    return fmax(rising, falling);
}

static void shuffle(sweeper *state) {
    size_t *active = state->active;
    for (size_t next = 0; next < state->active_count; next++) {
        uint64_t random = svmtk_extend(0, state->dual->steps++);
        size_t drawn = next + random % (state->active_count - next);
        size_t i = active[drawn];
        active[drawn] = active[next];
        active[next] = i;
    }
}

static void prefetch_range(const void *start, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE) {
        __builtin_prefetch((const char *)start + offset);
    }
}

/* In a random order, a step would mostly wait for memory. A row leads to its segments and those to
 * their features, so each is asked for one step before what it leads to. */
static void prefetch(const sweeper *state, const size_t *coming) {
    const svmtk_dual *dual = state->dual;
    const svmtk_feature_row *rows = state->features->rows;
    __builtin_prefetch(&rows[coming[2]]);
    const svmtk_feature_row *row = &rows[coming[1]];
    prefetch_range(row->first, (size_t)(row->end - row->first) * sizeof *row->first);
    size_t i = coming[0];
    for (const svmtk_segment *part = rows[i].first; part < rows[i].end; part++) {
        if (!part->columns) {
            prefetch_range(part->dense, smaller(part->count * sizeof *part->dense, MOST_AHEAD));
            continue;
        }
        prefetch_range(part->columns, smaller(part->count * sizeof *part->columns, MOST_AHEAD));
        if (part->values) {
            prefetch_range(part->values, smaller(part->count * sizeof *part->values, MOST_AHEAD));
        }
    }
    const double *arrays[] = {dual->coefficients, dual->lower, dual->knee, dual->upper,
                              dual->target};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) {
        __builtin_prefetch(&arrays[k][i]);
    }
}

/* Visits the active variables in a seeded random order, and returns the worst violation. Those that
 * are further than slack from a violation stay out from then on. */
static double sweep(sweeper *state, double slack) {
    size_t *active = state->active;
    size_t kept = 0;
    double worst = 0;
    shuffle(state);
    for (size_t next = 0; next < state->active_count; next++) {
        if (next + 3 < state->active_count) {
            prefetch(state, active + next + 1);
        }
        size_t i = active[next];
        double violation = take_step(state, i);
        worst = fmax(worst, violation);
        if (violation > -slack) {
            active[kept++] = i;
        }
    }
    state->active_count = kept;
    state->offset += state->penalty * state->total;
    return worst;
}

/* Makes the weight vector, and takes the variables that are near a violation. */
static void begin(sweeper *state) {
    const svmtk_features *features = state->features;
    const svmtk_dual *dual = state->dual;
    memset(state->vector, 0, features->column_count * sizeof *state->vector);
    for (size_t i = 0; i < features->row_count; i++) {
        if (dual->coefficients[i] != 0) {
            svmtk_add_feature_row(&features->rows[i], dual->coefficients[i], state->vector);
        }
        double decision = dual->sums[i] + state->offset;
        if (fmax(rising_gain(dual, i, decision), falling_gain(dual, i, decision)) > -NEAR_MARGIN) {
            state->active[state->active_count++] = i;
        }
    }
}

typedef struct {
    const svmtk_features *features;
    svmtk_dual *duals;
    const double *offsets;
    size_t steps;
} job;

static bool solve_one(void *context, size_t number, svmtk_workspace *workspace,
                      svmtk_error *error) {
    const job *all = context;
    const svmtk_features *features = all->features;
    svmtk_dual *dual = &all->duals[number];
    sweeper state = {features, dual, .offset = all->offsets[number]};
    state.penalty = fmax(PENALTY * features->variance, sqrt(DBL_MIN));
    state.vector = svmtk_reserve(&workspace->values, features->column_count, sizeof *state.vector);
    state.active = svmtk_reserve(&workspace->matches, features->row_count, sizeof *state.active);
    if (!state.vector || !state.active) {
        return svmtk_out_of_memory(error);
    }
    begin(&state);
    size_t last_step = dual->steps + all->steps;
    double worst = 1;
    while (!dual->is_solved && dual->steps < last_step && state.active_count) {
        worst = sweep(&state, SLACK * worst);
        double imbalance = fabs(state.total) * features->variance;
        dual->is_solved = worst <= dual->tolerance && imbalance <= IMBALANCE * dual->tolerance;
    }
    return true;
}

bool svmtk_descend_coordinates(const svmtk_features *features, svmtk_dual *duals,
                               const double *offsets, size_t count, size_t steps, int threads,
                               svmtk_error *error) {
    job all = {features, duals, offsets, steps};
    return svmtk_parallel(solve_one, &all, count, threads, error);
}
