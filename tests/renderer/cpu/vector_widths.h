#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace farframe {

// Expects `find_ids` to return `expected` with every width of vector that this processor has. A picture of few ids
// would prove little, so `expected` must hold more than `few` different ones.
void expect_ids_with_every_width(const auto& find_ids, const std::vector<uint32_t>& expected, size_t few) {
  EXPECT_GT(std::set(expected.begin(), expected.end()).size(), few);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_TRUE(find_ids() == expected) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace farframe
