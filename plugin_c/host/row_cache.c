#include "row_cache.h"

#include <stdlib.h>

#include "allocation.h"
#include "settings.h"

/* Ranking alternates between two rows, whatever the budget. */
#define FEWEST_SLOTS 8

typedef struct {
    float *values;
    size_t row;
    bool was_used;
} slot;

struct svmtk_row_cache {
    size_t columns;
    float *values;  /* of all slots; the system gives the pages as they are used */
    slot **slot_of; /* for each row */
    slot *slots;
    size_t slot_count;
    size_t hand;
};

svmtk_row_cache *svmtk_row_cache_create(size_t columns, size_t bytes) {
    svmtk_row_cache *cache = svmtk_required(calloc(1, sizeof *cache));
    size_t count = bytes / (columns * sizeof(float));
    count = count > columns ? columns + 1 : count;
    cache->columns = columns;
    cache->slot_count = count < FEWEST_SLOTS ? FEWEST_SLOTS : count;
    cache->slots = svmtk_required(calloc(cache->slot_count, sizeof *cache->slots));
    cache->slot_of = svmtk_required(calloc(columns + 1, sizeof *cache->slot_of));
    cache->values =
        svmtk_required(svmtk_in_huge_pages(cache->slot_count * columns * sizeof(float)));
    return cache;
}

void svmtk_row_cache_destroy(svmtk_row_cache *cache) {
    if (!cache) {
        return;
    }
    free(cache->values);
    free(cache->slots);
    free(cache->slot_of);
    free(cache);
}

const float *svmtk_row_cache_find(svmtk_row_cache *cache, size_t row) {
    slot *found = cache->slot_of[row];
    if (!found) {
        return NULL;
    }
    found->was_used = true;
    return found->values;
}

static slot *evict(svmtk_row_cache *cache) {
    for (;;) {
        slot *candidate = &cache->slots[cache->hand];
        cache->hand = (cache->hand + 1) % cache->slot_count;
        if (!candidate->values) {
            candidate->values = cache->values + (size_t)(candidate - cache->slots) * cache->columns;
            return candidate;
        }
        if (!candidate->was_used) {
            cache->slot_of[candidate->row] = NULL;
            return candidate;
        }
        candidate->was_used = false;
    }
}

float *svmtk_row_cache_add(svmtk_row_cache *cache, size_t row) {
    slot *place = cache->slot_of[row] ? cache->slot_of[row] : evict(cache);
    place->row = row;
    place->was_used = true;
    cache->slot_of[row] = place;
    return place->values;
}
