#pragma once

#include <map>
#include <unordered_map>

#include "renderer/import/collada/xml.h"
#include "renderer/import/dcc/geometry.h"

namespace farframe::collada {

// A file's elements, the links between them, and their numbers. No count that the file states is relied on.
class Document {
 public:
  Document(std::string_view file, UnpackBudget& budget);

  const Element& root() const { return root_; }
  UnpackBudget& budget() const { return budget_; }
  std::string_view authoring_tool() const { return root_["asset"].descendant("authoring_tool").text; }

  // The items of one kind in all its libraries, such as each "geometry" in "library_geometries".
  std::vector<const Element*> library(std::string_view name, std::string_view kind) const;

  // What a URL, an id or failing that a name refers to. Exporters give one id to things of several kinds, so the
  // `kind` of element is part of the key. All arrays are of the kind "array".
  const Element& find(std::string_view kind, std::string_view reference) const;
  // What the `source` attribute of `user` refers to. Of several with one id, it is the last that comes before `user`.
  const Element& find_source(std::string_view kind, const Element& user) const;
  // Of any kind.
  const Element& find_id(std::string_view id) const;

  // Those in an element's text, as animation has left them.
  Buffer<double> numbers(const Element& element) const;
  // The first of them.
  std::optional<double> number(const Element& element) const;
  // Has `numbers` give this value in place of the one at `index`.
  void animate(const Element& element, size_t index, double value) { animated_[&element].emplace_back(index, value); }

  // The <input> of that semantic among the children.
  static const Element& input(const Element& parent, std::string_view semantic);
  // The array behind a <source>.
  const Element& array_of(const Element& source) const;
  // The numbers, or the words, of the source that an <input> names.
  dcc::Table table(const Element& input);
  std::vector<std::string_view> words(const Element& input) const;

 private:
  using Matches = std::vector<const Element*>;  // In the order of the file.
  using Index = std::unordered_map<std::string_view, Matches>;

  std::span<const Element* const> matches(std::string_view kind, std::string_view reference) const;
  void index(const Element& element);

  std::string_view file_;
  UnpackBudget& budget_;
  std::deque<std::string> decoded_;
  Element root_;
  std::unordered_map<std::string_view, const Element*> by_id_;
  std::map<std::string_view, Index> kinds_by_id_, kinds_by_name_;
  std::map<const Element*, std::vector<std::pair<size_t, double>>> animated_;
  std::map<const Element*, std::shared_ptr<const Buffer<double>>> arrays_;
};

// An attribute's value as an index or a count.
uint32_t whole_number(const Element& element, std::string_view attribute, uint32_t fallback = 0);

}  // namespace farframe::collada
