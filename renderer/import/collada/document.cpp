#include "renderer/import/collada/document.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "renderer/import/text_scanner.h"

namespace farframe::collada {
namespace {

// `file` holds the text, and is there for the line numbers of errors.
Buffer<double> parse_numbers(std::string_view file, std::string_view text) {
  Buffer<double> numbers;
  TextScanner scanner(file, text);
  for (scanner.skip_empty_lines(); !scanner.at_end(); scanner.skip_empty_lines()) numbers.push_back(scanner.number());
  return numbers;
}

Buffer<double> parse_numbers_in_parallel(std::string_view file, std::string_view text) {
  constexpr size_t piece_size = 128 << 10;
  if (text.size() <= piece_size) return parse_numbers(file, text);
  std::vector<std::string_view> pieces;
  for (; !text.empty(); text.remove_prefix(pieces.back().size()))
    pieces.push_back(text.substr(0, text.find_first_of(" \t\r\n", piece_size)));
  std::vector<Buffer<double>> lists(pieces.size());
  parallel_for(pieces.size(), [&](size_t i) { lists[i] = parse_numbers(file, pieces[i]); });
  size_t count = 0;
  for (const Buffer<double>& list : lists) count += list.size();
  Buffer<double> numbers(count);
  auto end = numbers.begin();
  for (const Buffer<double>& list : lists) end = std::ranges::copy(list, end).out;
  return numbers;
}

std::string_view kind_of(const Element& element) {
  return element.name.ends_with("_array") ? "array" : element.name;
}

}  // namespace

Document::Document(std::string_view file, UnpackBudget& budget)
    : file_(file), budget_(budget), root_(parse_xml(file, decoded_, budget)) {
  index(root_);
}

void Document::index(const Element& element) {
  if (const std::string_view id = element.attribute("id"); !id.empty()) {
    by_id_.try_emplace(id, &element);
    kinds_by_id_[kind_of(element)][id].push_back(&element);
  }
  if (const std::string_view name = element.attribute("name"); !name.empty())
    kinds_by_name_[kind_of(element)][name].push_back(&element);
  for (const Element& child : element.children) index(child);
}

std::vector<const Element*> Document::library(std::string_view name, std::string_view kind) const {
  std::vector<const Element*> items;
  for (const Element* list : root_.all(name)) std::ranges::copy(list->all(kind), std::back_inserter(items));
  return items;
}

std::span<const Element* const> Document::matches(std::string_view kind, std::string_view reference) const {
  if (reference.starts_with('#')) reference.remove_prefix(1);
  for (const auto* kinds : {&kinds_by_id_, &kinds_by_name_}) {
    const auto index = kinds->find(kind);
    if (index == kinds->end()) continue;
    auto found = index->second.find(reference);
    if (found == index->second.end()) found = index->second.find(percent_decode(reference));
    if (found != index->second.end()) return found->second;
  }
  return {};
}

const Element& Document::find(std::string_view kind, std::string_view reference) const {
  const auto found = matches(kind, reference);
  return found.empty() ? Element::none : *found[0];
}

const Element& Document::find_source(std::string_view kind, const Element& user) const {
  const auto found = matches(kind, user.attribute("source"));
  if (found.empty()) return Element::none;
  const auto after = std::ranges::partition_point(
      found, [&](const Element* element) { return element->name.data() < user.name.data(); });
  return after == found.begin() ? **after : *after[-1];
}

const Element& Document::find_id(std::string_view id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? Element::none : *found->second;
}

Buffer<double> Document::numbers(const Element& element) const {
  const std::string_view text = element.text;
  budget_.spend(text.size());
  const bool in_file =
      std::less_equal()(file_.data(), text.data()) && std::less()(text.data(), file_.data() + file_.size());
  Buffer<double> numbers = parse_numbers_in_parallel(in_file ? file_ : text, text);
  if (const auto changes = animated_.find(&element); changes != animated_.end()) {
    for (const auto& [index, value] : changes->second) {
      if (index < numbers.size()) numbers[index] = value;
    }
  }
  return numbers;
}

std::optional<double> Document::number(const Element& element) const {
  const Buffer<double> list = numbers(element);
  return list.empty() ? std::nullopt : std::optional(list[0]);
}

const Element& Document::input(const Element& parent, std::string_view semantic) {
  for (const Element& child : parent.children) {
    if (child.name == "input" && child.attribute("semantic") == semantic) return child;
  }
  return Element::none;
}

const Element& Document::array_of(const Element& source) const {
  // Its own comes first, since ids are not always unique.
  for (const Element& child : source.children) {
    if (kind_of(child) == "array") return child;
  }
  return find("array", source["technique_common"]["accessor"].attribute("source"));
}

dcc::Table Document::table(const Element& input) {
  const Element& source = find_source("source", input);
  const Element &accessor = source["technique_common"]["accessor"], &array = array_of(source);
  auto& parsed = arrays_[&array];
  if (!parsed) parsed = std::make_shared<const Buffer<double>>(numbers(array));
  constexpr size_t longest_stride = 1 << 20;
  const size_t stride = whole_number(accessor, "stride", accessor.children.size());
  return {parsed, std::clamp<size_t>(stride, 1, longest_stride), whole_number(accessor, "offset")};
}

std::vector<std::string_view> Document::words(const Element& input) const {
  const std::string_view text = array_of(find_source("source", input)).text;
  budget_.spend(text.size());
  std::vector<std::string_view> words;
  TextScanner scanner(text);
  for (; !scanner.at_end(); scanner.skip_empty_lines()) words.push_back(scanner.word());
  return words;
}

uint32_t whole_number(const Element& element, std::string_view attribute, uint32_t fallback) {
  const uint32_t number = dcc::to_index(parse_number(element.attribute(attribute)).value_or(-1));
  return number == dcc::no_index ? fallback : number;
}

}  // namespace farframe::collada
