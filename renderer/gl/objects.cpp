#include "renderer/gl/objects.h"

#include <array>
#include <cstdint>

namespace farframe::gl {
namespace {

template <class Owner, class Create, class... Arguments>
Owner create(Create function, Arguments... arguments) {
  GLuint name = 0;
  function(arguments..., 1, &name);
  return Owner(name);
}

// Returns the compiler's log.
std::string add_shader(GLuint program, GLenum stage, const std::string& source) {
  const GLuint shader = glCreateShader(stage);
  const char* parts[] = {"#version 450 core\n", source.c_str()};
  glShaderSource(shader, 2, parts, nullptr);
  glCompileShader(shader);
  std::array<char, 2048> log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glAttachShader(program, shader);
  glDeleteShader(shader);
  return log.data();
}

}  // namespace

Buffer make_buffer(size_t size, const void* data, GLenum usage) {
  auto buffer = create<Buffer>(glCreateBuffers);
  glNamedBufferData(buffer, static_cast<GLsizeiptr>(size), data, usage);
  return buffer;
}

Texture make_texture(GLenum format, int width, int height, int levels) {
  auto texture = create<Texture>(glCreateTextures, GL_TEXTURE_2D);
  glTextureStorage2D(texture, levels, format, width, height);
  return texture;
}

Texture make_volume_texture(GLenum format, int width, int height, int depth) {
  auto texture = create<Texture>(glCreateTextures, GL_TEXTURE_3D);
  glTextureStorage3D(texture, 1, format, width, height, depth);
  return texture;
}

Texture make_multisample_texture(GLenum format, int width, int height, int samples) {
  auto texture = create<Texture>(glCreateTextures, GL_TEXTURE_2D_MULTISAMPLE);
  glTextureStorage2DMultisample(texture, samples, format, width, height, GL_TRUE);
  return texture;
}

Query make_query(GLenum target) {
  return create<Query>(glCreateQueries, target);
}

Sampler make_sampler(GLenum minify, GLenum magnify, GLenum wrap_u, GLenum wrap_v) {
  auto sampler = create<Sampler>(glCreateSamplers);
  glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, static_cast<GLint>(minify));
  glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, static_cast<GLint>(magnify));
  glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, static_cast<GLint>(wrap_u));
  glSamplerParameteri(sampler, GL_TEXTURE_WRAP_T, static_cast<GLint>(wrap_v));
  glSamplerParameteri(sampler, GL_TEXTURE_WRAP_R, GL_CLAMP_TO_EDGE);
  return sampler;
}

VertexArray make_vertex_array() {
  return create<VertexArray>(glCreateVertexArrays);
}

Framebuffer make_framebuffer(GLuint color, GLuint depth) {
  auto framebuffer = create<Framebuffer>(glCreateFramebuffers);
  glNamedFramebufferTexture(framebuffer, GL_COLOR_ATTACHMENT0, color, 0);
  if (depth != 0) glNamedFramebufferTexture(framebuffer, GL_DEPTH_ATTACHMENT, depth, 0);
  return framebuffer;
}

Program make_program(const std::string& vertex_source, const std::string& fragment_source) {
  Program program(glCreateProgram());
  std::string logs = add_shader(program, GL_VERTEX_SHADER, vertex_source);
  logs += add_shader(program, GL_FRAGMENT_SHADER, fragment_source);
  glLinkProgram(program);
  GLint linked = 0;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked) return program;
  std::array<char, 2048> log{};
  glGetProgramInfoLog(program, log.size(), nullptr, log.data());
  throw Failure("a shader does not compile: " + logs + log.data());
}

size_t most_storage_bytes() {
  GLint64 bytes = 0;
  glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &bytes);
  // Some drivers count a buffer's bytes in an int.
  return std::min<size_t>(bytes, INT32_MAX);
}

}  // namespace farframe::gl
