#pragma once

#include <deque>
#include <map>

#include "renderer/import/dcc/geometry.h"
#include "renderer/import/obj/classic_material.h"
#include "renderer/import/obj/udim.h"
#include "renderer/import/reader.h"

namespace farframe::dcc {

// A material, with the names of the UV sets that its textures use.
struct Look {
  // The number for Texture::uv_set. A third name gets the first one's.
  int use_uv_set(std::string_view name);

  ClassicMaterial classic;
  std::vector<std::string> uv_names;
  std::shared_ptr<Material> material = std::make_shared<Material>();  // Filled in by Assembler::finish.
};

// Makes parts of geometries and looks. Instances share their meshes wherever they can.
class Assembler {
 public:
  Assembler(const ModelFile& file, Warnings& warnings)
      : file_(file), warnings_(warnings), companions_(file.folder), tiles_(companions_) {}

  // Null, with a warning, if it is missing.
  std::shared_ptr<const EncodedImage> find_image(std::string_view reference) {
    return tiles_.find_image(reference, file_.path, warnings_);
  }

  // It lasts as long as the assembler.
  const Look* keep(Look look) { return &looks_.emplace_back(std::move(look)); }

  // `look` may be null. `uv_names` are the geometry's own names for its UV sets; an unknown one stands for the first
  // set. `faces` must last as long as the assembler.
  Part make_part(std::span<const glm::dvec3> points, const FaceGroup& faces, const Look* look,
                 std::span<const std::string> uv_names, const Deformation& deformation);

  // For every node that holds such parts.
  NodePtr keep(Node node);

  // Completes the kept nodes, since what a material means depends on the others in use.
  void finish();

 private:
  using MeshKey = std::tuple<const FaceGroup*, std::array<const CornerAttribute*, 2>, const CornerAttribute*>;

  const ModelFile& file_;
  Warnings& warnings_;
  Companions companions_;
  UdimTiles tiles_;
  std::deque<Look> looks_;
  std::map<MeshKey, MeshPtr> meshes_;
  std::vector<std::shared_ptr<Node>> nodes_;
};

}  // namespace farframe::dcc
