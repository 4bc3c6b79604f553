#pragma once

#include "renderer/cpu/trace/ray_caster.h"

namespace farframe {

// Which traced attributes a look's points get. `depth` counts the rays between them and the camera.
std::vector<Attribute> traced_attributes(const Frame& frame, const Look& look, int depth);

// Casts the rays for some points. What needs only a yes or no is written at once. A ray that finds light makes a new
// point, whose radiance is added once it has been shaded.
class LightPaths {
 public:
  LightPaths(const Frame& frame, const RayCaster& caster, int depth);

  // `probes` holds each point's shading normal and roughness.
  void trace(PointList& list, const glm::vec4* probes, size_t begin, size_t end);
  std::vector<PointList>& found() { return found_.lists(); }
  void add_found_light() const;

 private:
  struct Site;
  struct Link {
    glm::vec4* sum;
    glm::vec3 weight;
    float brightest;
    PointLists::Place point;
  };

  struct Pending {
    RayCaster::Hit hit;
    float importance;
    Link link;
  };

  void follow(const RayCaster::Hit& hit, float importance, const Link& link);
  void describe_pending();
  template <class Sample>
  void for_each_sample(Site& site, int count, const Sample& sample) const;
  template <class Sample>
  float average(Site& site, int count, const Sample& sample) const;
  float sees_light(Site& site, const glm::vec4& light, float radius) const;
  void trace_shadows(Site& site, PointList& list, size_t index) const;
  glm::vec3 toward_light(const glm::vec3& normal, const glm::vec2& u) const;
  void trace_surroundings(Site& site, glm::vec4& result);
  void trace_reflection(Site& site, const glm::vec3& normal, float roughness, glm::vec4& result);
  void trace_transmission(Site& site, glm::vec4& result);
  void cross_volume(Site& site, Ray ray, glm::vec3 weight, glm::vec4& result);
  void look_through(const Site& site, const Ray& ray, const std::optional<RayCaster::Hit>& hit, const glm::vec3& weight,
                    glm::vec4& result);

  const Frame& frame_;
  const RayCaster& caster_;
  int depth_;
  std::vector<std::pair<glm::vec4, float>> lights_;  // A position and 1 or a direction and 0, and an angular radius.
  PointLists found_;
  std::vector<Link> links_;
  std::vector<Pending> pending_;  // Hits that wait to become points, a batch at a time.
};

}  // namespace farframe
