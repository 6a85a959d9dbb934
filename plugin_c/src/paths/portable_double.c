#define VECTOR_BITS 128
#define LANE_BITS 64
#define SHARD_ROWS svmtk_portable_double
#include "../engine/row_lanes.h"
