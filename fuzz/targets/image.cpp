// Our PNG rows, held to libspng's, our JPEG scans, and our guards around the Radiance, TIFF and OpenEXR readers. A PNG
// may come as all that is before its IDAT chunks with a file named IDAT beside it, which is deflated here so that a
// mutation reaches the filters.

#include <spng.h>

#include "fuzz/support/files.h"
#include "fuzz/support/target.h"
#include "renderer/image/panorama.h"
#include "renderer/image/texture.h"
#include "tests/support/archives.h"

namespace farframe::fuzz {
namespace {

// No checksum of a chunk is checked.
std::string chunk(std::string_view type, std::string_view content) {
  const uint32_t size = __builtin_bswap32(static_cast<uint32_t>(content.size()));
  return std::string(reinterpret_cast<const char*>(&size), sizeof size).append(type).append(content).append(4, '\0');
}

Bytes whole_png(const Bytes& head, const Bytes& rows) {
  const std::string packed = test::deflated(std::string(rows.view()), MAX_WBITS);
  return exact_copy(std::string(head.view()) + chunk("IDAT", packed.substr(0, packed.size() / 2)) +
                    chunk("IDAT", packed.substr(packed.size() / 2)) + chunk("IEND", ""));
}

void compare_with_libspng(std::string_view file, const ImageHeader& header) {
  const Image ours = decode_image(file);
  Image theirs(header.width, header.height);
  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> context(spng_ctx_new(0), spng_ctx_free);
  spng_set_crc_action(context.get(), SPNG_CRC_USE, SPNG_CRC_USE);
  spng_set_png_buffer(context.get(), file.data(), file.size());
  const size_t size = theirs.pixels.size() * sizeof(Pixel);
  if (spng_decode_image(context.get(), theirs.bytes(), size, SPNG_FMT_RGBA8, SPNG_DECODE_TRNS) != 0) return;
  expect(ours.pixels == theirs.pixels, "our pixels are libspng's");
}

void expect_finite_light(std::string_view file) {
  const Panorama small = resize(decode_panorama(file), 8, 4);
  for (const glm::vec3& texel : small.texels) expect(is_finite(texel), "light is finite");
}

}  // namespace

bool run(std::string_view input) {
  Files files(input);
  const auto rows = files.open("IDAT");
  const Bytes bytes = rows ? whole_png(files.main, *rows) : files.main;
  const std::string_view file = bytes.view();
  if (file.starts_with("#?")) {
    expect_finite_light(file);
    return true;
  }
  // A small file may truly hold a huge picture, which takes long and shows nothing new.
  const auto header = file.starts_with("\x89PNG") || file.starts_with("\xFF\xD8") || file.starts_with("II") ||
                              file.starts_with("MM") || file.starts_with("v/1")
                          ? read_image_header(file)
                          : std::nullopt;
  if (!header || int64_t{header->width} * header->height > 1 << 17) return false;
  if (header->format == "png") compare_with_libspng(file, *header);
  if (header->has_floats) expect_finite_light(file);
  decode_texture(file, require_image_header(file), TextureUse::color, header->width > 1 ? 1 : 0);
  return true;
}

}  // namespace farframe::fuzz
