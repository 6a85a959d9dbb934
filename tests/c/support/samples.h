/* Seeded random examples that every kernel takes. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include "svmtk.h"

/* Every family of kernels, with the keys that lead to other code. */
extern const char *const every_kernel[];
extern const size_t every_kernel_count;

/* A number from 0 to bound - 1. */
size_t draw(uint64_t *seed, size_t bound);

/* Examples as svmtk_examples_create takes them. Some have no tree, no vector, or several. */
typedef struct {
    char *texts;
    uint32_t *sizes;
    const svmtk_vectors **tables;
    size_t count;
} sample;

sample sample_create(uint64_t seed, size_t count);
void sample_destroy(sample *examples);

/* The table to which samples refer, and its file's bytes. */
const svmtk_vectors *sample_table(void);
svmtk_text sample_table_bytes(void);

/* A tree of 1 to most nodes, with both arguments of a relation. The caller frees it. */
char *random_tree(uint64_t *seed, size_t most);

/* These must succeed. */
svmtk_kernel *kernel_of(const char *specification);
svmtk_example **prepare(const svmtk_kernel *kernel, const sample *examples, int threads);
void release(svmtk_example **examples, size_t count);

#endif
