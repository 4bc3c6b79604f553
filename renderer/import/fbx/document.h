#pragma once

#include <deque>
#include <map>
#include <optional>

#include "renderer/import/fbx/records.h"
#include "renderer/scene/vectors.h"

namespace farframe::fbx {

struct Property {
  glm::dvec3 numbers{0};
  size_t count = 0;  // How many numbers the file gives.
  std::string_view text;
};

using Properties = std::map<std::string_view, Property>;

// A node, a geometry, a material, a curve and so on, with its connections in the order of the file.
struct Object {
  struct Link {
    Object* object;
    std::string_view property;  // Of the destination. Empty for the object as a whole.
  };

  // Its own, or else the default of its kind. Null if there is neither.
  const Property* property(std::string_view key) const;
  double number(std::string_view key, double fallback) const;
  glm::dvec3 vector(std::string_view key, const glm::dvec3& fallback = glm::dvec3(0)) const;

  // Those connected to it as a whole that are of this kind, and of this subclass if one is given.
  std::vector<const Object*> sources_of(std::string_view wanted_kind, std::string_view wanted_subclass = "") const;

  const Record* record = &Record::none;
  std::string_view kind, subclass, name;
  Properties properties;
  const Properties* defaults = nullptr;
  std::vector<Link> sources, destinations;
};

class Document {
 public:
  Document(std::string_view file, UnpackBudget& budget);

  const Record& header() const { return records_["FBXHeaderExtension"]; }
  bool is_text() const { return !file_.starts_with(binary_signature); }
  // The program that made the file, or else the library that wrote it.
  std::string_view application() const { return application_; }
  bool is_from_blender() const { return header()["Creator"].text().starts_with("Blender"); }
  const Object& settings() const { return settings_; }
  const Object& root() const { return objects_.front(); }
  const std::deque<Object>& objects() const { return objects_; }
  UnpackBudget& budget() const { return budget_; }

  Buffer<double> array(const Record& record) const { return read_array(record, file_, budget_); }

 private:
  std::string_view file_, application_;
  UnpackBudget& budget_;
  Record records_;
  std::map<std::string_view, Properties> defaults_;
  Object settings_;
  std::deque<Object> objects_;
};

}  // namespace farframe::fbx
