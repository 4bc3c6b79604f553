#pragma once

#include "cli/thumbnails/model_folder.h"
#include "protocol/options.h"

// Only reading a model shows which files go with it. A process of its own does that, since the model may be bad, and
// unlike a worker it needs no GL.
namespace farframe {

// Whether a model of that name is in a format that has companions.
bool may_name_files(std::string_view path);

struct FoundCompanions {
  Reads reads;
  Warnings notes;  // On how they were found, which a server can't know.
};

// The files that reading the model asks for. Throws if that crashes, or takes over `timeout` seconds.
FoundCompanions search_companions(const Item& item, const Descriptor& model, const OptionValues& options,
                                  double timeout);

// That process. Its arguments are the root, the model's path, the timeout, then names and values of options.
int print_companions(const std::vector<std::string>& arguments);

}  // namespace farframe
