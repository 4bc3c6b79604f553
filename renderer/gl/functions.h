#pragma once

#include <stdexcept>

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

// The GL functions that we call, looked up from whichever back end is in use.
// clang-format off
#define FARFRAME_GL_FUNCTIONS(X) \
  X(glAttachShader) X(glBeginQuery) X(glBindBuffer) X(glBindBufferBase) X(glBindBufferRange) X(glBindFramebuffer) \
  X(glBindSampler) X(glBindTextureUnit) X(glBindVertexArray) X(glClear) X(glClearDepth) X(glClearTexImage) \
  X(glClipControl) X(glCompileShader) X(glCreateBuffers) X(glCreateFramebuffers) X(glCreateProgram) \
  X(glCreateQueries) X(glCreateSamplers) X(glCreateShader) X(glCreateTextures) X(glCreateVertexArrays) X(glCullFace) \
  X(glDeleteBuffers) X(glDeleteFramebuffers) X(glDeleteProgram) X(glDeleteQueries) X(glDeleteSamplers) \
  X(glDeleteShader) X(glDeleteTextures) X(glDeleteVertexArrays) X(glDepthFunc) X(glDepthRange) X(glDisable) \
  X(glDrawArrays) X(glEnable) X(glEnableVertexArrayAttrib) X(glEndQuery) X(glGetError) X(glGetInteger64v) \
  X(glGetMultisamplefv) X(glGetProgramInfoLog) X(glGetProgramiv) X(glGetQueryObjectuiv) X(glGetShaderInfoLog) \
  X(glGetString) X(glLinkProgram) X(glMultiDrawArraysIndirect) X(glMultiDrawElementsIndirect) X(glNamedBufferData) \
  X(glNamedBufferSubData) X(glNamedFramebufferTexture) X(glPixelStorei) X(glPolygonOffset) X(glReadPixels) \
  X(glSamplerParameteri) X(glScissor) X(glShaderSource) X(glTextureParameteri) X(glTextureStorage2D) \
  X(glTextureStorage2DMultisample) X(glTextureStorage3D) X(glTextureSubImage2D) X(glTextureSubImage3D) \
  X(glUseProgram) X(glVertexArrayAttribBinding) X(glVertexArrayAttribFormat) X(glVertexArrayAttribIFormat) \
  X(glVertexArrayBindingDivisor) X(glVertexArrayElementBuffer) X(glVertexArrayVertexBuffer) X(glViewport)
// clang-format on

namespace farframe::gl {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FARFRAME_DECLARE(name) inline decltype(&::name) name = nullptr;
FARFRAME_GL_FUNCTIONS(FARFRAME_DECLARE)
#undef FARFRAME_DECLARE

// The device could not do what it was asked.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws a Failure if any call since the last check failed.
void check_errors();
void forget_errors();

}  // namespace farframe::gl
