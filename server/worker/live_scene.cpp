#include "server/worker/live_scene.h"

#include <algorithm>

#include "protocol/json/patch.h"
#include "protocol/scene/settings.h"

namespace farframe {

bool drop_traced_effects(Settings& settings) {
  bool had_any = false;
  for (bool* effect : {&settings.shadows, &settings.ambient_occlusion, &settings.ground, &settings.high_fidelity})
    had_any |= std::exchange(*effect, false);
  return had_any;
}

// Notices when a reading brings in an image.
class LiveScene::WatchedSources : public JobSources {
 public:
  using JobSources::JobSources;

  std::shared_ptr<const EncodedImage> image(std::string_view source, const std::string& pointer) override {
    return fetched.emplace_back(JobSources::image(source, pointer));
  }

  std::vector<std::shared_ptr<const EncodedImage>> fetched;
};

struct LiveScene::Reading {
  Reading(Scene read, Warnings found) : scene(std::move(read)), warnings(std::move(found)) {}

  Scene scene;
  Warnings warnings;
  Shot shot{scene};
  bool is_aimed = true;  // False once the camera or the size has changed.
  bool is_new = true;
};

LiveScene::LiveScene(Channel& parent, Renderer& renderer, ReadyAssets& ready)
    : renderer_(renderer),
      sources_(std::make_unique<WatchedSources>(no_job_, no_input_, parent, ready)),
      reader_(*sources_) {}

LiveScene::~LiveScene() = default;

std::unique_ptr<LiveScene::Reading> LiveScene::read(const Json& document) {
  Warnings warnings;
  sources_->fetched.clear();
  Scene scene = reader_.read(document, options, warnings);
  scene.settings.output.format = ImageFormat::png;
  return std::make_unique<Reading>(std::move(scene), std::move(warnings));
}

void LiveScene::set_document(Json document) {
  std::unique_ptr<Reading> next = read(document);
  // A broken image only shows when it is drawn, which would be too late to refuse the change.
  const auto* old_light = reading_ ? reading_->scene.settings.environment.image.get() : nullptr;
  if (std::ranges::any_of(sources_->fetched, [&](const auto& image) { return image.get() != old_light; })) {
    vary(*next, [&](Shot& shot, Settings& settings) {
      drop_traced_effects(settings);
      shot.view = shot.view.cropped(0, 0, 1, 1);
      Warnings ignored;
      renderer_.draw(shot, ignored);
    });
  }
  document_ = std::move(document);
  reading_ = std::move(next);
  sources_->drop_unused();
}

void LiveScene::restore_document(Json document) {
  document_ = std::move(document);
  reading_.reset();
}

void LiveScene::set_camera(const Field& camera) {
  const Camera read = read_camera(camera);
  document_ = with_member(document(), "camera", camera.json());
  for (const char* name : {"azimuth", "elevation", "zoom", "projection", "fov", "camera"}) options.erase(name);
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
  if (!reading_) reading_ = read(document());
  if (!reading_->is_aimed) {
    Shot& shot = reading_->shot;
    const Settings& settings = reading_->scene.settings;
    shot.camera = fit_camera(settings.camera, shot.instances, settings.output.width, settings.output.height);
    shot.view = make_view(shot.camera, shot.instances, settings.output.width, settings.output.height);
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

bool LiveScene::take_news_of_nodes() {
  return std::exchange(reading().is_new, false);
}

void LiveScene::with_variant(const std::function<void(Shot&, Settings&)>& use) {
  vary(reading(), use);
}

void LiveScene::vary(Reading& reading, const std::function<void(Shot&, Settings&)>& use) {
  Settings& settings = reading.scene.settings;
  const std::shared_ptr<void> restorer(nullptr, [&settings, kept = settings](void*) { settings = kept; });
  Shot shot = reading.shot;
  use(shot, settings);
}

}  // namespace farframe
