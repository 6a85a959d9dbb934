#include "sums.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../base/error.h"
#include "pair.h"

#define QUERIES_PER_TASK 32

struct svmtk_weights {
    svmtk_shard_weights *shards;
    size_t shard_count;
    size_t sum_count;
};

bool svmtk_index_takes_weights(const svmtk_index *index) {
    bool ok = index->isa != SVMTK_PAIR_BY_PAIR && svmtk_is_weighted_sum(index->kernel);
    for (size_t i = 0; i < index->shard_count; i++) {
        ok &= !index->shards[i].has_panels;
    }
    return ok;
}

static double weigh_key(const svmtk_channel *channel, svmtk_posting list, const double *items) {
    const svmtk_postings *postings = &channel->postings;
    double sum = 0;
    for (size_t i = 0; list.kind == SVMTK_DENSE && i < channel->count; i++) {
        sum += items[i] * postings->counts[list.first * channel->count + i];
    }
    for (size_t i = 0; list.kind != SVMTK_DENSE && i < list.count; i++) {
        double value = list.kind == SVMTK_VALUED ? postings->values[list.first_value + i] : 1;
        sum += items[postings->items[list.first + i]] * value;
    }
    return sum;
}

static void weigh_subtrees(const svmtk_layout *layout, const double *items, double *lanes) {
    for (int32_t number = 0; number < layout->keys.count; number++) {
        const svmtk_group *group = &layout->groups[number];
        const svmtk_block *blocks = layout->blocks + group->first_block;
        double *own = lanes + (size_t)group->first_block * SVMTK_BLOCK;
        size_t end = blocks[svmtk_block_count(group)].first_occurrence;
        for (size_t i = blocks->first_occurrence; i < end; i++) {
            own[layout->occurrence_subtrees[i]] += items[layout->occurrence_items[i]];
        }
        double *fronts = lanes + (size_t)layout->groups[group->fronts].first_block * SVMTK_BLOCK;
        for (uint32_t i = 0; group->fronts && i < group->inner_count; i++) {
            fronts[svmtk_cells_of(layout, &blocks[i / SVMTK_BLOCK])[i % SVMTK_BLOCK]] += own[i];
        }
    }
}

typedef struct {
    const svmtk_index *index;
    const double *of_columns;
    svmtk_weights *weights;
} weighing;

static bool weigh_channel(const weighing *job, const svmtk_shard *shard,
                          const svmtk_channel *channel, double scale, svmtk_workspace *workspace,
                          svmtk_channel_weights *out) {
    size_t sum_count = job->weights->sum_count;
    size_t key_count = (size_t)channel->postings.keys.count;
    for (int32_t i = 0; i < channel->layout.keys.count; i++) {
        out->lane_count += (size_t)svmtk_block_count(&channel->layout.groups[i]) * SVMTK_BLOCK;
    }
    out->of_keys = svmtk_allocate(key_count * sum_count, sizeof(double), NULL);
    out->of_subtrees = svmtk_allocate(out->lane_count * sum_count, sizeof(double), NULL);
    double *items = svmtk_reserve(&workspace->sums, channel->count, sizeof *items);
    if (!out->of_keys || !out->of_subtrees || !items) {
        return false;
    }
    for (size_t k = 0; k < sum_count; k++) {
        const double *columns = job->of_columns + k * job->index->count + shard->first;
        for (size_t i = 0; i < channel->count; i++) {
            items[i] = scale * columns[channel->columns[i]] * channel->weights[i];
        }
        for (size_t i = 0; i < key_count; i++) {
            out->of_keys[i * sum_count + k] = weigh_key(channel, channel->postings.lists[i], items);
        }
        weigh_subtrees(&channel->layout, items, out->of_subtrees + k * out->lane_count);
    }
    return true;
}

static bool weigh_shard(void *context, size_t number, svmtk_workspace *workspace,
                        svmtk_error *error) {
    const weighing *job = context;
    const svmtk_kernel *kernel = job->index->kernel;
    const svmtk_shard *shard = &job->index->shards[number];
    svmtk_shard_weights *out = &job->weights->shards[number];
    size_t count = 0;
    for (size_t i = 0; i < kernel->factor_count; i++) {
        count += shard->factors[i].channel_count;
    }
    out->sum_count = job->weights->sum_count;
    out->channels = svmtk_allocate(count, sizeof *out->channels, NULL);
    double *values = svmtk_reserve(&workspace->terms, kernel->term_count, sizeof *values);
    bool ok = out->channels && values;
    for (size_t i = 0; ok && i < kernel->factor_count; i++) {
        double scale = svmtk_weight_in_sum(kernel, i, values);
        for (size_t j = 0; ok && j < shard->factors[i].channel_count; j++) {
            ok = weigh_channel(job, shard, &shard->factors[i].channels[j], scale, workspace,
                               &out->channels[out->channel_count++]);
        }
    }
    return ok || svmtk_out_of_memory(error);
}

svmtk_weights *svmtk_weights_create(const svmtk_index *index, const double *of_columns,
                                    size_t sum_count, int threads, svmtk_error *error) {
    if (!svmtk_index_takes_weights(index)) {
        svmtk_fail(error, SVMTK_BAD_INPUT, "these sums need the kernel's rows");
        return NULL;
    }
    svmtk_weights *weights = calloc(1, sizeof *weights);
    if (weights) {
        weights->shards = svmtk_allocate(index->shard_count, sizeof *weights->shards, NULL);
        weights->shard_count = weights->shards ? index->shard_count : 0;
        weights->sum_count = sum_count;
    }
    weighing job = {index, of_columns, weights};
    if (weights && weights->shards
            ? svmtk_parallel(weigh_shard, &job, index->shard_count, threads, error)
            : svmtk_out_of_memory(error)) {
        return weights;
    }
    svmtk_weights_destroy(weights);
    return NULL;
}

void svmtk_weights_destroy(svmtk_weights *weights) {
    if (!weights) {
        return;
    }
    for (size_t i = 0; i < weights->shard_count; i++) {
        for (size_t j = 0; j < weights->shards[i].channel_count; j++) {
            free(weights->shards[i].channels[j].of_keys);
            free(weights->shards[i].channels[j].of_subtrees);
        }
        free(weights->shards[i].channels);
    }
    free(weights->shards);
    free(weights);
}

typedef struct {
    const svmtk_index *index;
    const svmtk_weights *weights;
    svmtk_example *const *queries;
    size_t count;
    size_t task_count;
    bool may_be_single;
    double *sums;
} summing;

/* Each shard is taken for all these queries in turn, so that it stays in cache. */
static bool sum_queries(const summing *job, size_t first, size_t end, bool may_be_single,
                        svmtk_workspace *workspace) {
    size_t sum_count = job->weights->sum_count;
    memset(job->sums + first * sum_count, 0, (end - first) * sum_count * sizeof *job->sums);
    for (size_t number = 0; number < job->index->shard_count; number++) {
        const svmtk_shard *shard = &job->index->shards[number];
        for (size_t i = first; i < end; i++) {
            svmtk_row row = {job->queries[i], .doubles = job->sums + i * sum_count,
                             .weights = &job->weights->shards[number]};
            bool is_single = may_be_single && shard->fits_single && row.query->fits_single;
            if (!svmtk_run_path(job->index, shard, is_single, &row, 1, workspace)) {
                return false;
            }
        }
    }
    return true;
}

static bool are_finite(const summing *job, size_t query) {
    bool ok = true;
    for (size_t k = 0; k < job->weights->sum_count; k++) {
        ok &= isfinite(job->sums[query * job->weights->sum_count + k]);
    }
    return ok;
}

static bool run_task(void *context, size_t task, svmtk_workspace *workspace, svmtk_error *error) {
    const summing *job = context;
    size_t first = task * job->count / job->task_count;
    size_t end = (task + 1) * job->count / job->task_count;
    bool ok = sum_queries(job, first, end, job->may_be_single, workspace);
    for (size_t i = first; ok && i < end; i++) {
        ok = are_finite(job, i) || sum_queries(job, i, i + 1, false, workspace);
    }
    return ok || svmtk_out_of_memory(error);
}

bool svmtk_sums(const svmtk_index *index, const svmtk_weights *weights,
                svmtk_example *const *queries, size_t count, bool may_be_single, double *sums,
                int threads, svmtk_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!svmtk_same_dimensions(queries[i]->dimensions, index->dimensions, error)) {
            return false;
        }
    }
    size_t tasks = (count + QUERIES_PER_TASK - 1) / QUERIES_PER_TASK;
    if (threads > 1 && count >= 8 * (size_t)threads && tasks < (size_t)threads) {
        tasks = (size_t)threads;
    }
    summing job = {index, weights, queries, count, tasks, may_be_single, sums};
    return svmtk_parallel(run_task, &job, tasks, threads, error);
}
