#pragma once

#include "renderer/import/collada/document.h"
#include "renderer/import/dcc/assembler.h"

namespace farframe::collada {

// Reads the common profile of effects, each when it is first used.
class Effects {
 public:
  Effects(Document& document, dcc::Assembler& assembler, Warnings& warnings);

  // Of a <material>. Null if it has no effect. Its UV sets are named by their `texcoord`.
  const dcc::Look* look_of(const Element& material);

 private:
  dcc::Look read(const Element& effect);
  std::optional<glm::dvec4> color_of(const Element& term, const Element& effect) const;
  std::optional<float> number_of(const Element& term, const Element& effect) const;
  std::optional<float> opacity_of(const Element& shader, const Element& effect) const;
  Texture texture_of(const Element& term, const Element& effect, dcc::Look& look);
  std::shared_ptr<const EncodedImage> load(const Element& image);

  Document& document_;
  dcc::Assembler& assembler_;
  Warnings& warnings_;
  bool from_blender_;
  std::map<const Element*, const dcc::Look*> looks_;
  std::map<const Element*, std::shared_ptr<const EncodedImage>> images_;
};

}  // namespace farframe::collada
