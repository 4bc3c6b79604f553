// A packet of points that rays leave from, with one to a lane. It follows lane_sampling.h.
#if defined(FARFRAME_LANE_POINTS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FARFRAME_LANE_POINTS_H
#undef FARFRAME_LANE_POINTS_H
#else
#define FARFRAME_LANE_POINTS_H
#endif

#include "renderer/cpu/trace/denoise.h"
#include "renderer/cpu/trace/light_paths.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE::glsl {

struct Rays {
  vec3 origin, direction;
  Mask is_cast;
};

// A ray's seed comes from its own direction, so that it does not depend on what its neighbours cast.
HWY_INLINE RayPacket packet_of(const Rays& rays, real length, bool is_coherent) {
  RayPacket packet;
  packet.size = width;
  packet.is_coherent = is_coherent;
  const auto put = [](auto& columns, const vec3& values) {
    write(columns[0].data(), values.x.lanes);
    write(columns[1].data(), values.y.lanes);
    write(columns[2].data(), values.z.lanes);
  };
  put(packet.origins, rays.origin);
  put(packet.directions, rays.direction);
  write(packet.lengths.data(), select(rays.is_cast, length, 0.f).lanes);
  write(packet.seeds.data(), Mask(scrambled(Words(rays.origin.x.lanes) ^ Words(rays.direction.x.lanes) * 0x9e3779b1u ^
                                            Words(rays.origin.y.lanes) * 0x27d4eb2fu)));
  return packet;
}

// What a pixel spans at a place.
HWY_INLINE real pixel_at(const View& view, const vec3& position) {
  return (view.perspective ? abs(position.z) : 1.f) * (1 / view.focal.x);
}

// How far from a surface its rays start. A point that stands for several triangles can lie a little under them.
HWY_INLINE real clearance_at(const View& view, const vec3& position) {
  const real size = pixel_at(view, position);
  return max(0.3f * size, min(7e-7f * view.far, 20.f * size + 2e-6f));
}

// How far a ray of ambient occlusion looks, given a number from 0 to 1. With no limit, the inside of a room would be
// black. Few look the whole way, so that the shade has no edge.
HWY_INLINE real occlusion_reach(const View& view, real pixel, real u) {
  return pixel * (0.4f * static_cast<float>(view.height)) * sqrt(u);
}

struct Hits {
  PacketHits each;
  Mask is_hit;
  real distance;
  vec3 position;
};

// One of the samples that each point takes.
struct Sample {
  vec2 u;
  real third;   // A third number, as evenly spread against the other two.
  vec2 onward;  // Two more, for a second turn on the ray's way (Roberts's R2 sequence).
  real share;
  Mask is_taken;
  int round;
};

class PathVertices {
 public:
  // The last point fills any lanes that are left.
  HWY_INLINE PathVertices(LightPaths& paths, const LightPaths::Job& job, size_t first)
      : frame(paths.tracing().table.frame()),
        material(frame.groups[job.list.group].material),
        paths_(paths),
        rounds_(job.rounds),
        is_seen_by_camera_(job.patterns != nullptr) {
    uint32_t indices[width];
    int patterns[width];
    for (size_t lane = 0; lane < width; ++lane) {
      indices[lane] = job.indices[std::min(first + lane, job.indices.size() - 1)];
      sums_[lane] = &job.list.attributes[job.attribute][indices[lane]];
      patterns[lane] = is_seen_by_camera_ ? job.patterns[indices[lane]] : 0;
    }
    patterns_ = read<Mask>(patterns);
    is_present = counting() < static_cast<float>(job.indices.size() - first);
    const auto each = [&](const Buffer<glm::vec4>& values) {
      return gather([&](size_t lane) { return &values[indices[lane]]; });
    };
    const Vectors4 place = each(job.list.attributes[position_attribute]), lobe = each(job.list.shaded);
    smooth_normal = normalize(each(job.list.attributes[normal_attribute]).xyz);
    normal = lobe.xyz;
    roughness = lobe.w;
    if (is_seen_by_camera_) {
      to_eye = frame.list.view.perspective ? -normalize(place.xyz) : vec3(0.f, 0.f, 1.f);
      importance = is_supersampled() ? 0.25f : 1.f;
    } else {
      const Vectors4 eye = each(job.list.attributes[eye_attribute]);
      to_eye = eye.xyz;
      importance = eye.w;
    }
    pixel = pixel_at(frame.list.view, place.xyz);
    const real clearance = clearance_at(frame.list.view, place.xyz);
    above = vec3(place.xyz) + smooth_normal * (clearance + place.w);
    below = vec3(place.xyz) - smooth_normal * clearance;
    seeds_ = Words(place.xyz.x) * 0x9e3779b1u ^ Words(place.xyz.y) * 0x27d4eb2fu ^ Words(to_eye.z.lanes);
    seeds_ = scrambled(seeds_ + static_cast<uint32_t>(job.attribute * Rounds::count + rounds_.first));
  }

  // The camera's own points share out one even spread with their neighbours, `shared` samples to each, which is 1 or a
  // multiple of the rounds. Later points take one at random, or up to `alone` if they are seen plainly, as through
  // clear glass. A spread that is `jittered` leaves fine noise, where a regular one would leave faint copies of an
  // edge.
  template <class Use>
  HWY_INLINE void for_each_sample(real shared, real alone, bool is_jittered, const Use& use) {
    const real count = is_seen_by_camera_ ? shared : max(floor(importance * alone), 1.f);
    const real spread = is_seen_by_camera_ ? count * static_cast<float>(denoise_patterns) : count;
    const int most = -lowest(-whole(count.lanes) & is_present);
    // Each call starts from a seed of its own, however many samples the other lanes took in the last.
    const Words seeds = seeds_ = scrambled(seeds_ + 1);
    const auto random = [&](int number) { return fraction_of(scrambled(seeds + number * 0x9e3779b9u)); };
    const vec2 shift = is_seen_by_camera_ ? vec2{0.f, 0.f} : vec2{random(-1) / count, random(-2)};
    const vec2 onward = is_seen_by_camera_ ? vec2{0.5f, 0.5f} : vec2{random(-3), random(-4)};
    const real share = static_cast<float>(Rounds::count) / (count * static_cast<float>(rounds_.end));
    for (int i = 0; i < most; ++i) {
      const int round = i % Rounds::count;
      if (round < rounds_.first || round >= rounds_.end) continue;
      // Four tiles side by side take different samples in the first round, so that it misses nothing.
      const Mask pattern = patterns_ & (denoise_patterns - 1), turn = (pattern + (patterns_ >> 4) + round) & 3;
      const Mask index = is_seen_by_camera_ ? (i - round + turn) * denoise_patterns + pattern : Mask{} + i;
      vec2 u = lattice_point(index, spread) + shift;
      if (is_jittered && is_seen_by_camera_)
        u = u + vec2{(random(2 * i) - 0.5f) / spread, random(2 * i + 1) * inversesqrt(spread)};
      use(Sample{{fract(u.x), fract(u.y)},
                 third_coordinate(index, shift.y),
                 {fract(to_floats(index) * 0.7548777f + onward.x), fract(to_floats(index) * 0.5698403f + onward.y)},
                 share,
                 is_present & (count > static_cast<float>(i)),
                 round});
    }
  }

  HWY_NOINLINE real transmittance(const Rays& rays, real length, Glass glass) {
    return read(paths_.tracing().scene.transmittance(packet_of(rays, length, is_coherent(rays)), glass).data());
  }

  HWY_NOINLINE Hits nearest(const Rays& rays) {
    Hits hits{paths_.tracing().scene.nearest(packet_of(rays, INFINITY, is_coherent(rays)))};
    hits.is_hit = read<Mask>(hits.each.ids.data()) != 0;
    hits.distance = select(hits.is_hit, read(hits.each.distances.data()), 0.f);
    hits.position = rays.origin + rays.direction * hits.distance;
    return hits;
  }

  // Has the light from the hits in some lanes added to their points. `spread` is how wide a ray grows over a unit of
  // length. An importance below 0 is for a scattered ray.
  HWY_NOINLINE void follow(const Rays& rays, const Hits& hits, Mask which, real spread, real new_importance,
                           const vec3& weight, real brightest) {
    const real ray_width = pixel_at(frame.list.view, hits.position) + spread * hits.distance;
    for_each_lane(which & hits.is_hit, [&](size_t lane) {
      paths_.found(new_importance.lanes[lane] < 0)
          .add({hits.each.ids[lane], in_lane(hits.position, lane), in_lane(rays.direction, lane), ray_width.lanes[lane],
                is_scattered() ? -1 : new_importance.lanes[lane]},
               {sums_[lane], in_lane(weight, lane), brightest.lanes[lane]});
    });
  }
  // The same for the environment.
  HWY_NOINLINE void follow_to_sky(const vec3& direction, Mask which, real blur, const vec3& weight, real aimed = 0.f,
                                  bool is_luminance = false) {
    for_each_lane(which, [&](size_t lane) {
      paths_.found(false).add_sky(in_lane(direction, lane), blur.lanes[lane],
                                  {sums_[lane], in_lane(weight, lane), INFINITY, aimed.lanes[lane], is_luminance});
    });
  }

  HWY_INLINE void add(int channel, real values) const {
    for_each_lane(is_present, [&](size_t lane) { (*sums_[lane])[channel] += values.lanes[lane]; });
  }

  HWY_INLINE void add(const vec3& light) const {
    for_each_lane(is_present, [&](size_t lane) { *sums_[lane] += glm::vec4(in_lane(light, lane), 0); });
  }

  // Little of the light on glass is scattered, so it needs few of the samples that a matte surface would take.
  float samples_alone(float for_matte) const { return for_matte * (1 - 0.75f * material.transmission); }

  // For rays that leave by the far side.
  HWY_INLINE void turn_over() {
    std::swap(above, below);
    normal = -normal;
  }

  bool is_supersampled() const { return farframe::is_supersampled(frame); }
  bool is_seen_by_camera() const { return is_seen_by_camera_; }
  int rays_from_camera() const { return paths_.depth().rays; }
  bool is_scattered() const { return paths_.depth().bounces > 0; }
  const Tracing& tracing() const { return paths_.tracing(); }

  const Frame& frame;
  const Material& material;
  vec3 above, below;  // Where rays start, on the side that is seen and on the other.
  vec3 smooth_normal, normal, to_eye;
  real roughness;
  real pixel;       // What one spans there.
  real importance;  // As in eye_attribute. It decides how many rays leave.
  Mask is_present;

 private:
  HWY_INLINE bool is_coherent(const Rays& rays) const {
    if (bits(rays.is_cast) == 0 || is_scattered()) return false;
    const size_t first = std::countr_zero(bits(rays.is_cast));
    const vec3 apart = rays.origin - vec3(in_lane(rays.origin, first));
    const real most = 20.f * pixel;
    return bits(rays.is_cast & ((dot(rays.direction, in_lane(rays.direction, first)) < 0.97f) |
                                (dot(apart, apart) > most * most))) == 0;
  }

  LightPaths& paths_;
  Rounds rounds_;
  bool is_seen_by_camera_;
  Mask patterns_;
  Words seeds_;
  glm::vec4* sums_[width];
};

}  // namespace farframe::HWY_NAMESPACE::glsl
HWY_AFTER_NAMESPACE();

#endif
