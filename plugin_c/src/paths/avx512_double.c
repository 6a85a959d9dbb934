#define VECTOR_BITS 512
#define LANE_BITS 64
#define SHARD_ROWS svmtk_avx512_double
#include "../engine/row_lanes.h"
