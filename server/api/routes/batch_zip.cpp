#include "server/api/routes/batch_zip.h"

#include <deque>

#include "server/api/replies.h"
#include "server/loop/background.h"
#include "server/store/zip_writer.h"

namespace farframe {
namespace {

class ZipReader {
 public:
  ZipReader(const BatchStore& store, const Json& status)
      : store_(store), status_(status), batch_(*status.find("id")->string()), items_(store.items(batch_)) {}

  // Adds the next pieces of the zip to `ready`. An empty one is the end.
  void read() {
    while (ready.empty() && next_ < items_.size()) read_item(items_[next_++]);
    if (!ready.empty()) return;
    if (!store_.status(batch_)) throw Error(ErrorCode::not_found, "the batch was deleted");
    const Json state = succeeded_ + failed_ == items_.size() ? "done" : *status_.find("state");
    add("report.json",
        Bytes(fmt::format(R"({{"id": "{}", "state": {}, "total": {}, "succeeded": {}, "failed": {}, "items": [{}]}})",
                          batch_, state.dump(), items_.size(), succeeded_, failed_, std::exchange(lines_, {}) + "\n")));
    ready.emplace_back(zip_.finish());
    ready.emplace_back();
  }

  std::deque<Bytes> ready;

 private:
  void read_item(const std::string& asset) {
    const auto result = store_.result({batch_, asset});
    const Json line = result ? result->report : Json::Object{{"asset", asset}, {"status", "unfinished"}};
    lines_.append(lines_.empty() ? "\n" : ",\n").append(line.dump());
    if (!result) return;
    ++(result->files.empty() ? failed_ : succeeded_);
    for (const auto& file : result->files) add(file.name, file.content);
  }

  void add(std::string_view name, const Bytes& content) {
    ready.emplace_back(zip_.add(name, content.view()));
    if (content.size() > 0) ready.push_back(content);
  }

  BatchStore store_;
  Json status_;
  std::string batch_, lines_;
  std::vector<std::string> items_;
  size_t next_ = 0, succeeded_ = 0, failed_ = 0;
  ZipWriter zip_;
};

class BatchZip : public net::BodyStream {
 public:
  BatchZip(EventLoop& loop, std::shared_ptr<ZipReader> reader) : reader_(std::move(reader)), background_(loop) {}

  void next(Deliver deliver) override {
    if (!reader_->ready.empty()) {
      const Bytes piece = std::move(reader_->ready.front());
      reader_->ready.pop_front();
      return deliver(to_chunk(piece));
    }
    background_.run(
        [reader = reader_] { reader->read(); },
        [this, deliver](const std::optional<Error>& failure) { failure ? deliver(std::nullopt) : next(deliver); });
  }

 private:
  std::shared_ptr<ZipReader> reader_;
  Background background_;
};

}  // namespace

std::shared_ptr<net::BodyStream> stream_batch(EventLoop& loop, const BatchStore& store, const Json& status) {
  return std::make_shared<BatchZip>(loop, std::make_shared<ZipReader>(store, status));
}

}  // namespace farframe
