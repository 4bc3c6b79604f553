#include "renderer/import/gcode/bodies.h"

#include "base/text.h"
#include "renderer/import/gcode/gcode.h"

namespace farframe::gcode {
namespace {

// PrusaSlicer writes "cube.stl id:0 copy 0", and SuperSlicer and OrcaSlicer much the same.
std::string plain_name(std::string_view text) {
  constexpr size_t longest = 256;
  text = trim(text.substr(0, text.rfind(" id:")));
  if (text.size() > 1 && (text.front() == '"' || text.front() == '\'') && text.back() == text.front())
    text = text.substr(1, text.size() - 2);
  return printable(text.substr(0, longest));
}

// No more than a purge line, or a skirt of a few layers.
bool is_low(const Mesh& toolpath) {
  Box<float> box;
  for (const glm::vec3& position : toolpath.positions) box.add(position);
  return box.empty() || box.size().z < 1.5f;
}

}  // namespace

void Bodies::set_role(Role role) {
  has_roles_ = true;
  role_ = role == Role::left_out && keeps_all_ ? Role::object : role;
}

void Bodies::start_object(Label label, std::string_view text) {
  if (label < label_) return;
  if (std::exchange(label_, label) != label) labelled_.clear();
  if (const auto known = labelled_.find(text); known != labelled_.end()) {
    object_ = known->second;
    return;
  }
  if (objects_.size() == most_objects)
    throw Error(ErrorCode::limit_exceeded, "the G-code labels more than {} objects", most_objects);
  const bool is_number = label == Label::bambu_id || label == Label::marlin_number;
  const auto named = label == Label::bambu_id ? names_.find(text) : names_.end();
  object_ = &objects_.emplace_back();
  object_->name = named != names_.end() ? named->second : (is_number ? "Object " : "") + plain_name(text);
  labelled_.emplace(text, object_);
}

void Bodies::name_object(std::string_view name) {
  if (label_ == Label::marlin_number && object_ != &unlabelled_) object_->name = plain_name(name);
}

// Roles tell what else is printed, so with them an object goes on until the next. A spiral vase has no later labels.
void Bodies::end_object() {
  if (!has_roles_) object_ = &unlabelled_;
}

bool Bodies::drop_purge_line() {
  if (std::exchange(has_begun_, true) || keeps_all_ || !is_low(unlabelled_.toolpath)) return false;
  unlabelled_ = {unlabelled_.name};
  return true;
}

std::vector<Body> Bodies::take() {
  std::vector<Body> bodies;
  const auto keep = [&](Body& body) {
    if (!body.toolpath.indices.empty()) bodies.push_back(std::move(body));
  };
  for (Body& object : objects_) keep(object);
  if (bodies.empty() || has_roles_ || !is_low(unlabelled_.toolpath)) keep(unlabelled_);
  for (Body& aid : aids_) keep(aid);
  return bodies;
}

}  // namespace farframe::gcode
