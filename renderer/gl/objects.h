#pragma once

#include <string>
#include <utility>
#include <vector>

#include "renderer/gl/functions.h"

namespace farframe::gl {

// The one owner of a GL object. It must not outlive the context.
template <auto& destroy>
class Object {
 public:
  Object() = default;
  explicit Object(GLuint name) : name_(name) {}
  Object(Object&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
  Object& operator=(Object&& other) noexcept {
    std::swap(name_, other.name_);
    return *this;
  }
  ~Object() {
    if (name_ != 0) destroy(1, &name_);
  }

  operator GLuint() const { return name_; }

 private:
  GLuint name_ = 0;
};

inline void delete_program(GLsizei /*count*/, const GLuint* name) {
  glDeleteProgram(*name);
}

using Buffer = Object<glDeleteBuffers>;
using Framebuffer = Object<glDeleteFramebuffers>;
using Program = Object<delete_program>;
using Query = Object<glDeleteQueries>;
using Sampler = Object<glDeleteSamplers>;
using Texture = Object<glDeleteTextures>;
using VertexArray = Object<glDeleteVertexArrays>;

// `data` may be null.
Buffer make_buffer(size_t size, const void* data, GLenum usage);
Texture make_texture(GLenum format, int width, int height, int levels = 1);
Texture make_volume_texture(GLenum format, int width, int height, int depth);
Texture make_multisample_texture(GLenum format, int width, int height, int samples);
Query make_query(GLenum target);
Sampler make_sampler(GLenum minify, GLenum magnify, GLenum wrap_u, GLenum wrap_v);
VertexArray make_vertex_array();
// `depth` may be 0.
Framebuffer make_framebuffer(GLuint color, GLuint depth);
// The sources have no #version line. Throws a Failure.
Program make_program(const std::string& vertex_source, const std::string& fragment_source);

// The largest buffer that a shader can read as storage.
size_t most_storage_bytes();

// Ends its query even if drawing throws, since no other could begin until then.
class RunningQuery {
 public:
  RunningQuery(GLuint query, GLenum target) : target_(target) { glBeginQuery(target, query); }
  RunningQuery(const RunningQuery&) = delete;
  RunningQuery& operator=(const RunningQuery&) = delete;
  ~RunningQuery() { glEndQuery(target_); }

 private:
  GLenum target_;
};

// A buffer that is filled anew for each tile.
class StreamBuffer {
 public:
  // It is never left empty, since a block that a program declares must be backed even if it is not read.
  template <class T>
  GLuint fill(const std::vector<T>& values) {
    glNamedBufferData(buffer_, static_cast<GLsizeiptr>(std::max<size_t>(values.size(), 1) * sizeof(T)),
                      values.empty() ? nullptr : values.data(), GL_STREAM_DRAW);
    return buffer_;
  }

  operator GLuint() const { return buffer_; }

 private:
  Buffer buffer_ = make_buffer(0, nullptr, GL_STREAM_DRAW);
};

}  // namespace farframe::gl
