/* One query's weighted sums over one shard (sums.h). They are added up in double precision. */

INLINE double weigh_values(const real *values, real offset, const double *weights, size_t count) {
    double parts[SVMTK_BLOCK] = {0};
    for (size_t first = 0; first < count; first += SVMTK_BLOCK) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < SVMTK_BLOCK; lane++) {
            parts[lane] += weights[first + lane] * (values[first + lane] + offset);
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

OUTLINE void sum_nodes(const svmtk_factor *factor, const svmtk_item *item,
                       const svmtk_layout *layout, const svmtk_channel_weights *weights,
                       node_values compared, size_t sum_count, double *sums) {
    for (uint32_t i = 0; i < item->node_count; i++) {
        const key_match *match = &compared.found[i];
        real offset = (real)offset_of(factor, &item->nodes[i]);
        if (!match->id_count || !item->nodes[i].is_counted ||
            (offset == 0 && match->kind == ALL_ZERO)) {
            continue;
        }
        const svmtk_group *group = &layout->groups[match->group];
        const double *own = weights->of_subtrees + (size_t)group->first_block * SVMTK_BLOCK;
        for (size_t k = 0; k < sum_count; k++, own += weights->lane_count) {
            sums[k] += item->weight * factor->node_weight *
                       weigh_values(compared.values + match->first_value, offset, own,
                                    (size_t)svmtk_block_count(group) * SVMTK_BLOCK);
        }
    }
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
            node_values compared;
            if (!compare_nodes(factor, item, &channel->layout, NULL, workspace, &compared)) {
                return SVMTK_NO_MEMORY;
            }
            sum_nodes(factor, item, &channel->layout, own, compared, sum_count, out->doubles);
            sum_bag(item, &channel->postings.keys, own->of_keys, item->weight * factor->bag_weight,
                    sum_count, out->doubles);
        }
        weights += part->channel_count;
    }
    return SVMTK_OK;
}
