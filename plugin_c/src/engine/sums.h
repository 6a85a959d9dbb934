/* Weighted sums of kernel values, without the rows.
 *
 * Where the kernel is a sum of its factors, the columns' weights are added up beforehand for each
 * key of a bag and for each distinct subtree.
 * A query then needs the recurrences, but no value is handed out to a column. */
#ifndef SVMTK_SUMS_H
#define SVMTK_SUMS_H

#include "index.h"

typedef struct {
    double *of_keys;     /* for each key of the postings, one for each sum */
    double *of_subtrees; /* for each sum, one for each lane of each block */
    size_t lane_count;
} svmtk_channel_weights;

struct svmtk_shard_weights {
    svmtk_channel_weights *channels; /* those of all factors, one after another */
    size_t channel_count;
    size_t sum_count;
};

#endif
