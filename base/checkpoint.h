#pragma once

#include <functional>

// Lets long work be suspended or abandoned. A checkpoint is a function that is called often on the thread that began
// the work, while none of the work's other threads is running. It may do other work before it returns, or throw.
// parallel_for passes it about every 20 ms.
namespace farframe {

// Sets this thread's checkpoint for as long as it lasts. With none, it guards state that other work must not meet.
class CheckpointScope {
 public:
  explicit CheckpointScope(std::function<void()> checkpoint = nullptr);
  CheckpointScope(const CheckpointScope&) = delete;
  ~CheckpointScope();

 private:
  std::function<void()> outer_;
};

bool has_checkpoint();
// Calls this thread's checkpoint, if it has one.
void pass_checkpoint();

}  // namespace farframe
