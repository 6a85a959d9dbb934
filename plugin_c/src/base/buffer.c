#include "buffer.h"

#include <stdint.h>
#include <stdlib.h>

#define CACHE_LINE 64

/* Spare room would hide an overrun from AddressSanitizer, so the tests leave small buffers none. */
#ifndef SVMTK_TIGHT_BYTES
#define SVMTK_TIGHT_BYTES 0
#endif

void *svmtk_buffer_grow(svmtk_buffer *buffer, size_t count, size_t size) {
    if (count > SIZE_MAX / 2 / size) {
        return NULL;
    }
    size_t bytes = count * size;
    size_t capacity =
        bytes + 1 > SVMTK_TIGHT_BYTES ? bytes + bytes / 2 + 8 * CACHE_LINE : bytes + 1;
    void *data = realloc(buffer->data, capacity);
    if (data) {
        *buffer = (svmtk_buffer){data, capacity};
    }
    return data;
}

void *svmtk_reserve_aligned(svmtk_buffer *buffer, size_t count, size_t size) {
    char *data = svmtk_reserve(buffer, count + CACHE_LINE / size + 1, size);
    return data ? data + (-(uintptr_t)data % CACHE_LINE) : NULL;
}

void *svmtk_allocate(size_t count, size_t size, size_t *tally) {
    if (tally) {
        *tally += count * size;
    }
    return calloc(count ? count : 1, size);
}
