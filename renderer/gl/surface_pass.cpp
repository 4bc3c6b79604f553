#include "renderer/gl/surface_pass.h"

#include "renderer/plan/frustum.h"

namespace farframe::gl {
namespace {

enum VertexBinding : GLuint { positions_binding, instances_binding, sections_binding };

// Some instances of one mesh, as glMultiDrawElementsIndirect reads them. glMultiDrawArraysIndirect reads only the
// first four numbers, and takes the fourth for the first instance.
struct Command {
  uint corner_count, instance_count, first_corner, base_vertex, first_instance;
};

// No driver wants a range of uniforms aligned more than this.
struct alignas(256) MaterialRange {
  MaterialState state;
};

Command command_for(const Mesh& mesh, const MeshArrays& arrays, uint first_instance) {
  const auto corners = static_cast<uint>(mesh.corner_count());
  const uint first_vertex = arrays.positions / 3;
  return mesh.indices.empty() ? Command{corners, 0, first_vertex, first_instance, 0}
                              : Command{corners, 0, arrays.indices, first_vertex, first_instance};
}

Placement placement_of(const Frame& frame, uint32_t index, const MeshArrays& arrays, uint number) {
  const Drawable& drawable = frame.list.drawables[index];
  const Surface& surface = frame.surfaces[index];
  return {.x_axis = drawable.linear[0],
          .number = number,
          .y_axis = drawable.linear[1],
          .group = surface.group,
          .z_axis = drawable.linear[2],
          .tangent_uv_set = static_cast<uint>(frame.groups[surface.group].tangent_uv_set.value_or(0)),
          .pivot = drawable.pivot,
          .has_made_tangents = surface.made_tangents != nullptr,
          .offset = drawable.offset,
          .normal_x_axis = surface.normal_matrix[0],
          .normal_y_axis = surface.normal_matrix[1],
          .normal_z_axis = surface.normal_matrix[2],
          .tint = surface.tint,
          .arrays = arrays};
}

// A drawable's, and planes that leave everything in place of those that it lacks.
using Planes = std::array<glm::vec4, Section::most>;

Planes planes_of(const Drawable& drawable) {
  Planes planes;
  planes.fill({0, 0, 0, 1});
  std::ranges::copy(drawable.sections, planes.begin());
  return planes;
}

void set_enabled(GLenum feature, bool is_enabled) {
  (is_enabled ? glEnable : glDisable)(feature);
}

// GL's unit of depth is the last bit of the float that holds it, which is 2^-23 or 2^-24 of its value. An orthographic
// depth runs from 1 down to 1/2 between the planes, and its bias is a share of view space's unit.
float back_face_units(const View& view) {
  constexpr float units = back_face_bias::fraction_of_depth * (1 << 23), least = 8;
  return view.perspective ? 2 * units : std::max(units / (view.far - view.near), least);
}

}  // namespace

// The commands of one draw call.
struct SurfacePass::Batch {
  DrawState state;
  GLuint block;
  size_t first_command;
  GLsizei command_count = 0;
};

SurfacePass::SurfacePass() {
  // In the order of shaders/surface.vert.glsl.
  constexpr GLuint offsets[] = {0,
                                offsetof(Placement, x_axis),
                                offsetof(Placement, y_axis),
                                offsetof(Placement, z_axis),
                                offsetof(Placement, pivot),
                                offsetof(Placement, offset),
                                offsetof(Placement, number)};
  for (GLuint location = 0; location < std::size(offsets); ++location) {
    glEnableVertexArrayAttrib(vertex_array_, location);
    glVertexArrayAttribBinding(vertex_array_, location, location == 0 ? positions_binding : instances_binding);
    if (offsets[location] == offsetof(Placement, number)) {
      glVertexArrayAttribIFormat(vertex_array_, location, 1, GL_UNSIGNED_INT, offsets[location]);
    } else {
      glVertexArrayAttribFormat(vertex_array_, location, 3, GL_FLOAT, GL_FALSE, offsets[location]);
    }
  }
  for (GLuint i = 0; i < Section::most; ++i) {
    const GLuint location = std::size(offsets) + i;
    glEnableVertexArrayAttrib(vertex_array_, location);
    glVertexArrayAttribBinding(vertex_array_, location, sections_binding);
    glVertexArrayAttribFormat(vertex_array_, location, 4, GL_FLOAT, GL_FALSE, i * sizeof(glm::vec4));
  }
  for (const GLuint binding : {instances_binding, sections_binding})
    glVertexArrayBindingDivisor(vertex_array_, binding, 1);
}

bool SurfacePass::can_hold(const Frame& frame) const {
  for (size_t drawable = 0; drawable < frame.surfaces.size(); ++drawable) {
    if (!meshes_.can_hold(frame, drawable)) return false;
  }
  return std::max(frame.surfaces.size() * sizeof(Placement), frame.groups.size() * sizeof(Factors)) <=
         most_storage_bytes();
}

std::vector<SurfacePass::Batch> SurfacePass::upload_batches(const Frame& frame, const DrawOrder& order,
                                                            const View& view) {
  const Frustum frustum = make_frustum(view, {-1, -1}, {view.width + 1, view.height + 1});
  std::vector<uint32_t> drawables;
  std::vector<DrawState> states;
  for (const auto& [index, state] : order.entries) {
    const Drawable& drawable = frame.list.drawables[index];
    if (BoxCuller(frustum, drawable).is_outside(drawable.mesh->bounds)) continue;
    drawables.push_back(index);
    states.push_back(state);
  }
  const std::vector<DeviceMeshes::Place> places = meshes_.provide(frame, drawables);

  std::vector<Batch> batches;
  std::vector<Command> commands;
  std::vector<Placement> placements;
  std::vector<Planes> planes;
  placements.reserve(drawables.size());
  for (uint i = 0; i < drawables.size(); ++i) {
    const auto& [block, arrays] = places[i];
    const bool starts_batch = i == 0 || states[i] != states[i - 1] || block != places[i - 1].block;
    if (starts_batch) batches.push_back({states[i], block, commands.size()});
    if (starts_batch || arrays.positions != places[i - 1].arrays.positions) {
      commands.push_back(command_for(*frame.list.drawables[drawables[i]].mesh, arrays, i));
      ++batches.back().command_count;
    }
    ++commands.back().instance_count;
    placements.push_back(placement_of(frame, drawables[i], arrays, i));
    if (frame.section_planes) planes.push_back(planes_of(frame.list.drawables[drawables[i]]));
  }
  // With no sections, all the instances read the one entry.
  if (!frame.section_planes) planes.push_back(planes_of({}));
  glVertexArrayVertexBuffer(vertex_array_, sections_binding, sections_.fill(planes), 0,
                            frame.section_planes ? sizeof(Planes) : 0);
  glBindBuffer(GL_DRAW_INDIRECT_BUFFER, commands_.fill(commands));
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, placements_binding, placements_.fill(placements));
  glVertexArrayVertexBuffer(vertex_array_, instances_binding, placements_, 0, sizeof(Placement));
  return batches;
}

void SurfacePass::upload_materials(const Frame& frame, const DrawOrder& order) {
  std::vector<MaterialRange> ranges(order.materials.size());
  for (size_t i = 0; i < ranges.size(); ++i) {
    const ShadingGroup& group = *order.materials[i];
    std::ranges::copy(group.mappings, ranges[i].state.mappings);
    ranges[i].state.features = group.features;
    ranges[i].state.maps = group.maps;
    ranges[i].state.darkens_in_cavities = group.darkens_in_cavities();
  }
  materials_.fill(ranges);
  std::vector<Factors> factors(frame.groups.size());
  std::ranges::transform(frame.groups, factors.begin(), &ShadingGroup::factors);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, factors_binding, factors_.fill(factors));
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, lamps_binding, lamps_.fill(frame.lamps));
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, probes_binding, probes_.fill(frame.probes));
}

void SurfacePass::draw(const Frame& frame, const DrawOrder& order, const View& view, Programs& programs) {
  const std::vector<Batch> batches = upload_batches(frame, order, view);
  upload_materials(frame, order);
  textures_.bind_environment(frame);

  glBindVertexArray(vertex_array_);
  glDepthFunc(GL_GEQUAL);
  for (GLenum i = 0; i < frame.scene.sections.size(); ++i) glEnable(GL_CLIP_DISTANCE0 + i);
  glPolygonOffset(-back_face_bias::pixels_of_slope, -back_face_units(view));
  const RunningQuery counting(any_samples_, GL_ANY_SAMPLES_PASSED);
  std::optional<uint32_t> bound_material;
  for (const Batch& batch : batches) {
    if (const uint32_t material = batch.state.material; std::exchange(bound_material, material) != material) {
      const ShadingGroup& group = *order.materials[material];
      glUseProgram(programs.for_surfaces(frame.features | group.features, group.maps));
      glBindBufferRange(GL_UNIFORM_BUFFER, material_binding, materials_,
                        static_cast<GLintptr>(material * sizeof(MaterialRange)), sizeof(MaterialRange));
      textures_.bind_maps(group);
    }
    glVertexArrayVertexBuffer(vertex_array_, positions_binding, batch.block, 0, sizeof(glm::vec3));
    glVertexArrayElementBuffer(vertex_array_, batch.block);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, mesh_binding, batch.block);
    draw_batch(batch);
  }
  for (const GLenum feature : {GL_DEPTH_TEST, GL_CULL_FACE, GL_POLYGON_OFFSET_FILL}) glDisable(feature);
  for (GLenum i = 0; i < frame.scene.sections.size(); ++i) glDisable(GL_CLIP_DISTANCE0 + i);
  // A vertex array would keep a block alive after it has been dropped.
  glVertexArrayVertexBuffer(vertex_array_, positions_binding, 0, 0, sizeof(glm::vec3));
  glVertexArrayElementBuffer(vertex_array_, 0);
  glBindVertexArray(no_vertices_);
}

bool SurfacePass::drew_anything() const {
  GLuint any_samples = 0;
  glGetQueryObjectuiv(any_samples_, GL_QUERY_RESULT, &any_samples);
  return any_samples != 0;
}

void SurfacePass::draw_batch(const Batch& batch) {
  const DrawState& state = batch.state;
  const auto draw_all_but = [&](Winding culled, bool is_biased) {
    set_enabled(GL_POLYGON_OFFSET_FILL, is_biased);
    set_enabled(GL_CULL_FACE, culled != Winding::none);
    // GL sees the picture upside down, so what it calls the front runs clockwise.
    glCullFace(culled == Winding::clockwise ? GL_FRONT : GL_BACK);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* first = reinterpret_cast<const void*>(batch.first_command * sizeof(Command));
    if (state.is_indexed) {
      glMultiDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_INT, first, batch.command_count, sizeof(Command));
    } else {
      glMultiDrawArraysIndirect(GL_TRIANGLES, first, batch.command_count, sizeof(Command));
    }
  };
  set_enabled(GL_DEPTH_TEST, state.tests_depth);
  if (state.biased == Winding::none) return draw_all_but(state.culled, false);
  // GL has one offset for both sides, so each is drawn by itself. The fronts go first, and hide most of the backs.
  draw_all_but(state.biased, false);
  draw_all_but(state.biased == Winding::clockwise ? Winding::counter_clockwise : Winding::clockwise, true);
}

}  // namespace farframe::gl
