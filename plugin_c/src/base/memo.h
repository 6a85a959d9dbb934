/* The last few results of some work, known by fingerprints. A zeroed memo is empty and ready. */
#ifndef SVMTK_MEMO_H
#define SVMTK_MEMO_H

#include <stdbool.h>
#include <stdint.h>

#include "buffer.h"

#define SVMTK_MEMO_ENTRIES 12

typedef struct {
    uint64_t fingerprint;
    svmtk_buffer result;
} svmtk_memo_entry;

typedef struct {
    svmtk_memo_entry entries[SVMTK_MEMO_ENTRIES]; /* the latest first */
    svmtk_buffer large;                           /* for a result that is too large to keep */
} svmtk_memo;

/* The result with this fingerprint, or else room that the caller must fill with it. Either starts
 * on a cache line. NULL if there is no memory. */
void *svmtk_recall(svmtk_memo *memo, uint64_t fingerprint, size_t bytes, bool *is_known);
void svmtk_memo_release(svmtk_memo *memo);

#endif
