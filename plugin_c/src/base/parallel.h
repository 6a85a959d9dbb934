/* Numbered tasks, shared out among threads that live for one call. */
#ifndef SVMTK_PARALLEL_H
#define SVMTK_PARALLEL_H

#include "../../svmtk.h"
#include "buffer.h"
#include "memo.h"

/* Scratch memory that one thread reuses from task to task. A zeroed workspace is ready. */
typedef struct {
    svmtk_buffer tree_nodes, node_ids, nodes, cells, features, ranks; /* preparing an example */
    svmtk_buffer words, word_values;
    svmtk_buffer cuts, reaches, fragments;
    svmtk_buffer requests, packed, products;           /* multiplying dense vectors */
    svmtk_buffer matches, children, values, programme; /* comparing two items */
    svmtk_memo fronts;
    svmtk_buffer sums, totals, terms; /* assembling a row */
} svmtk_workspace;

void svmtk_workspace_release(svmtk_workspace *workspace);

typedef bool svmtk_task(void *context, size_t number, svmtk_workspace *workspace,
                        svmtk_error *error);

/* Runs tasks 0 to count - 1. If some fail, error is that of the lowest-numbered one. */
bool svmtk_parallel(svmtk_task *task, void *context, size_t count, int threads, svmtk_error *error);

#endif
