#pragma once

#include <fstream>

#include <gtest/gtest.h>

#include "server/store/folder/folder_store.h"
#include "server/store/sha256.h"

namespace farframe::test {

// A store in a fresh folder, with a loop that runs whenever a test waits.
class StoreTest : public testing::Test {
 protected:
  explicit StoreTest(size_t most_stored = SIZE_MAX) : folder(scratch.path, most_stored) {}

  template <class T>
  T await(Async<T> coroutine) {
    Timer timer(loop);
    while (coroutine.is_running()) {
      timer.after(std::chrono::milliseconds(1), [this] { loop.stop(); });
      loop.run();
    }
    return coroutine.await_resume();
  }

  template <class T>
  std::optional<ErrorCode> failure_of(Async<T> coroutine) try {
    await(std::move(coroutine));
    return std::nullopt;
  } catch (const Error& error) {
    return error.code();
  }

  // Uploads a model as the route does, and returns its id.
  std::string add(const std::string& content, const Json::Array& uses = {}) {
    const auto upload = await(store->begin_upload(content.size(), true));
    await(upload->append(Bytes(content)));
    const Upload::Received received = await(upload->finish());
    const Json::Object facts{{"id", received.id},      {"name", "part.stl"}, {"kind", "model"},
                             {"size", content.size()}, {"assets", uses},     {"created", utc_now()}};
    if (!received.stored) await(upload->commit({facts}));
    return received.id;
  }

  std::string add_batch(const Store::Ids& assets, const OptionValues& options = {}) {
    return *await(store->add_batch(assets, options, [](const std::string& /*id*/) {})).find("id")->string();
  }

  // As in "running 1 0": its state, and how many items have succeeded and failed.
  std::string progress(const std::string& batch) {
    const Json status = await(store->batch_status(batch));
    return fmt::format("{} {} {}", *status.find("state")->string(), *status.find("succeeded")->number(),
                       *status.find("failed")->number());
  }

  // Where format 1 keeps that file of an asset.
  std::filesystem::path file_of(const std::string& asset, std::string_view name) const {
    return scratch.path / "assets" / asset.substr(0, 2) / asset / name;
  }

  static void overwrite(const std::filesystem::path& file, std::string_view content) { std::ofstream(file) << content; }

  struct Scratch {
    ~Scratch() { std::filesystem::remove_all(path); }

    std::filesystem::path path = std::filesystem::path(testing::TempDir()) / ("farframe-store-" + random_name());
  } scratch;
  DataFolder folder;
  EventLoop loop;
  std::unique_ptr<Store> store = make_folder_store(loop, folder, 1 << 20);
};

}  // namespace farframe::test
