#include "server/api/stored_conversions.h"

#include "server/store/sha256.h"

namespace farframe {
namespace {

// A worker could name any asset, so it is the bytes that it sent which say what the meshes are of.
PictureQuery query_for(const message::Convert& request, const Descriptor& file) {
  // The converter is installed apart from this program, whose build is in every key.
  std::error_code missing;
  const auto converter_size = std::filesystem::file_size(converter_program(), missing);
  return {request.asset,
          {"meshes", request.format, std::to_string(request.with_measures), sha256(map_sealed(file).view()),
           std::to_string(converter_size)}};
}

}  // namespace

StoredConversions::StoredConversions(EventLoop& loop, Store& store, Supervisor& supervisor)
    : loop_(loop), store_(store), supervisor_(supervisor) {
  supervisor_.conversion_cache = std::bind_front(&StoredConversions::find_or_convert, this);
}

StoredConversions::Held StoredConversions::hold_for(const std::string& upload) {
  std::erase_if(held_, [](const auto& entry) { return entry.second.expired(); });
  Held held = held_[upload].lock();
  if (!held) held_[upload] = held = std::make_shared<std::vector<Conversion>>();
  return held;
}

Async<> StoredConversions::keep_held(Held held) {
  const std::vector<Conversion> conversions = std::exchange(*held, {});
  for (const Conversion& conversion : conversions) co_await keep(conversion);
}

Async<Descriptor> StoredConversions::find_or_convert(message::Convert request, std::shared_ptr<const Descriptor> file,
                                                     std::function<Async<Descriptor>()> convert) {
  const auto hash = [request, file] { return query_for(request, *file); };
  const PictureQuery query = co_await offload(loop_, hash);
  const std::optional<PictureLookup> found = co_await look_up(query);
  if (found && found->picture) {
    const auto seal = [kept = found->picture->content] { return seal_bytes(kept.view()); };
    co_return co_await offload(loop_, seal);
  }
  Descriptor meshes = co_await convert();
  const Conversion made{query, map_sealed(meshes)};
  const auto upload = held_.find(request.asset);
  if (const Held held = found || upload == held_.end() ? nullptr : upload->second.lock()) {
    held->push_back(made);
  } else {
    co_await keep(made);
  }
  co_return meshes;
}

// Empty if the asset is not stored, or the store fails, which only costs time.
Async<std::optional<PictureLookup>> StoredConversions::look_up(PictureQuery query) {
  try {
    co_return co_await store_.find_picture(query);
  } catch (const Error&) {
    co_return std::nullopt;
  }
}

Async<> StoredConversions::keep(Conversion conversion) {
  const std::optional<PictureLookup> found = co_await look_up(conversion.query);
  const CachedPicture cached{conversion.meshes};
  if (found && found->key && !found->picture) co_await store_.add_picture(*found->key, cached);
}

}  // namespace farframe
