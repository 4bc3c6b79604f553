#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace farframe::threemf {

// Names are compared without their prefixes, since real files leave prefixes undeclared or bind the wrong ones.
inline std::string_view without_prefix(std::string_view name) {
  return name.substr(name.rfind(':') + 1);
}

struct Element {
  std::string_view name, parent;
  const char* const* attributes;  // Each name is followed by its value, and the last by null.

  // Empty if it is missing.
  std::string_view operator[](std::string_view attribute) const;
};

class XmlHandler {
 public:
  virtual ~XmlHandler() = default;
  virtual void start(const Element& element) = 0;
  // `text` is the start of the text that follows the element's last child.
  virtual void end(std::string_view /*name*/, std::string_view /*text*/) {}
  // Offered the raw text after a <vertices> or <triangles> tag. Returns how many bytes of whole elements it has read
  // by itself, which the parser then skips.
  virtual size_t read_run(std::string_view /*name*/, std::string_view /*text*/) { return 0; }
};

// The file is untrusted. Errors, the handler's too, are placed at `path` and a line.
void parse_xml(const Bytes& file, std::string_view path, XmlHandler& handler);

// A whole number below 2^31, as ids and indices are.
std::optional<uint32_t> parse_index(std::string_view text);

// Takes a decimal comma, NaN and infinity too.
std::optional<double> parse_real(std::string_view text);

// The words between blanks.
std::vector<std::string_view> split_words(std::string_view text);

}  // namespace farframe::threemf
