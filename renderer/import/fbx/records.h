#pragma once

#include <string_view>
#include <vector>

#include "renderer/import/bundle/unpack.h"

// The syntax of FBX: a tree of named records, each with a list of values.
namespace farframe::fbx {

constexpr std::string_view binary_signature = "Kaydara FBX Binary";

struct Value {
  enum class Kind : char { number, string, raw, text_array, binary_array, deflated_array };

  Kind kind = Kind::number;
  char item_type = 0;  // Of a binary array, as the file gives it.
  uint32_t count = 0;  // Of a binary array.
  double number = 0;
  int64_t whole = 0;       // The same number, exact if it is an id.
  std::string_view bytes;  // Arrays stay as they are in the file until they are needed.
};

// Looking for a record or a value that is absent gives an empty one.
struct Record {
  explicit operator bool() const { return !name.empty(); }

  // The first child of that name.
  const Record& operator[](std::string_view child) const;
  const Value& value(size_t index = 0) const;
  std::string_view text(size_t index = 0) const { return value(index).bytes; }

  static const Record none;

  std::string_view name;
  std::vector<Value> values;
  std::vector<Record> children;
};

// The top records, as the children of one. They point into `file`. Refuses a version that is too old.
Record parse_records(std::string_view file, UnpackBudget& budget);

// The items of a record's array, whatever their type. `file` is what it was parsed from.
Buffer<double> read_array(const Record& record, std::string_view file, UnpackBudget& budget);

}  // namespace farframe::fbx
