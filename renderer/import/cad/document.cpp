#include "renderer/import/cad/document.h"

#include "base/codec.h"

namespace farframe {

static auto fields_of(StatedMeasures& measures) {
  return std::tie(measures.shells, measures.watertight, measures.area, measures.volume, measures.no_volume_reason);
}

namespace cad {

static auto fields_of(Patch& patch) {
  Mesh& mesh = patch.mesh;
  return std::tie(mesh.origin, mesh.positions, mesh.normals, mesh.indices, mesh.edges, patch.color);
}

static auto fields_of(Definition& one) {
  return std::tie(one.name, one.is_body, one.color, one.patches, one.measures, one.uses, one.file);
}

std::string encode(Document document) {
  Encoder encoder;
  encoder(document.definitions);
  encoder(document.warnings);
  return std::move(encoder.written);
}

Document decode(std::string_view bytes) {
  Document document;
  Decoder decoder(bytes);
  decoder(document.definitions);
  decoder(document.warnings);
  return document;
}

}  // namespace cad
}  // namespace farframe
