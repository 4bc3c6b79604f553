#pragma once

#include "renderer/import/cad/document.h"
#include "renderer/import/cad/step/space.h"
#include "renderer/import/cad/step/styles.h"

namespace farframe::step {

// A solid or a set of surfaces, which a CAD kernel has yet to mesh.
struct Body {
  uint32_t definition;
  Item item;
  Units units;
};

struct Assembly {
  cad::Document document;
  std::vector<Body> bodies;  // Each once, however often it is used.
  Styles styles;
};

// The products of a file, as a tree with names, placements and colours. Annotations and loose curves are left out.
Assembly read_assembly(const ExchangeFile& file);

bool is_solid(const Item& item);

}  // namespace farframe::step
