#pragma once

#include <map>

#include "server/pool/supervisor.h"
#include "server/store/store.h"

namespace farframe {

// Keeps the meshes of stored CAD files, so that each is converted once. They lie among the asset's cached pictures, so
// they share that budget, outlive a restart, and go when the asset does.
class StoredConversions {
  struct Conversion {
    PictureQuery query;
    Bytes meshes;
  };

 public:
  // What is made from an upload has to wait until the store has that asset.
  using Held = std::shared_ptr<std::vector<Conversion>>;

  StoredConversions(EventLoop& loop, Store& store, Supervisor& supervisor);
  ~StoredConversions() { supervisor_.conversion_cache = nullptr; }

  // Conversions for this asset gather in the result, for as long as that exists.
  Held hold_for(const std::string& upload);
  Async<> keep_held(Held held);

 private:
  Async<Descriptor> find_or_convert(message::Convert request, std::shared_ptr<const Descriptor> file,
                                    std::function<Async<Descriptor>()> convert);
  Async<std::optional<PictureLookup>> look_up(PictureQuery query);
  Async<> keep(Conversion conversion);

  EventLoop& loop_;
  Store& store_;
  Supervisor& supervisor_;
  std::map<std::string, Held::weak_type> held_;
};

}  // namespace farframe
