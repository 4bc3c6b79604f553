#include "protocol/scene/arrays.h"

#include "base/data_uri.h"

namespace farframe {
namespace {

bool has_tuples(const Field& field) {
  return field.json().array() && field.size() > 0 && field[0].json().array();
}

// All the numbers in order. A tuple has from `fewest` to `most`, and is filled up to `most` with `filler`, unless that
// is unset. A number that fails `is_valid` is reported where it stands.
template <class Stored, class IsValid>
Buffer<double> read_numbers(const Field& field, size_t fewest, size_t most, std::optional<double> filler,
                            std::string_view wanted, const IsValid& is_valid) {
  Buffer<double> numbers;
  if (field.json().string()) {
    const std::string& text = field.string();
    const auto bytes = is_data_uri(text) ? decode_data_uri(text) : decode_base64(text);
    if (!bytes) field.expected("a list of numbers, or base64");
    if (bytes->size() % sizeof(Stored) != 0)
      field.fail("the base64 holds {} bytes, which is not a whole number of 4-byte values", bytes->size());
    numbers.resize(bytes->size() / sizeof(Stored));
    for (size_t i = 0; i < numbers.size(); ++i) {
      numbers[i] = load<Stored>(bytes->data() + i * sizeof(Stored));
      if (!is_valid(numbers[i])) field.fail("expected {}, but value {} of the base64 is {}", wanted, i, numbers[i]);
    }
    return numbers;
  }

  const bool is_nested = has_tuples(field);
  numbers.reserve(field.size() * (is_nested && filler ? most : 1));
  const auto take = [&](const Json& item) {
    if (!item.number() || !is_valid(*item.number())) return false;
    numbers.push_back(*item.number());
    return true;
  };
  const Json::Array& items = *field.json().array();
  for (size_t i = 0; i < items.size(); ++i) {
    if (!is_nested) {
      if (!take(items[i])) field[i].expected(wanted);
      continue;
    }
    const Json::Array* tuple = items[i].array();
    if (!tuple || tuple->size() < fewest || tuple->size() > most) {
      field[i].expected(fewest == most ? fmt::format("a list of {} numbers", most)
                                       : fmt::format("a list of {} or {} numbers", fewest, most));
    }
    for (size_t j = 0; j < tuple->size(); ++j) {
      if (!take((*tuple)[j])) field[i][j].expected(wanted);
    }
    if (filler) numbers.insert(numbers.end(), most - tuple->size(), *filler);
  }
  return numbers;
}

Buffer<double> read_floats(const Field& field, size_t fewest, size_t most) {
  return read_numbers<float>(field, fewest, most, 0, "a number", [](double) { return true; });
}

template <class Vector>
Buffer<Vector> group(const Buffer<double>& numbers) {
  Buffer<Vector> vectors(numbers.size() / Vector::length());
  const double* number = numbers.data();
  for (Vector& vector : vectors) {
    for (int i = 0; i < Vector::length(); ++i) vector[i] = static_cast<typename Vector::value_type>(*number++);
  }
  return vectors;
}

template <class Vector>
Buffer<Vector> read_one_for_each(const Field& field, size_t count, std::string_view per) {
  constexpr size_t width = Vector::length();
  const Buffer<double> numbers = read_floats(field, width, width);
  if (numbers.size() != count * width) {
    field.fail("expected {} numbers, {} for each of {} {}, but found {}", count * width, width, count, per,
               numbers.size());
  }
  return group<Vector>(numbers);
}

}  // namespace

Buffer<glm::dvec3> read_positions(const Field& field) {
  const Buffer<double> numbers = read_floats(field, 2, 3);
  if (numbers.size() % 3 != 0) {
    field.fail("found {} numbers, which is not 3 for each vertex; write 2D points as pairs, [[x, y], ...]",
               numbers.size());
  }
  return group<glm::dvec3>(numbers);
}

Buffer<glm::vec3> read_normals(const Field& field, size_t count) {
  return read_one_for_each<glm::vec3>(field, count, "vertices");
}

Buffer<glm::vec2> read_uvs(const Field& field, size_t count, std::string_view per) {
  return read_one_for_each<glm::vec2>(field, count, per);
}

Buffer<Color> read_colors(const Field& field, size_t count) {
  Buffer<Color> colors;
  if (field.json().array() && field.size() > 0 && field[0].json().string()) {
    for (size_t i = 0; i < field.size(); ++i) colors.push_back(field[i].color());
  } else {
    const Buffer<double> numbers = read_numbers<float>(field, 3, 4, 1, "a number from 0 to 1",
                                                       [](double value) { return value > -1e-4 && value < 1 + 1e-4; });
    if (has_tuples(field) || numbers.size() == 4 * count) {
      colors = group<Color>(numbers);
    } else if (numbers.size() == 3 * count) {
      for (const glm::vec3& color : group<glm::vec3>(numbers)) colors.emplace_back(color, 1);
    } else {
      field.fail("expected 3 or 4 numbers for each of {} vertices, but found {} numbers", count, numbers.size());
    }
    for (Color& color : colors) color = from_srgb(clamp(color, 0.f, 1.f));
  }
  if (colors.size() != count)
    field.fail("expected a colour for each of {} vertices, but found {}", count, colors.size());
  return colors;
}

Buffer<uint32_t> read_indices(const Field& field, size_t vertex_count) {
  const std::string wanted = fmt::format("a vertex's index, from 0 to {}", static_cast<int64_t>(vertex_count) - 1);
  // Tuples of mixed lengths would run together as something else.
  const size_t width = has_tuples(field) ? field[0].size() : 1;
  const Buffer<double> numbers = read_numbers<uint32_t>(field, width, width, std::nullopt, wanted, [&](double value) {
    return value >= 0 && value < static_cast<double>(vertex_count) && value == static_cast<uint32_t>(value);
  });
  return {numbers.begin(), numbers.end()};
}

}  // namespace farframe
