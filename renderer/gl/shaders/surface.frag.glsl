// Makes a point of a fragment, and shades it. The fragment reads its whole triangle from the mesh's block and meets it
// with a ray, as Fragments does in renderer/cpu/gather. Interpolated varyings could not give it the triangle's own
// normal and tangent exactly, nor normals that differ at the corners of one vertex.

layout(std140, binding = placements_binding) readonly buffer PlacementsBlock {
  Placement placements[];
};
layout(std430, binding = mesh_binding) readonly buffer MeshBlock {
  uint words[];
};

flat in uint placement_number;
layout(location = 0) out vec4 shaded;

vec2 vec2_at(uint word) {
  return uintBitsToFloat(uvec2(words[word], words[word + 1u]));
}
vec3 vec3_at(uint word) {
  return vec3(vec2_at(word), uintBitsToFloat(words[word + 2u]));
}
vec4 vec4_at(uint word) {
  return vec4(vec2_at(word), vec2_at(word + 2u));
}

vec3 unit_or(vec3 vector, vec3 otherwise) {
  float squared = dot(vector, vector);
  return squared > 1e-36 ? vector * inversesqrt(squared) : otherwise;
}

float sign_or_one(float value) {
  return value < 0.0 ? -1.0 : 1.0;
}

// The middle of the samples that the triangle covers, which lies inside it.
vec2 fragment_place() {
  vec4 covered = vec4(notEqual(ivec4(gl_SampleMaskIn[0]) & ivec4(1, 2, 4, 8), ivec4(0)));
  vec2 middle = vec2(dot(covered, tile.sample_xs), dot(covered, tile.sample_ys)) / max(dot(covered, covered), 1.0);
  return floor(gl_FragCoord.xy) + (tile.samples == 1 ? vec2(0.5) : middle);
}

// A triangle in view space, where a ray meets it.
struct Meeting {
  uvec3 corners;   // Their numbers in the mesh,
  uvec3 vertices;  // and their vertices'.
  vec3 edges[2];   // From the first corner.
  vec3 facing;     // Its unit normal.
  float side;      // 1 if that faces the ray, else -1.
  vec3 position;
  // The second and third corners' weights, and how they change for a pixel right and for one down.
  vec2 weights;
  vec2 right;
  vec2 down;
};

Meeting meet_triangle(Placement placed, vec2 place) {
  Meeting m;
  m.corners = 3u * uint(gl_PrimitiveID) + uvec3(0, 1, 2);
  m.vertices = m.corners;
  if (placed.arrays.indices != 0u) {
    uvec3 at = placed.arrays.indices + m.corners;
    m.vertices = uvec3(words[at.x], words[at.y], words[at.z]);
  }
  mat3 linear = mat3(placed.x_axis, placed.y_axis, placed.z_axis);
  uvec3 at = placed.arrays.positions + 3u * m.vertices;
  // Vertices far from the origin must be subtracted before they are turned.
  precise vec3 start = vec3_at(at.x), from_pivot = start - placed.pivot;
  precise vec3 first_edge = vec3_at(at.y) - start, second_edge = vec3_at(at.z) - start;
  vec3 corner = linear * from_pivot + placed.offset;
  m.edges[0] = linear * first_edge;
  m.edges[1] = linear * second_edge;
  vec3 area = cross(m.edges[0], m.edges[1]);
  float per_area = dot(area, area) > 1e-36 ? inversesqrt(dot(area, area)) : 0.0;
  m.facing = per_area > 0.0 ? area * per_area : vec3(0.0, 0.0, 1.0);

  vec2 across = unproject(place, tile.focal);
  vec3 origin = vec3(is_in_perspective() ? vec2(0.0) : across, 0.0), ray = vec3(across - origin.xy, -1.0);
  float approach = dot(m.facing, ray);
  m.side = sign_or_one(-approach);
  // A triangle seen edge on gives a wild depth, which this turns into one of its own.
  float depth = clamp(dot(m.facing, corner - origin) * -m.side / max(abs(approach), 1e-20),
                      -corner.z - max(max(m.edges[0].z, m.edges[1].z), 0.0),
                      -corner.z - min(min(m.edges[0].z, m.edges[1].z), 0.0));
  m.position = origin + ray * depth;

  mat2x3 to_weights = mat2x3(cross(m.edges[1], m.facing), cross(m.facing, m.edges[0])) * per_area;
  m.weights = clamp((m.position - corner) * to_weights, 0.0, 1.0);
  // A ray that moves sideways leaves the triangle's plane, and its point slides along it to get back.
  vec3 slide = abs(approach) > 1e-4 ? ray / approach : vec3(0.0);
  vec2 pixel = (is_in_perspective() ? depth : 1.0) / tile.focal;
  m.right = (vec3(1.0, 0.0, 0.0) - slide * m.facing.x) * to_weights * pixel.x;
  m.down = (vec3(0.0, 1.0, 0.0) - slide * m.facing.y) * to_weights * pixel.y;
  return m;
}

// Two triangles that share a pixel would blur a sharp texture along their edge, if each read it at its own centroid. So
// one that holds the pixel's centre, or all but, reads it there.
void prefer_centre(inout Meeting m, vec2 to_centre) {
  vec2 weights = m.weights + m.right * to_centre.x + m.down * to_centre.y;
  vec3 three = vec3(weights, 1.0 - weights.x - weights.y);
  vec3 slack = 0.02 * (abs(vec3(m.right, m.right.x + m.right.y)) + abs(vec3(m.down, m.down.x + m.down.y)));
  if (all(greaterThanEqual(three, -slack))) m.weights = weights;
}

vec4 blend_vec4s(uint array, Meeting m) {
  uvec3 at = array + 4u * m.vertices;
  vec4 first = vec4_at(at.x);
  return first + mat2x4(vec4_at(at.y) - first, vec4_at(at.z) - first) * m.weights;
}

// On the side that is seen, so that back faces, inverted normals and mixed winding all shade alike. In w, -1 if that
// took turning it over, else 1.
vec4 seen_normal(Placement placed, Meeting m) {
  MeshArrays arrays = placed.arrays;
  if (arrays.normals == 0u && arrays.corner_normals == 0u) return vec4(m.facing, 1.0) * m.side;
  uvec3 at = arrays.normals != 0u ? arrays.normals + 3u * m.vertices : arrays.corner_normals + 3u * m.corners;
  vec3 none = vec3(0.0);
  vec3 a = unit_or(vec3_at(at.x), none), b = unit_or(vec3_at(at.y), none), c = unit_or(vec3_at(at.z), none);
  mat3 turn = mat3(placed.normal_x_axis, placed.normal_y_axis, placed.normal_z_axis);
  float side = m.side * sign_or_one(dot(turn * (a + b + c), m.facing));
  return vec4(unit_or(turn * (a + mat2x3(b - a, c - a) * m.weights), m.facing), 1.0) * side;
}

// `along_edges` is how the coordinates change along each edge.
vec4 uv_attribute_of(uint array, Meeting m, out mat2 along_edges) {
  along_edges = mat2(0.0);
  if (array == 0u) return vec4(0.0);
  uvec3 at = array + 2u * m.vertices;
  vec2 first = vec2_at(at.x);
  along_edges = mat2(vec2_at(at.y) - first, vec2_at(at.z) - first);
  vec4 uv = vec4(first + along_edges * m.weights, max(abs(along_edges * m.right), abs(along_edges * m.down)));
  return mix(vec4(0.0), uv, lessThan(abs(uv), vec4(3e38)));
}

vec4 tangent_attribute_of(Placement placed, Meeting m, vec4 normal, mat2 uv_along_edges) {
  mat2 uv = uv_along_edges;
  float turn = sign_or_one(determinant(uv)) * normal.w;
  vec3 along_u = unit_or((m.edges[0] * uv[1].y - m.edges[1] * uv[0].y) * turn, vec3(0.0));
  vec3 along_v = (m.edges[1] * uv[0].x - m.edges[0] * uv[1].x) * turn;
  vec4 own = vec4(along_u, sign_or_one(dot(cross(normal.xyz, along_u), along_v)));
  if (placed.arrays.tangents == 0u) return own;

  mat3 linear = mat3(placed.x_axis, placed.y_axis, placed.z_axis);
  vec4 listed = blend_vec4s(placed.arrays.tangents, m) * normal.w;
  vec3 along = unit_or(linear * listed.xyz, vec3(0.0));
  if (placed.has_made_tangents == 0u && along != vec3(0.0))
    return vec4(along, sign_or_one(listed.w * determinant(linear)));
  // Where mirrored UVs meet, the tangents around a vertex cancel out, and the triangle's own is better.
  return dot(along, along_u) > 0.707 ? vec4(along, own.w) : own;
}

void main() {
  Placement placed = placements[placement_number];
  vec2 place = fragment_place();
  Meeting m = meet_triangle(placed, place);
#ifndef IS_MASKED
  // A mask is cut at the centroid, as on the CPU.
  prefer_centre(m, floor(gl_FragCoord.xy) + 0.5 - place);
#endif
  point_group = placed.group;
  point_position = vec4(m.position, 0.0);
  point_normal = seen_normal(placed, m);
  point_color = placed.tint;
  if (has(point_colors_feature) && placed.arrays.colors != 0u) point_color *= blend_vec4s(placed.arrays.colors, m);
  mat2 uv0_along_edges, uv1_along_edges;
  point_uv0 = uv_attribute_of(placed.arrays.uv0, m, uv0_along_edges);
  point_uv1 = uv_attribute_of(placed.arrays.uv1, m, uv1_along_edges);
  point_tangent = vec4(0.0);
  if (has(tangents_feature))
    point_tangent = tangent_attribute_of(placed, m, point_normal, placed.tangent_uv_set == 0u ? uv0_along_edges : uv1_along_edges);
  shaded = shade_point();
  // A program that can discard loses the early depth test, so only those of masks can.
#ifdef IS_MASKED
  if (shaded.w == 0.0) discard;
#endif
  shaded.w = material.darkens_in_cavities != 0u ? 1.0 : -1.0;
}
