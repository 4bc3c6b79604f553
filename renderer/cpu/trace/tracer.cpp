#include "renderer/cpu/trace/tracer.h"

#include <deque>

#include "base/parallel.h"
#include "renderer/cpu/trace/denoise.h"
#include "renderer/cpu/trace/light_paths.h"

namespace farframe {
namespace {

struct Prepared {
  std::vector<TracedList> lists;
  // These hold the lists' lobes.
  Buffer<glm::vec4> from_shader;
  std::deque<Buffer<glm::vec4>> from_factors;
};

// Makes room for what will be traced, and finds each point's normal and roughness. Only the shader can read maps.
Prepared prepare(const Frame& frame, Shader& shader, std::span<PointList* const> lists, int depth) {
  Prepared prepared;
  std::vector<PointList*> mapped;
  for (PointList* list : lists) {
    const ShadingGroup& group = frame.groups[list->group];
    const std::vector<Attribute> attributes = traced_attributes(frame, group, depth);
    if (attributes.empty()) continue;
    if (group.tangent_uv_set || group.texture(TextureSlot::metallic_roughness) ||
        group.texture(TextureSlot::specular_glossiness)) {
      mapped.push_back(list);
      continue;
    }
    Buffer<glm::vec4>& values = prepared.from_factors.emplace_back(list->size);
    for (size_t i = 0; i < list->size; ++i)
      values[i] = {normalize(glm::vec3(list->attributes[normal_attribute][i])), group.material.roughness};
    prepared.lists.push_back({list, values.data()});
  }
  prepared.from_shader = shader.shade(mapped, frame, ShaderOutput::normal_and_roughness);
  for (PointList* list : mapped) prepared.lists.push_back({list, list->shaded});
  for (const auto& [list, values] : prepared.lists) {
    for (const Attribute attribute : traced_attributes(frame, frame.groups[list->group], depth)) {
      list->attributes[attribute].assign(list->size, glm::vec4(0));
    }
  }
  return prepared;
}

void trace(const RayCaster& caster, Shader& shader, std::span<const TracedList> lists, int depth) {
  const Frame& frame = caster.table().frame();
  // Points go in waves, since each can make dozens more.
  constexpr size_t slice_size = 1024;
  const size_t wave_size = depth == 0 ? 16 * slice_size : 128 * slice_size;
  struct Slice {
    const TracedList* traced;
    size_t begin, end;
  };
  std::vector<std::vector<Slice>> tasks(1);
  size_t filled = 0;
  for (const TracedList& traced : lists) {
    for (size_t begin = 0; begin < traced.list->size;) {
      if (filled == slice_size) {
        tasks.emplace_back();
        filled = 0;
      }
      const size_t count = std::min(slice_size - filled, traced.list->size - begin);
      tasks.back().push_back({&traced, begin, begin + count});
      filled += count;
      begin += count;
    }
  }

  for (size_t first = 0; first < tasks.size(); first += wave_size / slice_size) {
    std::vector<LightPaths> paths(std::min(wave_size / slice_size, tasks.size() - first),
                                  LightPaths(frame, caster, depth));
    parallel_for(paths.size(), [&](size_t i) {
      for (const auto& [traced, begin, end] : tasks[first + i])
        paths[i].trace(*traced->list, traced->lobes, begin, end);
    });
    std::vector<PointList*> found;
    for (LightPaths& some : paths) {
      for (PointList& list : some.found()) found.push_back(&list);
    }
    if (found.empty()) continue;
    trace(caster, shader, prepare(frame, shader, found, depth + 1).lists, depth + 1);
    const Buffer<glm::vec4> radiances = shader.shade(found, frame, ShaderOutput::radiance);
    parallel_for(paths.size(), [&](size_t i) { paths[i].add_found_light(); });
  }
}

}  // namespace

void trace_light(const RayCaster& caster, Shader& shader, std::span<PointList* const> lists, Rows rows) {
  const Frame& frame = caster.table().frame();
  const Prepared prepared = prepare(frame, shader, lists, 0);
  if (prepared.lists.empty()) return;
  trace(caster, shader, prepared.lists, 0);
  denoise(frame, rows, prepared.lists);
}

}  // namespace farframe
