#pragma once

#include <cmath>

#include "renderer/draw/points.h"
#include "renderer/draw/smoothing.h"

namespace farframe {

// One triangle in view space, ready to give the attributes of points on it.
class Facet {
 public:
  void load(const Frame& frame, const Smoothing& smoothing, size_t drawable_index, uint32_t triangle_id) {
    const Drawable& drawable = frame.list.drawables[drawable_index];
    id = triangle_id;
    surface = &frame.surfaces[drawable_index];
    look_ = &frame.looks[surface->look];
    mesh_ = drawable.mesh.get();
    const uint32_t triangle = id - drawable.first_id;
    for (size_t i = 0; i < 3; ++i) vertices_[i] = mesh_->vertex_at(size_t{3} * triangle + i);
    const glm::vec3& first = mesh_->positions[vertices_[0]];
    corner_ = drawable.place(first);
    edges_[0] = drawable.linear * (mesh_->positions[vertices_[1]] - first);
    edges_[1] = drawable.linear * (mesh_->positions[vertices_[2]] - first);
    nearest_ = -corner_.z - std::max(0.f, std::max(edges_[0].z, edges_[1].z));
    farthest_ = -corner_.z - std::min(0.f, std::min(edges_[0].z, edges_[1].z));

    const glm::vec3 area = cross(edges_[0], edges_[1]);
    const float squared = dot(area, area), per_area = squared > 1e-36f ? 1 / std::sqrt(squared) : 0;
    face_normal = per_area > 0 ? area * per_area : glm::vec3(0, 0, 1);

    const CreasedNormals* creased = smoothing.of(drawable_index);
    const glm::vec3* made = creased ? creased->find(triangle) : nullptr;
    is_smooth_ = made || surface->normals == Surface::Normals::given;
    has_paint_ = look_->has_point_colors || look_->uses_uvs[0] || look_->uses_uvs[1];
    if (!is_smooth_ && !has_paint_) return;
    is_traced_ = frame.is_traced;
    linear_ = &drawable.linear;
    gradients_[0] = cross(edges_[1], face_normal) * per_area;
    gradients_[1] = cross(face_normal, edges_[0]) * per_area;
    for (size_t i = 0; is_smooth_ && i < 3; ++i) {
      normals_[i] = surface->normal_matrix * (made ? made[i] : mesh_->normals[vertices_[i]]);
    }
  }

  // The point seen at a place in the picture. `per_focal` is 1 / view.focal.
  void evaluate(const View& view, const glm::vec2& per_focal, const glm::vec2& pixel, Point& point) const {
    const glm::vec2 across = (pixel - view.center) * per_focal;
    const glm::vec3 origin = view.perspective ? glm::vec3(0) : glm::vec3(across, 0);
    const glm::vec3 ray = view.perspective ? glm::vec3(across, -1) : glm::vec3(0, 0, -1);
    const float approach = dot(face_normal, ray);
    // A triangle seen edge on gives a wild answer, or NaN, which these turn into one of its own depths.
    const float depth = std::min(farthest_, std::max(nearest_, dot(face_normal, corner_ - origin) / approach));
    describe(origin + ray * depth, ray, approach, per_focal * (view.perspective ? depth : 1), point);
  }

  // The point where a ray of this width meets it.
  void evaluate_at(const glm::vec3& position, const glm::vec3& direction, float width, Point& point) const {
    const float side = dot(face_normal, direction) > 0 ? 1 : -1;
    describe(position, face_normal * side, side, glm::vec2(width), point);
  }

  // How much light the surface stops at a point.
  float alpha(const Point& point) const;

  bool has_paint() const { return has_paint_; }
  const Look& look() const { return *look_; }

  uint32_t id = 0;
  const Surface* surface = nullptr;
  glm::vec3 face_normal;

 private:
  // `step` is how far the ray moves sideways for a pixel right, and one down.
  void describe(const glm::vec3& position, const glm::vec3& ray, float approach, const glm::vec2& step,
                Point& point) const {
    const glm::vec3 facing = approach > 0 ? -face_normal : face_normal;
    point[position_attribute] = {position, 0};
    point[normal_attribute] = {facing, 0};
    if (!is_smooth_ && !has_paint_) return;

    const glm::vec3 weights = weights_at(position);
    const float side = is_smooth_ ? blend_normals(weights, facing, point) : approach > 0 ? -1 : 1;
    if (is_smooth_ && is_traced_) point[position_attribute].w = bulge(weights, side);
    if (!has_paint_) return;
    const glm::vec3 slide = std::abs(approach) > 1e-4f ? ray / approach : glm::vec3(0);
    paint(
        weights, side,
        {(glm::vec3(1, 0, 0) - slide * face_normal.x) * step.x, (glm::vec3(0, 1, 0) - slide * face_normal.y) * step.y},
        point);
  }

  glm::vec3 weights_at(const glm::vec3& position) const {
    const glm::vec3 offset = position - corner_;
    const float b = glm::clamp(dot(offset, gradients_[0]), 0.f, 1.f),
                c = glm::clamp(dot(offset, gradients_[1]), 0.f, 1 - b);
    return {1 - b - c, b, c};
  }

  // Returns -1 if the normals had to be turned over. Following the side that is seen makes back faces, inverted
  // normals and mixed winding all shade alike.
  float blend_normals(const glm::vec3& weights, const glm::vec3& facing, Point& point) const {
    const glm::vec3 normal = normals_[0] * weights.x + normals_[1] * weights.y + normals_[2] * weights.z;
    const float squared = dot(normal, normal), side = dot(normal, facing) < 0 ? -1 : 1;
    if (squared > 1e-30f && squared < 1e30f) point[normal_attribute] = {normal * (side / std::sqrt(squared)), 0};
    return side;
  }

  float bulge(const glm::vec3& weights, float side) const;
  void paint(const glm::vec3& weights, float side, const std::array<glm::vec3, 2>& pixel_steps, Point& point) const;

  const Look* look_ = nullptr;
  const Mesh* mesh_ = nullptr;
  const glm::mat3* linear_ = nullptr;
  std::array<uint32_t, 3> vertices_;
  glm::vec3 corner_;
  std::array<glm::vec3, 2> edges_;
  std::array<glm::vec3, 2> gradients_;  // Of the second and third corners' weights.
  std::array<glm::vec3, 3> normals_;
  float nearest_, farthest_;
  bool is_smooth_, has_paint_, is_traced_;
};

// The facets used lately. Neighbouring pixels mostly show the same few.
class FacetCache {
 public:
  FacetCache(const Frame& frame, const Smoothing& smoothing) : frame_(frame), smoothing_(smoothing) {}

  // It lasts until the next call.
  const Facet& get(uint32_t id) {
    Facet& cached = facets_[id * 0x9e3779b1u >> (32 - bits)];
    if (cached.id == id) return cached;
    if (id < first_id_ || id >= end_id_) {
      drawable_ = frame_.list.drawable_of(id);
      first_id_ = frame_.list.drawables[drawable_].first_id;
      end_id_ = first_id_ + frame_.list.drawables[drawable_].mesh->primitive_count();
    }
    cached.load(frame_, smoothing_, drawable_, id);
    return cached;
  }

 private:
  static constexpr int bits = 7;

  const Frame& frame_;
  const Smoothing& smoothing_;
  std::array<Facet, 1 << bits> facets_;
  size_t drawable_ = 0, first_id_ = 0, end_id_ = 0;
};

}  // namespace farframe
