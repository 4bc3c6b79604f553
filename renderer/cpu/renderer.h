#pragma once

#include <functional>

#include "renderer/cpu/shade/shader.h"
#include "renderer/cpu/trace/ray_scene.h"
#include "renderer/image/surface_maps.h"

namespace farframe {

// What finds the visible triangles.
enum class Visibility { cpu, gl };

// Draws with the current GL context, which must outlive it. A result depends on the shot and the device alone.
// Another picture may be drawn from within a checkpoint (base/checkpoint.h).
class Renderer {
 public:
  explicit Renderer(Visibility visibility);

  Image draw(const Shot& shot, Warnings& warnings);
  SurfaceMaps measure(const Shot& shot, bool with_normals, Warnings& warnings);

  // Frees whatever was kept for meshes and images that no longer exist.
  void drop_unused();

 private:
  // `use` gets each strip of the picture, and returns whether anything shows in it.
  using StripUser = std::function<bool(Rows, const std::vector<Band>&)>;
  void for_each_strip(const Frame& frame, Warnings& warnings, const StripUser& use);
  bool find_rows(const Frame& frame, Rows rows, const StripUser& use);

  Visibility visibility_;
  TextureCache textures_;
  EnvironmentCache environments_;
  RayCache ray_cache_;
  std::unique_ptr<Finder> finder_;
  Shader shader_;
};

}  // namespace farframe
