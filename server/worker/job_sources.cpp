#include "server/worker/job_sources.h"

#include <algorithm>
#include <filesystem>

#include "base/data_uri.h"
#include "base/text.h"
#include "protocol/asset_id.h"
#include "protocol/options.h"
#include "renderer/import/files/paths.h"
#include "renderer/import/import.h"

namespace farframe {
namespace {

// The name is a hint to the format, and an asset may be deleted and stored again under another.
std::string key_of_asset(std::string_view id, std::string_view name) {
  return fmt::format("{}:{}", id, name);
}

// Options are settled before the body is read, so one that comes in it could only be ignored.
void refuse_options_in_form(const Bytes& body) {
  for (const std::string& field : form_field_names(body)) {
    std::string name = lower_case(field);
    std::ranges::replace(name, '-', '_');
    if (std::ranges::count(all_options(), name, &Option::name) == 0 && name != "options") continue;
    throw Error(ErrorCode::invalid_option,
                "the form has the field {}, but options go in the URL's query, as in ?{}=...", quote(field),
                name == "options" ? "size" : name);
  }
}

}  // namespace

const Bytes& JobSources::input() {
  if (!input_bytes_) input_bytes_ = map_file(input_.get(), job_.input_size);
  return *input_bytes_;
}

JobSources::Subject JobSources::read_input(std::optional<double> time) {
  Settings settings = with_options({}, job_.options);
  if (time) settings.model.time = time;
  const bool is_stored = !job_.asset.empty();
  const std::string& name = settings.name.empty() || is_stored ? job_.input_path : settings.name;
  if (!is_stored || job_.kind == message::Job::Kind::inspect) refuse_options_in_form(input());
  Subject subject;
  const auto load = [&]() -> std::shared_ptr<const Model> {
    // `entry` picks a model from a zip, even from one that holds a scene.
    if (auto scene = settings.model.entry && open_bundle(input()) ? std::nullopt : find_scene(input())) {
      subject.scene = scene->document;
      bundle_ = std::move(scene->bundle);
      scene_path_ = scene->path;
      return nullptr;
    }
    ParentFolder beside(parent_, "", name);
    return std::make_shared<const Model>(
        import_model(input(), name, settings.model, beside, parent_.converter_for(job_.asset)));
  };
  subject.model = is_stored && !time ? ready_.model(key_of_asset(job_.asset, name), settings.model, load) : load();
  return subject;
}

std::optional<JobSources::Opened> JobSources::open_in(const std::shared_ptr<Folder>& bundle, const std::string& asset,
                                                      std::string_view source) const {
  if (!bundle) return std::nullopt;
  const std::string path = std::string(folder_of(scene_path_)) + as_relative_path(source);
  const std::vector<std::string> paths = bundle->list();
  auto found = std::ranges::find(paths, path);
  // A form's files often lose their folders.
  const auto is_namesake = [&](const std::string& other) { return equal_ignoring_case(name_of(other), name_of(path)); };
  if (found == paths.end() && std::ranges::count_if(paths, is_namesake) == 1)
    found = std::ranges::find_if(paths, is_namesake);
  if (found == paths.end()) return std::nullopt;
  return Opened{[bundle, name = *found] { return bundle->open(name).value_or(Bytes()); }, *found,
                asset.empty() ? "" : asset + "/" + *found, bundle};
}

JobSources::Opened JobSources::open(std::string_view source) {
  if (source.empty()) throw Error(ErrorCode::invalid_scene, "the source is empty");
  if (is_data_uri(source)) {
    const auto bytes = decode_data_uri(source);
    if (bytes) return {[bytes] { return *bytes; }};
    throw Error(ErrorCode::invalid_scene,
                "expected a data: URI such as \"data:image/png;base64,iVBOR...\", but this one is malformed");
  }
  if (auto opened = open_in(bundle_, job_.asset, source)) return std::move(*opened);
  if (bundle_ && !is_asset_id(source))
    throw Error(ErrorCode::invalid_scene, "{} did not come with the scene", quote(source));
  return ask_parent(source);
}

JobSources::Opened JobSources::open_environment(std::string_view source) {
  if (is_data_uri(source) || is_asset_id(source)) return open(source);
  const bool may_be_in_input = input_ && !source.starts_with('/');
  auto opened = open_in(bundle_ || !may_be_in_input ? bundle_ : open_bundle(input()), job_.asset, source);
  for (const auto& [id, model] : models_) {
    if (!opened && model.is_in_use && is_asset_id(id)) opened = open_in(open_bundle(ask_parent(id).read()), id, source);
  }
  return opened ? std::move(*opened) : ask_parent(source);
}

JobSources::Opened JobSources::ask_parent(std::string_view source) {
  // The parent is asked even for what is ready, since it may have been deleted.
  const auto sent = std::make_shared<const SourceFile>(parent_.request_source(source));
  const auto read = [sent] { return map_file(sent->file.get(), file_size(sent->file.get())); };
  if (sent->reply.is_asset) return {read, sent->reply.asset_name, key_of_asset(source, sent->reply.asset_name)};
  const std::string name = std::filesystem::path(source).filename();
  return {read, name, "", std::make_shared<ParentFolder>(parent_, std::string(source), name)};
}

std::shared_ptr<const Model> JobSources::model(std::string_view source, const ModelOptions& options) {
  for (auto [known, end] = models_.equal_range(source); known != end; ++known) {
    if (known->second.options != options) continue;
    known->second.is_in_use = true;
    return known->second.thing;
  }
  const Opened opened = open(source);
  // A data URI or a bundled file in a stored scene is a part of that asset.
  const std::string asset = opened.key.empty() ? job_.asset : opened.key.substr(0, opened.key.find_first_of(":/"));
  const auto load = [opened, options, converter = parent_.converter_for(asset)] {
    const Bytes bytes = opened.read();
    if (!options.entry && find_scene(bytes))
      throw Error(ErrorCode::invalid_scene, "expected a model, but this is a scene");
    return std::make_shared<const Model>(import_model(bytes, opened.name, options, *opened.folder, converter));
  };
  const auto load_for_keeping = [&] { return load_stored(opened.key, options, load); };
  const auto model = opened.key.empty() ? load() : ready_.model(opened.key, options, load_for_keeping);
  return models_.emplace(source, Loaded<Model>{model, options})->second.thing;
}

std::shared_ptr<const EncodedImage> JobSources::image(std::string_view source, const std::string& pointer) {
  if (const auto known = images_.find(source); known != images_.end()) {
    known->second.is_in_use = true;
    return known->second.thing;
  }
  const Opened opened = pointer == "environment" ? open_environment(source) : open(source);
  const auto load = [&] { return std::make_shared<const EncodedImage>(EncodedImage{opened.read(), pointer, true}); };
  // An image carries its pointer into any error, so one from another place in another scene won't do.
  auto image = opened.key.empty() ? load() : ready_.image(opened.key + '\0' + pointer, load);
  // In a stream's next scene, the same name may stand for a file in another model's zip.
  if (!input_ && !opened.key.empty() && !is_asset_id(source)) return image;
  return (images_[std::string(source)] = {image}).thing;
}

void JobSources::drop_unused() {
  const auto sweep = [](auto& loaded) {
    for (auto entry = loaded.begin(); entry != loaded.end();)
      entry = std::exchange(entry->second.is_in_use, false) ? std::next(entry) : loaded.erase(entry);
  };
  sweep(models_);
  sweep(images_);
}

}  // namespace farframe
