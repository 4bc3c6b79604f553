#pragma once

#include "renderer/draw/shader.h"
#include "renderer/image/image.h"

namespace farframe {

// What finds the visible triangles.
enum class Visibility { cpu, gl };

// Draws scenes with the current GL context, which must outlive it.
class Renderer {
 public:
  explicit Renderer(Visibility visibility);

  Image render(const Scene& scene, Warnings& warnings);

  // Frees whatever was kept for meshes and textures that no longer exist.
  void drop_unused();

 private:
  // Returns whether anything shows.
  bool draw_rows(const Scene& scene, const Frame& frame, Rows rows, Image& image);

  TextureCache textures_;
  std::unique_ptr<Finder> finder_;
  Shader shader_;
};

}  // namespace farframe
