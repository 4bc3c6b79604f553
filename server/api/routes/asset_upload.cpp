#include <set>

#include "base/text.h"
#include "server/api/asset_tasks.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"
#include "server/loop/background.h"

namespace farframe {
namespace {

constexpr size_t block_size = 512 << 10, longest_name = 1024;

// A store that is full still reads an upload that may mend an asset, since only the hash can tell. That is any upload
// if damage is known, and otherwise one that costs little to take.
void check_room_to_read(const AssetStore& store, size_t size, bool is_on_its_way) {
  constexpr size_t largest_cheap = 16 << 20;
  const StoredBytes& stored = store.folder().stored();
  const bool may_mend = (is_on_its_way && size <= largest_cheap) || store.knows_of_damage();
  if (!may_mend || size > stored.limit()) stored.check_room(size);
}

// The network fills one block while a background thread writes and hashes the other. A worker then reads the file,
// and only one that it accepts is stored.
class AssetUpload : public net::Exchange {
 public:
  AssetUpload(Service& service, std::string name, std::optional<uint64_t> length)
      : service_(service), claim_(service.uploads, length), name_(std::move(name)) {
    claim_.grow(2 * block_size);
    background_.check_room();
    file_ = service.assets.begin();
  }

  bool wants_body() const override { return true; }
  bool has_room() const override { return filled_ < block_size; }
  void wait_for_room(std::function<void()> resume) override { after_write_ = std::move(resume); }

  std::span<char> body_space() override {
    if (failure_) throw Error(*failure_);
    return std::span(*filling_).subspan(filled_);
  }

  void body_arrived(size_t count) override {
    filled_ += count;
    size_ += count;
    check_body_size(size_, service_.config.largest_body);
    claim_.grow(count);
    if (!has_room() && !is_writing_) write_block();
  }

  void respond(Reply reply) override {
    if (size_ == 0) throw empty_body_error();
    reply_ = std::move(reply);
    finish_writing();
  }

 private:
  using Block = Buffer<char>;

  // Once the body is read, nothing above us turns an exception into a reply.
  void guarded(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception&) {
      reply_(error_reply(current_error()));
    }
  }

  void write_block() {
    std::swap(filling_, writing_);
    const size_t count = std::exchange(filled_, 0);
    is_writing_ = true;
    const auto write = [&store = service_.assets, file = file_, block = writing_, count, size = size_] {
      check_room_to_read(store, size, true);
      file->append({block->data(), count});
    };
    background_.run(write, [this](const std::optional<Error>& failure) {
      is_writing_ = false;
      if (failure) failure_ = failure;
      if (!has_room()) write_block();
      if (const auto resume = std::exchange(after_write_, nullptr)) resume();
    });
  }

  void finish_writing() {
    if (failure_) return reply_(error_reply(*failure_));
    if (!is_writing_ && filled_ == 0) return guarded([this] { identify(); });
    after_write_ = [this] { finish_writing(); };
    if (!is_writing_) write_block();
  }

  void identify() {
    id_ = file_->finish();
    if (!service_.assets.contains(id_)) return inspect(false);
    const auto renewal = std::make_shared<AssetStore::Renewal>();
    const auto renew = [&assets = service_.assets, batches = service_.batches.store(), file = file_, id = id_,
                        renewal] {
      *renewal = assets.renew(*file, id);
      if (renewal->has_mended) batches.relink(id);
    };
    background_.run(renew, [this, renewal](const std::optional<Error>& failure) {
      if (failure) return reply_(error_reply(*failure));
      guarded([&] { renewal->asset ? answer(*renewal->asset, 200) : inspect(renewal->is_stored); });
    });
  }

  void inspect(bool is_stored) {
    if (!is_stored) service_.assets.folder().stored().check_room(size_);
    Task task{{{}, size_, name_, id_, message::Job::Kind::inspect}, std::make_shared<const Descriptor>(file_->open())};
    task.open_file = [used = used_,
                      open = asset_opener(service_.assets)](message::FileRequest request) -> Async<OpenedFile> {
      OpenedFile opened = co_await open(request);
      used->insert(request.source);
      co_return opened;
    };
    task.finish = [this, is_stored](const Outcome& outcome) {
      if (const Error* error = std::get_if<Error>(&outcome)) return reply_(error_reply(*error));
      guarded([&] { store(asset_facts(id_, std::get<Result>(outcome)), is_stored); });
    };
    ticket_ = service_.pool.submit(std::move(task));
  }

  void store(Json::Object facts, bool is_stored) {
    if (!used_->empty()) facts.emplace_back("assets", Json::Array(used_->begin(), used_->end()));
    facts.emplace_back("created", utc_now());
    const auto asset = std::make_shared<const Asset>(Asset{std::move(facts)});
    const auto is_new = std::make_shared<bool>();
    const auto add = [&assets = service_.assets, batches = service_.batches.store(), file = file_, asset, is_new,
                      is_stored] {
      if (is_stored) {
        assets.replace_facts(*asset);
        batches.relink(asset->id());
      } else {
        *is_new = assets.add(*file, *asset);
      }
    };
    background_.run(add, [this, asset, is_new](const std::optional<Error>& failure) {
      if (failure) return reply_(error_reply(*failure));
      guarded([&] { *is_new ? answer(*asset, 201) : answer(service_.assets.find(id_).value_or(*asset), 200); });
    });
  }

  void answer(const Asset& asset, int status) {
    net::Response response = json_reply(asset.facts, status);
    response.headers.emplace_back("Location", "/v1/assets/" + id_);
    reply_(std::move(response));
  }

  Service& service_;
  Uploads::Claim claim_;
  std::string name_, id_;
  std::shared_ptr<IncomingAsset> file_;
  std::shared_ptr<Block> filling_ = std::make_shared<Block>(block_size), writing_ = std::make_shared<Block>(block_size);
  size_t filled_ = 0, size_ = 0;
  bool is_writing_ = false;
  std::optional<Error> failure_;
  std::function<void()> after_write_;
  // The assets that a scene names. The worker may still ask for one after its client has gone.
  std::shared_ptr<std::set<std::string>> used_ = std::make_shared<std::set<std::string>>();
  Reply reply_;
  Pool::Ticket ticket_;
  Background background_{service_.loop};
};

}  // namespace

routes::Exchange routes::add_asset(const Call& call) {
  Service& service = call.service;
  const std::string name = query_options(call.request, {"name"})["name"];
  if (name.size() > longest_name) {
    throw Error(ErrorCode::invalid_option, "name: it is {} bytes long; the limit is {}", name.size(), longest_name);
  }
  check_body_size(call.request.content_length.value_or(0), service.config.largest_body);
  service.pool.check_room();
  check_room_to_read(service.assets, call.request.content_length.value_or(0), !call.request.header("expect"));
  return std::make_unique<AssetUpload>(service, name, call.request.content_length);
}

}  // namespace farframe
