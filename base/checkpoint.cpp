#include "base/checkpoint.h"

#include <utility>

namespace farframe {
namespace {

thread_local std::function<void()> current;

}  // namespace

CheckpointScope::CheckpointScope(std::function<void()> checkpoint)
    : outer_(std::exchange(current, std::move(checkpoint))) {}

CheckpointScope::~CheckpointScope() {
  current = std::move(outer_);
}

bool has_checkpoint() {
  return current != nullptr;
}

void pass_checkpoint() {
  if (!current) return;
  const std::function<void()> checkpoint = current;
  const CheckpointScope none;
  checkpoint();
}

}  // namespace farframe
