#include "postings.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* A vector instruction adds a dense row this many times faster than a list's entries are added. */
#define DENSE_GAIN 16

/* A matrix product beats the list of a key that one in this many items has. */
#define PANEL_GAIN 3

typedef struct {
    uint16_t count;
    bool has_other_than_one;
    bool has_other_than_byte;
    bool has_other_than_float;
} survey;

/* Numbers the keys, and leaves the number of each bag entry's key in numbers. */
static bool survey_keys(svmtk_table *keys, const svmtk_item *const *items, size_t count,
                        int32_t *numbers, survey *surveys) {
    for (size_t i = 0; i < count; i++) {
        /* Dense bags have the keys of the bag before them. */
        uint32_t before = i ? items[i - 1]->bag_count : 0;
        for (uint32_t j = 0; j < items[i]->bag_count; j++, numbers++) {
            double value = items[i]->bag[j].value;
            bool is_known = j < before && items[i - 1]->bag[j].key == items[i]->bag[j].key;
            *numbers = is_known ? *(numbers - before) : svmtk_table_add(keys, items[i]->bag[j].key);
            if (*numbers < 0) {
                return false;
            }
            survey *key = &surveys[*numbers];
            key->count++;
            key->has_other_than_one |= value != 1;
            key->has_other_than_byte = key->has_other_than_byte || value < 0 || value > UINT8_MAX ||
                                       value != (uint8_t)value;
            key->has_other_than_float |= fabs(value) > FLT_MAX || value != (float)value;
        }
    }
    return true;
}

static bool plan_panel(svmtk_postings *postings, size_t item_count, size_t dimensions,
                       bool has_doubles, size_t *bytes) {
    postings->panel_keys = svmtk_allocate(dimensions, sizeof *postings->panel_keys, bytes);
    for (size_t i = 0; postings->panel_keys && i < postings->keys.capacity; i++) {
        svmtk_slot slot = postings->keys.slots[i];
        if (slot.ordinal && postings->lists[slot.ordinal - 1].kind == SVMTK_IN_PANEL) {
            postings->panel_keys[postings->lists[slot.ordinal - 1].first] = slot.key;
        }
    }
    return postings->panel_keys &&
           svmtk_panel_start(&postings->panel, item_count, dimensions, has_doubles, bytes);
}

static bool plan_lists(svmtk_postings *postings, const survey *surveys, size_t item_count,
                       size_t *bytes) {
    uint32_t entries = 0;
    uint32_t values = 0;
    uint32_t rows = 0;
    uint32_t dimensions = 0;
    bool has_doubles = false;
    postings->lists = svmtk_allocate((size_t)postings->keys.count, sizeof *postings->lists, bytes);
    for (int32_t i = 0; postings->lists && i < postings->keys.count; i++) {
        survey key = surveys[i];
        if ((size_t)key.count * DENSE_GAIN > item_count && !key.has_other_than_byte) {
            postings->lists[i] = (svmtk_posting){rows++, 0, 0, SVMTK_DENSE};
            continue;
        }
        if ((size_t)key.count * PANEL_GAIN > item_count && item_count >= SVMTK_BLOCK / 2) {
            postings->lists[i] = (svmtk_posting){dimensions++, 0, 0, SVMTK_IN_PANEL};
            has_doubles |= key.has_other_than_float;
            continue;
        }
        postings->lists[i] =
            (svmtk_posting){entries, values, 0, key.has_other_than_one ? SVMTK_VALUED : SVMTK_ONES};
        entries += key.count;
        values += key.has_other_than_one ? key.count : 0;
    }
    postings->items = svmtk_allocate(entries, sizeof *postings->items, bytes);
    postings->values = svmtk_allocate(values, sizeof *postings->values, bytes);
    postings->counts = svmtk_allocate(rows * item_count, sizeof *postings->counts, bytes);
    *bytes += postings->keys.capacity * sizeof(svmtk_slot);
    return postings->lists && postings->items && postings->values && postings->counts &&
           (!dimensions || plan_panel(postings, item_count, dimensions, has_doubles, bytes));
}

static void fill_lists(svmtk_postings *postings, const svmtk_item *const *items, size_t count,
                       const int32_t *numbers) {
    for (size_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < items[i]->bag_count; j++) {
            svmtk_posting *list = &postings->lists[*numbers++];
            double value = items[i]->bag[j].value;
            if (list->kind == SVMTK_DENSE) {
                postings->counts[list->first * count + i] = (uint8_t)value;
                continue;
            }
            if (list->kind == SVMTK_IN_PANEL) {
                svmtk_panel_set(&postings->panel, i, list->first, value);
                continue;
            }
            if (list->kind == SVMTK_VALUED) {
                postings->values[list->first_value + list->count] = value;
            }
            postings->items[list->first + list->count++] = (uint16_t)i;
        }
    }
}

bool svmtk_postings_build(svmtk_postings *postings, const svmtk_item *const *items, size_t count,
                          size_t *bytes) {
    size_t entries = 0;
    for (size_t i = 0; i < count; i++) {
        entries += items[i]->bag_count;
    }
    int32_t *numbers = svmtk_allocate(entries, sizeof *numbers, NULL);
    survey *surveys = svmtk_allocate(entries, sizeof *surveys, NULL);
    bool ok = numbers && surveys && survey_keys(&postings->keys, items, count, numbers, surveys) &&
              plan_lists(postings, surveys, count, bytes);
    if (ok) {
        fill_lists(postings, items, count, numbers);
    }
    free(numbers);
    free(surveys);
    return ok;
}

void svmtk_postings_release(svmtk_postings *postings) {
    free(postings->keys.slots);
    free(postings->lists);
    free(postings->items);
    free(postings->values);
    free(postings->counts);
    free(postings->panel_keys);
    svmtk_panel_release(&postings->panel);
}
