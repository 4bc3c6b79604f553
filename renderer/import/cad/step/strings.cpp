#include "renderer/import/cad/step/strings.h"

#include <charconv>
#include <optional>

#include <boost/locale/encoding_utf.hpp>

namespace farframe::step {
namespace {

using boost::locale::conv::utf_to_utf;

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

template <class Unit>
std::basic_string<Unit> take_hex(std::string_view& text, size_t digits, size_t most = SIZE_MAX) {
  std::basic_string<Unit> units;
  for (uint32_t unit = 0; units.size() < most && text.size() >= digits; text.remove_prefix(digits)) {
    if (std::from_chars(text.data(), text.data() + digits, unit, 16).ptr != text.data() + digits) break;
    units += static_cast<Unit>(unit);
  }
  return units;
}

}  // namespace

std::string decode_string(std::string_view written) {
  std::string text;
  while (!written.empty()) {
    if (take(written, "\\X2\\")) {
      text += utf_to_utf<char>(take_hex<char16_t>(written, 4));
    } else if (take(written, "\\X4\\")) {
      text += utf_to_utf<char>(take_hex<char32_t>(written, 8));
    } else if (take(written, "\\X\\")) {
      text += utf_to_utf<char>(take_hex<char32_t>(written, 2, 1));
    } else if (written.size() > 3 && take(written, "\\S\\")) {
      // The upper half of Latin-1.
      text += utf_to_utf<char>(std::u32string(1, static_cast<unsigned char>(written[0]) | 0x80U));
      written.remove_prefix(1);
    } else if (!take(written, "\\X0\\") && !take(written, "\\PA\\")) {
      text += written[0];
      written.remove_prefix(written.starts_with("''") || written.starts_with("\\\\") ? 2 : 1);
    }
  }
  return text;
}

}  // namespace farframe::step
