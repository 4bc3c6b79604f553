// Has Highway compile the source that HWY_TARGET_INCLUDE names once for each kind of processor. No guard: each of those
// passes comes through here.

// Triangles and runs of pixels are too short to fill more than eight lanes. A source that works on long lists can ask
// for sixteen. Highway gives better targets lower bits.
#ifdef FARFRAME_SIXTEEN_LANES
#define HWY_DISABLED_TARGETS ((HWY_AVX3 - 1) | HWY_SSSE3)
#else
#define HWY_DISABLED_TARGETS ((HWY_AVX2 - 1) | HWY_SSSE3)
#endif
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "base/simd/wide.h"
// clang-format on
