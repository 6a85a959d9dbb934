#define VECTOR_BITS 256
#define LANE_BITS 64
#define SHARD_ROWS svmtk_avx2_double
#include "../engine/row_lanes.h"
