#pragma once

#include <memory>
#include <string>
#include <vector>

#include "renderer/gl/context.h"
#include "renderer/renderer.h"

namespace farframe {

struct OpenBackend {
  std::unique_ptr<gl::Context> context;  // Null for the back end cpu.
  std::unique_ptr<Renderer> renderer;
};

// What `--backend` and `--visibility` leave a worker to try, in order. It is known without loading any driver, and so
// before the worker chooses its sandbox.
struct BackendChoice {
  BackendChoice(std::string_view backend, std::string_view visibility);

  // The first that draws its test picture. Throws `unavailable` if none does.
  OpenBackend open() const;

  std::vector<gl::Backend> with_gl;
  bool may_use_cpu = false;  // If none of those works.
};

}  // namespace farframe
