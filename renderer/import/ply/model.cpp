#include "renderer/import/ply/model.h"

#include "base/parallel.h"
#include "renderer/import/files/companions.h"
#include "renderer/import/ply/body.h"
#include "renderer/import/ply/faces.h"
#include "renderer/import/ply/vertices.h"

namespace farframe::ply {
namespace {

// A mesh of the chosen faces in which no two corners share a vertex, so that each can have its own colour and UV.
Mesh spell_out(const Mesh& vertices, const Faces& faces, std::span<const uint32_t> chosen, bool is_textured) {
  const auto size = static_cast<size_t>(faces.primitive);
  const size_t corners = chosen.size() * size;
  Mesh mesh{.primitive = faces.primitive, .origin = vertices.origin};
  mesh.positions.resize(corners);
  if (!vertices.normals.empty() && faces.primitive == Primitive::triangles) mesh.normals.resize(corners);
  if (is_textured) mesh.uvs[0].resize(corners);
  if (!is_textured && !(faces.colors.empty() && vertices.colors.empty())) mesh.colors.resize(corners);
  parallel_runs(chosen.size(), 1 << 13, [&](size_t begin, size_t end) {
    for (size_t i = begin, out = begin * size; i < end; ++i) {
      for (size_t corner = chosen[i] * size; corner < (chosen[i] + 1) * size; ++corner, ++out) {
        const uint32_t vertex = faces.corners[corner];
        mesh.positions[out] = vertices.positions[vertex];
        if (!mesh.normals.empty()) mesh.normals[out] = vertices.normals[vertex];
        if (is_textured) mesh.uvs[0][out] = faces.uvs.empty() ? vertices.uvs[0][vertex] : faces.uvs[corner];
        if (!mesh.colors.empty())
          mesh.colors[out] = faces.colors.empty() ? vertices.colors[vertex] : faces.colors[chosen[i]];
      }
    }
  });
  return mesh;
}

class ModelBuilder {
 public:
  ModelBuilder(const ModelFile& file, const Layout& layout) : file_(file), layout_(layout) {}

  Model build(std::string_view bytes) {
    const auto body =
        (layout_.encoding == Encoding::text ? open_text_body : open_binary_body)(bytes, layout_, warnings_);
    const auto& elements = layout_.elements;
    const auto vertex = std::ranges::find_if(
        elements, [](const Element& element) { return element.name == "vertex" || element.name == "vertices"; });
    if (vertex != elements.end() && vertex->count > 0)
      vertices_ = read_vertices(*body, layout_, vertex - elements.begin(), warnings_);

    std::vector<Faces> lists;
    for (size_t i = 0; i < elements.size(); ++i) {
      if (is_drawn(elements[i]))
        std::ranges::move(read_faces(*body, layout_, i, vertices_.positions, warnings_), std::back_inserter(lists));
    }
    if (lists.empty()) add_part(std::move(vertices_), nullptr);
    if (!lists.empty()) load_textures();
    // The first list is the largest as a rule. Coming last lets it take the vertices.
    for (size_t i = lists.size(); i-- > 0;) add_faces(std::move(lists[i]), i == 0);
    std::ranges::reverse(root_.parts);
    return {.root = share(std::move(root_)), .warnings = warnings_};
  }

 private:
  bool is_drawn(const Element& element) {
    const std::string& name = element.name;
    constexpr std::string_view names[] = {"face", "faces", "polygon", "triangle", "tristrips", "edge"};
    if (element.count == 0 || std::ranges::count(names, name) == 0) return false;
    if (element.has(Role::corners) || element.has(Role::edge_start, Role::edge_end)) return true;
    warnings_.add("invalid_faces", "left out the {} rows, which have no \"vertex_indices\"", name);
    return false;
  }

  void load_textures() {
    Companions companions(file_.folder);
    for (const std::string& name : layout_.textures) {
      Material material;
      const auto& image = material.texture(TextureSlot::color).image =
          companions.find_image(name, file_.path, warnings_);
      materials_.push_back(image ? std::make_shared<const Material>(material) : nullptr);
    }
  }

  void add_faces(Faces faces, bool may_take_vertices) {
    // MeshLab gives every face one colour beside the vertices' real ones.
    if (!vertices_.colors.empty() &&
        std::ranges::adjacent_find(faces.colors, std::not_equal_to()) == faces.colors.end())
      faces.colors.clear();
    const bool has_uvs = !faces.uvs.empty() || !vertices_.uvs[0].empty();
    const auto material_for = [&](size_t texture) {
      return has_uvs && texture < materials_.size() ? materials_[texture] : nullptr;
    };

    if (may_take_vertices && faces.primitive == Primitive::triangles && faces.uvs.empty() && faces.colors.empty() &&
        faces.textures.empty()) {
      vertices_.primitive = faces.primitive;
      vertices_.indices = std::move(faces.corners);
      // Colours beside a texture are a coarse copy of it, or a placeholder.
      if (material_for(0)) vertices_.colors = Buffer<Color>();
      return add_part(std::move(vertices_), material_for(0));
    }
    std::map<size_t, Buffer<uint32_t>> by_texture;
    const size_t count = faces.corners.size() / static_cast<size_t>(faces.primitive);
    for (size_t face = 0; face < count; ++face) {
      by_texture[faces.textures.empty() ? 0 : std::min<size_t>(faces.textures[face], materials_.size())].push_back(
          face);
    }
    for (const auto& [texture, chosen] : by_texture) {
      add_part(spell_out(vertices_, faces, chosen, material_for(texture) != nullptr), material_for(texture));
    }
  }

  void add_part(Mesh mesh, MaterialPtr material) {
    root_.parts.push_back({finish_mesh(std::move(mesh), warnings_), std::move(material)});
  }

  const ModelFile& file_;
  const Layout& layout_;
  Mesh vertices_;
  std::vector<MaterialPtr> materials_;  // For each texture. Null where it is missing.
  Node root_;
  Warnings warnings_;
};

}  // namespace

Model read_model(const ModelFile& file, const Layout& layout) {
  try {
    return ModelBuilder(file, layout).build(file.bytes.view());
  } catch (const Error& error) {
    // Neither format asks for a row on each line, though nearly every program writes it so.
    if (layout.encoding != Encoding::text || error.code() != ErrorCode::invalid_model) throw;
    const std::optional<std::string> text = put_rows_on_lines(file.bytes.view(), layout);
    if (!text) throw;
    try {
      return ModelBuilder(file, layout).build(*text);
    } catch (const Error&) {
      throw error;  // It has the real line number.
    }
  }
}

}  // namespace farframe::ply
