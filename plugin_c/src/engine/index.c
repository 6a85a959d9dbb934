#include "index.h"

#include <stdlib.h>
#include <string.h>

#include "../base/error.h"

/* With the limit on one example's parts, these keep a shard's items within 16 bits. */
#ifndef SVMTK_SHARD_ITEMS
#define SVMTK_SHARD_ITEMS 4096
#endif
#define SHARD_ENTRIES 1000000

/* How much of a shard an example takes up, as a fraction. */
static double load_of(const svmtk_kernel *kernel, const svmtk_example *example) {
    size_t items = 1;
    size_t entries = 0;
    for (size_t i = 0; i < kernel->factor_count; i++) {
        size_t count = example->first_item[i + 1] - example->first_item[i];
        items = kernel->factors[i].pairing != SVMTK_BY_POSITION && count > items ? count : items;
    }
    for (size_t i = 0; i < example->item_count; i++) {
        size_t count = (size_t)example->items[i].node_count + example->items[i].bag_count;
        entries = count > entries ? count : entries;
    }
    double by_items = (double)items / SVMTK_SHARD_ITEMS;
    double by_entries = (double)entries / SHARD_ENTRIES;
    return by_items > by_entries ? by_items : by_entries;
}

/* As few shards as will do, equally full. */
static bool cut_shards(svmtk_index *index) {
    double total = 0;
    for (size_t i = 0; i < index->count; i++) {
        total += load_of(index->kernel, index->examples[i]);
    }
    size_t most = (size_t)total + 1;
    index->shards = svmtk_allocate(most, sizeof *index->shards, NULL);
    double filled = 0;
    for (size_t i = 0; index->shards && i < index->count; i++) {
        if (index->shard_count < most &&
            filled >= total * (double)index->shard_count / (double)most) {
            index->shards[index->shard_count++] = (svmtk_shard){.first = i, .fits_single = true};
        }
        svmtk_shard *shard = &index->shards[index->shard_count - 1];
        shard->count++;
        shard->fits_single &= index->examples[i]->fits_single;
        shard->has_empty |= index->examples[i]->is_empty;
        filled += load_of(index->kernel, index->examples[i]);
    }
    return index->shards;
}

static bool build_channel(const svmtk_factor *factor, svmtk_channel *channel,
                          const svmtk_item *const *items, size_t *bytes) {
    channel->weights = svmtk_allocate(channel->count, sizeof *channel->weights, bytes);
    channel->squares = svmtk_allocate(channel->count, sizeof *channel->squares, bytes);
    if (!channel->weights || !channel->squares) {
        return false;
    }
    channel->is_one_each = true;
    for (size_t i = 0; i < channel->count; i++) {
        channel->weights[i] = items[i]->weight;
        channel->squares[i] = items[i]->square;
        channel->is_one_each &= channel->columns[i] == i;
    }
    bool may_share_fronts = !factor->cap; /* a cap would need a front's values for each length */
    return svmtk_layout_build(&channel->layout, items, channel->count, may_share_fronts, bytes) &&
           svmtk_postings_build(&channel->postings, items, channel->count, bytes);
}

/* Takes the items of one channel. Those of column i are the ones from next[i] on. */
static size_t collect_channel(svmtk_example *const *examples, size_t count, size_t factor,
                              uint32_t number, uint32_t *next, const svmtk_item **items,
                              uint16_t *columns) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const svmtk_example *example = examples[i];
        while (next[i] < example->first_item[factor + 1] &&
               example->items[next[i]].channel == number) {
            columns[found] = (uint16_t)i;
            items[found++] = &example->items[next[i]++];
        }
    }
    return found;
}

static bool build_factor(const svmtk_kernel *kernel, svmtk_shard *shard,
                         svmtk_example *const *examples, size_t factor) {
    svmtk_shard_factor *part = &shard->factors[factor];
    size_t most = SVMTK_SHARD_ITEMS + SVMTK_MAX_PARTS + 1;
    size_t channel_count = 0;
    uint32_t *next = svmtk_allocate(shard->count, sizeof *next, NULL);
    const svmtk_item **items = malloc(most * sizeof *items);
    uint16_t *columns = malloc(most * sizeof *columns);
    for (size_t i = 0; next && i < shard->count; i++) {
        uint32_t end = examples[i]->first_item[factor + 1];
        next[i] = examples[i]->first_item[factor];
        if (next[i] < end && examples[i]->items[end - 1].channel >= channel_count) {
            channel_count = examples[i]->items[end - 1].channel + 1;
        }
    }
    part->channels = svmtk_allocate(channel_count, sizeof *part->channels, &shard->bytes);
    bool ok = next && items && columns && part->channels;
    for (uint32_t number = 0; ok && number < channel_count; number++) {
        svmtk_channel *channel = &part->channels[part->channel_count++];
        channel->count =
            collect_channel(examples, shard->count, factor, number, next, items, columns);
        channel->columns = svmtk_allocate(channel->count, sizeof *columns, &shard->bytes);
        ok = channel->columns;
        if (ok) {
            memcpy(channel->columns, columns, channel->count * sizeof *columns);
            ok = build_channel(&kernel->factors[factor], channel, items, &shard->bytes);
            shard->has_panels |= channel->layout.words || channel->postings.panel.width;
        }
    }
    free(next);
    free(items);
    free(columns);
    return ok;
}

static bool build_shard(void *context, size_t number, svmtk_workspace *workspace,
                        svmtk_error *error) {
    (void)workspace;
    const svmtk_index *index = context;
    svmtk_shard *shard = &index->shards[number];
    shard->factors = svmtk_allocate(index->kernel->factor_count, sizeof *shard->factors, NULL);
    bool ok = shard->factors;
    for (size_t i = 0; ok && i < index->kernel->factor_count; i++) {
        ok = build_factor(index->kernel, shard, index->examples + shard->first, i);
    }
    return ok || svmtk_out_of_memory(error);
}

static bool fill_index(svmtk_index *index, svmtk_example *const *examples, int threads,
                       svmtk_error *error) {
    index->examples = svmtk_allocate(index->count, sizeof *index->examples, NULL);
    for (size_t i = 0; index->examples && i < index->count; i++) {
        if (!svmtk_same_dimensions(examples[i]->dimensions, index->dimensions, error)) {
            return false;
        }
        index->dimensions |= examples[i]->dimensions;
        index->examples[i] = examples[i];
    }
    if (!index->examples || !cut_shards(index)) {
        return svmtk_out_of_memory(error);
    }
    for (size_t i = 0; i < index->kernel->factor_count; i++) {
        if (index->kernel->factors[i].algorithm != SVMTK_FAST) {
            index->isa = SVMTK_PAIR_BY_PAIR;
        }
    }
    return index->isa == SVMTK_PAIR_BY_PAIR ||
           svmtk_parallel(build_shard, index, index->shard_count, threads, error);
}

svmtk_index *svmtk_index_create(const svmtk_kernel *kernel, svmtk_example *const *examples,
                                size_t count, svmtk_isa isa, int threads, svmtk_error *error) {
    if (isa > svmtk_best_isa()) {
        svmtk_fail(error, SVMTK_BAD_INPUT, "this processor lacks that instruction set");
        return NULL;
    }
    svmtk_index *index = malloc(sizeof *index);
    if (!index) {
        svmtk_out_of_memory(error);
        return NULL;
    }
    *index = (svmtk_index){.kernel = kernel, .isa = isa, .count = count};
    index->factor_count = kernel->factor_count;
    if (!fill_index(index, examples, threads, error)) {
        svmtk_index_destroy(index);
        return NULL;
    }
    return index;
}

static void release_factor(svmtk_shard_factor *part) {
    for (size_t i = 0; i < part->channel_count; i++) {
        svmtk_channel *channel = &part->channels[i];
        free(channel->columns);
        free(channel->weights);
        free(channel->squares);
        svmtk_layout_release(&channel->layout);
        svmtk_postings_release(&channel->postings);
    }
    free(part->channels);
}

void svmtk_index_destroy(svmtk_index *index) {
    if (!index) {
        return;
    }
    for (size_t i = 0; i < index->shard_count; i++) {
        for (size_t j = 0; index->shards[i].factors && j < index->factor_count; j++) {
            release_factor(&index->shards[i].factors[j]);
        }
        free(index->shards[i].factors);
    }
    free(index->shards);
    free(index->examples);
    free(index);
}

size_t svmtk_index_bytes(const svmtk_index *index) {
    size_t bytes = index->count * sizeof *index->examples;
    for (size_t i = 0; i < index->shard_count; i++) {
        bytes += index->shards[i].bytes;
    }
    return bytes;
}
