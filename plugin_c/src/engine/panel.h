/* Dense vectors, transposed for a matrix product: block by block, and within a block dimension by
 * dimension, with a lane for each vector. A zeroed panel is empty. */
#ifndef SVMTK_PANEL_H
#define SVMTK_PANEL_H

#include <stdbool.h>

#include "../base/buffer.h"

#define SVMTK_BLOCK 16

typedef struct {
    void *values;   /* floats, unless that would lose a digit */
    double *scales; /* of word vectors: what gives each the length 1, or 0 in a lane without one */
    size_t width;   /* the vectors, rounded up to whole blocks */
    size_t dimensions;
    bool has_doubles;
    void *storage;
} svmtk_panel;

/* Makes room for count vectors of zeros. False if there is no memory. Adds to *bytes. */
bool svmtk_panel_start(svmtk_panel *panel, size_t count, size_t dimensions, bool has_doubles,
                       size_t *bytes);
void svmtk_panel_release(svmtk_panel *panel);

static inline size_t svmtk_panel_place(const svmtk_panel *panel, size_t vector, size_t dimension) {
    return (vector / SVMTK_BLOCK * panel->dimensions + dimension) * SVMTK_BLOCK +
           vector % SVMTK_BLOCK;
}

static inline void svmtk_panel_set(svmtk_panel *panel, size_t vector, size_t dimension,
                                   double value) {
    size_t at = svmtk_panel_place(panel, vector, dimension);
    if (panel->has_doubles) {
        ((double *)panel->values)[at] = value;
    } else {
        ((float *)panel->values)[at] = (float)value;
    }
}

#endif
