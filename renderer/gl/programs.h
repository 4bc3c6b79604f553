#pragma once

#include <array>
#include <map>

#include "renderer/gl/inputs.h"
#include "renderer/gl/objects.h"

namespace farframe::gl {

enum class Compiling {
  // Two programs draw every surface, and are ready before the first picture. They branch on a material's features and
  // maps, which costs a GPU little.
  general,
  // Each set of features and maps gets a program when it is first met. This suits llvmpipe, which runs both sides of
  // every branch, and compiles a program again for each kind of texture in any case.
  specialized,
};

// The GL renderer's programs, each made of renderer/shading and the files in `shaders`.
class Programs {
 public:
  // Throws if a program does not compile.
  explicit Programs(Compiling compiling);

  // `features` are those of the picture and of the material together.
  GLuint for_surfaces(uint32_t features, uint32_t maps);
  GLuint for_composing() const { return composing_; }
  GLuint for_cavities(int pass) const { return for_cavities_[pass]; }

 private:
  Compiling compiling_;
  Program composing_;
  std::array<Program, cavity_pass_count> for_cavities_;
  std::map<std::pair<uint32_t, uint32_t>, Program> for_surfaces_;  // By the features and maps that are certain.
};

}  // namespace farframe::gl
