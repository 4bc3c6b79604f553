#include "renderer/import/gltf/container.h"

#include "base/text.h"
#include "renderer/import/gltf/json_text.h"
#include "renderer/import/reader.h"

namespace farframe {

bool is_gltf(std::string_view text) {
  constexpr std::string_view key = "\"asset\"";
  text = trim(text);
  // The search for the bare word rules out a large scene many times faster than the scan does.
  if (!text.starts_with('{') || !memmem(text.data(), text.size(), key.data(), key.size())) return false;
  ptrdiff_t depth = 0;
  for (size_t at = 0; at < text.size();) {
    if (text[at] == '"') {
      const size_t end = gltf::end_of_string(text, at);
      if (depth == 1 && text.substr(at, end - at) == key && trim(text.substr(end)).starts_with(':')) return true;
      at = end;
    } else {
      depth += (text[at] == '{') - (text[at] == '}');
      ++at;
    }
  }
  return false;
}

bool is_glb(std::string_view bytes) {
  return bytes.starts_with("glTF");
}

namespace gltf {

Container open_container(const Bytes& file, Warnings& warnings) {
  const std::string_view bytes = file.view();
  if (!is_glb(bytes)) return {decode_text(file)};
  constexpr size_t version_offset = 4, header_size = 12, chunk_header_size = 8;
  if (bytes.size() < header_size + chunk_header_size) {
    throw Error(ErrorCode::invalid_model, "the GLB file ends at byte {}, within its header", bytes.size());
  }
  if (const auto version = load<uint32_t>(&bytes[version_offset]); version != 2) {
    refuse_version(fmt::format("{}.0", version));
  }
  // The header's total length is passed over: writers get it wrong, and the chunks say all that it does.
  Container container;
  for (size_t at = header_size; at + chunk_header_size <= bytes.size() && !container.binary;) {
    const size_t start = at + chunk_header_size, length = load<uint32_t>(&bytes[at]);
    const std::string_view type = bytes.substr(at + 4, 4);
    const Bytes chunk = file.slice(start, length);
    const auto cut_short = [&] {
      return fmt::format("the GLB file is cut short: it ends at byte {}, in a chunk that runs to byte {}", bytes.size(),
                         start + length);
    };
    if (at == header_size) {
      if (type != "JSON") throw Error(ErrorCode::invalid_model, "the GLB file's chunk at byte {} is not JSON", at);
      if (chunk.size() < length) throw Error(ErrorCode::invalid_model, "{}", cut_short());
      container.json = decode_text(chunk);
    } else if (type.starts_with("BIN")) {
      if (chunk.size() < length) warnings.add({"cut_short", cut_short()});
      container.binary = chunk;
    }
    at = start + length;
  }
  return container;
}

void refuse_version(std::string_view version) {
  throw Error(ErrorCode::unknown_format, "this is a glTF {} file, which can't be read; export it as glTF 2.0",
              version.substr(0, 16));
}

}  // namespace gltf
}  // namespace farframe
