#include "server/worker/backend_choice.h"

#include <algorithm>
#include <filesystem>

#include <unistd.h>

#include "base/error.h"
#include "renderer/cpu/cpu_renderer.h"
#include "renderer/gl/gl_renderer.h"
#include "server/worker/jobs.h"

namespace farframe {
namespace {

bool can_use(const std::filesystem::path& device) {
  return access(device.c_str(), R_OK | W_OK) == 0;
}

// Asking EGL would load Mesa and LLVM, which takes longer than most pictures. A driver reaches its GPU through one of
// these: NVIDIA's, Windows' under WSL, or a render node.
bool may_have_gpu() {
  std::error_code ignored;
  const std::filesystem::directory_iterator nodes("/dev/dri", ignored);
  return can_use("/dev/nvidiactl") || can_use("/dev/dxg") ||
         std::any_of(begin(nodes), end(nodes), [](const std::filesystem::path& node) {
           return node.filename().string().starts_with("renderD") && can_use(node);
         });
}

OpenBackend open_with_gl(gl::Backend backend) {
  OpenBackend opened{gl::open_context(backend)};
  try {
    opened.renderer = make_gl_renderer(*opened.context, make_cpu_renderer());
    prove_device(*opened.renderer);
  } catch (const std::runtime_error& failure) {
    throw gl::Unavailable(failure.what(), "install a newer driver, or use the back end cpu");
  }
  return opened;
}

}  // namespace

BackendChoice::BackendChoice(std::string_view backend, std::string_view visibility) {
  using enum gl::Backend;
  if (backend == "cpu" || visibility == "cpu") {
    may_use_cpu = true;
  } else if (backend != "auto") {
    with_gl = {static_cast<gl::Backend>(std::ranges::find(gl::backend_names, backend) - gl::backend_names)};
  } else {
    if (may_have_gpu()) with_gl = {gpu};
    may_use_cpu = visibility != "gl";
    if (!may_use_cpu) with_gl.insert(with_gl.end(), {egl, osmesa});
  }
}

OpenBackend BackendChoice::open() const {
  std::string causes;
  for (const gl::Backend backend : with_gl) {
    try {
      return open_with_gl(backend);
    } catch (const gl::Unavailable& failure) {
      if (with_gl.size() == 1 && !may_use_cpu)
        throw Error(ErrorCode::unavailable, "{}. To mend it: {}", failure.what(), failure.remedy());
      causes += fmt::format("{}: {}; ", gl::backend_names[static_cast<size_t>(backend)], failure.what());
    }
  }
  if (!may_use_cpu) throw Error(ErrorCode::unavailable, "no back end with GL works ({}see `farframe doctor`)", causes);
  OpenBackend opened{nullptr, make_cpu_renderer()};
  prove_device(*opened.renderer);
  return opened;
}

}  // namespace farframe
