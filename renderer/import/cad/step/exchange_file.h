#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <unordered_map>

#include "base/bytes.h"
#include "base/error.h"

// The syntax of STEP (ISO 10303-21), with no knowledge of what its entities mean.
//
//   #7 = CIRCLE('rim', #8, 2.5);                                   a simple entity
//   #9 = (LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI., .METRE.));  a complex one, with a record for each of its types
namespace farframe::step {

constexpr std::string_view signature = "ISO-10303-21";

class ExchangeFile;

// An entity, or any value in one. A reference stands for what it refers to. What is unset, missing or past the end of
// a list is an empty item, which is false. Asking an item for what it is not throws `invalid_model`.
class Item {
 public:
  Item() = default;

  explicit operator bool() const { return kind_ != Kind::none; }
  // Of the entity that it is or is in.
  uint64_t id() const { return id_; }
  // In capitals. For a complex entity, that of its first record.
  std::string_view type() const;
  // A simple entity has only the type that is written, and not those that it inherits from.
  bool is(std::string_view type) const { return static_cast<bool>(as(type)); }
  bool is_any(std::initializer_list<std::string_view> types) const;
  // The record of that type, if it has one.
  Item as(std::string_view type) const;
  // The attributes that a type adds: its record in a complex entity, or else those after the first `inherited`.
  Item attributes_of(std::string_view type, size_t inherited) const;

  // Of a record or a list.
  size_t size() const { return kind_ == Kind::record || kind_ == Kind::list || kind_ == Kind::complex ? size_ : 0; }
  Item operator[](size_t index) const;
  std::vector<Item> items() const;

  // It may be wrapped, as in LENGTH_MEASURE(2.5).
  double number() const;
  bool is_number() const { return kind_ == Kind::number; }
  // Only .F. is.
  bool is_false() const { return word() == "F"; }
  // Without its dots. Empty for anything else.
  std::string_view word() const;
  // As UTF-8. Empty for anything else.
  std::string text() const;

  // Throws `invalid_model`. `fault` goes on from "#12".
  [[noreturn]] void refuse(std::string_view fault) const;

 private:
  friend ExchangeFile;
  enum class Kind : uint8_t { none, number, text, word, reference, list, record, complex };

  const ExchangeFile* file_ = nullptr;
  uint64_t id_ = 0;
  Kind kind_ = Kind::none;
  uint32_t name_ = 0, size_ = 0;
  union {
    double number_;
    uint64_t start_ = 0;
  };
};

class ExchangeFile {
 public:
  // Throws `invalid_model` if it is cut short. An entity that can't be read is left out, with a warning.
  explicit ExchangeFile(std::string_view text);
  ExchangeFile(const ExchangeFile&) = delete;

  size_t size() const { return entities_.size(); }
  // In order of id.
  Item operator[](size_t index) const { return item_of(entities_[index].value, entities_[index].id); }
  // Those that have any of the types, in order of id.
  std::vector<Item> all(std::initializer_list<std::string_view> types) const;

  Warnings warnings;

 private:
  friend Item;
  class Parser;

  struct Value {
    Item::Kind kind : 8 = Item::Kind::none;
    uint32_t name : 24 = 0;  // Of a record or a word, among `names_`.
    uint32_t size = 0;
    union {
      double number;
      uint64_t start = 0;  // In `values_`, or in `text_` for a text. A reference has its id here.
    };
  };
  struct Entity {
    uint64_t id;
    Value value;
  };

  Item item_of(const Value& value, uint64_t id) const;

  std::string text_;  // Without its line breaks, which may fall anywhere.
  std::deque<std::string> names_{""};
  std::vector<Value> values_;
  std::vector<Entity> entities_;
  std::unordered_map<std::string_view, std::vector<uint32_t>> by_type_;
};

}  // namespace farframe::step
