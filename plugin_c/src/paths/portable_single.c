#define VECTOR_BITS 128
#define LANE_BITS 32
#define SHARD_ROWS svmtk_portable_single
#include "../engine/row_lanes.h"
