#include "base/cancellation.h"

namespace farframe {
namespace {

thread_local const CancellationScope* innermost = nullptr;

}  // namespace

CancellationScope::CancellationScope(CancellationToken& token, std::function<void()> handler)
    : token_(&token), handler_(std::move(handler)), innermost_(innermost, this) {}

CancellationScope::CancellationScope() : innermost_(innermost, nullptr) {}

bool is_cancellable() {
  return innermost != nullptr;
}

void cancellation_point() {
  const CancellationScope* scope = innermost;
  if (!scope || !scope->token_->take_request()) return;
  const CancellationScope held_back;
  scope->handler_();
}

}  // namespace farframe
