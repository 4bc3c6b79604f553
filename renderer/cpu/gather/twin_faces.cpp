#include "renderer/cpu/gather/twin_faces.h"

namespace farframe {
namespace {

// A layer's triangle, as the middle of its pixel sees it.
struct Face {
  Face(const DrawList& list, Layer& of, const glm::vec2& place) : layer(&of) {
    const Drawable& drawable = list.drawables[list.drawable_of(of.id)];
    const auto corner = [&](size_t i) { return drawable.mesh->position_at(3 * size_t{of.id - drawable.first_id} + i); };
    const glm::dmat3 linear(drawable.linear);
    const glm::dvec3 start = corner(0);
    normal = normalize(cross(linear * (glm::dvec3(corner(1)) - start), linear * (glm::dvec3(corner(2)) - start)));
    const glm::dvec3 eye = list.view.unproject(place, 0), along = glm::dvec3(list.view.unproject(place, 1)) - eye;
    const glm::dvec3 point = linear * (start - glm::dvec3(drawable.pivot)) + glm::dvec3(drawable.offset);
    z = static_cast<float>(-dot(normal, point - eye) / dot(normal, along));
    const Winding seen = dot(normal, along) > 0 ? Winding::clockwise : Winding::counter_clockwise;
    is_back = seen == drawable.biased;
    is_front = !is_back && drawable.biased != Winding::none;
  }

  Layer* layer;
  glm::dvec3 normal;
  float z;
  bool is_back, is_front;
};

// Sorted by depth, a face's twin is within the few that follow or come before it.
bool hide_in_pixel(const View& view, std::vector<Face>& faces) {
  constexpr double parallel = 0.9999;
  constexpr size_t most_level = 8;
  std::erase_if(faces, [](const Face& face) { return !std::isfinite(face.z); });
  std::ranges::sort(faces, {}, &Face::z);
  bool hid_any = false;
  for (size_t i = 0; i < faces.size(); ++i) {
    for (size_t j = i + 1; j < std::min(faces.size(), i + most_level) && are_level(view, faces[i].z, faces[j].z); ++j) {
      const auto& [back, front] = faces[i].is_back ? std::tie(faces[i], faces[j]) : std::tie(faces[j], faces[i]);
      if (!back.is_back || !front.is_front || std::abs(dot(back.normal, front.normal)) < parallel) continue;
      hid_any |= (back.layer->mask & front.layer->mask) != 0;
      back.layer->mask &= ~front.layer->mask;
    }
  }
  return hid_any;
}

}  // namespace

bool hide_back_faces(const DrawList& list, const Band& band, std::span<const uint32_t> pixels,
                     std::span<Layer> layers) {
  bool hid_any = false;
  std::vector<Face> faces;
  for (const uint32_t pixel : pixels) {
    const glm::vec2 place = band.corner_of(pixel, list.view.width) + 0.5f;
    faces.clear();
    for (Layer& layer :
         std::ranges::equal_range(layers, pixel, {}, [](const Layer& layer) -> uint32_t { return layer.pixel; })) {
      if (!list.drawables[list.drawable_of(layer.id)].strokes) faces.emplace_back(list, layer, place);
    }
    hid_any |= hide_in_pixel(list.view, faces);
  }
  return hid_any;
}

}  // namespace farframe
