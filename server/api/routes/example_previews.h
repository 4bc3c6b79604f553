#pragma once

#include <map>

#include "server/api/shared_async.h"
#include "server/pool/pool.h"

namespace farframe {

// The pictures on the viewer's first page. Each is drawn when it is first asked for, and then kept. They are drawn one
// at a time, and give way to all requests.
class ExamplePreviews {
 public:
  ExamplePreviews(EventLoop& loop, Pool& pool) : loop_(loop), pool_(pool) {}

  // `scene` must last as long as the program.
  Async<Result> get(std::string_view scene);

 private:
  using Drawing = std::shared_ptr<SharedAsync<Result>>;

  Async<Result> draw(std::string_view scene, Drawing earlier);

  EventLoop& loop_;
  Pool& pool_;
  std::map<std::string_view, Drawing> drawings_;  // By scene.
  Drawing latest_;
};

}  // namespace farframe
