#include "renderer/cpu/trace/ray_scene.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
constexpr RTCSceneFlags takes_filters = RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS;
#else
#include <embree3/rtcore.h>
constexpr RTCSceneFlags takes_filters = RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION;
#endif

namespace farframe {
namespace {

// Embree 3 takes a context before the ray, and Embree 4 its arguments after it.
void cast(RTCScene scene, RTCRayHit& query, RTCFilterFunctionN filter) {
#if RTC_VERSION_MAJOR == 3
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  context.filter = filter;
  rtcIntersect1(scene, &context, &query);
#else
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.filter = filter;
  if (filter) arguments.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
  rtcIntersect1(scene, &query, &arguments);
#endif
}

void cast(RTCScene scene, RTCRay& query) {
#if RTC_VERSION_MAJOR == 3
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  rtcOccluded1(scene, &context, &query);
#else
  rtcOccluded1(scene, &query);
#endif
}

// Both the ray and the normal are in the mesh's own space.
void pass_over_backs(const RTCFilterFunctionNArguments* query) {
  for (unsigned i = 0, count = query->N; i < count; ++i) {
    const glm::vec3 along(RTCRayN_dir_x(query->ray, count, i), RTCRayN_dir_y(query->ray, count, i),
                          RTCRayN_dir_z(query->ray, count, i));
    const glm::vec3 normal(RTCHitN_Ng_x(query->hit, count, i), RTCHitN_Ng_y(query->hit, count, i),
                           RTCHitN_Ng_z(query->hit, count, i));
    if (dot(along, normal) > 0) query->valid[i] = 0;
  }
}

// Embree needs finite rays.
bool is_valid(const Ray& ray) {
  return dot(ray.origin, ray.origin) < 1e30f && dot(ray.direction, ray.direction) < 2 && ray.length > 0;
}

RTCRay to_embree(const Ray& ray, float start) {
  const glm::vec3 &from = ray.origin, &along = ray.direction;
  return {from.x, from.y, from.z, start, along.x, along.y, along.z, 0, ray.length, ~0u, 0, 0};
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

}  // namespace

RTCDeviceTy* BvhCache::device() {
  if (!device_) device_ = {rtcNewDevice(nullptr), rtcReleaseDevice};
  return device_.get();
}

BvhCache::Tree BvhCache::make_tree() {
  Tree tree(rtcNewScene(device()), rtcReleaseScene);
  // Rays must not slip between triangles.
  rtcSetSceneFlags(tree.get(), RTC_SCENE_FLAG_ROBUST | takes_filters);
  return tree;
}

const BvhCache::Tree& BvhCache::tree_of(const Drawable& drawable, BvhQuality wanted) {
  const Mesh& mesh = *drawable.mesh;
  // For a large mesh, a good tree takes longer to build than it saves on one picture's rays.
  const BvhQuality quality = mesh.primitive_count() > 200'000 ? BvhQuality::rough : wanted;
  if (const Tree* known = trees_.find(&mesh, quality)) return *known;
  Tree tree = make_tree();
  RTCGeometry geometry = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_TRIANGLE);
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
  commit(device(), tree.get());
  return trees_.put(drawable.mesh, std::move(tree), quality);
}

RayScene::RayScene(BvhCache& cache, const DrawList& list, std::span<const size_t> drawables, BvhQuality quality)
    : list_(list), tree_(cache.make_tree()) {
  for (const size_t index : drawables) {
    const Drawable& drawable = list.drawables[index];
    const glm::mat3 linear = invertible(drawable.linear * size_of(*drawable.mesh));
    if (!std::isnormal(determinant(linear))) continue;
    const glm::mat4x3 matrix(linear[0], linear[1], linear[2], drawable.offset);
    RTCScene mesh_tree = cache.tree_of(drawable, quality).get();
    RTCGeometry instance = rtcNewGeometry(cache.device(), RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(instance, mesh_tree);
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &matrix[0][0]);
    attach(tree_.get(), instance);
    instances_.push_back({index, inverse(linear)});
  }
  commit(cache.device(), tree_.get());
}

std::optional<RayScene::Hit> RayScene::front_twin(const Ray& ray, const Hit& back) const {
  const float slack = back_face_bias::fraction_of_depth * (back.distance + length(ray.origin));
  return nearest({ray.origin, ray.direction, back.distance + slack}, std::max(0.f, back.distance - slack), false);
}

std::optional<RayScene::Hit> RayScene::nearest(const Ray& ray, float start, bool takes_backs) const {
  if (!is_valid(ray)) return std::nullopt;
  RTCRayHit query{to_embree(ray, start), {}};
  query.hit.geomID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
  cast(tree_.get(), query, takes_backs ? nullptr : pass_over_backs);
  if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;
  const auto& [drawable, to_mesh] = instances_[query.hit.instID[0]];
  const bool is_from_behind = dot(to_mesh * ray.direction, {query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z}) > 0;
  return Hit{drawable, list_.drawables[drawable].first_id + query.hit.primID, query.ray.tfar, is_from_behind};
}

bool RayScene::is_blocked(const Ray& ray) const {
  if (!is_valid(ray)) return false;
  RTCRay query = to_embree(ray, 0);
  cast(tree_.get(), query);
  return query.tfar < 0;
}

}  // namespace farframe
