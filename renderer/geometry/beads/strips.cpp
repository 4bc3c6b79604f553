#include "renderer/geometry/beads/strips.h"

namespace farframe {
namespace {

using Shape = BeadSide::Shape;

// A cut across the bead at one end of a span.
struct Joint {
  glm::vec3 point;
  glm::vec2 across;  // To the right. At a bend it is longer than 1, as a mitre is.
  glm::vec2 normal;  // Of the right side.
  glm::vec2 bead;
  bool is_smooth = false;  // The spans that meet here share their vertices.
  bool is_open = false;    // The bead ends here, or turns too sharply for a mitre.
};

class StripMaker {
 public:
  StripMaker(const Mesh& toolpath, const BeadDetail& detail, float tolerance, Mesh& surface)
      : toolpath_(toolpath), detail_(detail), tolerance_(tolerance), surface_(surface) {}

  void add(std::span<const Span> spans, std::span<const BeadFaces> faces) {
    for (size_t i = 0; i < spans.size(); ++i) {
      const Span& span = spans[i];
      if (!span.is_seen) {
        ends_ = {};
        continue;
      }
      const bool goes_on = i + 1 < spans.size() && spans[i + 1].is_joined;
      length_ = span.length;
      if (!toolpath_.colors.empty()) color_ = color_of(span);
      joints_ = {joint_of(span, 0, span.is_joined ? &spans[i - 1] : nullptr),
                 joint_of(span, 1, goes_on ? &spans[i + 1] : nullptr)};
      const std::array<End, 4> before = std::exchange(ends_, {});
      const BeadFaces& own = faces[i];
      for (size_t side = 0; side < 2; ++side) {
        const BeadSide* next = joints_[1].is_smooth && spans[i + 1].is_seen ? &faces[i + 1].sides[side] : nullptr;
        if (own.sides[side].shape != Shape::none) ends_[side] = add_side(side, own.sides[side], next, before[side]);
      }
      if (own.has_top) ends_[2] = add_top(before[2]);
      if (own.has_bottom) ends_[3] = add_bottom(before[3]);
      if (own.sides[0].shape == Shape::none || own.sides[1].shape == Shape::none) continue;
      for (size_t end = 0; end < 2; ++end) {
        if (joints_[end].is_open) add_cap(joints_[end], end == 0 ? -1.f : 1.f);
      }
    }
  }

 private:
  // The vertices at which a strip stopped, for the next span to go on from.
  struct End {
    Shape shape = Shape::none;
    uint32_t first = 0;
  };

  const Color& color_of(const Span& span) const {
    return toolpath_.colors[toolpath_.vertex_at(size_t{2} * span.lines.first + 1)];
  }

  Joint joint_of(const Span& span, int end, const Span* other) const {
    const glm::vec2 direction = span.direction();
    Joint joint{end == 0 ? span.from : span.to, right_of(direction), right_of(direction), span.bead};
    const float cosine = other ? dot(direction, other->direction()) : -1;
    if (cosine < -0.2f) {
      joint.is_open = true;
      joint.point += glm::vec3(direction * (span.bead.x * (end == 0 ? -0.4f : 0.4f)), 0);
    } else {
      joint.across = right_of(direction + other->direction()) / (1 + cosine);
      // Lines are part of a curve if one through their ends would lie close to them.
      const float bulge = std::max(span.length, other->length) * std::sqrt(std::max(0.f, 2 - 2 * cosine)) / 8;
      joint.is_smooth = cosine > 0.75f && bulge < 2 * tolerance_ + 0.1f * std::min(span.bead.x, other->bead.x) &&
                        std::abs(span.bead.y - other->bead.y) < same_height &&
                        (toolpath_.colors.empty() || color_of(span) == color_of(*other));
    }
    if (joint.is_smooth) {
      joint.normal = normalize(joint.across);
      joint.bead = (span.bead + other->bead) / 2.f;
    }
    // Where single beads can't be made out, hairline gaps between them would glitter.
    if (detail_.top_relief == 0) joint.bead.x = 1.06f * joint.bead.x + tolerance_;
    return joint;
  }

  // A bead is really rounded only when it is large in the picture. Until then its normals are enough.
  bool is_rounded() const { return detail_.wall_relief == 1; }
  float inset(const Joint& joint) const { return is_rounded() ? 0.1f * std::min(joint.bead.x, joint.bead.y) : 0; }
  // The top slopes down a little to each side, so that neighbours which overlap meet in a clean line.
  float shoulder(const Joint& joint) const { return detail_.top_relief > 0 ? 0.05f * joint.bead.y : 0; }
  float base(const Joint& joint) const {
    const bool is_on_bed = joint.point.z - joint.bead.y < same_height;
    return joint.bead.y + (is_on_bed ? 0 : shoulder(joint));
  }

  void add_vertex(const Joint& joint, float right, float down, const glm::vec3& normal) {
    surface_.positions.push_back(joint.point + glm::vec3(joint.across * right, -down));
    surface_.normals.push_back(normal);
    if (!toolpath_.colors.empty()) surface_.colors.push_back(color_);
  }

  uint32_t next_vertex() const { return static_cast<uint32_t>(surface_.positions.size()); }

  void add_quad(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    for (const uint32_t vertex : {a, b, c, a, c, d}) surface_.indices.push_back(vertex);
  }

  // `add_row` adds the vertices at one end. They run counter-clockwise as seen from behind, unless `is_mirrored`.
  template <class AddRow>
  End add_strip(Shape shape, End before, bool may_share, bool is_mirrored, const AddRow& add_row) {
    const bool shares = may_share && before.shape == shape;
    const uint32_t from = shares ? before.first : next_vertex();
    if (!shares) add_row(0);
    const uint32_t to = next_vertex();
    add_row(1);
    const uint32_t a = is_mirrored ? to : from, b = is_mirrored ? from : to;
    for (uint32_t i = 0; to + i + 1 < next_vertex(); ++i) add_quad(a + i, b + i, b + i + 1, a + i + 1);
    return {shape, to};
  }

  End add_side(size_t side, const BeadSide& own, const BeadSide* next, End before) {
    const float sign = side == 0 ? 1 : -1;
    return add_strip(own.shape, before, joints_[0].is_smooth, side == 1, [&](size_t end) {
      const Joint& joint = joints_[end];
      const float half = joint.bead.x / 2, edge = sign * (half - inset(joint));
      const glm::vec2 outward = sign * joint.normal;
      if (detail_.wall_relief > 0) {
        const float tilt = 0.9f * detail_.wall_relief;
        add_vertex(joint, edge, base(joint), normalize(glm::vec3(outward, -tilt)));
        if (is_rounded()) add_vertex(joint, sign * half, (base(joint) + shoulder(joint)) / 2, glm::vec3(outward, 0));
        return add_vertex(joint, edge, shoulder(joint), normalize(glm::vec3(outward, tilt)));
      }
      BeadSide::Slope slope = own.slopes[end];
      if (end == 1 && next && next->shape == own.shape) {
        const BeadSide::Slope& other = next->slopes[0];
        slope = {(slope.lean + other.lean) / 2, (slope.upper + other.upper) / 2.f, (slope.lower + other.lower) / 2.f};
      }
      // At a corner, a ramp that is much wider than it is long would stick out sideways.
      const float widest = joint.is_smooth ? 2 * joint.bead.x + 3 * length_ : 2 * joint.bead.x + length_ / 4;
      slope.upper.x = std::min(slope.upper.x, widest);
      slope.lower.x = std::min(slope.lower.x, widest);
      const glm::vec3 normal = normalize(glm::vec3(outward, slope.lean));
      add_vertex(joint, edge - sign * slope.lower.x, base(joint) + slope.lower.y, normal);
      if (own.shape == Shape::overhanging) add_vertex(joint, edge, base(joint), normal);
      add_vertex(joint, edge, shoulder(joint), normal);
      if (own.shape != Shape::riser) add_vertex(joint, edge - sign * slope.upper.x, -slope.upper.y, normal);
    });
  }

  End add_top(End before) {
    const float tilt = 0.45f * detail_.top_relief;
    return add_strip(Shape::riser, before, joints_[0].is_smooth, false, [&](size_t end) {
      const Joint& joint = joints_[end];
      const float edge = joint.bead.x / 2 - inset(joint);
      add_vertex(joint, edge, shoulder(joint), normalize(glm::vec3(tilt * joint.normal, 1)));
      if (tilt > 0) add_vertex(joint, 0, 0, {0, 0, 1});
      add_vertex(joint, -edge, shoulder(joint), normalize(glm::vec3(-tilt * joint.normal, 1)));
    });
  }

  End add_bottom(End before) {
    return add_strip(Shape::riser, before, joints_[0].is_smooth, false, [&](size_t end) {
      const Joint& joint = joints_[end];
      for (const float sign : {-1.f, 1.f})
        add_vertex(joint, sign * (joint.bead.x / 2 - inset(joint)), base(joint), {0, 0, -1});
    });
  }

  // `sign` is 1 at the end of a span, and -1 at its start.
  void add_cap(const Joint& joint, float sign) {
    const glm::vec3 normal(-sign * right_of(joint.normal), 0);
    const float edge = sign * (joint.bead.x / 2 - inset(joint));
    const uint32_t first = next_vertex();
    for (const float right : {edge, -edge}) {
      add_vertex(joint, right, base(joint), normal);
      add_vertex(joint, right, shoulder(joint), normal);
    }
    add_quad(first, first + 2, first + 3, first + 1);
  }

  const Mesh& toolpath_;
  const BeadDetail& detail_;
  float tolerance_;
  Mesh& surface_;
  // Of the span at hand.
  std::array<Joint, 2> joints_{};
  float length_ = 0;
  Color color_{1};
  std::array<End, 4> ends_{};  // Its right side, left side, top and bottom.
};

}  // namespace

void add_strips(const Mesh& toolpath, std::span<const Span> spans, std::span<const BeadFaces> faces,
                const BeadDetail& detail, float tolerance, Mesh& surface) {
  StripMaker(toolpath, detail, tolerance, surface).add(spans, faces);
}

}  // namespace farframe
