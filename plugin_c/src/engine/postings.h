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
} svmtk_postings;

/* False if there is no memory. Adds what it allocates to *bytes. */
bool svmtk_postings_build(svmtk_postings *postings, const svmtk_item *const *items, size_t count,
                          size_t *bytes);
void svmtk_postings_release(svmtk_postings *postings);

#endif
