#include "panel.h"

#include <stdint.h>
#include <stdlib.h>

#define CACHE_LINE 64

bool svmtk_panel_start(svmtk_panel *panel, size_t count, size_t dimensions, bool has_doubles,
                       size_t *bytes) {
    size_t width = (count + SVMTK_BLOCK - 1) / SVMTK_BLOCK * SVMTK_BLOCK;
    size_t size = width * dimensions * (has_doubles ? sizeof(double) : sizeof(float));
    char *storage = svmtk_allocate(size + CACHE_LINE, 1, bytes);
    if (storage) {
        char *values = storage + -(uintptr_t)storage % CACHE_LINE;
        *panel = (svmtk_panel){values, NULL, width, dimensions, has_doubles, storage};
    }
    return storage;
}

void svmtk_panel_release(svmtk_panel *panel) {
    free(panel->storage);
    free(panel->scales);
}
