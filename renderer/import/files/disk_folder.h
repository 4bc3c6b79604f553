#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "renderer/import/files/folder.h"
#include "renderer/scene/model.h"

namespace farframe {

// The files round a model on a disk. Unlike those of an upload they may be other people's, so a companion is only
// sought by name in the model's own folder and in folders of textures. Paths may also start with "../" or "/": the
// subclass decides how far they may lead. Not thread safe.
class DiskFolder : public Folder {
 public:
  explicit DiskFolder(std::string model) : model_(std::move(model)) {}

  std::optional<Bytes> open(const std::string& path) final;
  // Only the files among which a companion is sought by name.
  std::vector<std::string> list() final;

  // The file whose path differs from this one only in letter case or encoding.
  std::optional<std::string> respelled(std::string_view path);
  // The file that the end of a path, with at least one folder, leads to from where companions are sought. That is
  // where it lies after the model and its folders have moved together.
  std::optional<std::string> moved(std::string_view path);

  void note_found_by_name(std::string_view reference, std::string_view path);
  void note_missing(std::string_view reference, const std::string& path);
  const Warnings& notes() const { return notes_; }
  // Adds the notes to the model's warnings, or to the error that reading it throws.
  Model with_notes(const std::function<Model()>& read_model);

 protected:
  // Each throws an Error if it can't. One with the code `forbidden` says that the path leads too far, and the cure.
  virtual Bytes read(const std::string& path) = 0;
  // `folder` is empty or ends in "/", and so does the name of each folder in it.
  virtual std::vector<std::string> read_names(const std::string& folder) = 0;

 private:
  struct Listing {
    std::vector<std::string> files, folders;
    std::unordered_map<std::string, std::vector<std::string>> by_loose_name;
  };

  const Listing& listing_of(const std::string& folder);
  const std::vector<std::string>& searched_folders();

  std::string model_;
  std::map<std::string, Listing> listings_;
  std::vector<std::string> searched_;
  std::map<std::string, std::string> refusals_;  // By path.
  Warnings notes_;
};

// Whether a folder of that name, beside the model, is searched for its companions.
bool is_texture_folder(std::string_view name, std::string_view model);

}  // namespace farframe
