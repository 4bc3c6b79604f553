#pragma once

#include <memory>
#include <unordered_map>
#include <utility>
#include <variant>

namespace farframe {

// Keeps what was made from a shared, immutable owner, such as a mesh, for as long as that exists. An owner can have a
// value for each `Variant`. Values stay where they are until they are replaced or dropped. It has no lock.
template <class Owner, class Value, class Variant = std::monostate>
class WeakCache {
 public:
  // A new owner can have the address of one that is gone, so an entry counts only while its own exists.
  const Value* find(const Owner* owner, Variant variant = {}) const {
    const auto found = entries_.find({owner, variant});
    return found == entries_.end() || found->second.owner.expired() ? nullptr : &found->second.value;
  }

  const Value& put(const std::shared_ptr<const Owner>& owner, Value value, Variant variant = {}) {
    return (entries_[{owner.get(), variant}] = {owner, std::move(value)}).value;
  }

  // Only a finished value is stored, so `make` may throw.
  template <class Make>
  const Value& find_or_make(const std::shared_ptr<const Owner>& owner, const Make& make, Variant variant = {}) {
    const Value* known = find(owner.get(), variant);
    return known ? *known : put(owner, make(), variant);
  }

  void drop_unused() {
    std::erase_if(entries_, [](const auto& entry) { return entry.second.owner.expired(); });
  }
  bool empty() const { return entries_.empty(); }

 private:
  using Key = std::pair<const Owner*, Variant>;
  struct Hash {
    size_t operator()(const Key& key) const noexcept { return std::hash<const Owner*>()(key.first); }
  };
  struct Entry {
    std::weak_ptr<const Owner> owner;
    Value value;
  };

  std::unordered_map<Key, Entry, Hash> entries_;
};

}  // namespace farframe
