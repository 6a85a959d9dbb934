/* An inverted index over the bags of some items: for each key, the items that have it. */
#ifndef SVMTK_POSTINGS_H
#define SVMTK_POSTINGS_H

#include "../base/table.h"
#include "../kernels/item.h"
#include "panel.h"

typedef enum {
    SVMTK_ONES,    /* items from first on; every value is 1 */
    SVMTK_VALUED,  /* items from first on, and values from first_value on */
    SVMTK_DENSE,   /* a common key with small whole values: row number first of counts */
    SVMTK_IN_PANEL /* a very common key with any values: dimension number first of panel */
} svmtk_posting_kind;

typedef struct {
    uint32_t first;
    uint32_t first_value;
    uint16_t count;
    uint8_t kind;
} svmtk_posting;

typedef struct {
    svmtk_table keys;
    svmtk_posting *lists;
    uint16_t *items;
    double *values;
    uint8_t *counts; /* rows with one entry for each item */
    svmtk_panel panel;
    uint64_t *panel_keys; /* of its dimensions */
} svmtk_postings;

/* The panel's dimension for key, or -1. A dense bag's i-th key is mostly that of dimension i. */
static inline int64_t svmtk_dimension_of(const svmtk_postings *postings, uint64_t key, uint32_t i) {
    if (i < postings->panel.dimensions && postings->panel_keys[i] == key) {
        return i;
    }
    int32_t number = svmtk_table_find(&postings->keys, key);
    bool is_there = number >= 0 && postings->lists[number].kind == SVMTK_IN_PANEL;
    return is_there ? (int64_t)postings->lists[number].first : -1;
}

/* False if there is no memory. Adds what it allocates to *bytes. */
bool svmtk_postings_build(svmtk_postings *postings, const svmtk_item *const *items, size_t count,
                          size_t *bytes);
void svmtk_postings_release(svmtk_postings *postings);

#endif
