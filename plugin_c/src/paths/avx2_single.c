#define VECTOR_BITS 256
#define LANE_BITS 32
#define SHARD_ROWS svmtk_avx2_single
#include "../engine/row_lanes.h"
