#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "base/text.h"
#include "renderer/import/obj/assemble.h"
#include "renderer/import/obj/materials.h"
#include "renderer/import/obj/parse.h"
#include "renderer/import/obj/pixel_art.h"
#include "renderer/import/reader.h"
#include "renderer/import/text_scanner.h"

namespace farframe {
namespace {

// The faces of one object that share a material and a primitive, wherever in the file they stand.
struct Batch {
  std::string_view object, material;
  std::vector<obj::Faces*> lists;
};

std::vector<Batch> sort_into_batches(std::vector<obj::Run>& runs) {
  const bool has_objects = std::ranges::any_of(runs, [](const obj::Run& run) { return run.object.has_value(); });
  std::vector<Batch> batches;
  std::map<std::tuple<std::string_view, std::string_view, Primitive>, size_t> places;
  std::string_view object, material;
  for (obj::Run& run : runs) {
    object = (has_objects ? run.object : run.group).value_or(object);
    material = run.material.value_or(material);
    if (run.faces.positions.empty()) continue;
    const auto [place, is_new] = places.try_emplace({object, material, run.faces.primitive}, batches.size());
    if (is_new) batches.push_back({object, material});
    batches[place->second].lists.push_back(&run.faces);
  }
  return batches;
}

// A file with vertices alone is a point cloud.
MeshPtr as_points(Mesh pool, Warnings& warnings) {
  pool.primitive = Primitive::points;
  pool.uvs = {};
  if (pool.normals.size() != pool.positions.size()) pool.normals.clear();
  return finish_mesh(std::move(pool), warnings);
}

}  // namespace

bool is_obj(std::string_view text) {
  // Comments, names and statements that we don't know may come before the first vertex, but not without end.
  constexpr int most_other_lines = 200;
  bool has_materials = false;
  TextScanner scanner(text);
  scanner.skip_empty_lines();
  for (int others = 0; others < most_other_lines && !scanner.at_end(); scanner.next_line()) {
    if (scanner.at_line_end()) continue;
    const std::string keyword = lower_case(scanner.word().substr(0, 8));
    if (!is_plain_text(keyword) || !is_plain_text(scanner.remaining().substr(0, 64))) return false;
    if (keyword == "v" || keyword == "vn" || keyword == "vt") {
      if (scanner.word().find_first_of("0123456789") != std::string_view::npos) return true;
    }
    if (keyword == "mtllib") return true;
    // Materials may stand at the top. Without vertices after them, this is an MTL file.
    if (keyword == "newmtl" && !std::exchange(has_materials, true) && text.find("\nv ") != std::string_view::npos)
      return true;
    ++others;
  }
  return false;
}

Model read_obj(const ModelFile& file) {
  obj::Contents contents = obj::parse(file.bytes.view());
  Model model{.warnings = contents.warnings};
  const std::vector<Batch> batches = sort_into_batches(contents.runs);
  if (batches.empty()) {
    model.root = share({.parts = {{as_points(std::move(contents.pool), model.warnings)}}});
    return model;
  }

  std::set<std::string_view> names;
  for (const Batch& batch : batches) names.insert(batch.material);
  Companions companions(file.folder);
  UdimTiles tiles(companions);
  const auto materials = obj::load_materials(file, contents, names, companions, tiles, model.warnings);

  std::vector<Part> parts(batches.size());
  std::vector<Warnings> warnings(batches.size());
  parallel_for(batches.size(), [&](size_t i) {
    const auto found = materials.find(batches[i].material);
    const MaterialPtr material = found == materials.end() ? nullptr : found->second;
    Mesh mesh = obj::assemble(contents.pool, batches.size() == 1, batches[i].lists);
    // Scanners write colours beside a texture as a coarse copy of it.
    if (material && material->texture(TextureSlot::color).image && !mesh.uvs[0].empty()) mesh.colors = Buffer<Color>();
    parts[i] = {finish_mesh(std::move(mesh), warnings[i]), material};
  });

  Node root;
  PixelArt pixel_art(file.bytes.view().substr(0, 512));
  std::map<std::string_view, std::shared_ptr<Node>> objects;
  for (size_t i = 0; i < batches.size(); ++i) {
    std::shared_ptr<Node>& object = objects[batches[i].object];
    if (!object) root.children.push_back(object = std::make_shared<Node>(Node{std::string(batches[i].object)}));
    for (Part& part : tiles.split(parts[i], model.warnings))
      object->parts.push_back(pixel_art.sharpen(std::move(part)));
    model.warnings.add(warnings[i]);
  }
  model.root = share(std::move(root));
  return model;
}

}  // namespace farframe
