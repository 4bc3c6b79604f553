#include "server/worker/stream_jobs.h"

#include <cmath>

#include <poll.h>

#include "protocol/json/patch.h"
#include "protocol/problem.h"
#include "server/worker/pick.h"
#include "server/worker/pictures.h"

namespace farframe {
namespace {

using Effect = message::StreamTaken::Effect;

struct Abandoned {};

// Sizes go in steps, so that edges don't shimmer with every change in the pace.
View within(const View& view, size_t most_pixels) {
  constexpr double steps_to_halve = 6;
  const double excess = std::sqrt(static_cast<double>(view.width) * view.height / static_cast<double>(most_pixels));
  if (excess <= 1) return view;
  const double scale = std::exp2(-std::ceil(std::log2(excess) * steps_to_halve - 0.01) / steps_to_halve);
  const auto scaled = [&](int side) { return std::max(1, static_cast<int>(std::lround(side * scale))); };
  return view.resized(scaled(view.width), scaled(view.height));
}

std::string encode_frame(Renderer& renderer, const Shot& shot, message::StreamFrame& frame) {
  Timings ignored;
  frame.width = shot.view.width;
  frame.height = shot.view.height;
  return std::move(make_pictures(renderer, shot, {&shot.scene.settings.output.pass, 1}, frame.warnings, ignored)[0]);
}

}  // namespace

bool StreamJobs::run(const Channel::Received& received) {
  const message::Any& any = received.message;
  if (const auto* input = std::get_if<message::StreamInput>(&any)) {
    take(*input, received.file);
  } else if (const auto* draw = std::get_if<message::StreamDraw>(&any)) {
    draw->is_final ? draw_final(*draw) : draw_draft(*draw);
  } else if (const auto* snapshot = std::get_if<message::StreamSnapshot>(&any)) {
    parent_.send(message::Done(), seal_bytes(stream::scene_message(scenes_.at(snapshot->stream).document())).get());
  } else if (const auto* end = std::get_if<message::StreamEnd>(&any)) {
    for (const uint64_t stream : end->streams) scenes_.erase(stream);
    drop_unused();
    parent_.send(message::Done());
  } else {
    return std::holds_alternative<message::StreamInterrupt>(any);
  }
  return true;
}

void StreamJobs::take(const message::StreamInput& input, const Descriptor& file) {
  ready_.set_budget(input.ready_budget);
  LiveScene& scene = scenes_.try_emplace(input.stream, parent_, renderer_, ready_).first->second;
  scene.options = input.options;
  message::StreamTaken taken;
  Json seq;
  try {
    const Json json = Json::parse(file ? map_file(file.get(), input.size).view() : input.text);
    seq = stream::seq_of(json);
    taken = apply(scene, stream::read_command(json, input.is_replay ? -1 : input.last_seq), seq, input.is_replay);
    if (const Json* report = json.find("report"); report && *report == Json(true)) {
      const Shot& shot = scene.shot();
      taken.reply =
          stream::loaded_message(seq, bounds_of(shot.instances, Strays::left_out), shot.camera, scene.warnings());
    }
    taken.seq = *seq.number();
    taken.options = scene.options;
  } catch (const std::exception&) {
    const Error error = current_error();
    if (error.code() == ErrorCode::render_failed || input.is_replay) throw;
    taken.reply = stream::error_message(seq, error);
  }
  const bool may_leave_garbage = taken.effect != Effect::camera && taken.effect != Effect::resize;
  parent_.send(std::move(taken));
  if (may_leave_garbage) drop_unused();
}

message::StreamTaken StreamJobs::apply(LiveScene& scene, const stream::Command& command, const Json& seq,
                                       bool is_replay) {
  const auto set_document = [&](Json document) {
    is_replay ? scene.restore_document(std::move(document)) : scene.set_document(std::move(document));
  };
  if (const auto* camera = std::get_if<stream::NewCamera>(&command)) {
    scene.set_camera(camera->camera);
    return {Effect::camera};
  }
  if (const auto* resize = std::get_if<stream::Resize>(&command)) {
    scene.set_size(resize->width, resize->height);
    return {Effect::resize};
  }
  if (const auto* patch = std::get_if<stream::Patch>(&command)) {
    set_document(apply_patch(scene.document(), patch->operations));
    return {Effect::patch};
  }
  if (const auto* place = std::get_if<stream::Pick>(&command)) {
    const auto hit = pick(renderer_, scene.shot(), scene.document(), place->x, place->y);
    return {.effect = Effect::none, .reply = stream::picked_message(seq, hit)};
  }
  set_document(std::get<stream::NewScene>(command).scene);
  if (is_replay) return {Effect::scene};
  const Shot& shot = scene.shot();
  return {
      .effect = Effect::scene,
      .reply = stream::loaded_message(seq, bounds_of(shot.instances, Strays::left_out), shot.camera, scene.warnings())};
}

void StreamJobs::draw_draft(const message::StreamDraw& request) {
  Stopwatch stopwatch;
  LiveScene& scene = scenes_.at(request.stream);
  scene.with_variant([&](Shot& shot, Settings& settings) {
    message::StreamFrame frame;
    Settings plain = settings;
    frame.is_traced = drop_traced_effects(plain) && request.may_trace;
    if (!request.may_trace) settings = plain;
    settings.output.format = ImageFormat::jpeg;
    settings.output.quality = request.quality;
    settings.output.depth_scale.reset();
    shot.is_draft = true;
    shot.view = within(shot.view, request.most_pixels);
    levels_.simplify(shot, request.most_error);
    const Descriptor image = seal_bytes(encode_frame(renderer_, shot, frame));
    frame.milliseconds = stopwatch.lap();
    frame.warnings = {};
    parent_.send(std::move(frame), image.get());
  });
  if (scene.take_news_of_nodes()) levels_.prepare(scene.shot().instances);
}

void StreamJobs::draw_final(const message::StreamDraw& request) {
  Stopwatch stopwatch;
  LiveScene& scene = scenes_.at(request.stream);
  take_missed_interrupt();
  const Shot& shot = scene.shot();
  message::StreamFrame frame{.warnings = scene.warnings()};
  const std::shared_ptr<void> restorer(nullptr, [this](void*) { renderer_.checkpoint = [] {}; });
  // Nothing but an interruption is sent to a worker that is drawing.
  renderer_.checkpoint = [this] {
    if (pollfd readable{parent_.descriptor(), POLLIN}; poll(&readable, 1, 0) > 0 || take_missed_interrupt())
      throw Abandoned();
  };
  try {
    const Descriptor image = seal_bytes(encode_frame(renderer_, shot, frame));
    frame.milliseconds = stopwatch.lap();
    parent_.send(std::move(frame), image.get());
  } catch (const Abandoned&) {
    parent_.send(message::StreamFrame());
  }
}

void StreamJobs::drop_unused() {
  levels_.drop_unused();
  renderer_.drop_unused();
}

}  // namespace farframe
