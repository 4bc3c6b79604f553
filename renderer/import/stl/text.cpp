#include "base/text.h"

#include "base/parallel.h"
#include "renderer/geometry/triangulate.h"
#include "renderer/import/reader.h"
#include "renderer/import/text_scanner.h"

namespace farframe {
namespace {

bool starts_with(std::string_view text, std::string_view keyword) {
  return equal_ignoring_case(text.substr(0, keyword.size()), keyword);
}

struct Piece {
  Buffer<glm::dvec3> corners;
  size_t unfinished_facets = 0;
  bool closed = false;  // The last keyword was "endsolid".
};

// Keeps the corners from `first` on as triangles. A few programs write quads and larger polygons.
void close_facet(Piece& piece, size_t first) {
  const size_t count = piece.corners.size() - first;
  if (count == 0 || count == 3) return;
  const std::vector<glm::dvec3> outline(piece.corners.data() + first, piece.corners.data() + first + count);
  piece.corners.resize(first);
  piece.unfinished_facets += count < 3;
  Buffer<glm::vec3> positions;
  Buffer<uint32_t> order, triangles;
  for (const glm::dvec3& corner : outline) {
    order.push_back(static_cast<uint32_t>(positions.size()));
    positions.emplace_back(corner - outline[0]);
  }
  triangulate(positions, order, triangles);
  for (const uint32_t corner : triangles) piece.corners.push_back(outline[corner]);
}

// A solid's name may be any words. It runs to the end of the line, or to a facet on that line.
void skip_name(TextScanner& scanner) {
  for (TextScanner ahead = scanner;; scanner = ahead) {
    const std::string_view word = ahead.word();
    if (word.empty() ||
        (equal_ignoring_case(word, "facet") && equal_ignoring_case(TextScanner(ahead).word(), "normal"))) {
      return;
    }
  }
}

Piece read_piece(TextScanner scanner) {
  Piece piece;
  size_t first = 0;
  for (scanner.skip_empty_lines(); !scanner.at_end(); scanner.skip_empty_lines()) {
    const std::string_view word = scanner.word();
    if (equal_ignoring_case(word, "vertex")) {
      glm::dvec3& corner = piece.corners.emplace_back();
      for (int axis = 0; axis < 3; ++axis) {
        scanner.skip_empty_lines();
        corner[axis] = scanner.number();
      }
      piece.closed = false;
    } else if (starts_with(word, "end") || starts_with(word, "facet")) {
      close_facet(piece, first);
      first = piece.corners.size();
    }
    if (equal_ignoring_case(word, "solid") || starts_with(word, "endsolid")) {
      skip_name(scanner);
      piece.closed = true;
    }
  }
  if (piece.corners.size() != first) scanner.fail("the STL file is cut short: it ends within a facet");
  return piece;
}

}  // namespace

bool is_text_stl(std::string_view text) {
  // A binary file's header may start with "solid" too, and some text files pad the name with zeros.
  const std::string start = lower_case(trim(text.substr(0, 4096)));
  const bool has_facet = start.find("facet") != std::string::npos && start.find("vertex") != std::string::npos;
  return (start.starts_with("solid") || start.starts_with("facet")) &&
         (has_facet || (is_plain_text(text) && !is_binary_stl(text)));
}

Model read_text_stl(const ModelFile& file) {
  const std::string_view text = file.bytes.view();
  const auto texts = split_at_lines(text, [](std::string_view line) { return starts_with(line, "facet"); });
  std::vector<Piece> pieces(texts.size());
  parallel_for(pieces.size(), [&](size_t i) { pieces[i] = read_piece(TextScanner(text, texts[i])); });

  Model model{.up = Axis::z};
  Buffer<glm::dvec3> corners;
  size_t total = 0, unfinished = 0;
  for (const Piece& piece : pieces) total += piece.corners.size();
  corners.reserve(total);
  for (Piece& piece : pieces) {
    corners.insert(corners.end(), piece.corners.begin(), piece.corners.end());
    piece.corners = Buffer<glm::dvec3>();
    unfinished += piece.unfinished_facets;
  }
  if (unfinished > 0) model.warnings.add("invalid_faces", "left out {} facets with under three corners", unfinished);
  if (!pieces.back().closed)
    model.warnings.add("cut_short", "the STL file has no \"endsolid\", so it may be cut short");
  Mesh mesh;
  set_positions(mesh, corners);
  model.root = share({.parts = {{finish_mesh(std::move(mesh), model.warnings)}}});
  return model;
}

}  // namespace farframe
