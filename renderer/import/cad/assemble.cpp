#include "renderer/import/cad/assemble.h"

#include <algorithm>
#include <map>

#include "base/limits.h"
#include "base/text.h"
#include "renderer/import/bundle/zip_archive.h"
#include "renderer/import/cad/document.h"
#include "renderer/import/files/companions.h"

namespace farframe::cad {
namespace {

using ColorKey = std::optional<std::array<float, 4>>;

ColorKey key_of(const std::optional<Color>& color) {
  if (!color || !is_finite(*color)) return std::nullopt;
  const Color held = clamp(*color, 0.f, 1.f);
  return {{held.r, held.g, held.b, held.a}};
}

// The colour that is handed down the tree.
struct Paint {
  ColorKey color;
  bool covers = false;  // Otherwise it is only for what has no colour of its own.

  Paint under(const std::optional<Color>& own, bool own_covers = false) const {
    return covers || !key_of(own) ? *this : Paint{key_of(own), own_covers};
  }
  bool operator<(const Paint& other) const { return std::tie(color, covers) < std::tie(other.color, other.covers); }
};

class Assembler {
 public:
  Assembler(const ModelFile& file, std::string_view format) : file_(file), format_(format), companions_(file.folder) {}

  Model run() {
    Node root = node_of(convert(file_.path, file_.bytes), 0, {}, 0);
    if (root.parts.empty() && root.children.empty()) refuse_empty();
    return {.root = share(std::move(root)), .unit = "millimeter", .up = Axis::z, .warnings = std::move(warnings_)};
  }

 private:
  struct Source {
    std::string path;
    Document document;
    std::map<const Patch*, MeshPtr> meshes;
    std::map<std::pair<uint32_t, Paint>, Node> nodes;
  };

  [[noreturn]] void refuse_empty() const {
    const auto& causes = warnings_.list();
    throw Error(ErrorCode::empty_model, "the {} file holds no solids or surfaces to draw{}", format_,
                causes.empty() ? "" : ": " + causes[0].detail);
  }

  Source& convert(const std::string& path, const Bytes& bytes) {
    Document document = decode(file_.converter({format_, bytes.view(), file_.options.with_measures}).view());
    for (const Warning& warning : document.warnings.list())
      warnings_.add(
          {warning.code, sources_.empty() ? warning.detail : fmt::format("in {}: {}", quote(path), warning.detail)});
    warnings_.add_omitted(document.warnings.omitted());
    return sources_[path] = {path, std::move(document)};
  }

  // With a warning, it is null if it is missing, and empty if it can't be read.
  Source* find_source(const std::string& reference, const std::string& referrer) {
    const std::optional<Companions::File> found = companions_.find(reference, referrer);
    if (!found) {
      warnings_.add("missing_file", "the part {} did not come with the assembly", quote(reference));
      return nullptr;
    }
    if (const auto known = sources_.find(found->path); known != sources_.end()) return &known->second;
    try {
      return &convert(found->path, unpacked_step(found->bytes, file_.budget));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::invalid_model) throw;
      warnings_.add("unreadable_file", "left out the part {}: {}", quote(found->path), error.what());
      return &sources_[found->path];
    }
  }

  MaterialPtr material_of(const ColorKey& color) {
    if (!color) return nullptr;
    MaterialPtr& material = materials_[color];
    const auto [red, green, blue, alpha] = *color;
    if (!material) material = std::make_shared<const Material>(Material{.color = Color(red, green, blue, alpha)});
    return material;
  }

  // Each instance is a copy of its definition's node, and shares all that is below that.
  Node node_of(Source& source, uint32_t index, const Paint& paint, int depth) {
    if (index >= source.document.definitions.size())
      throw Error(ErrorCode::invalid_model, "an assembly names a part that the file does not have");
    if (depth > limits::node_depth) {
      throw Error(ErrorCode::limit_exceeded, "an assembly contains itself, or is nested more than {} deep",
                  limits::node_depth);
    }
    auto known = source.nodes.find({index, paint});
    if (known == source.nodes.end()) {
      Node node = build(source, source.document.definitions[index], paint, depth);
      known = source.nodes.emplace(std::pair(index, paint), std::move(node)).first;
    }
    const Node& node = known->second;
    if ((nodes_made_ += 1 + node.children.size() + node.parts.size()) > 4 * limits::nodes)
      throw Error(ErrorCode::limit_exceeded, "there are more than {} nodes, counting each instance", limits::nodes);
    return node;
  }

  Node build(Source& source, Definition& definition, const Paint& above, int depth) {
    const Paint paint = above.under(definition.color);
    Node node{.name = definition.name};
    if (Source* other = definition.file.empty() ? nullptr : find_source(definition.file, source.path))
      return named_after(node, node_of(*other, 0, paint, depth + 1));
    for (Patch& patch : definition.patches) {
      MeshPtr& mesh = source.meshes[&patch];
      if (!mesh) mesh = finish(std::move(patch.mesh));
      if (mesh->primitive_count() > 0) node.parts.push_back({mesh, material_of(paint.under(patch.color).color)});
    }
    if (definition.measures) node.measures = std::make_shared<const StatedMeasures>(*definition.measures);

    bool holds_only_bodies = true;
    for (const Use& use : definition.uses) {
      Node child = node_of(source, use.definition, paint.under(use.color, true), depth + 1);
      if (child.parts.empty() && child.children.empty()) continue;
      if (!use.name.empty()) child.name = use.name;
      child.transform = use.transform * child.transform;
      if (!is_finite(child.transform * glm::dvec4(1)))
        throw Error(ErrorCode::invalid_model, "the part {} has no finite position", quote(child.name));
      const bool is_body = source.document.definitions[use.definition].is_body;
      if (is_body && child.name.empty() && !node.name.empty() && definition.uses.size() > 1)
        child.name = fmt::format("{} ({})", node.name, node.children.size() + 1);
      holds_only_bodies &= is_body;
      node.children.push_back(share(std::move(child)));
    }
    const bool is_wrapper = node.parts.empty() && node.children.size() == 1 && (holds_only_bodies || node.name.empty());
    return is_wrapper ? named_after(node, *node.children[0]) : node;
  }

  static Node named_after(const Node& wrapper, Node content) {
    if (!wrapper.name.empty()) content.name = wrapper.name;
    return content;
  }

  MeshPtr finish(Mesh mesh) {
    const auto is_past_end = [&](uint32_t vertex) { return vertex >= mesh.positions.size(); };
    if (!is_finite(mesh.origin) || std::ranges::any_of(mesh.edges, is_past_end))
      throw Error(ErrorCode::invalid_model, "a part's mesh is malformed");
    mesh.is_drawn_as_given = !mesh.edges.empty();
    return finish_mesh(std::move(mesh), warnings_);
  }

  const ModelFile& file_;
  std::string_view format_;
  Companions companions_;
  std::map<std::string, Source> sources_;  // By path.
  std::map<ColorKey, MaterialPtr> materials_;
  size_t nodes_made_ = 0;
  Warnings warnings_;
};

}  // namespace

Model assemble(const ModelFile& file, std::string_view format) {
  return Assembler(file, format).run();
}

Bytes unpacked_step(const Bytes& file, const std::shared_ptr<UnpackBudget>& budget) {
  if (!is_zip(file.view())) return decode_text(is_gzip(file.view()) ? gunzip(file.view(), *budget) : file);
  ZipArchive zip(file, budget);
  const std::vector<std::string> paths = zip.list();
  return decode_text(paths.empty() ? Bytes() : zip.open(paths[0]).value_or(Bytes()));
}

}  // namespace farframe::cad
