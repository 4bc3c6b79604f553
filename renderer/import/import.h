#pragma once

#include "renderer/import/cad/converter.h"
#include "renderer/import/files/folder.h"
#include "renderer/scene/model.h"

namespace farframe {

// Reads a model file of any format, gzipped or not, or a bundle. The content decides the format; `path`, the file's
// place in `folder`, is a hint and may be empty. Nothing but `folder` is read. The bytes are untrusted: what can't be
// drawn throws an Error. CAD files need a `converter`.
Model import_model(const Bytes& file, const std::string& path, const ModelOptions& options, Folder& folder,
                   const CadConverter& converter = cad::outline);

// The files of a zip or of a multipart/form-data body. Null for anything else, and for a 3MF or FCStd. Opening the
// bundle, or a file in it, throws an Error if it is damaged, encrypted or unpacks to too much.
std::unique_ptr<Folder> open_bundle(const Bytes& file);

// The names of a multipart/form-data body's parts that are not files. Empty for anything else.
std::vector<std::string> form_field_names(const Bytes& file);

// Whether the name ends as that of a format which import_model reads, with or without ".gz". A zip's does not.
bool has_model_ending(std::string_view path);

}  // namespace farframe
