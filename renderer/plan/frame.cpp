#include "renderer/plan/frame.h"

#include <deque>

#include "base/limits.h"
#include "base/sampling.h"
#include "renderer/plan/made_attributes.h"
#include "renderer/plan/sections/cap_material.h"
#include "renderer/plan/sections/sectioning.h"
#include "renderer/plan/shading_groups.h"
#include "renderer/plan/shading_inputs.h"
#include "renderer/plan/strokes.h"

namespace farframe {
namespace {

// What decides where a surface is. The exact passes keep only that, and so decode no other textures.
Material stripped(const Material& material) {
  Material copy = material;
  copy.textures = {};
  copy.anisotropy = 0;
  for (const TextureSlot slot : {TextureSlot::color, TextureSlot::opacity}) {
    if (material.alpha_mode != AlphaMode::opaque) copy.texture(slot) = material.texture(slot);
  }
  return copy;
}

struct Item {
  Drawable drawable;
  Surface surface;
  bool is_see_through = false;
  bool tests_depth = true;
};

Drawable place_in_view(const Instance& instance, const glm::dmat4& to_view) {
  const Box<float>& bounds = instance.part->mesh->bounds;
  const bool is_far_off = length(glm::dvec3(bounds.center())) > 8.0 * bounds.longest_side();
  const glm::vec3 pivot = is_far_off ? bounds.center() : glm::vec3(0);
  return {instance.part->mesh, glm::dmat3(to_view), pivot, transform_point(to_view, pivot)};
}

// A camera that circles a one-sided sheet would otherwise see nothing for half of the way.
bool is_behind_sheet(const Shot& shot) {
  const auto& normal = shot.scene.sheet_normal;
  return normal && !shot.camera.pose && (glm::dmat3(shot.view.from_world) * *normal).z < 0;
}

// In the view's pixels, of which a supersampled picture has several to each of its own.
float stroke_width(const Part& part, const Material& material, const Drawable& drawable, const Shot& shot) {
  const auto magnification = static_cast<float>(shot.magnification);
  if (part.mesh->primitive != Primitive::points) return magnification * material.line_width;
  if (material.point_size || part.is_stray) return magnification * material.point_size.value_or(smallest_point_size);
  if (shot.magnification == 1) return fitting_point_size(drawable, shot.view);
  const View picture = shot.view.resized(shot.view.width / shot.magnification, shot.view.height / shot.magnification);
  return magnification * fitting_point_size(drawable, picture);
}

Item make_item(const Instance& instance, Sectioning::Planes sections, const Shot& shot, const Material& material,
               Purpose purpose, const ShadingGroupTable::Choice& choice, bool shows_backs, Kept& kept) {
  const Mesh& mesh = *instance.part->mesh;
  const glm::dmat4 to_view = shot.view.from_world * instance.transform;
  Item item{place_in_view(instance, to_view),
            {choice.group, instance.id, choice.color},
            choice.is_see_through,
            material.depth_test};
  item.drawable.sections = sections;
  const glm::dmat3 linear(to_view);
  item.surface.normal_matrix = normal_matrix(linear);
  item.surface.is_measured = !instance.part->is_highlight;
  if (is_drawn_as_strokes(material, mesh)) {
    const StrokeStyle style{.width = stroke_width(*instance.part, material, item.drawable, shot),
                            .hides_own = !item.is_see_through && item.tests_depth,
                            .has_eye_dome = purpose == Purpose::color && needs_eye_dome(material, mesh),
                            .may_use_levels = shot.is_draft};
    item.drawable.strokes = plan_strokes(item.drawable, shot.view, style, kept);
    item.surface.normals = mesh.normals.empty() ? Surface::Normals::flat : Surface::Normals::given;
    return item;
  }
  const Winding back = determinant(linear) < 0 ? Winding::counter_clockwise : Winding::clockwise;
  // Where a mesh is cut open, its inside shows.
  if (!sections.empty() && !item.is_see_through) shows_backs = true;
  if (!material.double_sided && !shows_backs) item.drawable.culled = back;
  if (instance.is_in_model) item.drawable.biased = back;
  item.drawable.is_masked = choice.is_masked;
  item.surface.stops_rays = material.depth_test;
  const bool needs_normals =
      purpose == Purpose::color ? material.shading != Shading::unlit : purpose == Purpose::normals;
  if (material.flat_shading || !needs_normals) return item;
  if (shot.scene.settings.crease_angle || (mesh.normals.empty() && mesh.smooth_by_angle)) {
    item.surface.normals = Surface::Normals::creased;
  } else if (!mesh.normals.empty()) {
    item.surface.normals = Surface::Normals::given;
  }
  return item;
}

// For lines in a surface's own space, with an ink that shows on it. Its strokes are yet to be planned.
Item ink_over(const Item& surface, const MeshPtr& mesh, ShadingGroupTable& groups, Warnings& warnings) {
  const auto ink = [](const Color& color) {
    return Material{.shading = Shading::unlit, .color = color, .ignores_vertex_colors = true, .wireframe = true};
  };
  static const Material dark = ink(from_srgb8(0x1c, 0x20, 0x26)), pale = ink(from_srgb8(0xc8, 0xcc, 0xd2));
  const bool is_on_black = luminance(surface.surface.tint) < 0.03f;
  const auto choice = groups.choose(is_on_black ? pale : dark, *mesh, warnings);
  const Drawable& placed = surface.drawable;
  return {{.mesh = mesh,
           .linear = placed.linear,
           .pivot = placed.pivot,
           .offset = placed.offset,
           .sections = placed.sections},
          {choice.group, surface.surface.id, choice.color},
          false,
          surface.tests_depth};
}

// The lines of the option `edges`.
Item edges_over(const Item& surface, const Shot& shot, ShadingGroupTable& groups, Kept& kept, Warnings& warnings) {
  Item item = ink_over(surface, surface.drawable.mesh, groups, warnings);
  item.drawable.strokes = plan_feature_edges(surface.drawable, shot, kept);
  return item;
}

// A little glossier than a material's default, which shows a bare model's curves better.
const Material& material_of(const Part& part) {
  static const Material plain{.roughness = 0.4f};
  return part.material ? *part.material : plain;
}

// The caps of what the sections cut, with their edges and hatching. The groups point into `materials`.
void add_caps(const Sectioning& sectioning, const Shot& shot, Purpose purpose, const FrameTextures& textures,
              std::deque<Material>& materials, ShadingGroupTable& groups, Kept& kept, std::vector<Item>& items,
              Warnings& warnings) {
  const Settings& settings = shot.scene.settings;
  std::map<const Material*, const Material*> untinted;
  for (const Sectioning::PlacedCap& placed : sectioning.caps()) {
    const Part& own = *placed.owner->part;
    const auto make = [&] {
      const auto rim = purpose == Purpose::color ? std::span(placed.cap->rim) : std::span<const RimSample>();
      return &materials.emplace_back(cap_material(material_of(own), *own.mesh, rim, textures));
    };
    const Material*& shared = untinted[own.material.get()];
    if (placed.cap->rim.empty() && !shared) shared = make();
    const Material& material = placed.cap->rim.empty() ? *shared : *make();
    const Part part{.mesh = placed.cap->surface, .is_highlight = own.is_highlight};
    const Item cap = make_item({&part, placed.transform, placed.owner->id}, placed.planes, shot, material, purpose,
                               groups.choose(material, *part.mesh, warnings), true, kept);
    items.push_back(cap);
    if (purpose != Purpose::color || own.is_highlight) continue;
    const auto add_lines = [&](const MeshPtr& lines, float width) {
      if (!lines) return;
      Item& item = items.emplace_back(ink_over(cap, lines, groups, warnings));
      item.drawable.strokes = plan_strokes(item.drawable, shot.view, {.width = width}, kept);
    };
    if (settings.look == Look::technical)
      add_lines(sectioning.hatching(placed), 0.75f * static_cast<float>(shot.magnification));
    if (!settings.edges) continue;
    const float width = items.emplace_back(edges_over(cap, shot, groups, kept, warnings)).drawable.strokes->width;
    for (const glm::dvec4& plane : placed.planes) add_lines(sectioning.line_along(placed, plane), width);
  }
}

// The outline of a leaf or a decal is in its map, and not where its triangles end.
bool is_cut_out_by_map(const Item& item, const Material& material) {
  return (item.drawable.is_masked || item.is_see_through) &&
         (material.texture(TextureSlot::color).image || material.texture(TextureSlot::opacity).image);
}

// See core_opacity.
bool has_core(const Item& item, const Material& material) {
  return item.is_see_through && item.tests_depth && !item.drawable.strokes && item.surface.tint.a >= core_opacity &&
         is_cut_out_by_map(item, material);
}

Material core_of(Material material) {
  material.alpha_mode = AlphaMode::mask;
  material.alpha_cutoff = core_opacity;
  return material;
}

// Puts items in the order that they are drawn, as steps.
class StepPlanner {
 public:
  explicit StepPlanner(Frame& frame) : frame_(frame) {}

  void plan(std::span<Item> items) {
    for (const Item& item : items)
      slope_bias_ = std::max(slope_bias_, item.drawable.strokes ? item.drawable.strokes->width / 2 + 0.5f : 0);

    std::vector<Item*> solids, strokes, layers, top_layers;
    const auto flush = [&] {
      add(Step::Kind::nearest, std::exchange(solids, {}));
      if (!strokes.empty()) make_room_for_strokes();
      add(Step::Kind::nearest, std::exchange(strokes, {}));
    };
    for (Item& item : items) {
      if (item.tests_depth) {
        (item.is_see_through ? layers : item.drawable.strokes ? strokes : solids).push_back(&item);
      } else if (item.is_see_through || !layers.empty() || !top_layers.empty()) {
        item.surface.is_on_top = true;
        top_layers.push_back(&item);
      } else {
        flush();
        add(Step::Kind::cover, {&item});
      }
    }
    flush();
    if (std::ranges::any_of(layers, [](const Item* item) { return item->drawable.strokes != nullptr; }))
      make_room_for_strokes();
    add(Step::Kind::layers, layers);
    add(Step::Kind::cover_layers, top_layers);
  }

 private:
  // A wide stroke sinks into a sloping surface that it lies on. So once the surfaces have been sorted out exactly,
  // their depth is pushed back by what a stroke's half width spans.
  void make_room_for_strokes() {
    std::vector<Step>& steps = frame_.list.steps;
    if (std::exchange(has_room_, true)) return;
    const std::vector<Step> drawn = steps;
    bool is_first = true;
    for (const Step& step : drawn) {
      if (step.kind != Step::Kind::nearest) continue;
      steps.push_back({Step::Kind::depth, step.begin, step.end, slope_bias_, std::exchange(is_first, false)});
    }
  }

  void add(Step::Kind kind, const std::vector<Item*>& items) {
    DrawList& list = frame_.list;
    const size_t begin = list.drawables.size();
    for (Item* item : items) {
      if (item->drawable.id_count() == 0) continue;
      list.add(std::move(item->drawable));
      frame_.surfaces.push_back(item->surface);
    }
    if (begin == list.drawables.size()) return;
    const bool is_solid = kind == Step::Kind::nearest && !list.drawables[begin].strokes;
    const float slope_bias = is_solid && has_room_ ? slope_bias_ : 0;
    if (!list.steps.empty() && list.steps.back().kind == kind && kind == Step::Kind::cover) {
      list.steps.back().end = list.drawables.size();
    } else {
      list.steps.push_back({kind, begin, list.drawables.size(), slope_bias});
    }
  }

  Frame& frame_;
  float slope_bias_ = 0;
  bool has_room_ = false;
};

bool is_glass(const ShadingGroup& group) {
  return group.material.transmission > 0;
}

// Making all of a large mesh's normals costs more than drawing it once. It pays over the frames of a stream, and rays
// can meet any triangle.
size_t most_triangles_for_normals(const Frame& frame) {
  const bool shows_what_rays_meet =
      frame.is_traced && (frame.scene.settings.high_fidelity || std::ranges::any_of(frame.groups, is_glass));
  return shows_what_rays_meet ? 4'000'000 : frame.is_draft ? 1'000'000 : 30'000;
}

void plan_lighting(const Shot& shot, Frame& frame, Kept& kept, Warnings& warnings) {
  const Settings& settings = shot.scene.settings;
  const bool has_shadows = settings.shadows || settings.high_fidelity;
  if (const auto& panorama = settings.environment.image)
    frame.environment = &kept.environments.find_or_make(panorama, [&] { return load_environment(*panorama); });
  describe_lighting(shot, frame);
  frame.is_traced = has_shadows || settings.ambient_occlusion || std::ranges::any_of(frame.groups, is_glass);
  const size_t lamps = frame.lamps.size();
  if (has_shadows && (lamps > 0 || shot.scene.environment() == Environment::Kind::studio)) {
    frame.shadow_slots = 1 + std::min(lamps, limits::shadowing_lights);
  }
  if (has_shadows && lamps > limits::shadowing_lights) {
    warnings.add("too_many_shadows", "only the first {} of {} lights cast shadows", limits::shadowing_lights, lamps);
  }
  frame.sky_group = static_cast<uint32_t>(frame.groups.size());
  frame.groups.push_back({.material = {.color = Color(1), .alpha_mode = AlphaMode::opaque}, .is_sky = true});
}

}  // namespace

Frame plan_frame(const Shot& shot, Purpose purpose, Kept& kept, Warnings& warnings) {
  const Settings& settings = shot.scene.settings;
  std::map<const Material*, Material> copies;
  std::vector<const Material*> materials;
  for (const Instance& instance : shot.instances) {
    const Material* own = &material_of(*instance.part);
    if (purpose != Purpose::color && !copies.contains(own)) copies.emplace(own, stripped(*own));
    materials.push_back(purpose == Purpose::color ? own : &copies.at(own));
  }
  FrameTextures textures = kept.textures.prepare(shot, materials, warnings);

  ShadingGroupTable groups(textures, settings.color);
  std::map<const Material*, Material> core_materials;
  std::vector<Item> items, cores;
  items.reserve(shot.instances.size());
  const bool shows_backs = is_behind_sheet(shot);
  const Sectioning sectioning(shot, kept.cuts, warnings);
  for (size_t i = 0; i < shot.instances.size(); ++i) {
    const Instance& instance = shot.instances[i];
    const auto sections = sectioning.planes_across(*instance.part->mesh, instance.transform);
    if (!sections) continue;
    const Material& material = *materials[i];
    if (!instance.part->mesh->beads.empty()) {
      // They get no edges, since every bead would have its own.
      Part part = *instance.part;
      Instance piece = instance;
      piece.part = &part;
      for (const MeshPtr& mesh : kept.toolpaths.of(instance, shot)) {
        part.mesh = mesh;
        items.push_back(make_item(piece, *sections, shot, material, purpose, groups.choose(material, *mesh, warnings),
                                  shows_backs, kept));
      }
      continue;
    }
    items.push_back(make_item(instance, *sections, shot, material, purpose,
                              groups.choose(material, *instance.part->mesh, warnings),
                              shows_backs || sectioning.opens(instance), kept));
    Item& item = items.back();
    if (has_core(item, material)) {
      item.drawable.is_masked = true;
      const auto [core, is_new] = core_materials.try_emplace(&material);
      if (is_new) core->second = core_of(material);
      cores.push_back({item.drawable, item.surface});
      cores.back().surface.group = groups.choose(core->second, *instance.part->mesh, warnings).group;
      cores.back().surface.stops_rays = false;
    }
    if (settings.edges && purpose == Purpose::color && !item.drawable.strokes && !is_cut_out_by_map(item, material))
      items.push_back(edges_over(item, shot, groups, kept, warnings));
  }

  std::deque<Material> cap_materials;
  add_caps(sectioning, shot, purpose, textures, cap_materials, groups, kept, items, warnings);

  // They come last, so that a decal wins a tie with the wall that it lies on.
  items.insert(items.end(), cores.begin(), cores.end());

  const int samples = purpose == Purpose::color && settings.output.antialias && !shot.is_draft ? 4 : 1;
  Frame frame{shot.scene, purpose, {shot.view, samples}, {}, groups.take(), std::move(textures)};
  frame.is_empty = shot.instances.empty();
  frame.is_draft = shot.is_draft;
  frame.section_planes = sectioning.storage();
  StepPlanner(frame).plan(items);
  if (purpose == Purpose::color) plan_lighting(shot, frame, kept, warnings);
  for (ShadingGroup& group : frame.groups) {
    if (group.has_point_colors) group.material.color = Color(1);
    describe_material(group);
  }
  make_tangents(frame, kept);
  make_corner_normals(frame, kept, most_triangles_for_normals(frame));
  // Strokes seldom share a block of pixels, and merging them costs more than shading each.
  frame.is_coarse =
      shot.is_draft && !frame.is_traced &&
      std::ranges::any_of(frame.list.drawables, [](const Drawable& drawable) { return !drawable.strokes; });
  return frame;
}

void warn_that_nothing_shows(const Frame& frame, Warnings& warnings) {
  if (frame.is_empty) return warnings.add("empty_scene", "the scene has nothing visible to draw");
  warnings.add(
      "out_of_view",
      "nothing shows: the scene is {}out of the camera's view, too small, edge on, facing away or wholly clear",
      frame.scene.sections.empty() ? "" : "cut away by its sections, ");
}

}  // namespace farframe
