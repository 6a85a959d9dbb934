/* The user kernel of stock SVM-light 6.02, whose svm_common.c includes this file: -t 4 -u SPEC.
 * It is the only code that knows the host's types; the work is done in host/.
 *
 * The host reuses addresses, so they cannot identify examples. But it sets twonorm_sq afresh, to 0
 * or more, in every new vector, and only its own RBF kernel reads it. So a vector that has been
 * seen carries a negative stamp there. */
#include "host/adapter.h"

/* How many columns ahead the host's scattered vectors are fetched. */
#define SVMTK_LOOK_AHEAD 12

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
    vector->twonorm_sq = svmtk_adapter_stamp(svmtk_state, count, comment, is_column, vector);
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

static inline double svmtk_from_row(double stamp) {
    size_t column = svmtk_column_of(stamp);
    if (column + SVMTK_LOOK_AHEAD < svmtk_current.length) {
        /* The host allocates each DOC just before the next example's SVECTOR. */
        uintptr_t ahead = svmtk_current.addresses[column + SVMTK_LOOK_AHEAD];
        __builtin_prefetch((const void *)(ahead - 16));
        __builtin_prefetch((const void *)(ahead + sizeof(SVECTOR) - 1));
    }
    return svmtk_current.values[column];
}

double custom_kernel(KERNEL_PARM *kernel_parm, SVECTOR *a, SVECTOR *b) {
    if (a->twonorm_sq == svmtk_current.stamp && svmtk_is_in_row(&svmtk_current, b->twonorm_sq)) {
        return svmtk_from_row(b->twonorm_sq);
    }
    if (b->twonorm_sq == svmtk_current.stamp && svmtk_is_in_row(&svmtk_current, a->twonorm_sq)) {
        return svmtk_from_row(a->twonorm_sq);
    }
    return svmtk_outside_row(kernel_parm, a, b);
}
