#pragma once

#include <deque>
#include <set>

#include "cli/local_files.h"
#include "cli/thumbnails/ledger.h"
#include "cli/thumbnails/maker.h"

namespace farframe {

// Where the pictures go, with a ledger of what each was made from.
class OutputFolder {
 public:
  // Creates it if it is missing, and waits while another run is using it.
  OutputFolder(const std::filesystem::path& folder, const Order& order);

  bool ignores_case() const;
  // Among these inputs, `store` replaces only pictures of its own.
  void protect(const std::deque<Item>& items);
  // Pictures that another build of this program, or of that server, drew are not current.
  void drawn_by(std::string_view server_build);

  // The model's facts, if its pictures are there and nothing that they depend on has changed.
  std::optional<std::string> find_current(const Item& item);
  // No picture replaces what these name, and `read` has them.
  void note_reads(const Item& item, const Reads& reads);
  const ReadFiles& read() const { return read_; }

  // Whether it would replace a file that a model could yet turn out to read.
  bool must_wait(const Item& item) const;
  // Writes each picture whole or not at all, and returns the model's facts. Throws an Error if it can't.
  std::string store(const Item& item, const Made& made) const;

 private:
  std::filesystem::path path_of(const Item& item, std::string_view picture) const;
  bool is_within_reach(const std::filesystem::path& path) const;
  std::string key_of(const Item& item, const Reads& reads) const;
  void claim(const std::filesystem::path& path, std::string_view content) const;

  std::filesystem::path folder_;
  const Order& order_;
  Descriptor lock_;
  std::optional<Ledger> ledger_;
  std::string settings_;
  std::set<std::filesystem::path> inputs_;
  std::set<std::filesystem::path> reach_;  // The folders in which models may have companions.
  ReadFiles read_;
};

}  // namespace farframe
