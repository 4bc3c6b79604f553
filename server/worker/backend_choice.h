#pragma once

#include <memory>
#include <string>
#include <vector>

#include "renderer/gl/context.h"

namespace farframe {

// What `--backend` and `--visibility` leave a worker to try, in order. It is known without loading any driver, and so
// before the worker chooses its sandbox.
struct BackendChoice {
  BackendChoice(std::string_view backend, std::string_view visibility);

  // Null for the back end cpu. Throws `unavailable` if none of the choices works.
  std::unique_ptr<gl::Context> open() const;

  std::vector<gl::Backend> with_gl;
  bool may_use_cpu = false;  // If none of those works.
};

}  // namespace farframe
