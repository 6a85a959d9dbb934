/* Answers a host that asks for one pair at a time from whole rows.
 *
 * Whatever has come as a pair's first example is a column, and is kept: the training examples, or a
 * model's support vectors. What comes only second is a visitor, and is kept until the next one. So
 * classifying a file takes no more memory as it goes on.
 *
 * Unlike the library, these functions print a message and end the process when something fails. */
#ifndef SVMTK_ADAPTER_H
#define SVMTK_ADAPTER_H

#include "../svmtk.h"

typedef struct svmtk_adapter svmtk_adapter;

/* Column i has the stamp -(i + 1). Visitors count down from here. */
#define SVMTK_FIRST_VISITOR (-0x1p32)

/* The row that answered the last call, for the host to read directly. */
typedef struct {
    double stamp;
    double last_stamp; /* of its last column; 0 if there is no row */
    const float *values;
} svmtk_current_row;

static inline bool svmtk_is_column(double stamp) {
    return stamp < 0 && stamp > SVMTK_FIRST_VISITOR;
}

static inline size_t svmtk_column_of(double stamp) {
    return (size_t)(-1 - (int64_t)stamp);
}

static inline bool svmtk_is_in_row(const svmtk_current_row *row, double stamp) {
    return stamp < 0 && stamp >= row->last_stamp;
}

/* option is the host's buffer for -u, of size bytes. */
svmtk_adapter *svmtk_adapter_create(const char *option, size_t size,
                                    const svmtk_vector_defaults *defaults);

/* Room for the features of the example that svmtk_adapter_stamp is given next. */
svmtk_feature *svmtk_adapter_features(svmtk_adapter *adapter, size_t count);

/* Takes an example in. Equal examples get the same stamp. */
double svmtk_adapter_stamp(svmtk_adapter *adapter, size_t feature_count, const char *comment,
                           bool is_column);
bool svmtk_adapter_knows(const svmtk_adapter *adapter, double stamp);
double svmtk_adapter_value(svmtk_adapter *adapter, double a, double b, svmtk_current_row *current);

#endif
