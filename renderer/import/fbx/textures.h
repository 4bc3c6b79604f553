#pragma once

#include "renderer/import/dcc/assembler.h"
#include "renderer/import/fbx/document.h"

namespace farframe::fbx {

// Finds the images of textures, in the file or beside it.
class Textures {
 public:
  Textures(const Document& document, dcc::Assembler& assembler, Warnings& warnings);

  // Of a stack of layers or a network of maps, the first file. Its image is null if there is none, or it is missing.
  Texture read(const Object& source, dcc::Look& look);

 private:
  const Object* first_file(const Object& source);
  std::shared_ptr<const EncodedImage> find_image(const Object& texture);

  const Document& document_;
  dcc::Assembler& assembler_;
  Warnings& warnings_;
  std::map<std::string_view, const Record*> contents_;  // By file name. A file holds each image once.
  std::map<const Record*, std::shared_ptr<const EncodedImage>> embedded_;
};

}  // namespace farframe::fbx
