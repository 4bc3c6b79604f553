// glTF and GLB, with meshopt compression. JSON with a file named BIN beside it is joined into a GLB file here, so that
// a mutation may change the JSON's length.

#include "base/text.h"
#include "fuzz/support/files.h"
#include "fuzz/support/target.h"
#include "fuzz/support/walk.h"
#include "renderer/import/reader.h"

namespace farframe::fuzz {
namespace {

std::string chunk(std::string_view type, const Bytes& content) {
  const auto size = static_cast<uint32_t>(content.size());
  return std::string(reinterpret_cast<const char*>(&size), sizeof size).append(type).append(content.view());
}

}  // namespace

bool run(std::string_view input) {
  using namespace std::literals;
  Files files(input);
  if (!is_glb(files.main.view()) && !is_gltf(decode_text(files.main).view())) return false;
  if (const auto binary = files.open("BIN"))
    files.main = exact_copy("glTF\2\0\0\0\0\0\0\0"s + chunk("JSON", files.main) + chunk("BIN\0"sv, *binary));
  import_and_walk(files.main, "model.gltf", files);
  return true;
}

}  // namespace farframe::fuzz
