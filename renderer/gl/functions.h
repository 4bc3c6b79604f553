#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

// The GL functions that we call, looked up from whichever back end is in use.
// clang-format off
#define FARFRAME_GL_FUNCTIONS(X) \
  X(glAttachShader) X(glBindBufferBase) X(glBindFramebuffer) X(glBindSampler) X(glBindTextureUnit) \
  X(glBindVertexArray) X(glClear) X(glClearDepth) X(glClearNamedFramebufferuiv) X(glClipControl) X(glColorMask) \
  X(glCompileShader) X(glCreateBuffers) X(glCreateFramebuffers) X(glCreateProgram) X(glCreateSamplers) \
  X(glCreateShader) X(glCreateTextures) X(glCreateVertexArrays) X(glCullFace) X(glDeleteBuffers) \
  X(glDeleteFramebuffers) X(glDeleteProgram) X(glDeleteSamplers) X(glDeleteShader) X(glDeleteTextures) \
  X(glDeleteVertexArrays) X(glDepthFunc) X(glDepthMask) X(glDisable) X(glDrawArrays) X(glDrawElements) X(glEnable) \
  X(glEnableVertexArrayAttrib) X(glGetError) X(glGetNamedBufferSubData) X(glGetProgramInfoLog) X(glGetProgramiv) \
  X(glGetShaderInfoLog) X(glGetString) X(glGetUniformLocation) X(glLinkProgram) X(glMapNamedBufferRange) \
  X(glMemoryBarrier) X(glNamedBufferData) X(glNamedBufferSubData) X(glNamedFramebufferTexture) X(glPolygonOffset) \
  X(glReadPixels) X(glSamplerParameteri) X(glShaderSource) X(glTextureBuffer) X(glTextureStorage2D) \
   X(glTextureSubImage2D) X(glUniform1i) X(glUniform4fv) X(glUniformMatrix4fv) \
  X(glUnmapNamedBuffer) X(glUseProgram) X(glVertexArrayAttribFormat) X(glVertexArrayElementBuffer) \
  X(glVertexArrayVertexBuffer) X(glViewport) X(glTextureStorage3D) X(glTextureSubImage3D)
// clang-format on

namespace farframe::gl {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FARFRAME_DECLARE(name) inline decltype(&::name) name = nullptr;
FARFRAME_GL_FUNCTIONS(FARFRAME_DECLARE)
#undef FARFRAME_DECLARE

// Throws if any call since the last check failed.
void check_errors();

}  // namespace farframe::gl
