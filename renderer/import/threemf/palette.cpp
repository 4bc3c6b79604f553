#include "renderer/import/threemf/palette.h"

#include <algorithm>

#include "renderer/import/files/paths.h"
#include "renderer/import/threemf/layers.h"

namespace farframe::threemf {
namespace {

using Kind = PropertyGroup::Kind;

// Past this many colours, one mesh with vertex colours is cheaper than a mesh for each.
constexpr size_t most_materials = 64;

MaterialPtr share(Material material) {
  return std::make_shared<const Material>(std::move(material));
}

// A texture's alpha only says how it covers the layers below, so it never makes a surface clear.
MaterialPtr with_texture(Material material, const Texture& texture) {
  material.texture(TextureSlot::color) = texture;
  if (material.opacity == 1) material.alpha_mode = AlphaMode::opaque;
  return share(std::move(material));
}

}  // namespace

std::span<const Swatch> Palette::swatches(uint32_t id) {
  if (const auto* known = find_in(groups_, id)) return *known;
  const PropertyGroup* group = find_in(document_.groups, id);
  if (!group) return {};
  if (group->kind == Kind::texture) return groups_[id] = from_texture(*group);
  if (group->kind == Kind::layers) return groups_[id] = from_layers(*group);
  std::vector<Color> colors = group->colors;
  for (Color& color : colors) color.a = group->kind == Kind::colors ? 1 : color.a;
  return groups_[id] = from_colors(colors, group->finishes);
}

Mesh Palette::build(const FaceList& faces) const {
  // build_mesh ties colours to positions. Here they belong to corners, so they travel in place of normals.
  Mesh mesh = build_mesh(pool_, faces);
  mesh.colors.reserve(mesh.normals.size());
  for (const glm::vec3& color : std::exchange(mesh.normals, {})) mesh.colors.emplace_back(color, 1);
  return mesh;
}

std::vector<Swatch> Palette::from_colors(std::span<const Color> colors, uint32_t finishes) {
  Material varying = finished(finishes, 0);
  varying.srgb_vertex_colors = true;
  std::vector<Swatch> swatches(colors.size(), {.varying = share(std::move(varying))});
  for (size_t i = 0; i < colors.size(); ++i) {
    swatches[i].color = static_cast<uint32_t>(pool_.normals.size());
    pool_.normals.emplace_back(linear_to_srgb(colors[i].r), linear_to_srgb(colors[i].g), linear_to_srgb(colors[i].b));
    if (colors.size() > most_materials && colors[i].a == 1) continue;
    Material material = finished(finishes, i);
    material.color = colors[i];
    swatches[i].uniform = share(std::move(material));
  }
  return swatches;
}

std::vector<Swatch> Palette::from_texture(const PropertyGroup& group) {
  const Texture texture = texture_of(group);
  std::vector<Swatch> swatches(group.uvs.size(), {.varying = with_texture(finished(group.finishes, 0), texture)});
  for (size_t i = 0; i < swatches.size(); ++i) swatches[i].uv = add_uv(group.uvs[i]);
  return swatches;
}

std::vector<Swatch> Palette::from_layers(const PropertyGroup& group) {
  struct Source {
    const PropertyGroup* group;
    const uint32_t* entries;  // Every `stride`th is this layer's.
    Texture texture;
    glm::bvec2 ends;
    bool multiplies;
  };
  const size_t stride = group.layers.size(), count = group.size();
  if (count == 0) return {};
  const auto simplified = [&] { warnings_.add("simplified_material", "drew only some layers of a multi-property"); };
  std::vector<Source> sources;
  for (size_t layer = 0; layer < stride; ++layer) {
    const PropertyGroup* source = find_in(document_.groups, group.layers[layer]);
    if (!source || source->kind == Kind::layers) return {};
    for (size_t i = 0; i < count; ++i) {
      if (group.layer_entries[i * stride + layer] >= source->size()) return {};
    }
    const Texture texture = source->kind == Kind::texture ? texture_of(*source) : Texture();
    if (source->kind == Kind::texture && !texture.image) continue;
    // The lowest layer has nothing below it to show.
    const glm::bvec2 ends =
        texture.image && !sources.empty() ? document_.textures.at(source->texture).ends : glm::bvec2(false);
    sources.push_back({source, &group.layer_entries[layer], texture, ends, group.multiplies[layer]});
  }
  if (sources.empty()) return {};
  const uint32_t finishes = sources[0].group->finishes;
  const auto uv_of = [&](const Source& source, size_t i) { return source.group->uvs[source.entries[i * stride]]; };
  const auto stack_at = [&](size_t i) {
    std::vector<Layer> stack;
    for (const Source& source : sources) {
      const Color color = source.texture.image ? Color(1) : source.group->colors[source.entries[i * stride]];
      stack.push_back({source.texture, source.ends, color, source.multiplies, source.group->kind == Kind::materials});
    }
    return stack;
  };

  const auto textured =
      std::find_if(sources.rbegin(), sources.rend(), [](const Source& s) { return s.texture.image != nullptr; });
  if (textured == sources.rend()) {
    std::vector<Color> colors;
    for (size_t i = 0; i < count; ++i) colors.push_back(blend_colors(stack_at(i)));
    return from_colors(colors, finishes);
  }

  // Images can be blended only if they lie on the surface alike.
  const Source top = *textured;
  const auto lies_otherwise = [&](const Source& source) {
    for (size_t i = 0; source.texture.image && i < count; ++i) {
      if (uv_of(source, i) != uv_of(top, i)) return true;
    }
    return false;
  };
  if (std::erase_if(sources, lies_otherwise) > 0) simplified();

  Box<float> uvs;
  for (size_t i = 0; i < count; ++i) uvs.add(glm::vec3(uv_of(top, i), 0));

  // One blended image for each choice of the colours around it.
  std::map<std::vector<uint32_t>, MaterialPtr> materials;
  const MaterialPtr top_alone = with_texture(finished(finishes, 0), top.texture);
  std::vector<Swatch> swatches;
  for (size_t i = 0; i < count; ++i) {
    std::vector<uint32_t> choice;
    for (const Source& source : sources) choice.push_back(source.texture.image ? 0 : source.entries[i * stride]);
    if (!materials.contains(choice) && materials.size() < most_materials) {
      const Texture texture = blend_images(stack_at(i), uvs, textures_.pixels_left);
      materials[choice] = texture.image ? with_texture(finished(finishes, choice[0]), texture) : top_alone;
    }
    const MaterialPtr* material = find_in(materials, choice);
    swatches.push_back({.varying = material ? *material : top_alone, .uv = add_uv(uv_of(top, i))});
  }
  if (std::ranges::find(swatches, top_alone, &Swatch::varying) != swatches.end()) simplified();
  return swatches;
}

Texture Palette::texture_of(const PropertyGroup& group) {
  const TextureFile* file = find_in(document_.textures, group.texture);
  if (!file) {
    warnings_.add("missing_file", "a texture group names a texture that the 3MF file does not define");
    return {};
  }
  Texture texture = file->sampling;
  texture.image = textures_.files.find_image(as_relative_path(file->path), "", warnings_);
  return texture;
}

Material Palette::finished(uint32_t finishes, size_t entry) const {
  const std::vector<Finish>* list = find_in(document_.finishes, finishes);
  if (!list || list->empty()) return {};
  const Finish& finish = (*list)[std::min(entry, list->size() - 1)];
  return {.opacity = finish.opacity, .metallic = finish.metallic, .roughness = finish.roughness};
}

uint32_t Palette::add_uv(const glm::vec2& uv) {
  pool_.uvs[0].push_back(uv);
  return static_cast<uint32_t>(pool_.uvs[0].size() - 1);
}

}  // namespace farframe::threemf
