#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace farframe::gl {

enum class Backend { gpu, egl, osmesa };
constexpr std::string_view backend_names[] = {"gpu", "egl", "osmesa"};

// Why a back end can't be used here, and what would mend it.
class Unavailable : public std::runtime_error {
 public:
  Unavailable(const std::string& cause, std::string remedy) : std::runtime_error(cause), remedy_(std::move(remedy)) {}
  const std::string& remedy() const { return remedy_; }

 private:
  std::string remedy_;
};

// An OpenGL 4.5 core context, current on the thread that opened it. A process has one at a time.
class Context {
 public:
  virtual ~Context() = default;

  Backend backend = Backend::egl;
  std::string device;
  std::string version;
};

// Throws Unavailable.
std::unique_ptr<Context> open_context(Backend backend);

}  // namespace farframe::gl
