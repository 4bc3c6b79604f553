#include <glm/gtc/type_ptr.hpp>

#include "renderer/import/fbx/steps.h"
#include "renderer/import/fbx/transforms.h"

namespace farframe::fbx {
namespace {

// Objects may be connected to each other any number of times, so following them has a cost.
std::vector<const Object*> follow(const Object& object, std::string_view kind, std::string_view subclass,
                                  const Document& document) {
  document.budget().spend(object.sources.size() * sizeof(Object::Link));
  return object.sources_of(kind, subclass);
}

void add_shape(const Record& shape, double weight, const Document& document, Buffer<glm::dvec3>& points) {
  if (weight == 0) return;
  const Buffer<double> indices = document.array(shape["Indexes"]), offsets = document.array(shape["Vertices"]);
  for (size_t i = 0; i < std::min(indices.size(), offsets.size() / 3); ++i) {
    const uint32_t point = dcc::to_index(indices[i]);
    if (point < points.size()) points[point] += weight * glm::make_vec3(&offsets[3 * i]);
  }
}

// A channel passes through its shapes in turn, and reaches each at that shape's full weight.
void add_channel(const Object& channel, double percent, const Document& document, Buffer<glm::dvec3>& points) {
  const std::vector<const Object*> shapes = follow(channel, "Geometry", "", document);
  const Buffer<double> full_weights = document.array((*channel.record)["FullWeights"]);
  std::map<double, const Object*> stages{{0, nullptr}};
  for (size_t i = 0; i < shapes.size(); ++i)
    stages.try_emplace(full_weights.size() == shapes.size() && std::abs(full_weights[i]) > 0 ? full_weights[i] : 100,
                       shapes[i]);
  if (stages.size() < 2) return;
  auto after = stages.upper_bound(percent);
  if (after == stages.begin()) ++after;
  if (after == stages.end()) --after;
  const auto before = std::prev(after);
  const double progress = (percent - before->first) / (after->first - before->first);
  if (before->second) add_shape(*before->second->record, 1 - progress, document, points);
  if (after->second) add_shape(*after->second->record, progress, document, points);
}

void add_cluster(const Object& cluster, const glm::dmat4& geometric, const Places& places, const Document& document,
                 dcc::Skin& skin) {
  const std::vector<const Object*> bones = follow(cluster, "Model", "", document);
  const Record& record = *cluster.record;
  // From the mesh's node to the bone, when they were bound.
  const Buffer<double> bind = document.array(record["Transform"]);
  if (bones.empty() || !places.contains(bones[0]) || bind.size() < 16) return;
  const glm::dmat4 joint = places.at(bones[0]) * glm::dmat4(glm::dmat4x3(glm::make_mat4(bind.data()))) * geometric;
  const Buffer<double> indices = document.array(record["Indexes"]), weights = document.array(record["Weights"]);
  for (size_t i = 0; i < std::min(indices.size(), weights.size()); ++i)
    skin.pull(dcc::to_index(indices[i]), weights[i], joint);
}

}  // namespace

dcc::Deformation deform(const Object& geometry, const Buffer<glm::dvec3>& points, const Object& holder,
                        const Places& places, const Document& document) {
  dcc::Deformation deformation;
  for (const Object* blend : follow(geometry, "Deformer", "BlendShape", document)) {
    for (const Object* channel : follow(*blend, "Deformer", "BlendShapeChannel", document)) {
      const auto own = channel->properties.find("DeformPercent");
      const double percent =
          own == channel->properties.end() ? (*channel->record)["DeformPercent"].value().number : own->second.numbers.x;
      if (percent == 0 || !std::isfinite(percent)) continue;
      if (deformation.morphed.empty()) {
        document.budget().spend(points.size() * sizeof(glm::dvec3));
        deformation.morphed = points;
      }
      add_channel(*channel, percent, document, deformation.morphed);
    }
  }
  for (const Object* skin : follow(geometry, "Deformer", "Skin", document)) {
    const std::vector<const Object*> clusters = follow(*skin, "Deformer", "Cluster", document);
    if (clusters.empty()) continue;
    const glm::dmat4 geometric = geometric_transform(holder);
    document.budget().spend(points.size() * sizeof(glm::dmat4));
    deformation.skin.emplace(points.size(), places.at(&holder) * geometric);
    for (const Object* cluster : clusters) add_cluster(*cluster, geometric, places, document, *deformation.skin);
    break;
  }
  return deformation;
}

}  // namespace farframe::fbx
