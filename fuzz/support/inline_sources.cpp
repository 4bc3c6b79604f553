#include "fuzz/support/inline_sources.h"

#include "base/data_uri.h"
#include "fuzz/support/files.h"
#include "renderer/import/import.h"

namespace farframe::fuzz {
namespace {

Bytes open(std::string_view source, std::string_view otherwise) {
  if (!is_data_uri(source)) return exact_copy(otherwise);
  const auto bytes = decode_data_uri(exact_copy(source).view());
  if (!bytes) throw Error(ErrorCode::invalid_scene, "the data: URI is malformed");
  return *bytes;
}

}  // namespace

std::shared_ptr<const Model> InlineSources::model(std::string_view source, const ModelOptions& options) {
  Folder none;
  const Bytes file = open(source, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  return models_.emplace_back(std::make_shared<const Model>(import_model(file, "", options, none)));
}

std::shared_ptr<const EncodedImage> InlineSources::image(std::string_view source, const std::string& pointer) {
  return std::make_shared<const EncodedImage>(EncodedImage{open(source, ""), pointer, true});
}

}  // namespace farframe::fuzz
