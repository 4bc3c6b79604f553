#include "renderer/cpu/shade/shader.h"

#include <cstring>

#include "base/cancellation.h"
#include "base/parallel.h"

namespace farframe {
namespace {

// A group's points start on a multiple of this, since software devices shade blocks of four rows.
constexpr size_t block = 4 * page_columns;

}  // namespace

// A list, or the part of one that falls in a page.
struct Shader::Piece {
  const PointList* list;
  size_t first, count;
  size_t place;  // Of its first point, in the page.
};

Shader::Shader()
    : no_vertices_(gl::make_vertex_array()),
      colors_(gl::make_texture(GL_RGBA32F, page_columns, page_rows)),
      target_(gl::make_framebuffer(colors_, 0)) {}

Buffer<glm::vec4> Shader::shade(std::vector<PointList*> lists, const Frame& frame, ShaderOutput output) {
  std::ranges::stable_sort(lists, {}, &PointList::group);
  std::vector<std::vector<Piece>> pages;
  std::vector<size_t> starts;
  size_t total = 0;
  for (size_t i = 0; i < lists.size(); ++i) {
    if (i > 0 && lists[i]->group != lists[i - 1]->group) total = divide_up(total, block) * block;
    starts.push_back(total);
    for (size_t done = 0; done < lists[i]->size;) {
      const size_t count = std::min(lists[i]->size - done, page_size - total % page_size);
      pages.resize(total / page_size + 1);
      pages.back().push_back({lists[i], done, count, total % page_size});
      done += count;
      total += count;
    }
  }

  Buffer<glm::vec4> colors(divide_up(total, block) * block);
  for (size_t i = 0; i < lists.size(); ++i) lists[i]->shaded = colors.data() + starts[i];
  for (size_t page = 0; page < pages.size(); ++page) {
    const size_t start = page * page_size;
    shade_page(pages[page], std::min(page_size, colors.size() - start), frame, output, &colors[start]);
  }
  gl::check_errors();
  return colors;
}

void Shader::shade_page(std::span<const Piece> pieces, size_t size, const Frame& frame, ShaderOutput output,
                        glm::vec4* colors) {
  cancellation_point();
  // Another picture would use the same buffers.
  const CancellationScope held_back;
  size_t attributes = 0;
  for (const Piece& piece : pieces) {
    for (size_t i = attributes; i < attribute_count; ++i)
      attributes = piece.list->attributes[i].empty() ? attributes : i + 1;
  }
  const size_t bytes = attributes * page_size * sizeof(glm::vec4);
  if (bytes > capacity_) {
    capacity_ = bytes;
    points_ = gl::make_buffer(capacity_, nullptr, GL_STREAM_DRAW);
    points_texture_ = gl::make_buffer_texture(GL_RGBA32F, points_);
  }
  auto* mapped =
      static_cast<glm::vec4*>(gl::glMapNamedBufferRange(points_, 0, static_cast<GLsizeiptr>(bytes), GL_MAP_WRITE_BIT));
  if (!mapped) throw std::bad_alloc();
  parallel_for(pieces.size(), [&](size_t p) {
    const Piece& piece = pieces[p];
    for (size_t i = 0; i < attributes; ++i) {
      const Buffer<glm::vec4>& values = piece.list->attributes[i];
      if (!values.empty())
        std::memcpy(mapped + i * page_size + piece.place, &values[piece.first], piece.count * sizeof(glm::vec4));
    }
  });
  gl::glUnmapNamedBuffer(points_);

  gl::glBindFramebuffer(GL_FRAMEBUFFER, target_);
  gl::glBindVertexArray(no_vertices_);
  gl::glBindTextureUnit(0, points_texture_);
  for (size_t begin = 0, end = 0; begin < pieces.size(); begin = end) {
    const uint32_t group = pieces[begin].list->group;
    while (end < pieces.size() && pieces[end].list->group == group) ++end;
    const size_t top = pieces[begin].place / page_columns,
                 bottom = divide_up(pieces[end - 1].place + pieces[end - 1].count, block) * block / page_columns;
    programs_.use(*pieces[begin].list, frame, output);
    gl::glViewport(0, static_cast<GLint>(top), page_columns, static_cast<GLsizei>(bottom - top));
    gl::glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  }
  gl::glReadPixels(0, 0, page_columns, static_cast<GLsizei>(size / page_columns), GL_RGBA, GL_FLOAT, colors);
}

}  // namespace farframe
