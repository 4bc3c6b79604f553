#include "protocol/json/patch.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "base/limits.h"
#include "base/text.h"

namespace farframe {
namespace {

using Path = std::vector<std::string>;

Path read_path(const Field& field) {
  const std::string& text = field.string();
  if (!text.empty() && text[0] != '/') field.expected("a JSON Pointer, which starts with \"/\"");
  Path path;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '/') {
      path.emplace_back();
    } else if (text[i] != '~') {
      path.back() += text[i];
    } else if (++i < text.size() && (text[i] == '0' || text[i] == '1')) {
      path.back() += text[i] == '0' ? '~' : '/';
    } else {
      field.expected("a JSON Pointer, where \"~\" is written \"~0\"");
    }
  }
  return path;
}

// A value that is being edited. A container is copied once, when it is first entered, however many edits follow.
class Draft {
 public:
  explicit Draft(Json value) : value_(std::move(value)) {}

  Json freeze() {
    settle();
    return items_ ? Json(*items_) : members_ ? Json(*members_) : value_;
  }
  Json finish() && {
    settle();
    return items_ ? Json(std::move(*items_)) : members_ ? Json(std::move(*members_)) : value_;
  }

  Draft& child(const std::string& key, const Field& blamed) {
    const size_t place = find(key, false, blamed);
    auto& child = children_[place];
    if (!child) child = std::make_unique<Draft>(at(place));
    return *child;
  }

  void set(const std::string& key, Json value, bool is_added, const Field& blamed) {
    const size_t place = find(key, is_added, blamed);
    if (items_ && is_added) {
      if (place < items_->size()) settle();
      items_->emplace(items_->begin() + static_cast<ptrdiff_t>(place));
    } else if (members_ && place == members_->size()) {
      members_->emplace_back(key, Json());
    }
    children_.erase(place);
    at(place) = std::move(value);
  }

  Json remove(const std::string& key, const Field& blamed) {
    const auto place = static_cast<ptrdiff_t>(find(key, false, blamed));
    settle();
    Json removed = at(place);
    if (items_) items_->erase(items_->begin() + place);
    if (members_) members_->erase(members_->begin() + place);
    return removed;
  }

 private:
  Json& at(size_t place) { return items_ ? (*items_)[place] : (*members_)[place].second; }

  void settle() {
    for (auto& [place, child] : children_) at(place) = std::move(*child).finish();
    children_.clear();
  }

  size_t find(const std::string& key, bool may_be_new, const Field& blamed) {
    if (value_.object()) {
      if (!members_) members_ = *value_.object();
      const size_t place = std::ranges::find(*members_, key, &Json::Object::value_type::first) - members_->begin();
      if (place == members_->size() && !may_be_new)
        blamed.fail("there is no {} on the way to {}", quote(key), quote(blamed.string()));
      return place;
    }
    if (!value_.array()) blamed.fail("{} goes into a value that is not an object or a list", quote(blamed.string()));
    if (!items_) items_ = *value_.array();
    size_t place = items_->size();
    const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), place);
    const bool is_index = error == std::errc() && end == key.data() + key.size() && (key[0] != '0' || key.size() == 1);
    if ((!is_index && key != "-") || place >= items_->size() + may_be_new) {
      blamed.fail("{} in {} is not a place in a list of {}", quote(key), quote(blamed.string()), items_->size());
    }
    return place;
  }

  Json value_;
  std::optional<Json::Array> items_;
  std::optional<Json::Object> members_;
  std::unordered_map<size_t, std::unique_ptr<Draft>> children_;
};

class Patcher {
 public:
  explicit Patcher(Json document) : weight_(document.weight()), root_(Json::Object{{"", std::move(document)}}) {}

  void apply(const Field& operation) {
    enum class Kind { add, remove, replace, move, copy, test };
    if (!operation.json().object()) operation.expected("an operation");
    const auto kind = operation.require("op").choice<Kind>({"add", "remove", "replace", "move", "copy", "test"});
    const Field path = operation.require("path");
    const auto value = [&] {
      if (!operation.json().find("value")) operation.require("value");
      return *operation.json().find("value");
    };
    switch (kind) {
      case Kind::add:
      case Kind::replace:
        return put(path, value(), kind == Kind::add);
      case Kind::remove:
        take(path);
        return;
      case Kind::move:
        if (path.string().starts_with(operation.require("from").string() + "/"))
          path.fail("a value can't be moved into itself");
        return put(path, take(operation.require("from")), true);
      case Kind::copy:
        return put(path, get(operation.require("from")), true);
      case Kind::test:
        if (get(path) != value()) operation.fail("the test failed: {} has another value", quote(path.string()));
    }
  }

  Json finish() && {
    const Json holder = std::move(root_).finish();
    return holder.find("") ? *holder.find("") : Json();
  }

 private:
  std::pair<Draft*, std::string> locate(const Field& pointer) {
    Draft* parent = &root_;
    std::string key;
    for (std::string& next : read_path(pointer)) parent = &parent->child(std::exchange(key, std::move(next)), pointer);
    return {parent, key};
  }

  Json get(const Field& pointer) {
    const auto [parent, key] = locate(pointer);
    return parent->child(key, pointer).freeze();
  }

  Json take(const Field& pointer) {
    const auto [parent, key] = locate(pointer);
    Json removed = parent->remove(key, pointer);
    weight_ -= std::min(weight_, removed.weight());
    return removed;
  }

  // Each copy can double a document, so the limits are checked at every step.
  void put(const Field& pointer, Json value, bool is_added) {
    weight_ += value.weight();
    if (weight_ > limits::json_bytes ||
        std::ranges::count(pointer.string(), '/') + value.depth() > limits::json_depth) {
      throw Error(ErrorCode::limit_exceeded, "the patch makes the scene larger than {} bytes or deeper than {} levels",
                  limits::json_bytes, limits::json_depth)
          .at(pointer.pointer());
    }
    const auto [parent, key] = locate(pointer);
    parent->set(key, std::move(value), is_added, pointer);
  }

  size_t weight_;
  Draft root_;  // Holds the document under the key "", so that it too has a parent.
};

}  // namespace

Json apply_patch(Json document, const Field& patch) {
  Patcher patcher(std::move(document));
  for (size_t i = 0; i < patch.size(); ++i) patcher.apply(patch[i]);
  return std::move(patcher).finish();
}

Json with_member(const Json& object, std::string_view key, Json value) {
  Json::Object members = *object.object();
  std::erase_if(members, [&](const auto& member) { return member.first == key; });
  members.emplace_back(key, std::move(value));
  return members;
}

}  // namespace farframe
