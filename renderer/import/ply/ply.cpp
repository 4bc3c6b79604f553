#include "base/text.h"
#include "renderer/import/ply/layout.h"
#include "renderer/import/ply/model.h"
#include "renderer/import/reader.h"
#include "renderer/import/text_scanner.h"

namespace farframe {

bool is_ply(std::string_view bytes) {
  TextScanner scanner(bytes.substr(0, 256));
  scanner.skip_empty_lines();
  return equal_ignoring_case(scanner.word(), "ply") && scanner.at_line_end();
}

Model read_ply(const ModelFile& file) {
  return ply::read_model(file, ply::read_header(file.bytes.view()));
}

}  // namespace farframe
