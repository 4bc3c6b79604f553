#include "server/worker/stream_jobs.h"

#include <algorithm>
#include <cmath>

#include "base/cancellation.h"
#include "protocol/json/patch.h"
#include "protocol/problem.h"
#include "server/worker/pictures.h"

namespace farframe {
namespace {

using Effect = message::StreamTaken::Effect;

using Unfinished = message::StreamUnfinished;

// Unwinds a picture. It is no std::exception, so that nothing on its way takes it for a failure.
struct Abandoned {
  // The request that made a suspended picture useless. Without one, the picture's own request awaits an answer.
  std::shared_ptr<Channel::Received> cause;
};

// Whether the request changes or ends this stream's scene, or needs to draw it otherwise.
bool disturbs(const message::Any& request, uint64_t stream) {
  if (const auto* input = std::get_if<message::StreamInput>(&request))
    return input->stream == stream && !input->is_pick;
  if (const auto* draw = std::get_if<message::StreamDraw>(&request)) return draw->stream == stream;
  const auto* end = std::get_if<message::StreamEnd>(&request);
  return end && std::ranges::count(end->streams, stream) > 0;
}

// Sizes go in steps, so that edges don't shimmer with every change in the pace.
View within(const View& view, size_t most_pixels) {
  constexpr double steps_to_halve = 6;
  const double excess = std::sqrt(static_cast<double>(view.width) * view.height / static_cast<double>(most_pixels));
  if (excess <= 1) return view;
  const double scale = std::exp2(-std::ceil(std::log2(excess) * steps_to_halve - 0.01) / steps_to_halve);
  const auto scaled = [&](int side) { return std::max(1, static_cast<int>(std::lround(side * scale))); };
  return view.resized(scaled(view.width), scaled(view.height));
}

message::StreamTaken fit_camera(LiveScene& scene, const stream::FitCamera& request, const Json& seq) {
  const stream::Loaded fitted = scene.fit(request);
  message::StreamTaken taken{.effect = Effect::none, .reply = stream::loaded_message(seq, fitted)};
  if (!request.moves || fitted.bounds.empty()) return taken;
  const Json pinned = stream::pinned_camera(fitted.camera, fitted.bounds);
  scene.set_camera(Field(pinned));
  taken.effect = Effect::options;
  taken.pinned = stream::camera_message(pinned);
  return taken;
}

}  // namespace

StreamJobs::StreamJobs(Parent& parent, Renderer& renderer, ReadyAssets& ready)
    : parent_(parent), renderer_(renderer), ready_(ready), loads_(parent.interruption) {}

void StreamJobs::serve(Channel::Received received) {
  while (auto next = answer(received)) received = std::move(*next);
}

std::optional<Channel::Received> StreamJobs::answer(const Channel::Received& received) {
  // One that was meant for the last request.
  parent_.interruption.reset();
  try {
    run(received);
  } catch (const BackgroundLoads::Interrupted&) {
    parent_.send(Unfinished{Unfinished::State::loading});
  } catch (const Abandoned& abandoned) {
    if (abandoned.cause) return std::move(*abandoned.cause);
    parent_.send(Unfinished{Unfinished::State::abandoned});
  } catch (const std::exception&) {
    parent_.send(message::Failed{current_error()});
    drop_unused();
  }
  return std::nullopt;
}

void StreamJobs::run(const Channel::Received& received) {
  const message::Any& any = received.message;
  if (const auto* input = std::get_if<message::StreamInput>(&any)) {
    take(*input, received.file);
  } else if (const auto* draw = std::get_if<message::StreamDraw>(&any)) {
    draw->is_final ? draw_final(*draw) : draw_draft(*draw);
  } else if (const auto* snapshot = std::get_if<message::StreamSnapshot>(&any)) {
    parent_.send(message::Done(), seal_bytes(stream::scene_message(scenes_.at(snapshot->stream).snapshot())).get());
  } else if (const auto* request = std::get_if<message::StreamCheck>(&any)) {
    check(*request);
  } else if (const auto* end = std::get_if<message::StreamEnd>(&any)) {
    for (const uint64_t stream : end->streams) {
      scenes_.erase(stream);
      videos_.end(stream);
    }
    drop_unused();
    parent_.send(message::Done());
  } else if (const auto* gone = std::get_if<message::Forget>(&any)) {
    for (const std::string& asset : gone->assets) ready_.forget(asset);
    drop_unused();
  }
}

// Handles a request to stop a picture. A draft that can't be suspended is short, and goes on.
void StreamJobs::give_way(const message::StreamDraw& request, message::StreamFrame& frame) {
  if (has_suspended_picture_) {
    if (request.is_final) throw Abandoned();
    return;
  }
  Stopwatch stopwatch;
  parent_.send(Unfinished{Unfinished::State::suspended});
  has_suspended_picture_ = true;
  Channel::Received next = parent_.receive().value();
  for (; !disturbs(next.message, request.stream); next = parent_.receive().value()) answer(next);
  has_suspended_picture_ = false;
  frame.milliseconds -= stopwatch.lap();
  const auto* draw = std::get_if<message::StreamDraw>(&next.message);
  if (!draw || draw->is_final != request.is_final)
    throw Abandoned{std::make_shared<Channel::Received>(std::move(next))};
}

// Takes the time for which it was suspended off the frame's.
Descriptor StreamJobs::encode_frame(const message::StreamDraw& request, const Shot& shot, message::StreamFrame& frame) {
  const CancellationScope scope(parent_.interruption, [&] { give_way(request, frame); });
  Timings ignored;
  frame.width = shot.view.width;
  frame.height = shot.view.height;
  if (request.is_video && !request.is_final) {
    const Image image = draw_image(renderer_, shot, frame.warnings);
    // Once the encoder has a frame, the client must get it.
    const CancellationScope to_the_end;
    const std::optional<std::string> video = videos_.encode(request, image, frame);
    return seal_bytes(video ? *video : encode_image(image, ImageFormat::jpeg, request.quality));
  }
  return seal_bytes(make_pictures(renderer_, shot, {&shot.scene.settings.output.pass, 1}, frame.warnings, ignored)[0]);
}

void StreamJobs::check(const message::StreamCheck& request) const {
  const auto scene = scenes_.find(request.stream);
  for (const std::string& asset : request.assets) {
    if (scene != scenes_.end() && scene->second.names(asset)) throw stream::deleted_asset(asset);
  }
  parent_.send(message::Done());
}

void StreamJobs::take(const message::StreamInput& input, const Descriptor& file) {
  ready_.set_budget(input.ready_budget);
  LiveScene& scene = scenes_.try_emplace(input.stream, parent_, renderer_, ready_, loads_).first->second;
  scene.options = input.options;
  message::StreamTaken taken;
  Json seq;
  try {
    const Json json = Json::parse(file ? map_file(file.get(), input.size).view() : input.text);
    seq = stream::seq_of(json);
    taken = apply(scene, stream::read_command(json, input.is_replay ? -1 : input.last_seq), seq, input);
    if (const Json* report = json.find("report"); report && *report == Json(true))
      taken.reply = stream::loaded_message(seq, scene.describe());
    // They are already as the last message left them.
    if (input.is_replay) scene.options = input.options;
    taken.seq = *seq.number();
    taken.options = scene.options;
  } catch (const std::exception&) {
    const Error error = current_error();
    if (error.code() == ErrorCode::render_failed || input.is_replay) throw;
    taken.reply = stream::error_message(seq, error);
  }
  const bool may_leave_garbage =
      taken.effect != Effect::camera && taken.effect != Effect::resize &&
      !((taken.effect == Effect::patch || taken.effect == Effect::options) && input.more_follow);
  parent_.send(std::move(taken));
  if (may_leave_garbage) drop_unused();
}

message::StreamTaken StreamJobs::apply(LiveScene& scene, const stream::Command& command, const Json& seq,
                                       const message::StreamInput& input) {
  if (const auto* camera = std::get_if<stream::NewCamera>(&command)) {
    scene.set_camera(camera->camera);
    return {Effect::camera};
  }
  if (const auto* resize = std::get_if<stream::Resize>(&command)) {
    scene.set_size(resize->width, resize->height);
    return {Effect::resize};
  }
  if (const auto* options = std::get_if<stream::NewOptions>(&command)) {
    const std::optional<Json> pinned = scene.set_options(*options, input.more_follow);
    return {.effect = Effect::options, .pinned = pinned ? stream::camera_message(*pinned) : ""};
  }
  if (const auto* fit = std::get_if<stream::FitCamera>(&command)) return fit_camera(scene, *fit, seq);
  if (const auto* patch = std::get_if<stream::Patch>(&command)) {
    Json patched = apply_patch(scene.document(), patch->operations);
    input.is_replay ? scene.restore_document(std::move(patched))
                    : scene.set_patched(std::move(patched), input.more_follow);
    return {Effect::patch};
  }
  if (const auto* place = std::get_if<stream::Pick>(&command)) {
    const auto hit = pick(renderer_, scene.shot(), scene.document(), *place, edge_graphs_);
    return {.effect = Effect::none, .reply = stream::picked_message(seq, hit)};
  }
  scene.set_scene(std::get<stream::NewScene>(command), input.is_replay);
  return {.effect = Effect::scene, .reply = input.is_replay ? "" : stream::loaded_message(seq, scene.describe())};
}

void StreamJobs::draw_draft(const message::StreamDraw& request) {
  Stopwatch stopwatch;
  LiveScene& scene = scenes_.at(request.stream);
  scene.with_variant([&](Shot& shot, Settings& settings) {
    message::StreamFrame frame;
    Settings plain = settings;
    frame.is_traced = drop_traced_effects(plain) && request.may_trace;
    if (!request.may_trace) settings = plain;
    // Video is white where a JPEG is.
    settings.output.format = ImageFormat::jpeg;
    settings.output.quality = request.quality;
    settings.output.depth_scale.reset();
    shot.is_draft = true;
    frame.full_pixels = static_cast<size_t>(shot.view.width) * shot.view.height;
    shot.view = within(shot.view, request.most_pixels);
    levels_.simplify(shot, request.most_error, settings.output.pass == Pass::id ? nullptr : &scene.batches());
    const Descriptor image = encode_frame(request, shot, frame);
    frame.milliseconds += stopwatch.lap();
    frame.warnings = {};
    parent_.send(std::move(frame), image.get());
  });
  if (scene.take_news_of_nodes()) drop_unused();
}

void StreamJobs::draw_final(const message::StreamDraw& request) {
  Stopwatch stopwatch;
  LiveScene& scene = scenes_.at(request.stream);
  const Shot& shot = scene.shot();
  message::StreamFrame frame{.warnings = scene.warnings()};
  const Descriptor image = encode_frame(request, shot, frame);
  frame.milliseconds += stopwatch.lap();
  parent_.send(std::move(frame), image.get());
}

void StreamJobs::drop_unused() {
  loads_.drop_unused();
  levels_.drop_unused();
  edge_graphs_.drop_unused();
  renderer_.drop_unused();
}

}  // namespace farframe
