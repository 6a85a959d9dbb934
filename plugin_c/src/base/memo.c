#include "memo.h"

#include <stdlib.h>
#include <string.h>

#define MOST_BYTES (256 << 10)

void *svmtk_recall(svmtk_memo *memo, uint64_t fingerprint, size_t bytes, bool *is_known) {
    *is_known = false;
    if (bytes > MOST_BYTES) {
        return svmtk_reserve_aligned(&memo->large, bytes, 1);
    }
    size_t at = 0;
    while (at + 1 < SVMTK_MEMO_ENTRIES && memo->entries[at].fingerprint != fingerprint) {
        at++;
    }
    svmtk_memo_entry entry = memo->entries[at];
    *is_known = entry.result.data && entry.fingerprint == fingerprint;
    void *result = svmtk_reserve_aligned(&entry.result, bytes, 1);
    if (result) {
        memmove(memo->entries + 1, memo->entries, at * sizeof entry);
        memo->entries[0] = (svmtk_memo_entry){fingerprint, entry.result};
    }
    return result;
}

void svmtk_memo_release(svmtk_memo *memo) {
    for (size_t i = 0; i < SVMTK_MEMO_ENTRIES; i++) {
        free(memo->entries[i].result.data);
    }
    free(memo->large.data);
}
