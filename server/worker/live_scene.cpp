#include "server/worker/live_scene.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/scoped_value.h"
#include "protocol/json/patch.h"
#include "protocol/scene/settings.h"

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
      : JobSources(job, input, parent, ready), loads_(loads) {}

  std::shared_ptr<const EncodedImage> image(std::string_view source, const std::string& pointer) override {
    auto found = JobSources::image(source, part ? part->in_whole(pointer) : pointer);
    fetched.insert(found);
    return found;
  }

  std::set<std::shared_ptr<const EncodedImage>> fetched;  // Since images last passed their check.
  const ChangedPart* part = nullptr;  // If that is being read. An image keeps its pointer, for its errors.

 private:
  ReadyAssets::ModelPtr load_stored(const std::string& key, const ModelOptions& options,
                                    const std::function<ReadyAssets::ModelPtr()>& load) override {
    return loads_.await(key, options, load);
  }

  BackgroundLoads& loads_;
};

struct LiveScene::Reading {
  Reading(Scene read, Warnings found) : scene(std::move(read)), warnings(std::move(found)) {}

  Scene scene;
  Warnings warnings;
  Shot shot{scene};
  InstanceBatches batches;
  bool is_aimed = true;  // False once the camera or the size has changed.
  bool is_new = true;
};

LiveScene::LiveScene(Parent& parent, Renderer& renderer, ReadyAssets& ready, BackgroundLoads& loads)
    : renderer_(renderer),
      sources_(std::make_unique<WatchedSources>(no_job_, no_input_, parent, ready, loads)),
      reader_(*sources_) {}

LiveScene::~LiveScene() = default;

std::unique_ptr<LiveScene::Reading> LiveScene::read(const Json& document) {
  Warnings warnings;
  Scene scene = reader_.read(document, options, warnings);
  scene.settings.output.format = ImageFormat::png;
  return std::make_unique<Reading>(std::move(scene), std::move(warnings));
}

// A broken image only shows when it is drawn, which would be too late to refuse the change.
void LiveScene::check_new_images(Reading& reading) {
  const auto* old_light = reading_ ? reading_->scene.settings.environment.image.get() : nullptr;
  if (std::ranges::any_of(sources_->fetched, [&](const auto& image) { return image.get() != old_light; })) {
    vary(reading, [&](Shot& shot, Settings& settings) {
      drop_traced_effects(settings);
      shot.view = shot.view.cropped(0, 0, 1, 1);
      Warnings ignored;
      renderer_.draw(shot, ignored);
    });
  }
  sources_->fetched.clear();
}

void LiveScene::set_document(Json document) {
  std::unique_ptr<Reading> next = read(document);
  check_new_images(*next);
  document_ = std::move(document);
  reading_ = std::move(next);
  sources_->drop_unused();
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
  if (part->edits_a_material && !sources_->fetched.empty()) return false;
  check_new_images(*reading);
  return true;
}

// Null for a mistake that only a full reading can put into the right words.
std::unique_ptr<LiveScene::Reading> LiveScene::read_part(const ChangedPart& part) try {
  const ScopedValue reading_part(sources_->part, &part);
  OptionValues without_light = options;
  without_light.erase("environment");
  Warnings ignored;
  return std::make_unique<Reading>(reader_.read_part(part.scene, without_light, ignored), Warnings());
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
  for (const std::string_view name : keys_in(Option::Place::camera, {"camera"})) options.erase(std::string(name));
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

const Json& LiveScene::document() const {
  if (!document_) throw Error(ErrorCode::bad_request, "there is no scene yet; send a \"scene\" message first");
  return *document_;
}

LiveScene::Reading& LiveScene::reading() {
  if (!reading_) {
    reading_ = read(document());
    sources_->fetched.clear();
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
