// Has Highway compile the source that HWY_TARGET_INCLUDE names once for each kind of processor. No guard: each of those
// passes comes through here.

// Triangles and runs of pixels are too short to fill more than eight lanes.
#define HWY_DISABLED_TARGETS (HWY_AVX3 | HWY_AVX3_DL | HWY_SSSE3)
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "base/simd/wide.h"
// clang-format on
