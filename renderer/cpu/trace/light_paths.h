#pragma once

#include "renderer/cpu/trace/ray_caster.h"

namespace farframe {

// Which traced attributes a group's points get. `depth` counts the rays between them and the camera.
std::vector<int> traced_attributes(const Frame& frame, const ShadingGroup& group, int depth);

// One bounce of a wavefront path tracer, for some points. A ray that only asks whether a light or the sky is in sight
// writes its answer at once. A ray that meets a surface can't be shaded here, since shading runs on whole
// lists. So it leaves a new point, and a contribution that says where that point's radiance is to be added.
//
//     points --trace()--> found() --the next bounce, then the shader--> radiances
//        ^                                                                  |
//        +------------------------- add_found_light() ----------------------+
class LightPaths {
 public:
  LightPaths(const Frame& frame, const RayCaster& caster, int depth);

  // `lobes` holds each point's shading normal and roughness.
  void trace(PointList& list, const glm::vec4* lobes, size_t begin, size_t end);
  std::vector<PointList>& found() { return found_.lists(); }
  void add_found_light() const;

 private:
  struct PathVertex;
  struct Contribution {
    glm::vec4* sum;
    glm::vec3 weight;
    float brightest;
    PointLists::Place point;
  };

  struct Pending {
    RayCaster::Hit hit;
    float importance;
    Contribution contribution;
  };

  void follow(const RayCaster::Hit& hit, float importance, const Contribution& contribution);
  void interpolate_pending();
  template <class Sample>
  void for_each_sample(PathVertex& vertex, int count, const Sample& sample) const;
  template <class Sample>
  float average(PathVertex& vertex, int count, const Sample& sample) const;
  float sees_light(PathVertex& vertex, const glm::vec4& light, float radius) const;
  void trace_shadows(PathVertex& vertex, PointList& list, size_t index) const;
  glm::vec3 toward_light(const glm::vec3& normal, const glm::vec2& u) const;
  void trace_surroundings(PathVertex& vertex, glm::vec4& result);
  void trace_reflection(PathVertex& vertex, const glm::vec3& normal, float roughness, glm::vec4& result);
  void trace_transmission(PathVertex& vertex, glm::vec4& result);
  void cross_volume(PathVertex& vertex, Ray ray, glm::vec3 weight, glm::vec4& result);
  void look_through(const PathVertex& vertex, const Ray& ray, const std::optional<RayCaster::Hit>& hit,
                    const glm::vec3& weight, glm::vec4& result);

  const Frame& frame_;
  const RayCaster& caster_;
  int depth_;
  PointLists found_;
  std::vector<Contribution> contributions_;
  std::vector<Pending> pending_;  // Hits that wait to become points, a batch at a time.
};

}  // namespace farframe
