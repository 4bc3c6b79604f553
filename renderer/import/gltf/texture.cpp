#include "renderer/import/gltf/texture.h"

#include "base/data_uri.h"

namespace farframe::gltf {
namespace {

// Samplers use OpenGL's constants.
constexpr size_t gl_nearest = 9728, gl_clamp_to_edge = 33071, gl_mirrored_repeat = 33648;

Wrap wrap_of(const Json& mode) {
  const size_t code = mode.whole(0);
  return code == gl_clamp_to_edge ? Wrap::clamp : code == gl_mirrored_repeat ? Wrap::mirror : Wrap::repeat;
}

// KHR_texture_transform works with (0, 0) at the top left, so V is flipped on the way in and on the way out.
glm::mat3 uv_transform_of(const Json& extension) {
  const glm::dvec2 offset = extension["offset"].vector(glm::dvec2(0)), scale = extension["scale"].vector(glm::dvec2(1));
  const double angle = extension["rotation"].number(0), cos = std::cos(angle), sin = std::sin(angle);
  const glm::dmat3 transform({scale.x * glm::dvec2(cos, -sin), 0}, {scale.y * glm::dvec2(sin, cos), 0}, {offset, 1});
  const glm::dmat3 flip(1, 0, 0, 0, -1, 0, 0, 1, 1);
  return flip * transform * flip;
}

}  // namespace

Textures::Textures(const Json& root, std::string path, Storage& storage, Companions& companions, Warnings& warnings)
    : textures_(root["textures"].items()),
      samplers_(root["samplers"].items()),
      images_(root["images"].items()),
      path_(std::move(path)),
      storage_(storage),
      companions_(companions),
      warnings_(warnings) {}

Texture Textures::read(const Json& reference) {
  Texture result;
  read_or_leave_out("a texture", warnings_, [&] {
    const Json texture = reference["index"].pick(textures_);
    const Json sampler = texture["sampler"] ? texture["sampler"].pick(samplers_) : Json();
    const Json transform = reference.extension("KHR_texture_transform");
    const Json uv_set = transform["texCoord"] ? transform["texCoord"] : reference["texCoord"];
    result = {.image = image_of(texture),
              .filter = sampler["magFilter"].whole(0) == gl_nearest ? Filter::nearest : Filter::linear,
              .wrap_u = wrap_of(sampler["wrapS"]),
              .wrap_v = wrap_of(sampler["wrapT"]),
              .uv_set = uv_set ? static_cast<int>(uv_set.index(INT_MAX)) : 0,
              .uv_transform = uv_transform_of(transform)};
  });
  return result;
}

std::shared_ptr<const EncodedImage> Textures::image_of(const Json& texture) {
  for (const Json& source : {texture.extension("EXT_texture_webp")["source"], texture["source"]}) {
    if (!source) continue;
    const auto [entry, is_new] = fetched_.try_emplace(source.index(images_.size()));
    if (is_new) entry->second = fetch(images_[entry->first]);
    return entry->second;
  }
  constexpr std::pair<std::string_view, std::string_view> unreadable[] = {
      {"KHR_texture_basisu", "KTX2"}, {"EXT_texture_avif", "AVIF"}, {"MSFT_texture_dds", "DDS"}};
  for (const auto& [extension, format] : unreadable) {
    if (!texture.extension(extension)) continue;
    warnings_.add("unsupported", "left out {} textures ({}); export them as PNG, JPEG or WebP", format, extension);
    return nullptr;
  }
  texture.fail("has no image");
}

std::shared_ptr<const EncodedImage> Textures::fetch(const Json& image) {
  const std::string_view uri = image["uri"].text("");
  if (!uri.empty() && !is_data_uri(uri)) return companions_.find_image(uri, path_, warnings_);
  const std::optional<Bytes> bytes = uri.empty() ? storage_.view(image["bufferView"]) : decode_data_uri(uri);
  if (!bytes) image.fail("has a damaged data: URI");
  const std::string_view name = image["name"].text("");
  return std::make_shared<const EncodedImage>(EncodedImage{*bytes, name.empty() ? image.place() : std::string(name)});
}

}  // namespace farframe::gltf
