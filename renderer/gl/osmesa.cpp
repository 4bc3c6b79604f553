#include <cstdint>

#include <dlfcn.h>

#include "renderer/gl/backends.h"
#include "renderer/gl/functions.h"

namespace farframe::gl {
namespace {

constexpr const char* remedy = "apt install libosmesa6. Mesa 25.1 and later have no OSMesa; use the egl back end there";

// From GL/osmesa.h, which newer systems don't have.
constexpr int format = 0x22, profile = 0x33, core_profile = 0x34, major_version = 0x36, minor_version = 0x37;

class OsmesaContext : public Context {
 public:
  OsmesaContext() {
    constexpr int attributes[] = {format, GL_RGBA, profile, core_profile, major_version, 4, minor_version, 5, 0};
    context_ = require<void*(const int*, void*)>("OSMesaCreateContextAttribs")(attributes, nullptr);
    if (!context_ || !require<GLboolean(void*, void*, GLenum, int, int)>("OSMesaMakeCurrent")(context_, &pixel_,
                                                                                              GL_UNSIGNED_BYTE, 1, 1)) {
      throw Unavailable("OSMesa gives no OpenGL 4.5 context", remedy);
    }
    attach(*this, require<void*(const char*)>("OSMesaGetProcAddress"));
  }

  ~OsmesaContext() override { destroy_(context_); }

 private:
  template <class Function>
  Function* require(const char* name) const {
    void* function = dlsym(library_, name);
    if (!function) throw Unavailable(std::string("OSMesa lacks ") + name, remedy);
    return reinterpret_cast<Function*>(function);
  }

  void* library_ = open_library("libOSMesa.so.8", remedy);
  void (*destroy_)(void*) = require<void(void*)>("OSMesaDestroyContext");
  void* context_ = nullptr;
  uint32_t pixel_ = 0;  // OSMesa needs a window, though we only draw to framebuffer objects.
};

}  // namespace

std::unique_ptr<Context> open_osmesa() {
  return std::make_unique<OsmesaContext>();
}

}  // namespace farframe::gl
