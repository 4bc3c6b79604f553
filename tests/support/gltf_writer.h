#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/models.h"

namespace farframe::test {

using Corners = std::vector<glm::dvec3>;

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
constexpr int component_type = std::is_same_v<T, float> ? 5126
                               : sizeof(T) == 4         ? 5125
                                                        : 5118 + 2 * sizeof(T) + std::is_unsigned_v<T>;

// A glTF file to edit. It starts as one node with the triangle `corners`.
struct GltfWriter {
  inline static const Corners corners = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};

  nlohmann::json json = R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]})"_json;
  std::string binary;

  GltfWriter() { attribute("POSITION") = add<float>("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0}); }

  nlohmann::json& primitive() { return json["meshes"][0]["primitives"][0]; }
  nlohmann::json& attribute(const std::string& name) { return primitive()["attributes"][name]; }
  // Replaces the top-level keys that `members` has.
  void set(const std::string& members) { json.update(nlohmann::json::parse("{" + members + "}")); }

  size_t append(const std::string& list, const nlohmann::json& item) {
    json[list].push_back(item);
    return json[list].size() - 1;
  }

  size_t add_view(const std::string& bytes) {
    const size_t offset = binary.size();
    binary.append(bytes).append(-bytes.size() % 4, '\0');
    return append("bufferViews", {{"buffer", 0}, {"byteOffset", offset}, {"byteLength", bytes.size()}});
  }

  template <class T>
  size_t add(const std::string& type, const std::vector<T>& numbers, bool normalized = false) {
    const size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
    return append("accessors", {{"bufferView", add_view(bytes_of(numbers))},
                                {"componentType", component_type<T>},
                                {"type", type},
                                {"normalized", normalized},
                                {"count", numbers.size() / width}});
  }

  // With no `uri`, the buffer is a GLB file's binary chunk.
  std::string text(const std::string& uri = "") const {
    nlohmann::json whole = json;
    whole["buffers"][0]["byteLength"] = binary.size();
    if (!uri.empty()) whole["buffers"][0]["uri"] = uri;
    return whole.dump();
  }

  std::string data_uri() const {
    std::string uri = "data:application/octet-stream,";
    for (const unsigned char byte : binary) uri += fmt::format("%{:02x}", byte);
    return uri;
  }

  std::string glb(char padding = ' ') const {
    std::string chunk = text();
    chunk.append(4 - chunk.size() % 4, padding);
    const auto number = [](size_t value) { return bytes_of(std::vector{static_cast<uint32_t>(value)}); };
    return "glTF" + number(2) + number(28 + chunk.size() + binary.size()) + number(chunk.size()) + "JSON" + chunk +
           number(binary.size()) + std::string("BIN\0", 4) + binary;
  }

  Model read(const ModelOptions& options = {}) const { return import(glb(), "", MemoryFolder(), options); }
  // For EXPECT_THAT(file.reading(), refused(...)).
  auto reading(const ModelOptions& options = {}) const {
    return [this, options] { read(options); };
  }
};

inline const Part& first_part(const Model& model) {
  return *flatten(*model.root).at(0).part;
}

MATCHER_P(is_near, expected, "") {
  return length(glm::dvec3(arg) - glm::dvec3(expected)) < 1e-4;
}

inline auto near(double x, double y, double z) {
  return is_near(glm::dvec3(x, y, z));
}

}  // namespace farframe::test
