#pragma once

#include "cli/thumbnails/http_client.h"
#include "cli/thumbnails/maker.h"

namespace farframe {

// A request to /v1/render for one model: the file by itself, or a form if other files go with it.
struct PackedModel {
  PackedModel(const Item& item, const Order& order, double timeout);

  std::string query, media_type;
  std::vector<BodyPiece> body;
  Reads reads;
  Warnings notes;
};

}  // namespace farframe
