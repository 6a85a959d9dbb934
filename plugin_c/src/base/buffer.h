/* Memory that grows on demand. A zeroed buffer is empty and ready. */
#ifndef SVMTK_BUFFER_H
#define SVMTK_BUFFER_H

#include <stddef.h>

typedef struct {
    void *data;
    size_t capacity; /* in bytes */
} svmtk_buffer;

void *svmtk_buffer_grow(svmtk_buffer *buffer, size_t count, size_t size);

/* Room for count elements, with the contents kept. NULL if there is no memory. */
static inline void *svmtk_reserve(svmtk_buffer *buffer, size_t count, size_t size) {
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < buffer->capacity) {
        return buffer->data;
    }
    return svmtk_buffer_grow(buffer, count, size);
}

/* Room that starts on a cache line, for scratch work: the contents are not kept. */
void *svmtk_reserve_aligned(svmtk_buffer *buffer, size_t count, size_t size);

/* A zeroed array, which is not NULL when count is 0. Its size is added to *tally, if given. */
void *svmtk_allocate(size_t count, size_t size, size_t *tally);

#endif
