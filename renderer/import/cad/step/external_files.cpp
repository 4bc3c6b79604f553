#include "renderer/import/cad/step/external_files.h"

#include "renderer/import/cad/converter.h"
#include "renderer/import/files/paths.h"

namespace farframe::step {

// A name is handed along each link in turn. The longest chain is AP214's:
//
//   identification → document file → definition with documents → formation → equivalence → document → reference → part
//
// Others refer to the document file directly. In AP203, the definition with documents is the part.
std::unordered_map<uint64_t, std::string> find_external_files(const ExchangeFile& file) {
  std::unordered_map<uint64_t, std::string> names;
  const auto offer = [&](const Item& to, const Item& text) {
    std::string name = text.text();
    if (has_ending(name, cad::step_endings)) names.try_emplace(to.id(), std::move(name));
  };
  const auto hand_on = [&](const Item& from, const Item& to) {
    if (const auto known = names.find(from.id()); from && to && known != names.end())
      names.try_emplace(to.id(), std::string(known->second));
  };
  for (const Item& identification : file.all({"APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT"})) {
    offer(identification[3][0], identification[0]);
    offer(identification[3][0], identification[2][0][0]);
  }
  for (const Item& document : file.all({"DOCUMENT_FILE", "DOCUMENT"})) {
    for (const size_t attribute : {0, 1, 2}) offer(document, document[attribute]);
  }
  if (names.empty()) return names;
  for (const Item& definition : file.all({"PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS"})) {
    for (const Item& document : definition[4].items()) hand_on(document, definition);
    hand_on(definition, definition[2]);
  }
  for (const Item& equivalence : file.all({"DOCUMENT_PRODUCT_EQUIVALENCE"})) hand_on(equivalence[3], equivalence[2]);
  for (const Item& reference : file.all({"APPLIED_DOCUMENT_REFERENCE"})) {
    for (const Item& part : reference[2].items()) hand_on(reference[0], part);
  }
  for (const Item& link : file.all({"PROPERTY_DEFINITION_REPRESENTATION"})) hand_on(link[0][2], link[1]);
  return names;
}

}  // namespace farframe::step
