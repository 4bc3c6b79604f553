#include "server/api/routes/example_previews.h"

#include <algorithm>

#include "protocol/problem.h"

namespace farframe {

void ExamplePreviews::get(std::string_view scene, const std::shared_ptr<Ready>& ready) {
  if (const auto found = drawn_.find(scene); found != drawn_.end()) return (*ready)(found->second);
  if (const auto found = std::ranges::find(wanted_, scene, &Wanted::scene); found != wanted_.end()) {
    std::erase_if(found->waiters, [](const auto& waiter) { return waiter.expired(); });
    return found->waiters.push_back(ready);
  }
  wanted_.push_back({scene, {ready}});
  if (wanted_.size() == 1) draw_next();
}

void ExamplePreviews::draw_next() try {
  const std::string_view scene = wanted_.front().scene;
  Task task{{{{"width", "360"}, {"height", "240"}, {"format", "png"}, {"fidelity", "fast"}}, scene.size()},
            std::make_shared<const Descriptor>(seal_bytes(scene))};
  task.open_file = [](const message::FileRequest& /*request*/) -> Async<OpenedFile> {
    throw Error(ErrorCode::invalid_scene, "an example may name no files");
  };
  task.finish = [this](const Outcome& outcome) { finish(outcome); };
  task.yields = true;
  ticket_ = pool_.submit(std::move(task));
} catch (const std::exception&) {
  finish(current_error());
}

void ExamplePreviews::finish(const Outcome& outcome) {
  const Wanted done = std::move(wanted_.front());
  wanted_.pop_front();
  if (const Result* picture = std::get_if<Result>(&outcome)) drawn_.emplace(done.scene, *picture);
  if (!wanted_.empty()) draw_next();
  for (const auto& waiter : done.waiters) {
    if (const auto ready = waiter.lock()) (*ready)(outcome);
  }
}

}  // namespace farframe
