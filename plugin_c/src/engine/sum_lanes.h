/* One query's weighted sums over one shard (sums.h). They are added up in double precision. */

/* Some blocks of values, end to end, and the places of their weights. */
typedef struct {
    real *values;
    uint32_t *places;
    size_t count;
} block_list;

/* Adds the blocks of values - known, or without those of values + offset, that are not 0. */
INLINE block_list with_blocks(block_list list, svmtk_group group, const real *values, real offset,
                              const real *known) {
    for (size_t block = 0; block < svmtk_block_count(&group); block++) {
        vec rest[SVMTK_BLOCK / WIDTH];
        lane_bits bits = {0};
        for (size_t i = 0; i < SVMTK_BLOCK / WIDTH; i++) {
            size_t at = block * SVMTK_BLOCK + i * WIDTH;
            rest[i] = load(values + at) - (known ? load(known + at) : splat(-offset));
            bits |= (lane_bits)rest[i];
        }
        if (!is_zero((vec)bits)) {
            for (size_t i = 0; i < SVMTK_BLOCK / WIDTH; i++) {
                store(list.values + list.count * SVMTK_BLOCK + i * WIDTH, rest[i]);
            }
            list.places[list.count++] = group.first_block + (uint32_t)block;
        }
    }
    return list;
}

INLINE double weigh_blocks(block_list list, const double *weights) {
    double parts[SVMTK_BLOCK] = {0};
    for (size_t i = 0; i < list.count; i++) {
        const double *of_block = weights + (size_t)list.places[i] * SVMTK_BLOCK;
#pragma GCC unroll 1
        for (size_t lane = 0; lane < SVMTK_BLOCK; lane++) {
            parts[lane] += of_block[lane] * list.values[i * SVMTK_BLOCK + lane];
        }
    }
    double sum = 0;
    for (size_t lane = 0; lane < SVMTK_BLOCK; lane++) {
        sum += parts[lane];
    }
    return sum;
}

static void sum_bag(const svmtk_item *item, const svmtk_table *keys, const double *weights,
                    double scale, size_t sum_count, double *sums) {
    for (uint32_t i = 0; i < item->bag_count; i++) {
        svmtk_table_prefetch(keys, item->bag[i].key);
    }
    for (uint32_t i = 0; i < item->bag_count; i++) {
        int32_t number = svmtk_table_find(keys, item->bag[i].key);
        for (size_t k = 0; number >= 0 && k < sum_count; k++) {
            sums[k] += scale * item->bag[i].value * weights[(size_t)number * sum_count + k];
        }
    }
}

/* A front has the weights of all its subtrees, so only what they add to it is weighed for each. */
OUTLINE bool sum_node(const comparison *both, uint32_t number, const svmtk_channel_weights *weights,
                      size_t sum_count, double *sums) {
    const svmtk_factor *factor = both->query.factor;
    const key_match *match = &both->found[number];
    real offset = (real)offset_of(factor, &both->item->nodes[number]);
    if (offset == 0 && match->kind == ALL_ZERO) {
        return true;
    }
    const svmtk_group *group = &both->layout->groups[match->group];
    size_t most = 2 * (size_t)svmtk_block_count(group);
    block_list list = {
        svmtk_reserve_aligned(&both->workspace->sums, most * SVMTK_BLOCK, sizeof(real)),
        svmtk_reserve(&both->workspace->terms, most, sizeof(uint32_t)), 0};
    if (!list.values || !list.places) {
        return false;
    }
    const real *values = both->values + match->first_value;
    if (group->fronts) {
        list =
            with_blocks(list, both->layout->groups[group->fronts], match->of_fronts, offset, NULL);
        list = with_blocks(list, *group, values, 0, match->front_parts);
    } else {
        list = with_blocks(list, *group, values, offset, NULL);
    }
    for (size_t k = 0; k < sum_count; k++) {
        sums[k] += both->item->weight * factor->node_weight *
                   weigh_blocks(list, weights->of_subtrees + k * weights->lane_count);
    }
    return true;
}

static bool sum_nodes(const svmtk_factor *factor, const svmtk_item *item,
                      const svmtk_layout *layout, const svmtk_channel_weights *weights,
                      svmtk_workspace *workspace, size_t sum_count, double *sums) {
    comparison both = {.item = item, .layout = layout, .workspace = workspace};
    bool ok = begin_comparison(factor, NULL, &both);
    for (uint32_t i = 0; ok && i < item->node_count; i++) {
        uint32_t number = item->nodes[i].in_order;
        ok = compare_node(&both, number);
        if (ok && both.found[number].id_count && item->nodes[number].is_counted) {
            ok = sum_node(&both, number, weights, sum_count, sums);
        }
    }
    return ok;
}

static svmtk_status shard_sums(const svmtk_kernel *kernel, const svmtk_shard *shard,
                               const svmtk_row *out, svmtk_workspace *workspace) {
    const svmtk_example *query = out->query;
    const svmtk_channel_weights *weights = out->weights->channels;
    size_t sum_count = out->weights->sum_count;
    for (size_t number = 0; number < kernel->factor_count; number++) {
        const svmtk_factor *factor = &kernel->factors[number];
        const svmtk_shard_factor *part = &shard->factors[number];
        for (uint32_t i = query->first_item[number]; i < query->first_item[number + 1]; i++) {
            const svmtk_item *item = &query->items[i];
            if (item->channel >= part->channel_count) {
                continue;
            }
            const svmtk_channel *channel = &part->channels[item->channel];
            const svmtk_channel_weights *own = &weights[item->channel];
            if (!sum_nodes(factor, item, &channel->layout, own, workspace, sum_count,
                           out->doubles)) {
                return SVMTK_NO_MEMORY;
            }
            sum_bag(item, &channel->postings.keys, own->of_keys, item->weight * factor->bag_weight,
                    sum_count, out->doubles);
        }
        weights += part->channel_count;
    }
    return SVMTK_OK;
}
