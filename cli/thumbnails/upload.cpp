#include "cli/thumbnails/upload.h"

#include "cli/local_files.h"
#include "cli/thumbnails/companion_search.h"
#include "cli/thumbnails/escape.h"
#include "renderer/import/files/paths.h"
#include "server/store/files.h"

namespace farframe {
namespace {

// The server takes no hidden file in a form for a model.
std::string unhidden(const std::string& path) {
  std::string text = "/" + path;
  for (size_t at = text.find("/."); at != std::string::npos; at = text.find("/.", at)) text.insert(at + 1, "_");
  return text.substr(1);
}

}  // namespace

PackedModel::PackedModel(const Item& item, const Order& order, double timeout)
    : media_type("application/octet-stream") {
  ModelFolder folder(item.root->folder, item.path);
  Descriptor model = folder.open_model();
  FoundCompanions found = search_companions(item, model, order.options, timeout);
  reads = std::move(found.reads);
  notes = std::move(found.notes);
  reads.erase(item.path);

  const std::string boundary = random_name(), entry = unhidden(item.path);
  const auto add = [&](const std::string& path, Descriptor file) {
    body.push_back({fmt::format("{}--{}\r\nContent-Disposition: form-data; name=\"file\"; filename*=UTF-8''{}\r\n\r\n",
                                body.empty() ? "" : "\r\n", boundary, percent_encode(path)),
                    std::move(file)});
  };
  for (const auto& [path, stamp] : reads) {
    try {
      if (!path.ends_with('/')) add(entry == item.path ? path : unhidden(path), folder.open_companion(path));
    } catch (const Error&) {
      // It is missing, and the server warns of that.
    }
  }
  reads.insert(folder.reads().begin(), folder.reads().end());

  OptionValues options = order.options;
  if (!order.environment.empty()) add(options["environment"] = boundary + ".hdr", open_regular_file(order.environment));
  if (body.empty()) {
    options["name"] = name_of(item.path);
    body.push_back({"", std::move(model)});
  } else {
    options["entry"] = entry;
    add(entry, std::move(model));
    body.push_back({fmt::format("\r\n--{}--\r\n", boundary)});
    media_type = "multipart/form-data; boundary=" + boundary;
  }
  for (const auto& [name, value] : options)
    query += fmt::format("{}{}={}", query.empty() ? "" : "&", name, percent_encode(value));
}

}  // namespace farframe
