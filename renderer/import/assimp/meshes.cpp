#include "renderer/import/assimp/meshes.h"

#include <algorithm>

#include "renderer/scene/triangulate.h"

namespace farframe::assimp {
namespace {

template <class T>
Buffer<T> copy_vectors(const aiVector3D* vectors, size_t count) {
  Buffer<T> copies(vectors ? count : 0);
  for (size_t i = 0; i < copies.size(); ++i) copies[i] = T(to_vector(vectors[i]));
  return copies;
}

// Alpha is dropped, since these formats use it for masks far more often than for opacity.
Buffer<Color> copy_colors(std::span<const aiColor4D> colors) {
  // A layer that is all black or all white was never painted.
  for (const float blank : {0.f, 1.f}) {
    if (std::ranges::all_of(colors, [&](const aiColor4D& c) { return c.r == blank && c.g == blank && c.b == blank; }))
      return {};
  }
  Buffer<Color> copies(colors.size());
  for (size_t i = 0; i < copies.size(); ++i) {
    const glm::vec3 color(colors[i].r, colors[i].g, colors[i].b);
    copies[i] = is_finite(color) ? from_srgb({clamp(color, 0.f, 1.f), 1}) : Color(1);
  }
  return copies;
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

void apply_skin(Mesh& vertices, const aiMesh& source, const Places& places, const glm::dmat4& unskinned,
                const glm::dmat4& geometric) {
  const size_t count = vertices.positions.size();
  std::vector<glm::dvec3> positions(count), normals(vertices.normals.size());
  std::vector<double> weights(count);
  const auto pull = [&](size_t vertex, double weight, const glm::dmat4& matrix, const glm::dmat3& turn) {
    positions[vertex] += weight * transform_point(matrix, vertices.positions[vertex]);
    weights[vertex] += weight;
    if (normals.empty()) return;
    const glm::dvec3 normal = turn * glm::dvec3(vertices.normals[vertex]);
    if (const double size = length(normal); size > 0) normals[vertex] += weight / size * normal;
  };
  for (const aiBone* bone : std::span(source.mBones, source.mNumBones)) {
    const auto place = places.find(view(bone->mName));
    if (place == places.end() || !bone->mWeights) continue;
    const glm::dmat4 matrix = place->second * to_matrix(bone->mOffsetMatrix) * geometric;
    const glm::dmat3 turn = normal_matrix(matrix);
    for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
      if (weight.mVertexId < count && weight.mWeight > 0) pull(weight.mVertexId, weight.mWeight, matrix, turn);
    }
  }
  const glm::dmat3 turn = normal_matrix(unskinned);
  for (size_t i = 0; i < count; ++i) {
    if (weights[i] == 0) pull(i, 1, unskinned, turn);
    positions[i] /= weights[i];
  }
  set_positions(vertices, positions);
  std::ranges::copy(normals, vertices.normals.begin());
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
