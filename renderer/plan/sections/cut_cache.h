#pragma once

#include <map>
#include <memory>
#include <vector>

#include "renderer/scene/mesh.h"

namespace farframe {

struct Closure;
struct CrossSection;

// Keeps which shells of a solid are closed for as long as its meshes exist, and its cross sections for a few frames,
// so that turning the camera, or moving another plane, cuts nothing anew.
class CutCache {
 public:
  // As cut_solid and has_face_on take them.
  struct Request {
    std::vector<MeshPtr> solid;
    glm::dvec4 plane;
    double tolerance;
    // Coarser meshes to cut instead, if there are any and the solid is closed, each with the one that it stands for.
    std::vector<std::pair<MeshPtr, uint32_t>> stand_ins;
  };
  struct Cut {
    std::shared_ptr<const CrossSection> section;
    bool has_face_on_plane = false;
    bool is_open = false;
  };

  // Makes those that it lacks side by side.
  std::vector<Cut> provide(std::span<const Request> requests);
  // Forgets the cuts that the last few frames have not asked for.
  void start_frame();
  void drop_unused();

 private:
  struct Solid {
    bool is_gone() const;

    std::vector<std::weak_ptr<const Mesh>> meshes;
    std::shared_ptr<const Closure> closure;
    size_t number = 0;  // No other solid ever has it.
  };
  struct Entry {
    Cut cut;
    size_t last_frame = 0;
  };

  Solid& solid_of(std::span<const MeshPtr> meshes);

  std::map<std::vector<const Mesh*>, Solid> solids_;
  // By solid, plane and tolerance, and stand-ins, which last as long as their solid.
  std::map<std::tuple<size_t, std::array<double, 5>, std::vector<const Mesh*>>, Entry> cuts_;
  size_t solid_count_ = 0, frame_ = 0;
};

}  // namespace farframe
