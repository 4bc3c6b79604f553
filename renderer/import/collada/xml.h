#pragma once

#include <deque>
#include <string>
#include <vector>

#include "renderer/import/bundle/unpack.h"

namespace farframe::collada {

// An XML element. Looking for one that is absent gives an empty one, which is false.
struct Element {
  explicit operator bool() const { return !name.empty(); }

  // The first child of that name.
  const Element& operator[](std::string_view child) const;
  // All children of that name.
  std::vector<const Element*> all(std::string_view child) const;
  // The first of that name at any depth.
  const Element& descendant(std::string_view wanted) const;
  // Empty if it is missing.
  std::string_view attribute(std::string_view wanted) const;

  static const Element none;

  std::string_view name;  // Without a prefix.
  std::string_view text;  // Without blanks at either end.
  std::vector<std::pair<std::string_view, std::string_view>> attributes;
  std::vector<Element> children;
};

// The tree of a file, which points into the file and into `decoded`. Long lists of numbers are not copied, and what
// exporters get wrong passes: a bare "&", a "<" in a value, and bytes that are not in the declared encoding.
Element parse_xml(std::string_view file, std::deque<std::string>& decoded, UnpackBudget& budget);

}  // namespace farframe::collada
