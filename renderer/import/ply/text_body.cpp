#include <cmath>

#include "base/parallel.h"
#include "base/text.h"
#include "renderer/import/ply/body.h"

namespace farframe::ply {
namespace {

// From the start of one row to the start of the next.
void next_row(TextScanner& scanner) {
  scanner.next_line();
  skip_to_word(scanner);
}

// With `lines_are_rows` there is no doubt that a line is a whole row, so it may lack what we would not use.
void read_row(TextScanner& scanner, const Element& element, bool lines_are_rows, Table& table) {
  for (const Property& property : element.properties) {
    if (property.role == Role::unused && lines_are_rows && scanner.at_line_end()) continue;
    if (property.optional && scanner.at_line_end()) {
      // Such a column stays empty until some row has the property.
      if (!table[property.role].values.empty()) table[property.role].values.push_back(NAN);
      continue;
    }
    const size_t count = property.count_type ? read_count(scanner) : 1;
    if (property.role == Role::unused) {
      for (size_t i = 0; i < count; ++i) {
        if (scanner.word().empty()) scanner.fail("the line has too few numbers for a {} row", quote(element.name));
      }
      continue;
    }
    Table::Column& column = table[property.role];
    if (property.optional && column.values.empty()) column.values.assign(table.rows, NAN);
    if (property.count_type) column.sizes.push_back(static_cast<uint32_t>(count));
    for (size_t i = 0; i < count; ++i) column.values.push_back(scanner.number());
  }
}

class TextBody : public Body {
 public:
  TextBody(std::string_view file, const Layout& layout, Warnings& warnings)
      : layout_(layout), blocks_(layout.elements.size()) {
    std::vector<Block> pieces;
    for (const std::string_view piece : split_at_lines(file.substr(layout.body_offset)))
      pieces.push_back({TextScanner(file, piece)});
    parallel_for(pieces.size(), [&](size_t i) {
      skip_to_word(pieces[i].start);
      size_t rows = 0;
      for (TextScanner scanner = pieces[i].start; !scanner.at_end(); next_row(scanner)) ++rows;
      pieces[i].rows = rows;
    });

    auto piece = pieces.begin();
    for (size_t i = 0; i < blocks_.size(); ++i) {
      const Element& element = layout.elements[i];
      for (size_t row = 0; row < element.count && !element.properties.empty();) {
        if (piece == pieces.end()) {
          TextScanner(file, file.substr(file.size()))
              .fail("the file is cut short: it ends after {} of its {} {} rows", row, element.count,
                    quote(element.name));
        }
        const size_t rows = std::min(piece->rows, element.count - row);
        if (rows > 0) blocks_[i].push_back({piece->start, row, rows});
        row += rows;
        piece->rows -= rows;
        for (size_t skipped = 0; piece->rows > 0 && skipped < rows; ++skipped) next_row(piece->start);
        if (piece->rows == 0) ++piece;
      }
    }
    for (; piece != pieces.end(); ++piece) extra_lines_ += piece->rows;
    if (extra_lines_ > 0)
      warnings.add("trailing_bytes", "left out {} lines that follow what the header counts", extra_lines_);
  }

  size_t block_count(size_t element) const override { return blocks_[element].size(); }

  Table decode(size_t element, size_t block) const override {
    auto [scanner, first_row, rows] = blocks_[element][block];
    Table table{first_row};
    for (const Property& property : layout_.elements[element].properties) {
      if (property.role != Role::unused && !property.optional)
        table[property.role].values.reserve(property.count_type ? 3 * rows : rows);
    }
    for (; table.rows < rows; ++table.rows, next_row(scanner))
      read_row(scanner, layout_.elements[element], extra_lines_ == 0, table);
    return table;
  }

 private:
  struct Block {
    TextScanner start;
    size_t first_row = 0, rows = 0;
  };

  const Layout& layout_;
  std::vector<std::vector<Block>> blocks_;
  size_t extra_lines_ = 0;
};

}  // namespace

size_t read_count(TextScanner& scanner) {
  const double count = scanner.number();
  if (!is_count(count)) scanner.fail("expected a count, but found {}", count);
  return static_cast<size_t>(count);
}

void skip_to_word(TextScanner& scanner) {
  while (scanner.at_line_end() && !scanner.at_end()) scanner.next_line();
}

std::unique_ptr<Body> open_text_body(std::string_view file, const Layout& layout, Warnings& warnings) {
  return std::make_unique<TextBody>(file, layout, warnings);
}

std::optional<std::string> put_rows_on_lines(std::string_view file, const Layout& layout) {
  std::string text(file.substr(0, layout.body_offset));
  TextScanner scanner(file.substr(layout.body_offset));
  const auto copy_word = [&] {
    skip_to_word(scanner);
    const std::string_view word = scanner.word();
    text.append(word).push_back(' ');
    return word;
  };
  for (const Element& element : layout.elements) {
    for (size_t row = 0; row < element.count && !element.properties.empty(); ++row) {
      text.push_back('\n');
      for (const Property& property : element.properties) {
        const double count = property.count_type ? parse_number(copy_word()).value_or(-1) : !property.optional;
        if (!is_count(count)) return std::nullopt;
        for (size_t i = 0; i < static_cast<size_t>(count); ++i) {
          if (copy_word().empty()) return std::nullopt;
        }
      }
    }
  }
  skip_to_word(scanner);
  return scanner.at_end() ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace farframe::ply
