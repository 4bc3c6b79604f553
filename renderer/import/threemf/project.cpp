#include "renderer/import/threemf/project.h"

#include "base/limits.h"
#include "renderer/import/threemf/filaments.h"
#include "renderer/import/threemf/prusa.h"

namespace farframe::threemf {
namespace {

// Bambu Studio's file descends from PrusaSlicer's, so one reader serves both.
class SettingsReader : public XmlHandler {
 public:
  explicit SettingsReader(Project& project) : project_(project) {}

  void start(const Element& element) override {
    const auto index = [&](std::string_view attribute) { return parse_index(element[attribute]).value_or(none); };
    if (element.name == "metadata") return set(element.parent, element["key"], element["value"]);
    if (++count_ > limits::nodes) throw Error(ErrorCode::limit_exceeded, "it has more than {} elements", limits::nodes);
    if (element.name == "object") {
      object_ = &project_.objects[index("id")];
    } else if (element.name == "plate") {
      project_.plates.push_back({fmt::format("Plate {}", project_.plates.size() + 1)});
    } else if (element.name == "model_instance" && !project_.plates.empty()) {
      project_.plates.back().instances.emplace_back(none, 0);
    } else if (object_ && (element.name == "part" || element.name == "volume")) {
      object_->volumes.push_back({"", index("id"), index("firstid"), index("lastid"), role_of(element["subtype"])});
    }
  }

 private:
  void set(std::string_view owner, std::string_view key, std::string_view value) {
    const uint32_t number = parse_index(value).value_or(0);
    if (owner == "object" && object_) {
      if (key == "name") object_->name = value;
      if (key == "extruder") object_->filament = number;
    } else if ((owner == "part" || owner == "volume") && object_ && !object_->volumes.empty()) {
      Volume& volume = object_->volumes.back();
      if (key == "name") volume.name = value;
      if (key == "extruder") volume.filament = number;
      if (key == "volume_type" || key == "part_type") volume.role = role_of(value);
      if (key == "modifier" && number == 1 && volume.role == VolumeRole::solid) volume.role = VolumeRole::modifier;
    } else if (!project_.plates.empty()) {
      Plate& plate = project_.plates.back();
      if (key == "plater_name" && !value.empty()) plate.name = value;
      if (owner != "model_instance" || plate.instances.empty()) return;
      if (key == "object_id") plate.instances.back().first = number;
      if (key == "instance_id") plate.instances.back().second = number;
    }
  }

  Project& project_;
  ObjectSettings* object_ = nullptr;
  size_t count_ = 0;
};

}  // namespace

VolumeRole role_of(std::string_view volume_type) {
  if (volume_type == "negative_part" || volume_type == "NegativeVolume") return VolumeRole::negative;
  for (const char* modifier : {"modifier_part", "support_blocker", "support_enforcer", "ParameterModifier",
                               "SupportBlocker", "SupportEnforcer"}) {
    if (volume_type == modifier) return VolumeRole::modifier;
  }
  return VolumeRole::solid;
}

Project read_project(const Package& package, Warnings& warnings) {
  const auto attempt = [&](std::string_view what, auto read) {
    try {
      read();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::limit_exceeded) throw;
      warnings.add("invalid_settings", "left out the slicer's {}: {}", what, error.what());
    }
  };
  Project project;
  attempt("object settings", [&] {
    for (const char* name : {"Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config"}) {
      if (const auto file = package.open(name)) {
        Project whole;
        SettingsReader reader(whole);
        parse_xml(*file, name, reader);
        project = std::move(whole);
        return;
      }
    }
  });
  attempt("filament colours", [&] { project.filaments = read_filament_colors(package); });
  if (project.plates.empty()) attempt("project", [&] { read_prusa_project(package, project); });
  return project;
}

}  // namespace farframe::threemf
