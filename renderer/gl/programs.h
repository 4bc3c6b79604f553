#pragma once

#include <map>

#include "renderer/gl/objects.h"

namespace farframe::gl {

enum class Compiling {
  // Three programs draw everything, and are ready before the first picture. They branch on a material's features and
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

 private:
  Compiling compiling_;
  Program composing_;
  std::map<std::pair<uint32_t, uint32_t>, Program> for_surfaces_;  // By the features and maps that are certain.
};

}  // namespace farframe::gl
