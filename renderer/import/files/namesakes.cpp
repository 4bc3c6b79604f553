#include "renderer/import/files/namesakes.h"

#include <boost/locale/utf.hpp>

#include "base/text.h"
#include "renderer/import/files/paths.h"

namespace farframe {
namespace {

// A file's name in lower case, with one "*" for each run of letters that systems encode differently.
struct NameKey {
  std::string text;
  bool is_portable = true;  // It is UTF-8, without the separate accents that macOS writes.
};

NameKey name_key(std::string_view path) {
  namespace utf = boost::locale::utf;
  const std::string_view name = name_of(path);
  NameKey key;
  for (auto at = name.begin(); at != name.end();) {
    const auto start = at;
    const utf::code_point letter = utf::utf_traits<char>::decode(at, name.end());
    const bool is_invalid = letter == utf::illegal || letter == utf::incomplete;
    const bool is_accent = (letter >= 0x300 && letter < 0x370) || letter == 0x3099 || letter == 0x309A;
    if (is_invalid) at = start + 1;
    if (is_accent && !key.text.empty()) key.text.pop_back();
    if (is_invalid || is_accent) key.is_portable = false;
    if (letter < 0x80) {
      key.text += lower_case(*start);
    } else if (!key.text.ends_with('*')) {
      key.text += '*';
    }
  }
  return key;
}

}  // namespace

std::string loose_name(std::string_view path) {
  return name_key(path).text;
}

std::vector<std::string> namesakes_among(const std::vector<std::string>& alike, std::string_view wanted) {
  std::vector<std::string> found;
  for (const std::string& path : alike) {
    if (equal_ignoring_case(name_of(path), name_of(wanted))) found.push_back(path);
  }
  // The name may be in another code page or Unicode form. That is only guessed when one file fits.
  if (found.empty() && alike.size() == 1 && !(name_key(wanted).is_portable && name_key(alike[0]).is_portable))
    return alike;
  return found;
}

}  // namespace farframe
