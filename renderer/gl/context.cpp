#include "renderer/gl/context.h"

#include <dlfcn.h>

#include "renderer/gl/backends.h"
#include "renderer/gl/functions.h"

namespace farframe::gl {

std::unique_ptr<Context> open_context(Backend backend) {
  auto context = backend == Backend::osmesa ? open_osmesa() : open_egl(backend == Backend::gpu);
  context->backend = backend;
  return context;
}

void* open_library(const char* name, const std::string& remedy) {
  void* library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  if (!library) throw Unavailable(dlerror(), remedy);
  return library;
}

void attach(Context& context, void* (*find_function)(const char*)) {
  const auto require = [&](const char* name) {
    void* function = find_function(name);
    if (!function) throw Unavailable(std::string("the driver lacks ") + name, "install a driver with OpenGL 4.5");
    return function;
  };
  // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FARFRAME_LOAD(name) name = reinterpret_cast<decltype(name)>(require(#name));
  FARFRAME_GL_FUNCTIONS(FARFRAME_LOAD)
#undef FARFRAME_LOAD
  context.device = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  context.version = reinterpret_cast<const char*>(glGetString(GL_VERSION));
}

void check_errors() {
  const GLenum error = glGetError();
  if (error == GL_OUT_OF_MEMORY) throw Failure("the device is out of memory");
  if (error != GL_NO_ERROR) throw Failure("the device gave OpenGL error " + std::to_string(error));
}

void forget_errors() {
  // A driver keeps a flag for each kind, and one that has lost its context never runs out.
  constexpr int kinds = 8;
  for (int i = 0; i < kinds; ++i) glGetError();
}

}  // namespace farframe::gl
