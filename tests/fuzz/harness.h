/* What the harnesses share. */
#ifndef HARNESS_H
#define HARNESS_H

#include "../c/support/agreement.h"
#include "../c/support/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Checks a kernel on those of some fixed examples that it takes, and on parts unless it is NULL.
 * Returns without a check if the specification is refused. */
void try_kernel(const char *specification, const svmtk_parts *parts, bool may_cancel);

#endif
