#define VECTOR_BITS 512
#define LANE_BITS 32
#define SHARD_ROWS svmtk_avx512_single
#include "../engine/row_lanes.h"
