#pragma once

#include <deque>
#include <map>

#include "renderer/import/gcode/commands.h"
#include "renderer/scene/mesh.h"

namespace farframe::gcode {

// What is laid down for one object, or for all supports.
struct Body {
  // The filament from some vertex on.
  struct Filament {
    size_t first_vertex;
    uint8_t tool;
    std::optional<Color> color;
  };

  std::string name;
  Mesh toolpath{.primitive = Primitive::lines};
  std::vector<Filament> filaments;
};

// Names for the ids by which Bambu Studio labels objects.
using ObjectNames = std::map<std::string, std::string, std::less<>>;

// Follows a file's roles and labels, to say which body an extrusion belongs to.
class Bodies {
 public:
  // With `keeps_all`, no role is left out.
  Bodies(const ObjectNames& names, bool keeps_all) : names_(names), keeps_all_(keeps_all) {}

  // Null while extrusions are left out.
  Body* current() { return is_left_out() ? nullptr : role_ == Role::object ? object_ : &aids_[role_ == Role::raft]; }
  bool has_roles() const { return has_roles_; }
  bool is_in_support() const { return role_ != Role::object; }

  void set_role(Role role);
  void start_object(Label label, std::string_view text);
  void name_object(std::string_view name);
  void end_object();
  // At a layer or a role. What comes before the first of them is a purge line. Returns whether it dropped one.
  bool drop_purge_line();

  // The objects in order, and then the supports and the raft. None is empty.
  std::vector<Body> take();

 private:
  bool is_left_out() const { return role_ == Role::left_out; }

  const ObjectNames& names_;
  bool keeps_all_;
  Body unlabelled_{"Print"};
  std::array<Body, 2> aids_{Body{"Supports"}, Body{"Raft"}};
  std::deque<Body> objects_;
  std::map<std::string, Body*, std::less<>> labelled_;
  Body* object_ = &unlabelled_;
  Role role_ = Role::object;
  Label label_ = Label::none;
  bool has_roles_ = false, has_begun_ = false;
};

}  // namespace farframe::gcode
