/* The user kernel of stock SVM-light 6.02, whose svm_common.c includes this file: -t 4 -u SPEC.
 * It is the only code that knows the host's types; the work is done in host/.
 *
 * The host reuses addresses, so they cannot identify examples. But it sets twonorm_sq afresh, to 0
 * or more, in every new vector, and only its own RBF kernel reads it. So a vector that has been
 * seen carries a negative stamp there. */
#include "host/adapter.h"
#include "host/allocation.h"

static svmtk_adapter *svmtk_state;
static svmtk_current_row svmtk_current;

static void svmtk_introduce(SVECTOR *vector, bool is_column) {
    size_t count = 0;
    while (vector->words[count].wnum) {
        count++;
    }
    svmtk_feature *features = svmtk_adapter_features(svmtk_state, count);
    for (size_t i = 0; i < count; i++) {
        features[i] = (svmtk_feature){(uint64_t)vector->words[i].wnum, vector->words[i].weight};
    }
    const char *comment = vector->userdefined ? vector->userdefined : "";
    vector->twonorm_sq = svmtk_adapter_stamp(svmtk_state, count, comment, is_column);
}

static __attribute__((noinline)) double svmtk_outside_row(KERNEL_PARM *parameters, SVECTOR *a,
                                                          SVECTOR *b) {
    if (!svmtk_state) {
        svmtk_vector_defaults defaults = {(double)parameters->poly_degree, parameters->rbf_gamma,
                                          parameters->coef_lin, parameters->coef_const};
        svmtk_state =
            svmtk_adapter_create(parameters->custom, sizeof parameters->custom, &defaults);
    }
    if (!svmtk_is_column(a->twonorm_sq)) {
        svmtk_introduce(a, true);
    }
    if (!svmtk_adapter_knows(svmtk_state, b->twonorm_sq)) {
        svmtk_introduce(b, false);
    }
    return svmtk_adapter_value(svmtk_state, a->twonorm_sq, b->twonorm_sq, &svmtk_current);
}

double custom_kernel(KERNEL_PARM *kernel_parm, SVECTOR *a, SVECTOR *b) {
    if (a->twonorm_sq == svmtk_current.stamp && svmtk_is_in_row(&svmtk_current, b->twonorm_sq)) {
        return svmtk_current.values[svmtk_column_of(b->twonorm_sq)];
    }
    if (b->twonorm_sq == svmtk_current.stamp && svmtk_is_in_row(&svmtk_current, a->twonorm_sq)) {
        return svmtk_current.values[svmtk_column_of(a->twonorm_sq)];
    }
    return svmtk_outside_row(kernel_parm, a, b);
}

/* For each value of a row, the host reads a DOC and an SVECTOR. Left to itself it would scatter
 * them among the features and the comments. All its memory comes from one call in svm_common.c. */
static inline void *svmtk_host_malloc(size_t size) {
    static svmtk_batch documents, vectors;
    if (size == sizeof(DOC) || size == sizeof(SVECTOR)) {
        return svmtk_from_batch(size == sizeof(DOC) ? &documents : &vectors, size);
    }
    return svmtk_in_huge_pages(size);
}

#define malloc(size) svmtk_host_malloc(size)
