/* Builds the matrix of features in three passes: measure, number the keys, drop the unique ones. */
#include "features.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "../base/error.h"
#include "../base/fingerprint.h"
#include "../base/table.h"
#include "../engine/pair.h"
#include "paths.h"

#define NO_COLUMN UINT32_MAX
#define LOOK_AHEAD 16

/* What a distinct key can take: its slots while the table grows, or its weights later on. */
#define BYTES_PER_KEY (SVMTK_PROBLEMS_AT_ONCE * sizeof(double))

bool svmtk_kernel_has_features(const svmtk_kernel *kernel) {
    bool ok = svmtk_is_weighted_sum(kernel);
    for (size_t i = 0; i < kernel->term_count; i++) {
        ok &= kernel->terms[i].kind != SVMTK_NUMBER || kernel->terms[i].number >= 0;
    }
    return ok;
}

bool svmtk_kernel_is_explicit(const svmtk_kernel *kernel) {
    bool ok = svmtk_kernel_has_features(kernel);
    for (size_t i = 0; i < kernel->factor_count; i++) {
        ok &= !kernel->factors[i].family->view;
    }
    return ok;
}

typedef struct {
    double weight;       /* in the kernel's sum */
    uint32_t dimensions; /* if its vectors are dense; otherwise 0 */
    uint32_t first_column;
} factor_plan;

/* Places in the matrix's arrays. */
typedef struct {
    size_t segments, columns, values, dense;
} extent;

typedef struct {
    const svmtk_kernel *kernel;
    svmtk_example *const *examples;
    svmtk_features *features;
    size_t most_bytes;
    factor_plan *plans;
    bool is_measuring; /* rows then only advance `used` */
    extent used;
    svmtk_buffer listed; /* the keys of one segment */
    svmtk_table keys;
} builder;

/* ---- Dense factors ---- */

static bool is_dense_item(const svmtk_item *item) {
    if (item->channel ||
        (item->bag_count && item->bag[item->bag_count - 1].key > item->bag_count)) {
        return false;
    }
    for (uint32_t i = 0; i < item->bag_count; i++) {
        double value = item->bag[i].value;
        if (item->bag[i].key != i + 1 || fabs(value) > FLT_MAX || value != (float)value) {
            return false;
        }
    }
    return true;
}

/* The most features of a factor's vectors, if all have floats as the features 1, 2, ..., as those
 * from a table do. Otherwise 0. */
static uint32_t dense_dimensions(const builder *state, size_t factor) {
    if (svmtk_reads_trees(state->kernel->factors[factor].family)) {
        return 0;
    }
    uint32_t most = 0;
    for (size_t row = 0; row < state->features->row_count; row++) {
        const svmtk_example *example = state->examples[row];
        for (size_t i = example->first_item[factor]; i < example->first_item[factor + 1]; i++) {
            const svmtk_item *item = &example->items[i];
            if (!is_dense_item(item)) {
                return 0;
            }
            most = item->bag_count > most ? item->bag_count : most;
        }
    }
    return most;
}

/* The dense factors take the first columns. */
static bool plan_factors(builder *state, svmtk_error *error) {
    const svmtk_kernel *kernel = state->kernel;
    double *terms = svmtk_allocate(kernel->term_count, sizeof *terms, NULL);
    state->plans = svmtk_allocate(kernel->factor_count, sizeof *state->plans, NULL);
    bool ok = terms && state->plans;
    for (size_t factor = 0; ok && factor < kernel->factor_count; factor++) {
        factor_plan *plan = &state->plans[factor];
        plan->weight = svmtk_weight_in_sum(kernel, factor, terms);
        plan->dimensions = dense_dimensions(state, factor);
        plan->first_column = (uint32_t)state->features->column_count;
        state->features->column_count += plan->dimensions;
    }
    free(terms);
    return ok || svmtk_out_of_memory(error);
}

/* ---- Segments, which hold the numbers of their keys in the place of columns at first ---- */

static void add_dense(builder *state, const factor_plan *plan, const svmtk_item *item) {
    if (!state->is_measuring) {
        float *dense = state->features->dense + state->used.dense;
        for (uint32_t i = 0; i < item->bag_count; i++) {
            dense[i] = (float)item->bag[i].value;
        }
        state->features->segments[state->used.segments] =
            (svmtk_segment){.dense = dense,
                            .first_column = plan->first_column,
                            .count = item->bag_count,
                            .scale = sqrt(plan->weight) * item->weight};
    }
    state->used.segments++;
    state->used.dense += item->bag_count;
}

/* Equal keys are one feature only within one factor and one channel. */
static bool number_keys(svmtk_table *table, size_t factor, const svmtk_item *item,
                        const uint64_t *keys, svmtk_segment *segment) {
    uint64_t block = svmtk_extend(svmtk_extend(0, factor), item->channel);
    for (uint32_t i = 0; i < segment->count; i++) {
        if (i + LOOK_AHEAD < segment->count) {
            svmtk_table_prefetch(table, keys[i + LOOK_AHEAD] ^ block);
        }
        int32_t number = svmtk_table_add(table, keys[i] ^ block);
        if (number < 0) {
            return false;
        }
        segment->columns[i] = (uint32_t)number;
    }
    return true;
}

/* A segment for the keys in `listed`, with the values 1. NULL if there is no memory. */
static svmtk_segment *place_listed(builder *state, size_t factor, const svmtk_item *item,
                                   size_t count, double weight) {
    svmtk_segment *segment = &state->features->segments[state->used.segments];
    *segment = (svmtk_segment){.columns = state->features->columns + state->used.columns,
                               .count = (uint32_t)count,
                               .scale = sqrt(state->plans[factor].weight * weight) * item->weight};
    return number_keys(&state->keys, factor, item, state->listed.data, segment) ? segment : NULL;
}

static bool add_bag(builder *state, size_t factor, const svmtk_item *item) {
    uint64_t *keys = svmtk_reserve(&state->listed, item->bag_count, sizeof *keys);
    if (!keys) {
        return false;
    }
    bool has_values = false;
    for (uint32_t i = 0; i < item->bag_count; i++) {
        keys[i] = item->bag[i].key;
        has_values |= item->bag[i].value != 1;
    }
    if (!state->is_measuring) {
        double weight = state->kernel->factors[factor].bag_weight;
        svmtk_segment *segment = place_listed(state, factor, item, item->bag_count, weight);
        if (!segment) {
            return false;
        }
        segment->values = has_values ? state->features->values + state->used.values : NULL;
        for (uint32_t i = 0; has_values && i < item->bag_count; i++) {
            segment->values[i] = item->bag[i].value;
        }
    }
    state->used.segments++;
    state->used.columns += item->bag_count;
    state->used.values += has_values ? item->bag_count : 0;
    return true;
}

static bool add_paths(builder *state, size_t factor, const svmtk_item *item, int edges) {
    uint64_t *keys = svmtk_reserve(&state->listed, item->node_count, sizeof *keys);
    if (!keys) {
        return false;
    }
    size_t count = item->node_count;
    if (!state->is_measuring) {
        count = svmtk_list_paths(item, edges, keys);
        double weight = svmtk_path_weight(&state->kernel->factors[factor], edges);
        if (!place_listed(state, factor, item, count, weight)) {
            return false;
        }
    }
    state->used.segments++;
    state->used.columns += count;
    return true;
}

static bool add_item(builder *state, size_t factor, const svmtk_item *item) {
    if (state->plans[factor].dimensions) {
        add_dense(state, &state->plans[factor], item);
        return true;
    }
    bool ok = add_bag(state, factor, item);
    for (int edges = 1; ok && item->node_count && edges <= SVMTK_MOST_EDGES; edges++) {
        ok = add_paths(state, factor, item, edges);
    }
    return ok;
}

static bool add_example(builder *state, const svmtk_example *example, svmtk_error *error) {
    for (size_t factor = 0; factor < state->kernel->factor_count; factor++) {
        for (size_t i = example->first_item[factor]; i < example->first_item[factor + 1]; i++) {
            if (!add_item(state, factor, &example->items[i])) {
                return svmtk_out_of_memory(error);
            }
        }
    }
    return true;
}

/* ---- The three passes ---- */

static bool is_within_budget(const builder *state, svmtk_error *error) {
    size_t key_count = (size_t)state->keys.count + state->features->column_count;
    if (key_count > INT32_MAX / 2 ||
        state->features->bytes + key_count * BYTES_PER_KEY > state->most_bytes) {
        return svmtk_fail(error, SVMTK_PAST_LIMIT, "the features do not fit in the memory budget");
    }
    return true;
}

static bool allocate(builder *state, svmtk_error *error) {
    svmtk_features *features = state->features;
    state->is_measuring = true;
    for (size_t row = 0; row < features->row_count; row++) {
        if (!add_example(state, state->examples[row], error)) {
            return false;
        }
    }
    extent size = state->used;
    features->bytes = features->row_count * sizeof *features->rows +
                      size.segments * sizeof *features->segments +
                      size.columns * sizeof *features->columns +
                      size.values * sizeof *features->values + size.dense * sizeof *features->dense;
    if (!is_within_budget(state, error)) {
        return false;
    }
    features->rows = svmtk_allocate(features->row_count, sizeof *features->rows, NULL);
    features->segments = svmtk_allocate(size.segments, sizeof *features->segments, NULL);
    features->columns = svmtk_allocate(size.columns, sizeof *features->columns, NULL);
    features->values = svmtk_allocate(size.values, sizeof *features->values, NULL);
    features->dense = svmtk_allocate(size.dense, sizeof *features->dense, NULL);
    return (features->rows && features->segments && features->columns && features->values &&
            features->dense) ||
           svmtk_out_of_memory(error);
}

static bool fill_rows(builder *state, svmtk_error *error) {
    svmtk_features *features = state->features;
    state->is_measuring = false;
    state->used = (extent){0};
    for (size_t row = 0; row < features->row_count; row++) {
        svmtk_segment *first = features->segments + state->used.segments;
        if (!add_example(state, state->examples[row], error) || !is_within_budget(state, error)) {
            return false;
        }
        features->rows[row] = (svmtk_feature_row){first, features->segments + state->used.segments,
                                                  .square = state->examples[row]->diagonal};
    }
    return true;
}

/* Puts columns for the keys' numbers. Returns the squared length of what has none. */
static double keep_shared(svmtk_segment *segment, const uint32_t *column_of_key) {
    double unique_square = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < segment->count; i++) {
        uint32_t column = column_of_key[segment->columns[i]];
        double value = segment->values ? segment->values[i] : 1;
        if (column == NO_COLUMN) {
            unique_square += value * value;
            continue;
        }
        if (segment->values) {
            segment->values[kept] = value;
        }
        segment->columns[kept++] = column;
    }
    segment->count = kept;
    return unique_square * segment->scale * segment->scale;
}

static bool choose_columns(builder *state, svmtk_error *error) {
    svmtk_features *features = state->features;
    uint32_t *counts = svmtk_allocate((size_t)state->keys.count, sizeof *counts, NULL);
    if (!counts) {
        return svmtk_out_of_memory(error);
    }
    for (size_t i = 0; i < state->used.columns; i++) {
        counts[features->columns[i]]++;
    }
    uint32_t *column_of_key = counts;
    for (int32_t key = 0; key < state->keys.count; key++) {
        column_of_key[key] = counts[key] > 1 ? (uint32_t)features->column_count++ : NO_COLUMN;
    }
    for (size_t number = 0; number < features->row_count; number++) {
        svmtk_feature_row *row = &features->rows[number];
        for (svmtk_segment *segment = row->first; segment < row->end; segment++) {
            row->unique_square += segment->columns ? keep_shared(segment, column_of_key) : 0;
        }
    }
    features->bytes += features->column_count * BYTES_PER_KEY;
    free(counts);
    return true;
}

static bool find_mean(svmtk_features *features, svmtk_error *error) {
    size_t count = features->row_count;
    double *weights = svmtk_allocate(2 * count, sizeof *weights, NULL);
    if (!weights) {
        return svmtk_out_of_memory(error);
    }
    double *means = weights + count;
    for (size_t i = 0; i < count; i++) {
        weights[i] = 1 / (double)count;
    }
    bool ok = svmtk_feature_sums(features, weights, 1, means, 1, error);
    for (size_t i = 0; ok && i < count; i++) {
        features->rows[i].with_mean = means[i];
        features->mean_square += means[i] / (double)count;
        features->variance += (features->rows[i].square - means[i]) / (double)count;
    }
    free(weights);
    return ok;
}

svmtk_features *svmtk_features_create(const svmtk_kernel *kernel, svmtk_example *const *examples,
                                      size_t count, size_t most_bytes, svmtk_error *error) {
    if (!svmtk_kernel_has_features(kernel)) {
        svmtk_fail(error, SVMTK_BAD_INPUT, "this kernel has no explicit features");
        return NULL;
    }
    svmtk_features *features = calloc(1, sizeof *features);
    if (!features) {
        svmtk_out_of_memory(error);
        return NULL;
    }
    features->row_count = count;
    builder state = {kernel, examples, features, .most_bytes = most_bytes};
    bool ok = plan_factors(&state, error) && allocate(&state, error) && fill_rows(&state, error) &&
              choose_columns(&state, error);
    free(state.plans);
    free(state.listed.data);
    free(state.keys.slots);
    if (!ok || !find_mean(features, error)) {
        svmtk_features_destroy(features);
        return NULL;
    }
    return features;
}

void svmtk_features_destroy(svmtk_features *features) {
    if (features) {
        free(features->rows);
        free(features->segments);
        free(features->columns);
        free(features->values);
        free(features->dense);
        free(features);
    }
}

size_t svmtk_features_bytes(const svmtk_features *features) {
    return features->bytes;
}
