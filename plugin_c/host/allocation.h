/* The host waits for memory more than for the kernel. These lay its memory out better; what they
 * give is an ordinary block of malloc's, which the host frees as ever. */
#ifndef SVMTK_ALLOCATION_H
#define SVMTK_ALLOCATION_H

#include <stddef.h>

#define SVMTK_BATCH 1024

/* Blocks of one size that were allocated together, and so lie side by side. Zeroed, it is ready. */
typedef struct {
    void *blocks[SVMTK_BATCH];
    size_t left;
} svmtk_batch;

void *svmtk_from_batch(svmtk_batch *batch, size_t size);

/* malloc, which asks for huge pages for a large block. A cache of rows is also read by columns. */
void *svmtk_in_huge_pages(size_t size);

#endif
