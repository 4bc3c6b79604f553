#include "renderer/import/fbx/textures.h"

#include <set>

#include "base/data_uri.h"
#include "renderer/import/fbx/transforms.h"

namespace farframe::fbx {
namespace {

// Those that a texture or a video has, the relative one first.
std::vector<std::string_view> file_names(const Object& object) {
  std::vector<std::string_view> names;
  for (const std::string_view key : {"RelativeFilename", "FileName", "Filename"}) {
    if (const std::string_view name = (*object.record)[key].text(); !name.empty()) names.push_back(name);
  }
  return names;
}

const Record* content_of(const Object& video) {
  const Record& content = (*video.record)["Content"];
  return content.text().empty() ? nullptr : &content;
}

Bytes decode_content(const Record& content, bool is_text) {
  std::string bytes;
  for (const Value& piece : content.values)
    bytes += is_text ? decode_base64(piece.bytes).value_or(Bytes()).view() : piece.bytes;
  return Bytes(std::move(bytes));
}

glm::mat3 uv_transform(const Object& texture) {
  const auto about = [&](std::string_view pivot, const glm::dmat4& matrix) {
    return translation_matrix(texture.vector(pivot)) * matrix * translation_matrix(-texture.vector(pivot));
  };
  const glm::dmat4 matrix = translation_matrix(texture.vector("Translation")) *
                            about("TextureRotationPivot", euler_rotation(texture.vector("Rotation"))) *
                            about("TextureScalingPivot", scale_matrix(texture.vector("Scaling", glm::dvec3(1))));
  const glm::mat3 flat(glm::vec3(glm::vec2(matrix[0]), 0), glm::vec3(glm::vec2(matrix[1]), 0),
                       glm::vec3(glm::vec2(matrix[3]), 1));
  return is_finite(flat[0] + flat[1] + flat[2]) && determinant(flat) != 0 ? flat : glm::mat3(1);
}

}  // namespace

Textures::Textures(const Document& document, dcc::Assembler& assembler, Warnings& warnings)
    : document_(document), assembler_(assembler), warnings_(warnings) {
  for (const Object& object : document.objects()) {
    const Record* content = object.kind == "Video" ? content_of(object) : nullptr;
    if (!content) continue;
    for (const std::string_view name : file_names(object)) contents_.try_emplace(name, content);
  }
}

Texture Textures::read(const Object& source, dcc::Look& look) {
  const Object* texture = first_file(source);
  const auto image = texture ? find_image(*texture) : nullptr;
  if (!image) return {};
  const Property* uv_set = texture->property("UVSet");
  const auto wrap = [&](std::string_view key) { return texture->number(key, 0) == 1 ? Wrap::clamp : Wrap::repeat; };
  return {.image = image,
          .wrap_u = wrap("WrapModeU"),
          .wrap_v = wrap("WrapModeV"),
          .uv_set = look.use_uv_set(uv_set ? uv_set->text : ""),
          .uv_transform = uv_transform(*texture)};
}

const Object* Textures::first_file(const Object& source) {
  std::vector<const Object*> waiting{&source};
  std::set<const Object*> seen{&source};
  for (size_t i = 0; i < waiting.size(); ++i) {
    const Object& texture = *waiting[i];
    document_.budget().spend(texture.sources.size() * sizeof(Object));
    if (texture.kind == "Texture" && (!file_names(texture).empty() || !texture.sources_of("Video").empty()))
      return &texture;
    if (texture.kind == "LayeredTexture" && texture.sources.size() > 1)
      warnings_.add("unsupported", "drew only the first layer of layered textures");
    for (const auto& [input, slot] : texture.sources) {
      if (input->kind.ends_with("Texture") && seen.insert(input).second) waiting.push_back(input);
    }
  }
  return nullptr;
}

std::shared_ptr<const EncodedImage> Textures::find_image(const Object& texture) {
  std::vector<std::string_view> names = file_names(texture);
  const Record* content = nullptr;
  for (const Object* video : texture.sources_of("Video")) {
    if (!content) content = content_of(*video);
    for (const std::string_view name : file_names(*video)) names.push_back(name);
  }
  for (const std::string_view name : names) {
    if (!content && contents_.contains(name)) content = contents_[name];
  }
  if (!content) return names.empty() ? nullptr : assembler_.find_image(names[0]);
  auto& image = embedded_[content];
  if (!image) {
    image = std::make_shared<const EncodedImage>(EncodedImage{decode_content(*content, document_.is_text()),
                                                              std::string(names.empty() ? texture.name : names[0])});
  }
  return image;
}

}  // namespace farframe::fbx
