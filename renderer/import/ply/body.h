#pragma once

#include "base/error.h"
#include "renderer/import/ply/layout.h"
#include "renderer/import/text_scanner.h"

namespace farframe::ply {

// A number of rows, or of items in a list.
size_t read_count(TextScanner& scanner);

// Moves to the next word that is not in a comment, on this line or a later one.
void skip_to_word(TextScanner& scanner);

// Takes each line as a row, and passes over what is left of it. `file` and `layout` must outlast the result.
std::unique_ptr<Body> open_text_body(std::string_view file, const Layout& layout, Warnings& warnings);

// The file with one row on each line, for one that breaks its lines anywhere.
// Empty unless it holds exactly the words that the layout calls for.
std::optional<std::string> put_rows_on_lines(std::string_view file, const Layout& layout);

// `file` and `layout` must outlast the result.
std::unique_ptr<Body> open_binary_body(std::string_view file, const Layout& layout, Warnings& warnings);

}  // namespace farframe::ply
