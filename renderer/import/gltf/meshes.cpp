#include "renderer/import/gltf/meshes.h"

#include "base/parallel.h"

namespace farframe::gltf {

const std::vector<Part>& Meshes::request(size_t mesh, Deformation deformation) {
  const Request* unshared = nullptr;
  const Request*& known = deformation.skin ? unshared : unskinned_requests_[{mesh, deformation.morph_weights}];
  if (!known) {
    known = &requests_.emplace_back(Request{std::move(deformation)});
    plan(meshes_[mesh], requests_.back());
  }
  return known->parts;
}

void Meshes::plan(const Json& mesh, Request& request) {
  std::vector<double>& weights = request.deformation.morph_weights;
  if (weights.empty()) weights = mesh["weights"].numbers();
  storage_.budget().spend(weights.size() * sizeof(Json));
  while (!weights.empty() && weights.back() == 0) weights.pop_back();
  const bool is_deformed = request.deformation.skin || !weights.empty();

  const std::vector<Json> primitives = mesh["primitives"].items();
  request.parts.reserve(primitives.size());  // Jobs point at them.
  for (const Json& primitive : primitives) {
    storage_.budget().spend(sizeof(Job) + sizeof(Mesh) + primitive["targets"].size() * sizeof(Json));
    if (!primitive["attributes"]["POSITION"]) {
      warnings_.add("invalid_part", "left out a primitive with no positions from {}", mesh.place());
      continue;
    }
    const Surface& surface = materials_.surface(primitive);
    const size_t job = is_deformed
                           ? jobs_.size()
                           : undeformed_jobs_.try_emplace(key_of(primitive, surface), jobs_.size()).first->second;
    if (job == jobs_.size()) jobs_.push_back({primitive, &surface, &request.deformation});
    jobs_[job].users.push_back(&request.parts.emplace_back(Part{.material = surface.material}));
  }
}

void Meshes::decode() {
  parallel_for(jobs_.size(), [&](size_t i) {
    Job& job = jobs_[i];
    const MeshPtr mesh = read_primitive(job.primitive, *job.surface, *job.deformation, storage_, job.warnings);
    for (Part* part : job.users) part->mesh = mesh;
  });
  for (const Job& job : jobs_) warnings_.add(job.warnings);
}

}  // namespace farframe::gltf
