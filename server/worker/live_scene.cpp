#include "server/worker/live_scene.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/scoped_value.h"
#include "protocol/json/patch.h"
#include "protocol/scene/parts.h"
#include "protocol/scene/settings.h"
#include "renderer/image/compositing.h"
#include "server/worker/live_options.h"
#include "server/worker/video/shared_poses.h"

namespace farframe {
namespace {

size_t count_nodes(const Json* list) {
  if (!list || !list->array()) return 0;
  size_t count = list->array()->size();
  for (const Json& node : *list->array()) count += count_nodes(node.find("children"));
  return count;
}

// A stream keeps `views` and `passes` and never reads them, so none of the reader's limits holds them.
size_t unread_weight(const Json& document) {
  const Json *views = document.find("views"), *output = document.find("output");
  return (views ? views->weight() : 0) + (output ? output->weight() : 0);
}

bool holds_source(const Json& value, std::string_view source) {
  if (value.weight() < source.size()) return false;
  if (value.string()) return *value.string() == source;
  if (value.array())
    return std::ranges::any_of(*value.array(), [&](const Json& item) { return holds_source(item, source); });
  return value.object() && std::ranges::any_of(*value.object(), [&](const auto& member) {
           const bool is_label = member.first == "name" && member.second.string();
           return !is_label && holds_source(member.second, source);
         });
}

}  // namespace

bool drop_traced_effects(Settings& settings) {
  bool had_any = false;
  for (bool* effect : {&settings.shadows, &settings.ambient_occlusion, &settings.ground, &settings.high_fidelity})
    had_any |= std::exchange(*effect, false);
  return had_any;
}

// Notices when a reading brings in an image, and loads stored models in the background.
class LiveScene::WatchedSources : public JobSources {
 public:
  WatchedSources(const message::Job& job, const Descriptor& input, Parent& parent, ReadyAssets& ready,
                 BackgroundLoads& loads)
      : JobSources(job, input, parent, ready), loads_(loads), has_bundle_(input) {}

  std::shared_ptr<const EncodedImage> image(std::string_view source, const std::string& pointer) override {
    auto found = JobSources::image(source, part ? part->in_whole(pointer) : pointer);
    fetched.insert(found);
    return found;
  }

  std::shared_ptr<const Model> model(std::string_view source, const ModelOptions& options) override {
    auto found = JobSources::model(source, options);
    for (size_t i = 0, count = animations.empty() ? found->durations.size() : 0; i < count; ++i)
      animations.push_back({found->animations.at(i), found->durations[i]});
    return found;
  }

  std::vector<stream::Animation> animations;  // Those of the first model that had any, since this was last emptied.
  std::set<std::shared_ptr<const EncodedImage>> fetched;  // Since images last passed their check.
  const ChangedPart* part = nullptr;  // If that is being read. An image keeps its pointer, for its errors.

 private:
  ReadyAssets::ModelPtr load_stored(const std::string& key, const ModelOptions& options,
                                    const std::function<ReadyAssets::ModelPtr()>& load) override {
    // A zip can't be read from two threads.
    return poses_.share(key, options, has_bundle_ ? load() : loads_.await(key, options, load));
  }

  BackgroundLoads& loads_;
  bool has_bundle_;
  SharedPoses poses_;
};

// Where the scene's models and images come from, and what has been read from them.
struct LiveScene::Files {
  // `asset` is a stored scene, or empty.
  Files(const std::string& asset, Parent& parent, ReadyAssets& ready, BackgroundLoads& loads)
      : job{.asset = asset},
        input(asset.empty() ? Descriptor() : parent.request_source(asset).file),
        sources(job, input, parent, ready, loads) {
    if (asset.empty()) return;
    job.input_size = file_size(input.get());
    // Or the model would be loaded first.
    if (!find_scene(sources.input()))
      throw Error(ErrorCode::invalid_scene, "this asset is no scene; name a model in a node's \"model\"").at("/asset");
    stored = sources.read_input().scene;
  }

  message::Job job;
  Descriptor input;
  WatchedSources sources;
  SceneReader reader{sources};
  std::optional<Json> stored;
};

struct LiveScene::Reading {
  Reading(Scene read, Warnings found) : scene(std::move(read)), warnings(std::move(found)) {}

  Scene scene;
  Warnings warnings;
  std::vector<stream::Animation> animations;
  Shot shot{scene};
  InstanceBatches batches;
  bool is_aimed = true;   // False once the camera or the size has changed.
  bool is_stale = false;  // The options have changed. It is kept so that the next can share what was made for it.
  bool is_new = true;
};

LiveScene::LiveScene(Parent& parent, Renderer& renderer, ReadyAssets& ready, BackgroundLoads& loads)
    : parent_(parent),
      renderer_(renderer),
      ready_(ready),
      loads_(loads),
      files_(std::make_unique<Files>("", parent, ready, loads)) {}

LiveScene::~LiveScene() = default;

std::unique_ptr<LiveScene::Reading> LiveScene::read(const Json& document) {
  Warnings warnings;
  files_->sources.animations.clear();
  Scene scene = files_->reader.read(document, options, warnings);
  scene.settings.output.format = ImageFormat::png;
  auto reading = std::make_unique<Reading>(std::move(scene), std::move(warnings));
  reading->animations = files_->sources.animations;
  return reading;
}

// A broken image only shows when it is drawn, which would be too late to refuse the change.
void LiveScene::check_new_images(Reading& reading) {
  const auto* old_light = reading_ ? reading_->scene.settings.environment.image.get() : nullptr;
  if (std::ranges::any_of(files_->sources.fetched, [&](const auto& image) { return image.get() != old_light; })) {
    vary(reading, [&](Shot& shot, Settings& settings) {
      drop_traced_effects(settings);
      shot.view = shot.view.cropped(0, 0, 1, 1);
      Warnings ignored;
      renderer_.draw(shot, ignored);
    });
  }
  files_->sources.fetched.clear();
}

void LiveScene::set_scene(const stream::NewScene& scene, bool is_known_good) {
  std::unique_ptr<Files> before;
  if (scene.asset != files_->job.asset)
    before = std::exchange(files_, std::make_unique<Files>(scene.asset, parent_, ready_, loads_));
  try {
    const Json& document = scene.scene ? *scene.scene : files_->stored.value();
    is_known_good ? restore_document(document) : set_document(document);
  } catch (...) {
    if (before) files_ = std::move(before);
    throw;
  }
}

void LiveScene::set_document(Json document) {
  std::unique_ptr<Reading> next = read(document);
  check_new_images(*next);
  document_ = std::move(document);
  reading_ = std::move(next);
  files_->sources.drop_unused();
}

void LiveScene::set_patched(Json document, bool more_follow) {
  constexpr size_t most_unread = 4 << 20;
  if (unread_weight(document) > std::max(most_unread, unread_weight(*document_))) {
    throw Error(ErrorCode::limit_exceeded,
                "the patch makes \"views\" and \"output\" larger than {} bytes; a stream draws no views or passes",
                most_unread);
  }
  if (!more_follow || !check_changed_part(document)) return set_document(std::move(document));
  document_ = std::move(document);
  reading_.reset();
}

void LiveScene::Size::add(const Json& document, const Shot& shot) {
  nodes += count_nodes(document.find("nodes")) + shot.instances.size();
  for (const Instance& instance : shot.instances) primitives += instance.part->mesh->primitive_count();
}

// Returns true if that shows the whole to be good, throws if it shows a mistake, and else leaves it to a full reading.
bool LiveScene::check_changed_part(const Json& document) {
  // The reader keeps all that these parts bring, until it next reads the whole.
  constexpr size_t most_unread_bytes = 16 << 20;
  // These depend on all of the scene's models.
  const Json* camera = document.find("camera");
  if (options.contains("camera") || options.contains("model_lights")) return false;
  if ((camera && !camera->object()) || document.find("model_lights")) return false;
  if (reading_) size_.emplace(Size{}).add(*document_, reading_->shot);
  const std::optional<ChangedPart> part = size_ ? changed_part(*document_, document) : std::nullopt;
  if (!part) return false;
  size_->unread_bytes += part->scene.weight();
  if (size_->unread_bytes > most_unread_bytes) return false;

  const std::unique_ptr<Reading> reading = read_part(*part);
  if (!reading) return false;
  size_->add(part->scene, reading->shot);
  if (size_->nodes > limits::nodes / 2 || size_->primitives > limits::primitives) return false;
  if (part->edits_a_material && !files_->sources.fetched.empty()) return false;
  check_new_images(*reading);
  return true;
}

// Null for a mistake that only a full reading can put into the right words.
std::unique_ptr<LiveScene::Reading> LiveScene::read_part(const ChangedPart& part) try {
  const ScopedValue reading_part(files_->sources.part, &part);
  OptionValues without_light = options;
  without_light.erase("environment");
  Warnings ignored;
  return std::make_unique<Reading>(files_->reader.read_part(part.scene, without_light, ignored), Warnings());
} catch (const Error& error) {
  const std::string pointer = error.pointer().value_or("");
  // An unknown name is answered with those that are known, and the part lacks most of them.
  if (!pointer.starts_with("/nodes/") || pointer.ends_with("/mesh") || pointer.ends_with("/material")) return nullptr;
  throw error.at(part.in_whole(pointer));
}

void LiveScene::restore_document(Json document) {
  document_ = std::move(document);
  reading_.reset();
  size_.reset();
}

void LiveScene::set_camera(const Field& camera) {
  const Camera read = read_camera(camera);
  document_ = with_member(document(), "camera", camera.json());
  drop_camera_options(options);
  if (!reading_) return;
  reading_->scene.settings.camera = read;
  reading_->is_aimed = false;
}

void LiveScene::set_size(uint32_t width, uint32_t height) {
  const OptionValues size{{"width", std::to_string(width)}, {"height", std::to_string(height)}};
  const Settings resized = with_options(reading_ ? reading_->scene.settings : Settings(), size);
  for (const auto& [name, value] : size) options[name] = value;
  if (!reading_) return;
  reading_->scene.settings = resized;
  reading_->is_aimed = false;
}

std::optional<Json> LiveScene::set_options(const stream::NewOptions& changes, bool more_follow) {
  OptionValues next = changed_options(options, changes);
  if (!document_) {
    options = std::move(next);
    return std::nullopt;
  }
  std::optional<Json> pinned;
  const Camera& camera = (reading_ ? *reading_ : reading()).scene.settings.camera;
  if (!names_camera_option(changes) && is_automatic(camera) && !shot().instances.empty())
    pinned = stream::pinned_camera(shot().camera, bounds_of(shot().instances, Strays::left_out));

  const OptionValues before = std::exchange(options, std::move(next));
  try {
    if (differ_only_in(before, options, {"section"})) {
      move_sections();
    } else if (more_follow && only_moves_sliders(before, options)) {
      reading_->is_stale = true;
    } else {
      set_document(*document_);
    }
  } catch (...) {
    options = before;
    throw;
  }
  if (pinned) set_camera(Field(*pinned));
  return pinned;
}

// The nodes stay, and so do the shot and its batches.
void LiveScene::move_sections() {
  const Field document(*document_);
  Scene moved{with_options(read_settings(document), options), {}, reading_->scene.root};
  if (const auto own = document.find("sections")) moved.sections = read_sections(*own);
  place_sections(moved);
  reading_->scene.settings.sections = moved.settings.sections;
  reading_->scene.sections = moved.sections;
}

stream::Loaded LiveScene::describe() {
  const Reading& read = reading();
  return {bounds_of(read.shot.instances, Strays::left_out), read.shot.camera, read.warnings, read.animations,
          background_of(read.scene.settings).a < 1 && !read.scene.settings.environment.visible};
}

stream::Loaded LiveScene::fit(const stream::FitCamera& request) {
  stream::Loaded fitted = describe();
  fitted.bounds = {};
  const Camera wanted = camera_to_fit(shot(), request.camera);
  std::unique_ptr<Reading> of_parts;
  if (request.parts) {
    OptionValues isolating = options;
    isolating["only"] = *request.parts;
    isolating["hide"] = "";
    Warnings ignored;
    of_parts = std::make_unique<Reading>(files_->reader.read_part(document(), isolating, ignored), Warnings());
  }
  vary(of_parts ? *of_parts : reading(), [&](Shot& shot, Settings& settings) {
    if (of_parts) std::erase_if(shot.instances, [](const Instance& instance) { return instance.part_number == 0; });
    if (shot.instances.empty()) return;
    settings.camera = wanted;
    shot.aim();
    fitted.camera = shot.camera;
    fitted.bounds = bounds_of(shot.instances, Strays::left_out);
  });
  return fitted;
}

stream::NewScene LiveScene::snapshot() const {
  return {document(), files_->job.asset};
}

const Json& LiveScene::document() const {
  if (!document_) throw Error(ErrorCode::bad_request, "there is no scene yet; send a \"scene\" message first");
  return *document_;
}

LiveScene::Reading& LiveScene::reading() {
  if (!reading_ || reading_->is_stale) {
    reading_ = read(document());
    files_->sources.fetched.clear();
    files_->sources.drop_unused();
  }
  if (!reading_->is_aimed) {
    reading_->shot.aim();
    reading_->is_aimed = true;
  }
  return *reading_;
}

const Shot& LiveScene::shot() {
  return reading().shot;
}

const Warnings& LiveScene::warnings() {
  return reading().warnings;
}

InstanceBatches& LiveScene::batches() {
  return reading().batches;
}

bool LiveScene::names(std::string_view asset) const {
  if (asset == files_->job.asset) return true;
  return document_ && holds_source(with_member(*document_, "views", {}), asset);
}

bool LiveScene::take_news_of_nodes() {
  return std::exchange(reading().is_new, false);
}

void LiveScene::with_variant(const std::function<void(Shot&, Settings&)>& use) {
  vary(reading(), use);
}

void LiveScene::vary(Reading& reading, const std::function<void(Shot&, Settings&)>& use) {
  Settings& settings = reading.scene.settings;
  const ScopedValue copy_to_change(settings, settings);
  Shot shot = reading.shot;
  use(shot, settings);
}

}  // namespace farframe
