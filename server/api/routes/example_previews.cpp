#include "server/api/routes/example_previews.h"

namespace farframe {

Async<Result> ExamplePreviews::get(std::string_view scene) {
  Drawing& kept = drawings_[scene];
  if (!kept || kept->has_failed()) latest_ = kept = std::make_shared<SharedAsync<Result>>(loop_, draw(scene, latest_));
  const Drawing drawing = kept;
  co_return co_await drawing->result();
}

Async<Result> ExamplePreviews::draw(std::string_view scene, Drawing earlier) {
  if (earlier) co_await earlier->ended();
  earlier.reset();
  Task task{{{{"width", "360"}, {"height", "240"}, {"format", "png"}, {"fidelity", "fast"}}, scene.size()},
            std::make_shared<const Descriptor>(seal_bytes(scene))};
  task.open_file = [](const message::FileRequest& /*request*/) -> Async<OpenedFile> {
    throw Error(ErrorCode::invalid_scene, "an example may name no files");
  };
  task.yields = true;
  Pool::Ticket ticket = pool_.submit(std::move(task));
  co_return co_await ticket.result();
}

}  // namespace farframe
