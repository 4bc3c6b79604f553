#pragma once

#include "base/weak_cache.h"
#include "renderer/scene/shot.h"

// How much of a texture's detail a shot can show, judged before anything is decoded or drawn.
namespace farframe {

// Whether a map can make any difference to a material's look.
bool can_show(const Material& material, TextureSlot slot);

// The length, in a mesh's own units, that a pixel covers where an instance of it comes nearest. No pixel covers less
// of it, on a slope, in a mirror or through glass, since a ray's footprint only widens. Empty if it is out of view and
// `is_seen_by_rays` is not set.
std::optional<double> least_pixel_size(const Instance& instance, const View& view, bool is_seen_by_rays);

// Knows how densely the UVs of meshes lie, for as long as those exist.
class UvDensities {
 public:
  // The coarsest mipmap level, up to `most`, that keeps a texture of `size` texels as sharp on a mesh as the whole
  // image would be. `pixel_size` is from least_pixel_size.
  int finest_level(const MeshPtr& mesh, const Texture& texture, TextureSlot slot, glm::ivec2 size, double pixel_size,
                   const View& view, int most);

  void drop_unused() { histograms_.drop_unused(); }

 private:
  // The area of the triangles that have about this density. The unit of length is the longest side of the mesh's box.
  struct Bin {
    float log_density;
    float area;
  };

  struct Measure {
    int uv_set;
    int log_aspect;  // U counts for two to this power times as much as V.
    bool takes_slower;

    bool operator==(const Measure&) const = default;
  };

  static std::vector<Bin> make_histogram(const Mesh& mesh, const Measure& measure);

  WeakCache<Mesh, std::vector<Bin>, Measure> histograms_;
};

}  // namespace farframe
