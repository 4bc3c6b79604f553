#include "renderer/import/collada/xml.h"

#include <algorithm>
#include <charconv>

#include <boost/locale/utf.hpp>

#include "base/text.h"
#include "renderer/import/dcc/scene.h"
#include "renderer/import/text_scanner.h"

namespace farframe::collada {
namespace {

// What stands between "&" and ";". Zero if it is no reference.
uint32_t referred_character(std::string_view name) {
  constexpr std::pair<std::string_view, char> named[] = {
      {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}};
  for (const auto& [known, character] : named) {
    if (name == known) return character;
  }
  if (!name.starts_with('#')) return 0;
  const bool is_hex = name.starts_with("#x");
  uint32_t code = 0;
  std::from_chars(name.data() + 1 + is_hex, name.data() + name.size(), code, is_hex ? 16 : 10);
  return boost::locale::utf::is_valid_codepoint(code) ? code : 0;
}

class Parser {
 public:
  Parser(std::string_view file, std::deque<std::string>& decoded, UnpackBudget& budget)
      : file_(file), rest_(file), decoded_(decoded), budget_(budget) {}

  Element read_root() {
    do {
      take_through("<");
    } while (skip_markup());
    return read_element(0);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    TextScanner(file_, rest_).fail("the Collada file is not well-formed XML: {}", cause);
  }

  std::string_view take_through(std::string_view end) {
    const size_t found = rest_.find(end);
    const std::string_view taken = rest_.substr(0, found);
    rest_.remove_prefix(taken.size());
    if (!skip(end)) fail("it is cut short");
    return taken;
  }

  bool skip(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  void skip_blanks() {
    while (!rest_.empty() && TextScanner::is_space(rest_[0])) rest_.remove_prefix(1);
  }

  // After a "<": passes over a comment, an instruction or a declaration. Entities that a file declares are not
  // expanded.
  bool skip_markup() {
    const std::string_view end = skip("!--") ? "-->" : skip("?") ? "?>" : skip("!") ? ">" : "";
    take_through(end);
    return !end.empty();
  }

  std::string_view read_name() {
    const auto end = std::ranges::find_if(
        rest_, [](char c) { return TextScanner::is_space(c) || c == '>' || c == '/' || c == '=' || c == '<'; });
    const std::string_view name(rest_.begin(), end);
    rest_.remove_prefix(name.size());
    skip_blanks();
    if (rest_.empty()) fail("it is cut short");
    if (name.empty()) fail("expected a name");
    return name;
  }

  std::string_view decode(std::string_view raw) {
    constexpr size_t longest_reference = 12;
    if (raw.find('&') == std::string_view::npos) return raw;
    std::string& text = decoded_.emplace_back();
    for (size_t at = 0; at < raw.size(); ++at) {
      const size_t end = raw[at] == '&' ? raw.substr(at, longest_reference).find(';') : std::string_view::npos;
      if (const uint32_t code = end == std::string_view::npos ? 0 : referred_character(raw.substr(at + 1, end - 1))) {
        boost::locale::utf::utf_traits<char>::encode(code, std::back_inserter(text));
        at += end;
      } else {
        text += raw[at];
      }
    }
    return text;
  }

  // After its "<".
  Element read_element(size_t depth) {
    constexpr size_t other_levels = 16;  // Above and below the nodes.
    dcc::check_depth(std::max(depth, other_levels) - other_levels);
    budget_.spend(sizeof(Element));
    const std::string_view name = read_name();
    Element element{.name = name.substr(name.rfind(':') + 1)};
    while (!skip(">")) {
      if (skip("/>")) return element;
      const std::string_view key = read_name();
      if (!skip("=")) fail(fmt::format("the attribute {} has no value", quote(key)));
      skip_blanks();
      const std::string_view mark = skip("\"") ? "\"" : skip("'") ? "'" : "";
      if (mark.empty()) fail(fmt::format("the value of {} is not in quotes", quote(key)));
      element.attributes.emplace_back(key, trim(decode(take_through(mark))));
      skip_blanks();
    }
    read_content(element, depth);
    if (read_name() != name || !skip(">")) fail(fmt::format("expected the end tag of {}", quote(name)));
    return element;
  }

  void read_content(Element& element, size_t depth) {
    std::string joined;  // For text that comes in several pieces.
    const auto add_text = [&](std::string_view piece) {
      if (trim(piece).empty()) return;
      if (joined.empty()) joined = element.text;
      if (!joined.empty()) joined += piece;
      element.text = piece;
    };
    for (add_text(decode(take_through("<"))); !skip("/"); add_text(decode(take_through("<")))) {
      if (skip("![CDATA[")) {
        add_text(take_through("]]>"));
      } else if (!skip_markup()) {
        element.children.push_back(read_element(depth + 1));
      }
    }
    element.text = trim(joined.empty() ? element.text : decoded_.emplace_back(std::move(joined)));
  }

  std::string_view file_, rest_;
  std::deque<std::string>& decoded_;
  UnpackBudget& budget_;
};

}  // namespace

const Element Element::none;

const Element& Element::operator[](std::string_view child) const {
  const auto found = std::ranges::find(children, child, &Element::name);
  return found == children.end() ? none : *found;
}

std::vector<const Element*> Element::all(std::string_view child) const {
  std::vector<const Element*> found;
  for (const Element& element : children) {
    if (element.name == child) found.push_back(&element);
  }
  return found;
}

const Element& Element::descendant(std::string_view wanted) const {
  for (const Element& child : children) {
    if (const Element& found = child.name == wanted ? child : child.descendant(wanted)) return found;
  }
  return none;
}

std::string_view Element::attribute(std::string_view wanted) const {
  for (const auto& [key, value] : attributes) {
    if (key == wanted) return value;
  }
  return {};
}

Element parse_xml(std::string_view file, std::deque<std::string>& decoded, UnpackBudget& budget) {
  return Parser(file, decoded, budget).read_root();
}

}  // namespace farframe::collada
