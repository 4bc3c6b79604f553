#pragma once

#include <map>

#include <gmock/gmock.h>

#include "renderer/import/import.h"
#include "tests/support/seeds.h"

namespace farframe::test {

class MemoryFolder : public Folder {
 public:
  explicit MemoryFolder(std::map<std::string, std::string> files = {}) : files_(std::move(files)) {}

  std::optional<Bytes> open(const std::string& path) override {
    return files_.contains(path) ? std::optional(Bytes(files_[path])) : std::nullopt;
  }
  std::vector<std::string> list() override {
    std::vector<std::string> paths;
    for (const auto& [path, content] : files_) paths.push_back(path);
    return paths;
  }
  const std::map<std::string, std::string>& files() const { return files_; }

 private:
  std::map<std::string, std::string> files_;
};

inline Model import(const std::string& bytes, const std::string& path = "", MemoryFolder folder = MemoryFolder(),
                    const ModelOptions& options = {}) {
  keep_seed(bytes, folder.files());
  return import_model(Bytes(bytes), path, options, folder);
}

// Every corner of every primitive, in world space.
inline std::vector<glm::dvec3> corners_of(const Model& model) {
  std::vector<glm::dvec3> corners;
  for (const Instance& instance : flatten(*model.root)) {
    const Mesh& mesh = *instance.part->mesh;
    for (size_t i = 0; i < mesh.corner_count(); ++i) {
      corners.push_back(transform_point(instance.transform, mesh.position_at(i)));
    }
  }
  return corners;
}

inline double area_of(const Model& model) {
  const auto corners = corners_of(model);
  double area = 0;
  for (size_t i = 0; i < corners.size(); i += 3) {
    area += length(cross(corners[i + 1] - corners[i], corners[i + 2] - corners[i])) / 2;
  }
  return area;
}

inline std::string warnings_of(const Model& model) {
  std::string text;
  for (const Warning& warning : model.warnings.list()) text += warning.detail + "\n";
  return text;
}

// For EXPECT_THAT([&] { import(...); }, refused(code, "part of the message")).
inline auto refused(ErrorCode code, const std::string& part = "") {
  using namespace ::testing;
  return Throws<Error>(AllOf(Property(&Error::code, code), Property(&Error::what, HasSubstr(part))));
}

// A file cut at any byte is read or refused with an Error. The sanitizer preset also catches reads past its end.
inline void expect_every_truncation_is_handled(const std::string& bytes, const std::string& path = "") {
  size_t refusals = 0;
  for (size_t size = 0; size < bytes.size(); ++size) {
    const auto exact = std::make_shared<std::vector<char>>(bytes.data(), bytes.data() + size);
    Folder empty;
    try {
      import_model(Bytes({exact->data(), size}, exact), path, {}, empty);
    } catch (const Error&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 0u);
}

}  // namespace farframe::test
