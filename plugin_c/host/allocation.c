#include "allocation.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

void *svmtk_from_batch(svmtk_batch *batch, size_t size) {
    if (!batch->left) {
        for (size_t i = 0; i < SVMTK_BATCH; i++) {
            batch->blocks[i] = malloc(size);
        }
        batch->left = SVMTK_BATCH;
    }
    return batch->blocks[SVMTK_BATCH - batch->left--];
}

void *svmtk_in_huge_pages(size_t size) {
    char *block = malloc(size);
#ifdef MADV_HUGEPAGE
    if (block && size >= 2 * HUGE_PAGE) {
        size_t skipped = -(uintptr_t)block % HUGE_PAGE;
        madvise(block + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
#endif
    return block;
}
