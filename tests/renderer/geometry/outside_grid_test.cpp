#include "renderer/geometry/beads/outside_grid.h"

#include <gtest/gtest.h>

namespace farframe {
namespace {

// A box that is several words of cells long, with a hole in its far end if asked.
OutsideGrid flooded_box(bool has_hole) {
  OutsideGrid grid({{0, 0, 0}, {200, 10, 10}}, 1);
  for (int i = 0; i <= 10; ++i) {
    const auto at = static_cast<float>(i);
    for (const float side : {0.f, 10.f}) {
      grid.fill({0, side, at}, {200, side, at}, 0);
      grid.fill({0, at, side}, {200, at, side}, 0);
    }
    grid.fill({0, 0, at}, {0, 10, at}, 0);
    grid.fill({200, 0, at}, {200, has_hole && i == 5 ? 8 : 10, at}, 0);
  }
  grid.flood(2);
  return grid;
}

TEST(OutsideGrid, TheInsideOfAClosedBoxIsNearTheOutsideOnlyByItsWalls) {
  const OutsideGrid grid = flooded_box(false);
  for (int x = -3; x <= 203; ++x) {
    EXPECT_EQ(grid.is_outside({x, 5, 5}), x < 0 || x > 200) << x;
    EXPECT_EQ(grid.is_near_outside({x, 5, 5}), x < 2 || x > 198) << x;
  }
  EXPECT_TRUE(grid.is_near_outside({100, 1, 5}));
  EXPECT_TRUE(grid.is_near_outside({100, 5, 9}));
  EXPECT_FALSE(grid.is_near_outside({100, 2, 8}));
}

TEST(OutsideGrid, OneEmptyCellLetsTheFloodIn) {
  const OutsideGrid grid = flooded_box(true);
  for (int x = 1; x < 200; ++x) EXPECT_TRUE(grid.is_outside({x, 1, 1})) << x;
}

}  // namespace
}  // namespace farframe
