#include <charconv>
#include <cmath>

#include "renderer/import/assimp/convert.h"
#include "renderer/import/files/companions.h"
#include "renderer/import/obj/classic_material.h"

namespace farframe::assimp {
namespace {

// The arguments after the material are what an AI_MATKEY macro stands for.
template <class T>
std::optional<T> get(const aiMaterial& material, const char* key, unsigned type = 0, unsigned index = 0) {
  T value;
  return material.Get(key, type, index, value) == aiReturn_SUCCESS ? std::optional(value) : std::nullopt;
}

std::optional<glm::vec3> get_color(const aiMaterial& material, const char* key, unsigned type = 0, unsigned index = 0) {
  const auto color = get<aiColor4D>(material, key, type, index);
  return color ? std::optional(glm::vec3(color->r, color->g, color->b)) : std::nullopt;
}

bool is_made_up(const aiMaterial& material) {
  const aiString name = get<aiString>(material, AI_MATKEY_NAME).value_or(aiString());
  // A real material of one of these names says more.
  constexpr unsigned most_properties = 4;
  return view(name) == "%%%DEFAULT" || ((view(name) == AI_DEFAULT_MATERIAL_NAME || view(name) == "SkeletonMaterial") &&
                                        material.mNumProperties <= most_properties);
}

Wrap to_wrap(std::optional<int> mode) {
  return mode == aiTextureMapMode_Clamp || mode == aiTextureMapMode_Decal ? Wrap::clamp
         : mode == aiTextureMapMode_Mirror                                ? Wrap::mirror
                                                                          : Wrap::repeat;
}

// Turns about the middle of the image, as assimp defines it.
glm::mat3 to_uv_matrix(const aiUVTransform& transform) {
  const float c = std::cos(transform.mRotation), s = std::sin(transform.mRotation);
  const glm::mat3 turn{{c, s, 0}, {-s, c, 0}, {(1 - c + s) / 2, (1 - c - s) / 2, 1}};
  const glm::mat3 matrix = glm::mat3{{transform.mScaling.x, 0, 0},
                                     {0, transform.mScaling.y, 0},
                                     {transform.mTranslation.x, transform.mTranslation.y, 1}} *
                           turn;
  return is_finite(matrix[0] + matrix[1] + matrix[2]) ? matrix : glm::mat3(1);
}

class MaterialReader {
 public:
  MaterialReader(const aiScene& scene, const Format& format, const ModelFile& file, Warnings& warnings)
      : scene_(scene),
        format_(format),
        file_(file),
        warnings_(warnings),
        companions_(file.folder),
        embedded_(scene.mNumTextures) {
    for (size_t i = 0; i < scene.mNumTextures; ++i)
      embedded_by_name_.try_emplace(view(scene.mTextures[i]->mFilename), i);
  }

  ClassicMaterial read(const aiMaterial& source) {
    ClassicMaterial material{.diffuse = get_color(source, AI_MATKEY_COLOR_DIFFUSE),
                             .specular = get_color(source, AI_MATKEY_COLOR_SPECULAR),
                             .emissive = get_color(source, AI_MATKEY_COLOR_EMISSIVE).value_or(glm::vec3(0)),
                             .shininess = get<float>(source, AI_MATKEY_SHININESS),
                             .opacity = get<float>(source, AI_MATKEY_OPACITY)};
    if (material.specular) *material.specular *= get<float>(source, AI_MATKEY_SHININESS_STRENGTH).value_or(1);
    const auto shading = get<int>(source, AI_MATKEY_SHADING_MODEL);
    // Importers fill in a highlight for matte materials too.
    if (shading == aiShadingMode_Gouraud) material.specular = glm::vec3(0);
    // The colour of a constant material is its emission.
    if (shading == aiShadingMode_NoShading && material.emissive != glm::vec3(0)) material.diffuse = glm::vec3(0);
    read_textures(source, material);
    return material;
  }

 private:
  void read_textures(const aiMaterial& source, ClassicMaterial& material) {
    const auto color = find_texture(source, aiTextureType_DIFFUSE),
               opacity = find_texture(source, aiTextureType_OPACITY);
    if (color && material.diffuse == glm::vec3(0)) material.diffuse.reset();
    material.diffuse_map = color.value_or(Texture{});
    material.diffuse_map.ignores_alpha = !opacity && !format_.alpha_is_opacity;
    material.opacity_map = opacity.value_or(Texture{});
    material.emissive_map = find_texture(source, aiTextureType_EMISSIVE).value_or(Texture{});
    material.normal_map = find_texture(source, aiTextureType_NORMALS).value_or(Texture{});
    material.bump_map = find_texture(source, aiTextureType_HEIGHT).value_or(Texture{});
    if (source.GetTextureCount(aiTextureType_DIFFUSE) > 1)
      warnings_.add("unsupported", "drew only the first layer of layered textures");
  }

  // Empty if the material names none. Its image is null if that is missing.
  std::optional<Texture> find_texture(const aiMaterial& source, aiTextureType type) {
    const auto path = get<aiString>(source, AI_MATKEY_TEXTURE(type, 0));
    if (!path || view(*path).empty()) return std::nullopt;
    return Texture{.image = find_image(view(*path)),
                   .wrap_u = to_wrap(get<int>(source, AI_MATKEY_MAPPINGMODE_U(type, 0))),
                   .wrap_v = to_wrap(get<int>(source, AI_MATKEY_MAPPINGMODE_V(type, 0))),
                   .uv_set = get<int>(source, AI_MATKEY_UVWSRC(type, 0)) == 1,
                   .uv_transform = to_uv_matrix(
                       get<aiUVTransform>(source, AI_MATKEY_UVTRANSFORM(type, 0)).value_or(aiUVTransform()))};
  }

  std::shared_ptr<const EncodedImage> find_image(std::string_view path) {
    size_t index = embedded_.size();
    if (const auto named = embedded_by_name_.find(path); named != embedded_by_name_.end()) index = named->second;
    if (path.starts_with('*')) std::from_chars(path.data() + 1, path.data() + path.size(), index);
    // A height of zero marks an image file, and its width is then its size.
    if (index >= embedded_.size() || scene_.mTextures[index]->mHeight != 0 || scene_.mTextures[index]->mWidth == 0) {
      return companions_.find_image(path, file_.path, warnings_);
    }
    if (!embedded_[index]) {
      const aiTexture& texture = *scene_.mTextures[index];
      const Bytes bytes(std::string(reinterpret_cast<const char*>(texture.pcData), texture.mWidth));
      embedded_[index] =
          std::make_shared<const EncodedImage>(EncodedImage{bytes, std::string(view(texture.mFilename))});
    }
    return embedded_[index];
  }

  const aiScene& scene_;
  const Format& format_;
  const ModelFile& file_;
  Warnings& warnings_;
  Companions companions_;
  std::vector<std::shared_ptr<const EncodedImage>> embedded_;
  std::map<std::string_view, size_t> embedded_by_name_;
};

}  // namespace

std::vector<MaterialPtr> convert_materials(const aiScene& scene, const Format& format, const ModelFile& file,
                                           Warnings& warnings) {
  MaterialReader reader(scene, format, file, warnings);
  std::map<size_t, ClassicMaterial> classics;
  std::vector<ClassicMaterial*> used;
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
    const size_t index = mesh->mMaterialIndex;
    if (index >= scene.mNumMaterials || classics.contains(index) || is_made_up(*scene.mMaterials[index])) continue;
    used.push_back(&(classics[index] = reader.read(*scene.mMaterials[index])));
  }
  mend_opacities(used, warnings);
  std::vector<MaterialPtr> materials(scene.mNumMaterials);
  for (const auto& [index, classic] : classics) materials[index] = to_pbr(classic);
  return materials;
}

}  // namespace farframe::assimp
