#pragma once

#include <deque>

#include "renderer/import/gltf/primitive.h"
#include "renderer/scene/node.h"

namespace farframe::gltf {

// Gathers the meshes that a scene uses, and then decodes them side by side, each distinct primitive once.
class Meshes {
 public:
  Meshes(const Json& root, Storage& storage, Materials& materials, Warnings& warnings)
      : meshes_(root["meshes"].items()), storage_(storage), materials_(materials), warnings_(warnings) {}

  size_t size() const { return meshes_.size(); }
  std::string name_of(size_t mesh) const { return std::string(meshes_[mesh]["name"].text("")); }

  // The parts stay at their address, but have no meshes until `decode` has run.
  const std::vector<Part>& request(size_t mesh, Deformation deformation);
  void decode();

 private:
  struct Request {
    Deformation deformation;
    std::vector<Part> parts;
  };
  struct Job {
    Json primitive;
    const Surface* surface;
    const Deformation* deformation;
    Warnings warnings;
    std::vector<Part*> users;
  };

  void plan(const Json& mesh, Request& request);

  std::vector<Json> meshes_;
  std::deque<Request> requests_;
  std::vector<Job> jobs_;
  std::map<std::pair<size_t, std::vector<double>>, const Request*> unskinned_requests_;
  std::map<PrimitiveKey, size_t> undeformed_jobs_;
  Storage& storage_;
  Materials& materials_;
  Warnings& warnings_;
};

}  // namespace farframe::gltf
