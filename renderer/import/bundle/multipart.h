#pragma once

#include <map>

#include "renderer/import/files/folder.h"

namespace farframe {

// Whether the bytes start with a boundary line and a part's headers, perhaps after a few lines of text.
bool is_multipart(std::string_view bytes);

// The parts of a multipart/form-data body (RFC 7578), each under its file name, or its field name if it has none.
// They are slices of the body. A body that is cut short throws an Error.
class MultipartForm : public Folder {
 public:
  explicit MultipartForm(const Bytes& body);

  std::optional<Bytes> open(const std::string& path) override;
  std::vector<std::string> list() override;

  // Empty unless just one part has a file name.
  std::optional<Bytes> only_file() const;
  // Of the parts that are not files.
  const std::vector<std::string>& field_names() const { return field_names_; }

 private:
  std::map<std::string, Bytes> parts_;
  std::vector<Bytes> files_;
  std::vector<std::string> field_names_;
};

}  // namespace farframe
