#include "base/parallel.h"
#include "base/weak_cache.h"
#include "renderer/cpu/find/finder.h"
#include "renderer/cpu/find/frustum.h"
#include "renderer/gl/objects.h"

namespace farframe {
namespace {

const std::string vertex_source =
#include "embedded/find.vert.glsl.inc"
    ;
const std::string fragment_source =
#include "embedded/find.frag.glsl.inc"
    ;

// As the shaders declare them.
enum Uniform { to_clip = 0, pivot = 1, first_id = 2, layer_width = 3, layer_sample = 4 };
struct FoundLayer {
  uint32_t pixel_and_sample, id;
};
constexpr size_t layers_offset = sizeof(FoundLayer);  // After the count.

// Puts the sample at pixel centres and the top row first. Depth runs from 1 at the near plane toward 0, where floats
// have the precision that distant things need.
glm::dmat4 projection_for(const View& view, Rows rows, const glm::vec2& sample) {
  const glm::dvec4 divisor = view.perspective ? glm::dvec4(0, 0, -1, 0) : glm::dvec4(0, 0, 0, 1);
  const glm::dvec2 size(view.width, rows.count);
  const glm::dvec2 scale = 2.0 * glm::dvec2(view.focal) / size;
  const glm::dvec2 shift = 2.0 * (glm::dvec2(view.center - sample) + glm::dvec2(0.5, 0.5 - rows.top)) / size - 1.0;
  const double near = view.near, far = view.far;
  const glm::dvec4 depth = glm::dvec4(0, 0, 1, far) * ((view.perspective ? near : 1) / (far - near));
  return transpose(glm::dmat4(glm::dvec4(scale.x, 0, 0, 0) + shift.x * divisor,
                              glm::dvec4(0, scale.y, 0, 0) + shift.y * divisor, depth, divisor));
}

void set_enabled(GLenum feature, bool enabled) {
  (enabled ? gl::glEnable : gl::glDisable)(feature);
}

// Depth is pushed back by `slope` pixels of each triangle's slope, and by `units`.
void draw_triangles(const Mesh& mesh, Winding culled, float slope, float units) {
  set_enabled(GL_POLYGON_OFFSET_FILL, slope > 0);
  gl::glPolygonOffset(-slope, -units);
  set_enabled(GL_CULL_FACE, culled != Winding::none);
  // GL sees the picture upside down, so what it calls the front runs clockwise.
  gl::glCullFace(culled == Winding::clockwise ? GL_FRONT : GL_BACK);
  const auto count = static_cast<GLsizei>(mesh.corner_count());
  if (mesh.indices.empty()) {
    gl::glDrawArrays(GL_TRIANGLES, 0, count);
  } else {
    gl::glDrawElements(GL_TRIANGLES, count, GL_UNSIGNED_INT, nullptr);
  }
}

bool makes_layers(const Step& step) {
  return step.kind == Step::Kind::layers || step.kind == Step::Kind::cover_layers;
}

// Finds what is visible with GL's depth test. Each of a pixel's samples is drawn in a pass of its own, into one
// channel of a picture of triangle ids, so that every device samples the same places.
class GlFinder : public Finder {
 public:
  GlFinder()
      : id_program_(gl::make_program(vertex_source, fragment_source)),
        layer_program_(gl::make_program(vertex_source, "#define LAYERS\n" + fragment_source)),
        vertex_array_(gl::make_vertex_array()) {
    gl::glEnableVertexArrayAttrib(vertex_array_, 0);
    gl::glVertexArrayAttribFormat(vertex_array_, 0, 3, GL_FLOAT, GL_FALSE, 0);
    gl::glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    gl::glClearDepth(0);
    gl::glDepthFunc(GL_GEQUAL);
  }

  std::optional<std::vector<Band>> find(const DrawList& list, Rows rows) override {
    drop_unused();
    prepare_target(list.view.width, rows.count);
    const bool has_layers = std::ranges::any_of(list.steps, makes_layers);
    if (has_layers) {
      // A layer is found once for each of its samples.
      if (layers_ == 0)
        layers_ = gl::make_buffer(layers_offset + 2 * most_layers * sizeof(FoundLayer), nullptr, GL_STREAM_READ);
      constexpr uint32_t none = 0;
      gl::glNamedBufferSubData(layers_, 0, sizeof none, &none);
      gl::glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, layers_);
    }
    for (int sample = 0; sample < list.samples; ++sample) draw_sample(list, rows, sample);
    for (const GLenum feature : {GL_DEPTH_TEST, GL_CULL_FACE, GL_POLYGON_OFFSET_FILL}) gl::glDisable(feature);
    gl::glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);

    std::vector<Band> bands = make_bands(rows);
    if (has_layers && !read_layers(list, bands)) return std::nullopt;
    read_ids(list, rows, bands);
    gl::check_errors();
    return bands;
  }

  void drop_unused() override { geometry_.drop_unused(); }

 private:
  struct Geometry {
    gl::Buffer positions, indices;
  };

  void prepare_target(int width, int height) {
    if (target_size_ != glm::ivec2(width, height)) {
      ids_ = gl::make_texture(GL_RGBA32UI, width, height);
      depths_ = gl::make_texture(GL_DEPTH_COMPONENT32F, width, height);
      target_ = gl::make_framebuffer(ids_, depths_);
      target_size_ = {width, height};
    }
    gl::glBindFramebuffer(GL_FRAMEBUFFER, target_);
    gl::glViewport(0, 0, width, height);
    gl::glBindVertexArray(vertex_array_);
    constexpr GLuint nothing[4] = {};
    gl::glClearNamedFramebufferuiv(target_, GL_COLOR, 0, nothing);
  }

  void draw_sample(const DrawList& list, Rows rows, int sample) {
    using enum Step::Kind;
    const glm::dmat4 projection = projection_for(list.view, rows, sample_position(sample, list.samples));
    const Frustum frustum =
        make_frustum(list.view, {-1, rows.top - 1}, {list.view.width + 1, rows.top + rows.count + 1});
    for (const Step& step : list.steps) {
      if (step.clears_depth || &step == list.steps.data()) {
        gl::glDepthMask(GL_TRUE);
        gl::glClear(GL_DEPTH_BUFFER_BIT);
      }
      const int channel = step.kind == nearest || step.kind == cover ? sample : -1;
      gl::glColorMask(channel == 0, channel == 1, channel == 2, channel == 3);
      gl::glDepthMask(step.kind == nearest || step.kind == depth);
      set_enabled(GL_DEPTH_TEST, step.kind != cover && step.kind != cover_layers);
      const GLuint program = makes_layers(step) ? layer_program_ : id_program_;
      gl::glUseProgram(program);
      if (makes_layers(step)) {
        gl::glUniform1i(layer_width, list.view.width);
        gl::glUniform1i(layer_sample, sample);
      }
      for (size_t i = step.begin; i < step.end; ++i) {
        const Drawable& drawable = list.drawables[i];
        if (!BoxCuller(frustum, drawable).is_outside(drawable.mesh->bounds))
          draw(drawable, projection, step.slope_bias);
      }
    }
  }

  void draw(const Drawable& drawable, const glm::dmat4& projection, float slope_bias) {
    const Mesh& mesh = *drawable.mesh;
    const Geometry& geometry = geometry_.find_or_make(drawable.mesh, [&] {
      return Geometry{gl::make_buffer(mesh.positions.size() * sizeof(glm::vec3), mesh.positions.data(), GL_STATIC_DRAW),
                      gl::make_buffer(mesh.indices.size() * sizeof(uint32_t), mesh.indices.data(), GL_STATIC_DRAW)};
    });
    gl::glVertexArrayVertexBuffer(vertex_array_, 0, geometry.positions, 0, sizeof(glm::vec3));
    gl::glVertexArrayElementBuffer(vertex_array_, geometry.indices);

    const glm::mat4 matrix = projection * translation_matrix(drawable.offset) * glm::dmat4(glm::dmat3(drawable.linear));
    gl::glUniformMatrix4fv(to_clip, 1, GL_FALSE, &matrix[0][0]);
    const glm::vec4 padded_pivot(drawable.pivot, 0);
    gl::glUniform4fv(pivot, 1, &padded_pivot[0]);
    gl::glUniform1i(first_id, static_cast<GLint>(drawable.first_id));
    if (drawable.biased == Winding::none || drawable.biased == drawable.culled)
      return draw_triangles(mesh, drawable.culled, slope_bias, 0);
    // GL has one offset for both sides, so each is drawn by itself. Its unit is the last bit of a float.
    const Winding front = drawable.biased == Winding::clockwise ? Winding::counter_clockwise : Winding::clockwise;
    draw_triangles(mesh, drawable.biased, slope_bias, 0);
    draw_triangles(mesh, front, slope_bias + back_face_bias::pixels_of_slope,
                   back_face_bias::fraction_of_depth * (1 << 24));
  }

  static void read_ids(const DrawList& list, Rows rows, std::vector<Band>& bands) {
    const size_t stride = static_cast<size_t>(list.view.width) * list.samples;
    Buffer<uint32_t> ids(stride * rows.count);
    gl::glReadPixels(0, 0, list.view.width, rows.count, list.samples == 1 ? GL_RED_INTEGER : GL_RGBA_INTEGER,
                     GL_UNSIGNED_INT, ids.data());
    parallel_for(bands.size(), [&](size_t i) {
      Band& band = bands[i];
      band.right = list.view.width;
      band.stride = stride;
      const uint32_t* first = ids.data() + (band.top - rows.top) * stride;
      band.ids.assign(first, first + band.rows * stride);
    });
  }

  bool read_layers(const DrawList& list, std::vector<Band>& bands) const {
    gl::glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    uint32_t count = 0;
    gl::glGetNamedBufferSubData(layers_, 0, sizeof count, &count);
    if (count > 2 * most_layers) return false;
    Buffer<FoundLayer> found(count);
    gl::glGetNamedBufferSubData(layers_, layers_offset, static_cast<GLsizeiptr>(count * sizeof(FoundLayer)),
                                found.data());
    const uint32_t band_pixels = list.view.width * Band::most_rows;
    for (const auto& [pixel_and_sample, id] : found) {
      const uint32_t pixel = pixel_and_sample / 4;
      bands[pixel / band_pixels].layers.push_back({pixel % band_pixels, 1u << pixel_and_sample % 4, id});
    }
    return true;
  }

  gl::Program id_program_, layer_program_;
  gl::VertexArray vertex_array_;
  gl::Buffer layers_;
  gl::Texture ids_, depths_;
  gl::Framebuffer target_;
  glm::ivec2 target_size_{0};
  WeakCache<Mesh, Geometry> geometry_;
};

}  // namespace

std::unique_ptr<Finder> make_gl_finder() {
  return std::make_unique<GlFinder>();
}

}  // namespace farframe
