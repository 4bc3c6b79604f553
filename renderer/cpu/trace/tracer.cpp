#include "renderer/cpu/trace/tracer.h"

#include <deque>

#include "base/parallel.h"
#include "renderer/cpu/trace/light_paths.h"

namespace farframe {

struct Tracer::Probes {
  std::vector<ProbedList> lists;
  Buffer<glm::vec4> from_shader;
  std::deque<Buffer<glm::vec4>> from_factors;
};

// Makes room for what will be traced, and finds each point's normal and roughness. Only the shader can read maps.
Tracer::Probes Tracer::probe(std::span<PointList* const> lists, int depth) {
  Probes probes;
  std::vector<PointList*> mapped;
  for (PointList* list : lists) {
    const Look& look = frame_.looks[list->look];
    const std::vector<Attribute> attributes = traced_attributes(frame_, look, depth);
    if (attributes.empty()) continue;
    if (look.tangent_uv_set || look.texture(TextureSlot::metallic_roughness) ||
        look.texture(TextureSlot::specular_glossiness)) {
      mapped.push_back(list);
      continue;
    }
    Buffer<glm::vec4>& values = probes.from_factors.emplace_back(list->size);
    for (size_t i = 0; i < list->size; ++i)
      values[i] = {normalize(glm::vec3(list->attributes[normal_attribute][i])), look.material.roughness};
    probes.lists.push_back({list, values.data()});
  }
  probes.from_shader = shader_.shade(mapped, frame_, ShaderOutput::normal_and_roughness);
  for (PointList* list : mapped) probes.lists.push_back({list, list->shaded});
  for (const auto& [list, values] : probes.lists) {
    for (const Attribute attribute : traced_attributes(frame_, frame_.looks[list->look], depth)) {
      list->attributes[attribute].assign(list->size, glm::vec4(0));
    }
  }
  return probes;
}

void Tracer::trace(std::span<const ProbedList> lists, int depth) {
  // Points go in waves, since each can make dozens more.
  constexpr size_t slice_size = 1024;
  const size_t wave_size = depth == 0 ? 16 * slice_size : 128 * slice_size;
  struct Slice {
    const ProbedList* probed;
    size_t begin, end;
  };
  std::vector<std::vector<Slice>> tasks(1);
  size_t filled = 0;
  for (const ProbedList& probed : lists) {
    for (size_t begin = 0; begin < probed.list->size;) {
      if (filled == slice_size) {
        tasks.emplace_back();
        filled = 0;
      }
      const size_t count = std::min(slice_size - filled, probed.list->size - begin);
      tasks.back().push_back({&probed, begin, begin + count});
      filled += count;
      begin += count;
    }
  }

  for (size_t first = 0; first < tasks.size(); first += wave_size / slice_size) {
    std::vector<LightPaths> paths(std::min(wave_size / slice_size, tasks.size() - first),
                                  LightPaths(frame_, caster_, depth));
    parallel_for(paths.size(), [&](size_t i) {
      for (const auto& [probed, begin, end] : tasks[first + i])
        paths[i].trace(*probed->list, probed->probes, begin, end);
    });
    std::vector<PointList*> found;
    for (LightPaths& some : paths) {
      for (PointList& list : some.found()) found.push_back(&list);
    }
    if (found.empty()) continue;
    trace(probe(found, depth + 1).lists, depth + 1);
    const Buffer<glm::vec4> radiances = shader_.shade(found, frame_, ShaderOutput::radiance);
    parallel_for(paths.size(), [&](size_t i) { paths[i].add_found_light(); });
  }
}

void Tracer::light(std::span<PointList* const> lists, Rows rows) {
  const Probes probes = probe(lists, 0);
  if (probes.lists.empty()) return;
  trace(probes.lists, 0);
  denoise(frame_, rows, probes.lists);
}

}  // namespace farframe
