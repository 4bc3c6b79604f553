#pragma once

#include "server/net/http.h"
#include "server/pool/pool.h"

namespace farframe {

// The pictures on the viewer's first page. Each is drawn when it is first asked for, and then kept. They are drawn one
// at a time, and give way to all requests.
class ExamplePreviews {
 public:
  using Ready = std::function<void(const Outcome&)>;

  explicit ExamplePreviews(Pool& pool) : pool_(pool) {}

  // Calls `ready` now or later, unless that has gone by then. `scene` must last as long as the program.
  void get(std::string_view scene, const std::shared_ptr<Ready>& ready);

 private:
  struct Wanted {
    std::string_view scene;
    std::vector<std::weak_ptr<Ready>> waiters;
  };

  void draw_next();
  void finish(const Outcome& outcome);

  Pool& pool_;
  std::map<std::string_view, Result> drawn_;  // By scene.
  std::deque<Wanted> wanted_;                 // The first is being drawn.
  Pool::Ticket ticket_;
};

}  // namespace farframe
