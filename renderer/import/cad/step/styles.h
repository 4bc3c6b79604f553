#pragma once

#include "renderer/import/cad/step/exchange_file.h"
#include "renderer/scene/color.h"

namespace farframe::step {

// The colours that a file's styled items give to surfaces.
class Styles {
 public:
  explicit Styles(const ExchangeFile& file);

  // Of a face, a shell, a solid or a representation.
  std::optional<Color> of(const Item& item) const { return find(by_item_, item); }
  // Of the one instance that this representation or relationship places.
  std::optional<Color> in_context(const Item& context) const { return find(by_context_, context); }

 private:
  using Colors = std::unordered_map<uint64_t, Color>;

  static std::optional<Color> find(const Colors& colors, const Item& item);
  void add(const Item& styled);

  Colors by_item_, by_context_;
};

}  // namespace farframe::step
