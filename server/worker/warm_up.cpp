#include "renderer/geometry/shapes.h"
#include "renderer/image/encode.h"
#include "server/worker/jobs.h"

namespace farframe {
namespace {

constexpr int size = 32;

Image draw(Renderer& renderer, Mesh mesh, MaterialPtr material) {
  Warnings warnings;
  Scene scene;
  scene.settings.output = {size, size};
  scene.root.parts = {{finish_mesh(std::move(mesh), warnings), std::move(material)}};
  return renderer.draw(Shot(scene), warnings);
}

struct Kind {
  bool is_metal = false, has_colors = false;
  std::vector<TextureSlot> maps;
};

}  // namespace

void prove_device(Renderer& renderer) {
  const Image image = draw(renderer, make_shape(Shape::box), nullptr);
  if (image.row(size / 2)[size / 2].a != 255 || image.row(0)[0].a != 0) {
    throw Error(ErrorCode::unavailable, "the device opens, but its test picture is wrong");
  }
}

bool rehearse(Renderer& renderer, size_t turn) {
  using enum TextureSlot;
  const Kind kinds[] = {{.has_colors = true},
                        {.maps = {color}},
                        {.is_metal = true},
                        {.is_metal = true, .has_colors = true},
                        {.maps = {color, normal, metallic_roughness}},
                        {.maps = {color, normal, metallic_roughness, occlusion}},
                        {.maps = {color, normal, metallic_roughness, occlusion, emissive}},
                        {.maps = {color, normal}}};
  if (turn >= std::size(kinds)) return false;
  const Kind& kind = kinds[turn];
  // llvmpipe compiles a texture's reads apart for sides that are powers of two, as most are.
  Image white(4, 4);
  std::ranges::fill(white.pixels, Pixel{255, 255, 255, 255});
  const auto image = std::make_shared<const EncodedImage>(EncodedImage{Bytes(encode_png(white))});
  Material material{.metallic = kind.is_metal ? 1.f : 0.f};
  for (const TextureSlot slot : kind.maps) material.texture(slot).image = image;
  Mesh box = make_shape(Shape::box);
  if (kind.has_colors) box.colors.assign(box.positions.size(), Color(1));
  draw(renderer, std::move(box), std::make_shared<const Material>(std::move(material)));
  return true;
}

}  // namespace farframe
