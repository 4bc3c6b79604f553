#include <array>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

#include "renderer/gl/backends.h"

namespace farframe::gl {
namespace {

constexpr const char* software_remedy = "install Mesa: apt install libegl1 libegl-mesa0 libgl1-mesa-dri";
constexpr const char* gpu_remedy =
    "install libegl1 and the GPU's driver. For AMD and Intel, /dev/dri/renderD* must be open to this user (group "
    "\"render\"). For NVIDIA in a container, add \"graphics\" to NVIDIA_DRIVER_CAPABILITIES and check for "
    "/usr/share/glvnd/egl_vendor.d/10_nvidia.json";

void* (*find_function)(const char*) = nullptr;

template <class Function>
Function require(const char* name) {
  void* function = find_function(name);
  if (!function) throw Unavailable(std::string("EGL lacks ") + name, software_remedy);
  return reinterpret_cast<Function>(function);
}

class EglContext : public Context {
 public:
  explicit EglContext(EGLDeviceEXT egl_device)
      : display_(require<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT")(EGL_PLATFORM_DEVICE_EXT,
                                                                                      egl_device, nullptr)) {}

  ~EglContext() override {
    make_current_(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    terminate_(display_);
  }

  bool start() {
    constexpr EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,           4,       EGL_CONTEXT_MINOR_VERSION, 5, EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    if (!require<PFNEGLINITIALIZEPROC>("eglInitialize")(display_, nullptr, nullptr) ||
        !require<PFNEGLBINDAPIPROC>("eglBindAPI")(EGL_OPENGL_API)) {
      return false;
    }
    EGLContext context =
        require<PFNEGLCREATECONTEXTPROC>("eglCreateContext")(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    if (!context || !make_current_(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) return false;
    attach(*this, find_function);
    return true;
  }

 private:
  EGLDisplay display_;
  PFNEGLMAKECURRENTPROC make_current_ = require<PFNEGLMAKECURRENTPROC>("eglMakeCurrent");
  PFNEGLTERMINATEPROC terminate_ = require<PFNEGLTERMINATEPROC>("eglTerminate");
};

}  // namespace

std::unique_ptr<Context> open_egl(bool on_gpu) {
  const char* remedy = on_gpu ? gpu_remedy : software_remedy;
  find_function =
      reinterpret_cast<decltype(find_function)>(dlsym(open_library("libEGL.so.1", remedy), "eglGetProcAddress"));
  std::array<EGLDeviceEXT, 32> devices{};
  EGLint count = 0;
  require<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT")(devices.size(), devices.data(), &count);

  std::string cause = on_gpu ? "EGL lists no GPU" : "EGL does not list Mesa's software device";
  for (EGLint i = 0; i < count; ++i) {
    const char* extensions =
        require<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT")(devices[i], EGL_EXTENSIONS);
    const bool is_software =
        extensions && std::string_view(extensions).find("EGL_MESA_device_software") != std::string_view::npos;
    if (is_software == on_gpu) continue;
    auto context = std::make_unique<EglContext>(devices[i]);
    if (!context->start()) {
      cause = "EGL lists the device, but it gives no OpenGL 4.5 context";
    } else if (on_gpu && context->device.starts_with("llvmpipe")) {
      cause = "the GPU has no working driver, so Mesa fell back to software";
    } else {
      return context;
    }
  }
  throw Unavailable(cause, remedy);
}

}  // namespace farframe::gl
