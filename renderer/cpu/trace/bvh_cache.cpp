#include "renderer/cpu/trace/bvh_cache.h"

#include <set>

#include "base/parallel.h"
#include "renderer/cpu/trace/embree.h"

namespace farframe {
namespace {

#if RTC_VERSION_MAJOR == 3
constexpr RTCSceneFlags takes_filters = RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION;
#else
constexpr RTCSceneFlags takes_filters = RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS;
#endif

Bvh make_tree(RTCDevice device) {
  Bvh tree(rtcNewScene(device), rtcReleaseScene);
  // Rays must not slip between triangles.
  rtcSetSceneFlags(tree.get(), RTC_SCENE_FLAG_ROBUST | takes_filters);
  return tree;
}

void attach(RTCScene scene, RTCGeometry geometry) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene, geometry);
  rtcReleaseGeometry(geometry);
}

void commit(RTCDevice device, RTCScene scene) {
  rtcCommitScene(scene);
  const RTCError error = rtcGetDeviceError(device);
  if (error == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (error != RTC_ERROR_NONE) throw std::runtime_error("Embree error " + std::to_string(error));
}

template <class T>
T* new_buffer(RTCGeometry geometry, RTCBufferType type, RTCFormat format, size_t triples) {
  void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, 12, triples);
  if (!buffer) throw std::bad_alloc();
  return static_cast<T*>(buffer);
}

// A tree holds its mesh at about unit size.
float size_of(const Mesh& mesh) {
  return std::max(mesh.bounds.longest_side(), 1e-30f);
}

// Rays go through an instance's inverse, so a transform that flattens is given a little thickness.
glm::mat3 invertible(const glm::dmat3& matrix) {
  const double size = length(matrix[0]) + length(matrix[1]) + length(matrix[2]);
  if (std::abs(determinant(matrix)) > 1e-12 * size * size * size) return matrix;
  return matrix + normal_matrix(matrix) * (1e-6 * size);
}

// For a large mesh, a good tree takes longer to build than it saves on one picture's rays.
BvhQuality quality_for(const Mesh& mesh, BvhQuality wanted) {
  return mesh.primitive_count() > 500'000 ? BvhQuality::rough : wanted;
}

Bvh build_tree(RTCDevice device, const Drawable& drawable, BvhQuality quality) {
  const Mesh& mesh = *drawable.mesh;
  Bvh tree = make_tree(device);
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  std::ranges::transform(
      mesh.positions, new_buffer<glm::vec3>(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh.positions.size()),
      [&, scale = 1 / size_of(mesh)](const glm::vec3& position) { return (position - drawable.pivot) * scale; });
  auto* indices = new_buffer<uint32_t>(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh.primitive_count());
  for (size_t corner = 0; corner < mesh.corner_count(); ++corner) indices[corner] = mesh.vertex_at(corner);
  if (quality == BvhQuality::rough) {
    rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_LOW);
    rtcSetSceneBuildQuality(tree.get(), RTC_BUILD_QUALITY_LOW);
  }
  attach(tree.get(), geometry);
  commit(device, tree.get());
  return tree;
}

}  // namespace

SceneBvh BvhCache::build(const DrawList& list, std::span<const uint32_t> drawables, BvhQuality wanted) {
  // Debian 12's AVX-512 kernels are miscompiled, and can loop for ever on a coherent packet. They are no quicker here.
  if (!device_) device_ = {rtcNewDevice("max_isa=avx2"), rtcReleaseDevice};
  RTCDevice device = device_.get();
  std::set<const Mesh*> seen;
  std::vector<const Drawable*> lacking;
  for (const uint32_t index : drawables) {
    const Mesh* mesh = list.drawables[index].mesh.get();
    if (!trees_.find(mesh, quality_for(*mesh, wanted)) && seen.insert(mesh).second)
      lacking.push_back(&list.drawables[index]);
  }
  std::vector<Bvh> built(lacking.size());
  parallel_for(lacking.size(),
               [&](size_t i) { built[i] = build_tree(device, *lacking[i], quality_for(*lacking[i]->mesh, wanted)); });
  for (size_t i = 0; i < lacking.size(); ++i)
    trees_.put(lacking[i]->mesh, std::move(built[i]), quality_for(*lacking[i]->mesh, wanted));

  SceneBvh scene{make_tree(device)};
  for (const uint32_t index : drawables) {
    const Drawable& drawable = list.drawables[index];
    const Mesh& mesh = *drawable.mesh;
    const glm::mat3 linear = invertible(drawable.linear * size_of(mesh));
    if (!std::isnormal(determinant(linear))) continue;
    const glm::mat4x3 matrix(linear[0], linear[1], linear[2], drawable.offset);
    RTCGeometry instance = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(instance, trees_.find(&mesh, quality_for(mesh, wanted))->get());
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &matrix[0][0]);
    attach(scene.tree.get(), instance);
    scene.instances.push_back({index, inverse(linear)});
  }
  commit(device, scene.tree.get());
  return scene;
}

}  // namespace farframe
