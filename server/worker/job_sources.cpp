#include "server/worker/job_sources.h"

#include <filesystem>

#include "renderer/import/import.h"
#include "renderer/scene/data_uri.h"
#include "server/worker/parent_files.h"

namespace farframe {

Bytes JobSources::open(std::string_view source) {
  if (source.empty()) throw Error(ErrorCode::invalid_scene, "the source is empty");
  if (!is_data_uri(source)) return request_source(parent_, source);
  const auto bytes = decode_data_uri(source);
  if (!bytes)
    throw Error(ErrorCode::invalid_scene,
                "expected a data: URI such as \"data:image/png;base64,iVBOR...\", but this one is malformed");
  return *bytes;
}

std::shared_ptr<const Model> JobSources::model(std::string_view source, const ModelOptions& options) {
  if (const auto known = models_.find(source); known != models_.end()) return known->second;
  const Bytes bytes = open(source);
  Folder nothing;
  ParentFolder beside(parent_, is_data_uri(source) ? "" : std::string(source));
  Model model = is_data_uri(source) ? import_model(bytes, "", options, nothing)
                                    : import_model(bytes, std::filesystem::path(source).filename(), options, beside);
  return models_[std::string(source)] = std::make_shared<const Model>(std::move(model));
}

std::shared_ptr<const EncodedImage> JobSources::image(std::string_view source, const std::string& pointer) {
  if (const auto known = images_.find(source); known != images_.end()) return known->second;
  auto image = std::make_shared<const EncodedImage>(EncodedImage{open(source), pointer, true});
  return images_[std::string(source)] = std::move(image);
}

}  // namespace farframe
