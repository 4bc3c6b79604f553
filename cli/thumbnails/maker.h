#pragma once

#include "cli/thumbnails/model_folder.h"
#include "protocol/scene/picture_set.h"
#include "server/pool/pool.h"

namespace farframe {

// All that is asked of each model.
struct Order {
  OptionValues options;
  std::filesystem::path environment;  // The file that the option of that name names, if it does. Absolute.
  PictureSet set{options};
};

// What came of one model.
struct Made {
  std::vector<NamedFile> files;  // Named as in a PictureSet.
  Reads reads;
  std::optional<Error> error;
};

// Draws models, here or elsewhere. A fault that no model could get past is thrown from the loop.
class Maker {
 public:
  using Done = std::function<void(Made)>;

  virtual ~Maker() = default;
  // Calls `done` later, on the loop's thread. The item must last until then.
  virtual void make(const Item& item, Done done) = 0;
};

// Both keep a reference to the order.
std::unique_ptr<Maker> make_local_maker(EventLoop& loop, PoolConfig config, const Order& order);
std::unique_ptr<Maker> make_remote_maker(EventLoop& loop, std::string url, const std::string& token, double timeout,
                                         const Order& order);
// Text that changes when that server is upgraded. Throws if it can't be reached or refuses access.
std::string ask_server_build(std::string url, const std::string& token, double timeout, const Order& order);

}  // namespace farframe
