#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace farframe::ply {

enum class Encoding { text, little_endian, big_endian };
enum class Type { int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64 };

// What a property means to us.
enum class Role {
  x,
  y,
  z,
  normal_x,
  normal_y,
  normal_z,
  u,
  v,
  red,
  green,
  blue,
  alpha,
  splat_red,
  splat_green,
  splat_blue,
  splat_opacity,
  corners,
  corner_uvs,
  texture_number,
  edge_start,
  edge_end,
  unused,
};

struct Property {
  Role role;
  Type type = Type::float64;
  std::optional<Type> count_type;  // Set for a list.
  bool optional = false;           // In text, a line may end before it. It then reads as NaN.
};

struct Element {
  std::string name;  // In lower case.
  size_t count = 0;
  std::vector<Property> properties;  // No role but `unused` comes twice.

  const Property* find(Role role) const {
    const auto found = std::ranges::find(properties, role, &Property::role);
    return found == properties.end() ? nullptr : &*found;
  }
  template <class... Roles>
  bool has(Roles... roles) const {
    return (find(roles) && ...);
  }
};

// What a header says of the rows that follow it. The counts are not yet checked.
struct Layout {
  Encoding encoding = Encoding::text;
  std::vector<Element> elements;
  std::vector<std::string> textures;
  size_t body_offset = 0;
};

Layout read_header(std::string_view file);

// Some rows of one element, as a column for each role. Lists stand end to end in theirs.
struct Table {
  struct Column {
    Buffer<double> values;
    Buffer<uint32_t> sizes;  // Of each row's list.
  };

  size_t first_row = 0, rows = 0;
  std::array<Column, static_cast<size_t>(Role::unused)> columns;

  Column& operator[](Role role) { return columns[static_cast<size_t>(role)]; }
  const Column& operator[](Role role) const { return columns[static_cast<size_t>(role)]; }
  double at(Role role, size_t row) const { return (*this)[role].values[row]; }
};

// Whether a number from a file can count rows, or the items in a list.
inline bool is_count(double number) {
  return number >= 0 && number <= UINT32_MAX && number == static_cast<uint32_t>(number);
}

// The rows of a file, cut into blocks that can be decoded side by side. Making one checks every count.
class Body {
 public:
  virtual ~Body() = default;
  virtual size_t block_count(size_t element) const = 0;
  virtual Table decode(size_t element, size_t block) const = 0;
  // A shortcut for most binary files. If a block's rows are all triangles with 32-bit corners, it copies those to their
  // places among the element's, unchecked, and returns those places.
  virtual std::span<uint32_t> copy_triangles(size_t /*element*/, size_t /*block*/,
                                             std::span<uint32_t> /*places*/) const {
    return {};
  }
};

}  // namespace farframe::ply
