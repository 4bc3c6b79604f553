#include "renderer/cpu/trace/tracer.h"

#include "base/parallel.h"
#include "renderer/cpu/shade/shader.h"
#include "renderer/cpu/trace/denoise.h"
#include "renderer/cpu/trace/light_paths.h"

namespace farframe {
namespace {

// Makes room for what will be traced, and finds each point's normal and roughness.
std::vector<TracedList> prepare(const Frame& frame, std::span<PointList* const> lists, int depth) {
  std::vector<TracedList> prepared(lists.size());
  parallel_for(lists.size(), [&](size_t i) {
    PointList& list = *lists[i];
    const std::vector<int> attributes = traced_attributes(frame, frame.groups[list.group], depth);
    if (attributes.empty()) return;
    shade(list, frame, ShaderOutput::normal_and_roughness);
    for (const int attribute : attributes) list.attributes[attribute].assign(list.size, glm::vec4(0));
    prepared[i] = {&list, list.shaded.data()};
  });
  std::erase_if(prepared, [](const TracedList& traced) { return !traced.list; });
  return prepared;
}

void trace(const RayCaster& caster, std::span<const TracedList> lists, int depth) {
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
    trace(caster, prepare(frame, found, depth + 1), depth + 1);
    parallel_for(paths.size(), [&](size_t i) {
      for (PointList& list : paths[i].found()) shade(list, frame);
      paths[i].add_found_light();
    });
  }
}

}  // namespace

void trace_light(const RayCaster& caster, std::span<PointList* const> lists, Rows rows) {
  const Frame& frame = caster.table().frame();
  const std::vector<TracedList> prepared = prepare(frame, lists, 0);
  if (prepared.empty()) return;
  trace(caster, prepared, 0);
  denoise(frame, rows, prepared);
}

}  // namespace farframe
