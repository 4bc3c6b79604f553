#include "renderer/import/assimp/meshes.h"

#include <algorithm>
#include <numeric>

#include "renderer/geometry/triangulate.h"
#include "renderer/import/dcc/geometry.h"

namespace farframe::assimp {
namespace {

template <class T>
Buffer<T> copy_vectors(const aiVector3D* vectors, size_t count) {
  Buffer<T> copies(vectors ? count : 0);
  for (size_t i = 0; i < copies.size(); ++i) copies[i] = T(to_vector(vectors[i]));
  return copies;
}

Buffer<Color> copy_colors(std::span<const aiColor4D> colors) {
  Buffer<glm::vec3> stored(colors.size());
  std::ranges::transform(colors, stored.begin(), [](const aiColor4D& c) { return glm::vec3(c.r, c.g, c.b); });
  return dcc::painted_colors(stored);
}

}  // namespace

Mesh convert_vertices(const aiMesh& source, const Material* material) {
  const size_t count = source.mNumVertices;
  Mesh mesh{.positions = copy_vectors<glm::vec3>(source.mVertices, count),
            .normals = copy_vectors<glm::vec3>(source.mNormals, count)};
  for (size_t slot = 0; material && slot < texture_slot_count; ++slot) {
    const Texture& texture = material->textures[slot];
    if (!texture.image || !mesh.uvs[texture.uv_set].empty()) continue;
    const aiVector3D* uvs = source.mTextureCoords[texture.uv_set];
    mesh.uvs[texture.uv_set] = copy_vectors<glm::vec2>(uvs ? uvs : source.mTextureCoords[0], count);
  }
  // Beside a texture, vertex colours are data for a game's shader, and the authoring program does not show them.
  if (source.mColors[0] && !(material && material->texture(TextureSlot::color).image))
    mesh.colors = copy_colors({source.mColors[0], count});
  return mesh;
}

void apply_skin(Mesh& vertices, const aiMesh& source, const Places& places, const glm::dmat4& unskinned) {
  dcc::Skin skin(vertices.positions.size(), unskinned);
  for (const aiBone* bone : std::span(source.mBones, source.mNumBones)) {
    const auto place = places.find(view(bone->mName));
    if (place == places.end() || !bone->mWeights) continue;
    const glm::dmat4 joint = place->second * to_matrix(bone->mOffsetMatrix);
    for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights))
      skin.pull(weight.mVertexId, weight.mWeight, joint);
  }
  Buffer<uint32_t> points(vertices.positions.size());
  std::iota(points.begin(), points.end(), 0);
  skin.apply(points, vertices);
}

std::vector<Mesh> apply_faces(Mesh vertices, const aiMesh& source) {
  Buffer<uint32_t> points, lines, triangles;
  for (const aiFace& face : std::span(source.mFaces, source.mFaces ? source.mNumFaces : 0)) {
    const std::span<const uint32_t> outline(face.mIndices, face.mIndices ? face.mNumIndices : 0);
    if (std::ranges::any_of(outline, [&](uint32_t index) { return index >= vertices.positions.size(); })) {
      throw Error(ErrorCode::invalid_model, "a face names a vertex past the end of a mesh with {}",
                  vertices.positions.size());
    }
    if (outline.size() >= 3) {
      triangulate(vertices.positions, outline, triangles);
    } else {
      std::ranges::copy(outline, std::back_inserter(outline.size() == 2 ? lines : points));
    }
  }
  std::vector<Mesh> meshes;
  const auto add = [&](Mesh mesh, Primitive primitive, Buffer<uint32_t>& indices) {
    mesh.primitive = primitive;
    mesh.indices = std::move(indices);
    meshes.push_back(std::move(mesh));
  };
  if (!points.empty()) add(vertices, Primitive::points, points);
  if (!lines.empty()) add(vertices, Primitive::lines, lines);
  if (!triangles.empty()) add(std::move(vertices), Primitive::triangles, triangles);
  return meshes;
}

}  // namespace farframe::assimp
