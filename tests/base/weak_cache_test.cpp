#include "base/weak_cache.h"

#include <stdexcept>

#include <gtest/gtest.h>

namespace farframe {
namespace {

TEST(WeakCache, MakesEachVariantOnce) {
  WeakCache<int, int, bool> cache;
  const auto owner = std::make_shared<const int>();
  int made = 0;
  const auto make = [&] { return ++made; };
  EXPECT_EQ(cache.find_or_make(owner, make, false), 1);
  EXPECT_EQ(cache.find_or_make(owner, make, true), 2);
  EXPECT_EQ(cache.find_or_make(owner, make, false), 1);
}

TEST(WeakCache, FreesAValueOnlyOnceItsOwnerIsGone) {
  WeakCache<int, std::shared_ptr<int>> cache;
  auto owner = std::make_shared<const int>();
  const std::weak_ptr value = cache.put(owner, std::make_shared<int>());
  cache.drop_unused();
  EXPECT_FALSE(value.expired());
  owner.reset();
  cache.drop_unused();
  EXPECT_TRUE(value.expired());
  EXPECT_TRUE(cache.empty());
}

TEST(WeakCache, DoesNotMistakeANewOwnerAtTheSameAddress) {
  const int place = 0;
  const auto new_owner = [&] { return std::shared_ptr<const int>(&place, [](const int* /*kept*/) {}); };
  WeakCache<int, int> cache;
  cache.put(new_owner(), 1);
  EXPECT_EQ(cache.find_or_make(new_owner(), [] { return 2; }), 2);
}

TEST(WeakCache, KeepsNothingOfAFailure) {
  WeakCache<int, int> cache;
  const auto owner = std::make_shared<const int>();
  EXPECT_THROW(cache.find_or_make(owner, []() -> int { throw std::runtime_error("no"); }), std::runtime_error);
  EXPECT_EQ(cache.find(owner.get()), nullptr);
}

}  // namespace
}  // namespace farframe
