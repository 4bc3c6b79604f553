#include "renderer/geometry/instance_batches.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/cancellation.h"
#include "base/parallel.h"
#include "renderer/geometry/creased_normals.h"
#include "renderer/geometry/topology.h"
#include "renderer/geometry/weld.h"

namespace farframe {
namespace {

constexpr size_t fewest_instances = 256, most_members = 32, most_triangles_a_member = 128;
// Merging these takes a few milliseconds, and keeping those some 200 MB.
constexpr size_t most_triangles_a_frame = 100'000, most_triangles_kept = 5'000'000;
constexpr double steps_to_double = 2;

// Flat things are left in their order, which decides between those that lie in one plane. Glass is entered and left
// mesh by mesh.
bool can_merge(const Part& part) {
  const glm::vec3 size = part.mesh->bounds.size();
  return part.mesh->primitive == Primitive::triangles && size.x * size.y * size.z > 0 &&
         !(part.material && (part.material->wireframe || part.material->transmission > 0));
}

// Instances with the same key can share a mesh.
std::pair<const Material*, unsigned> key_of(const Instance& instance) {
  const Mesh& mesh = *instance.part->mesh;
  unsigned kind = 0;
  for (const bool feature : {mesh.colors.empty(), mesh.has_translucent_colors, mesh.uvs[0].empty(), mesh.uvs[1].empty(),
                             mesh.tangents.empty(), instance.is_in_model, instance.part->is_stray})
    kind = 2 * kind + feature;
  return {instance.part->material.get(), kind};
}

struct Member {
  glm::dvec3 middle, reach;
  uint32_t number;
};

Member member_of(const Instance& instance, uint32_t number) {
  const Box<float>& box = instance.part->mesh->bounds;
  const glm::dmat3 axes(instance.transform);
  return {transform_point(instance.transform, box.center()),
          glm::dmat3(abs(axes[0]), abs(axes[1]), abs(axes[2])) * glm::dvec3(box.size() / 2.f), number};
}

// Halves them until they are single, so that neighbours also follow one another within a batch.
void sort_by_place(std::span<Member> members, const std::function<void(std::span<Member>)>& add_batch) {
  if (members.size() < 2) return;
  Box<double> box;
  for (const Member& member : members) box.add(member.middle);
  const int axis = box.size().x == box.longest_side() ? 0 : box.size().y == box.longest_side() ? 1 : 2;
  const size_t half = members.size() / 2;
  std::ranges::nth_element(members, members.begin() + static_cast<ptrdiff_t>(half), {},
                           [axis](const Member& member) { return member.middle[axis]; });
  const bool is_batch = add_batch && members.size() <= most_members;
  for (const std::span<Member> some : {members.first(half), members.subspan(half)})
    sort_by_place(some, is_batch ? nullptr : add_batch);
  if (is_batch) add_batch(members);
}

// With indices, and with normals: zeros for one that is drawn flat.
Mesh transformed(const Mesh& mesh, const glm::dmat4& transform) {
  Mesh moved = needs_normals(mesh) ? weld(with_normals(mesh, creased_normals(mesh))) : mesh;
  moved.normals.resize(moved.positions.size(), glm::vec3(0));
  if (moved.indices.empty()) moved.indices = all_indices(moved);
  const glm::dmat3 linear(transform);
  const glm::mat3 turn = normal_matrix(linear);
  const bool mirrors = determinant(linear) < 0;
  for (glm::vec3& position : moved.positions) position = linear * glm::dvec3(position) + glm::dvec3(transform[3]);
  for (glm::vec3& normal : moved.normals) normal = turn * normal;
  for (glm::vec4& tangent : moved.tangents) tangent = {linear * glm::dvec3(tangent), mirrors ? -tangent.w : tangent.w};
  if (mirrors) reverse_winding(moved);
  return moved;
}

// The meshes of a batch's members, and the instance that each belongs to.
struct Recipe {
  std::vector<MeshPtr> meshes;
  std::vector<const Instance*> owners;
  glm::dvec3 origin;
  std::shared_ptr<Part>* result;

  void make() const {
    Mesh whole{.origin = origin, .smooth_by_angle = false, .is_drawn_as_given = true};
    for (size_t i = 0; i < meshes.size(); ++i) {
      glm::dmat4 transform = owners[i]->transform;
      transform[3] -= glm::dvec4(origin, 0);
      append(whole, transformed(*meshes[i], transform));
    }
    Warnings ignored;
    *result = std::make_shared<Part>(*owners[0]->part);
    (*result)->mesh = finish_mesh(std::move(whole), ignored);
  }
};

// The least size of a pixel within a box, in world units. It goes by distance too, so that it is not 0 for all that
// lies beside the camera.
class PixelSizes {
 public:
  explicit PixelSizes(const View& view)
      : view_(view), ahead_(-transpose(view.from_world)[2] * view.unit), eye_(inverse(view.from_world)[3]) {
    const glm::vec2 corner = max(abs(view.center), abs(glm::vec2(view.width, view.height) - view.center)) / view.focal;
    least_cosine_ = 1 / std::sqrt(1 + dot(corner, corner));
  }

  double within(const Box<double>& box) const {
    if (!view_.perspective) return view_.unit / view_.focal.x;
    const double depth = ahead_.w - box.reach(-glm::dvec3(ahead_));
    return std::max(depth, least_cosine_ * distance(clamp(eye_, box.min, box.max), eye_)) / view_.focal.x;
  }

 private:
  const View& view_;
  glm::dvec4 ahead_;
  glm::dvec3 eye_;
  double least_cosine_;
};

}  // namespace

void InstanceBatches::group(std::span<const Instance> instances) {
  std::map<std::pair<const Material*, unsigned>, std::vector<Member>> alike;
  for (uint32_t i = 0; i < instances.size(); ++i) {
    const Part& part = *instances[i].part;
    // It covers what comes before it, so the order must stay.
    if (part.material && !part.material->depth_test) return;
    const Member member = member_of(instances[i], i);
    if (can_merge(part) && is_finite(glm::vec3(member.middle + member.reach)))
      alike[key_of(instances[i])].push_back(member);
  }
  for (auto& entry : alike) {
    sort_by_place(entry.second, [&](std::span<Member> members) {
      Batch& batch = batches_.emplace_back();
      for (const Member& member : members) {
        batch.members.push_back(member.number);
        batch.bounds.add({member.middle - member.reach, member.middle + member.reach});
      }
    });
  }
}

size_t InstanceBatches::merge(Shot& shot, float most_error_in_pixels, const LevelChooser& choose) {
  // A scene that is being edited lasts for one frame.
  if (++frames_ == 2 && shot.instances.size() >= fewest_instances) group(shot.instances);
  if (batches_.empty()) return 0;

  const PixelSizes pixel_sizes(shot.view);
  std::vector<Recipe> recipes;
  std::vector<const Batch*> fitting;
  size_t new_triangles = 0;
  for (Batch& batch : batches_) {
    const double allowed = most_error_in_pixels * pixel_sizes.within(batch.bounds);
    const int step = static_cast<int>(std::floor(steps_to_double * std::log2(std::clamp(allowed, 1e-300, 1e300))));
    if (batch.step != step && new_triangles < most_triangles_a_frame) {
      Recipe recipe{.origin = batch.bounds.center(), .result = &batch.part};
      const bool is_ready = std::ranges::all_of(batch.members, [&](uint32_t member) {
        const bool has_levels = choose(shot.instances[member], std::exp2(step / steps_to_double), recipe.meshes);
        recipe.owners.resize(recipe.meshes.size(), &shot.instances[member]);
        return has_levels;
      });
      if (!is_ready) continue;
      size_t triangles = 0;
      for (const MeshPtr& mesh : recipe.meshes) triangles += mesh->primitive_count();
      batch.step = step;
      if (triangles != batch.triangles) {
        batch.part.reset();
        triangles_ -= std::exchange(batch.triangles, 0);
        if (triangles > most_triangles_a_member * batch.members.size() || triangles_ > most_triangles_kept) continue;
        triangles_ += batch.triangles = triangles;
        new_triangles += triangles;
        recipes.push_back(std::move(recipe));
      }
    }
    // One that is a step too coarse will do until its turn comes.
    if (batch.triangles > 0 && *batch.step <= step + 1) fitting.push_back(&batch);
  }
  const CancellationScope held_back;
  parallel_for(recipes.size(), [&](size_t i) { recipes[i].make(); });

  std::vector<Instance> instances;
  std::vector<bool> is_merged(shot.instances.size());
  for (const Batch* batch : fitting) {
    if (!batch->part) continue;
    for (const uint32_t member : batch->members) is_merged[member] = true;
    Instance& merged = instances.emplace_back(shot.instances[batch->members[0]]);
    merged.part = batch->part.get();
    merged.transform = translation_matrix(batch->part->mesh->origin);
    shot.stand_ins.push_back(batch->part);
  }
  const size_t count = instances.size();
  for (size_t i = 0; i < is_merged.size(); ++i) {
    if (!is_merged[i]) instances.push_back(shot.instances[i]);
  }
  shot.instances = std::move(instances);
  return count;
}

}  // namespace farframe
