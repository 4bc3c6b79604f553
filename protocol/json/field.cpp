#include "protocol/json/field.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace farframe {
namespace {

std::string describe(const Json& value) {
  if (value.string()) return quote(*value.string());
  if (value.weight() <= 40) return value.dump();
  return value.array() ? fmt::format("a list of {}", value.array()->size()) : "an object";
}

}  // namespace

void Field::expected(std::string_view what) const {
  fail("expected {}, but found {}", what, describe(value_));
}

void Field::allow_keys(std::span<const std::string_view> known) const {
  if (!value_.object()) expected("an object");
  uint64_t seen = 0;
  for (const auto& [key, value] : *value_.object()) {
    const size_t index = std::ranges::find(known, key) - known.begin();
    if (index == known.size()) member(key, value).fail("unknown key {}; {}", quote(key), suggest(key, known));
    if ((seen >> index & 1) != 0) member(key, value).fail("the key {} is given twice", quote(key));
    seen |= uint64_t{1} << index;
  }
}

void Field::forbid_beside(std::string_view other, Keys keys) const {
  for (const std::string_view key : keys) {
    if (const auto field = find(key)) field->fail("\"{}\" can't go with \"{}\"; give one or the other", key, other);
  }
}

std::optional<Field> Field::find(std::string_view key) const {
  const Json* value = value_.find(key);
  return value && !value->is_null() ? std::optional(member(key, *value)) : std::nullopt;
}

Field Field::require(std::string_view key) const {
  auto field = find(key);
  if (!field) fail("the key \"{}\" is missing", key);
  return *field;
}

std::vector<std::pair<std::string_view, Field>> Field::members() const {
  if (!value_.object()) expected("an object");
  std::vector<std::pair<std::string_view, Field>> fields;
  for (const auto& [key, value] : *value_.object()) fields.emplace_back(key, member(key, value));
  return fields;
}

size_t Field::size() const {
  if (!value_.array()) expected("a list");
  return value_.array()->size();
}

Field Field::operator[](size_t index) const {
  return Field(value_.array()->at(index), pointer_ + "/" + std::to_string(index));
}

bool Field::boolean() const {
  if (!value_.boolean()) expected("true or false");
  return *value_.boolean();
}

const std::string& Field::string() const {
  if (!value_.string()) expected("a string");
  return *value_.string();
}

double Field::number(double least, double most) const {
  const double* value = value_.number();
  if (value && *value >= least && *value <= most) return *value;
  if (!value && least == -huge) expected("a number");
  if (most == huge && (!value || *value < least) && least != -huge) {
    expected(least > 0 && least < 1e-20 ? "a number above 0" : fmt::format("a number of {} or more", least));
  }
  expected(fmt::format("a number from {} to {}", least, most));
}

uint32_t Field::whole_number(uint32_t least, uint32_t most) const {
  const double* value = value_.number();
  if (!value || *value < least || *value > most || *value != std::floor(*value)) {
    expected(fmt::format("a whole number from {} to {}", least, most));
  }
  return static_cast<uint32_t>(*value);
}

Color Field::color() const {
  if (value_.array() && (size() == 3 || size() == 4)) {
    glm::vec4 channels(1);
    for (int i = 0; i < static_cast<int>(size()); ++i) channels[i] = static_cast<float>((*this)[i].number(0, 1));
    return from_srgb(channels);
  }
  const auto parsed = value_.string() ? parse_color(*value_.string()) : std::nullopt;
  if (!parsed) expected("a colour: \"#rrggbb\", a CSS name, or 3 or 4 numbers from 0 to 1");
  return *parsed;
}

void Field::read(std::string_view key, bool& target) const {
  if (const auto field = find(key)) target = field->boolean();
}

Field Field::member(std::string_view key, const Json& value) const {
  constexpr size_t longest_key = 256;
  std::string pointer = pointer_ + "/";
  for (const char c : key.substr(0, longest_key))
    pointer += c == '~' ? "~0" : c == '/' ? "~1" : std::string_view(&c, 1);
  return Field(value, std::move(pointer));
}

size_t Field::index_among(Keys names) const {
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return value_.string() && equal_ignoring_case(name, *value_.string()); });
  if (found == names.end()) expected(list_choices(names));
  return found - names.begin();
}

}  // namespace farframe
