#pragma once

#include <optional>
#include <string_view>

#include "base/arena.h"
#include "base/hash_index.h"

namespace proflens {

// The default value is the empty string.
enum class StringId : uint32_t {};

// Keeps each distinct string once. Views stay valid as long as the pool, also when it is moved.
class StringPool {
 public:
  StringPool() { intern(""); }
  StringPool(const StringPool& other) {
    reserve(other.size());
    intern_all(other);
  }
  StringPool(StringPool&& other) noexcept = default;
  StringPool& operator=(const StringPool& other) { return *this = StringPool(other); }
  StringPool& operator=(StringPool&& other) noexcept = default;

  void reserve(size_t count);
  StringId intern(std::string_view text);
  // What each of the other's ids is here.
  IdVector<StringId, StringId> intern_all(const StringPool& other);
  std::optional<StringId> find(std::string_view text) const;
  std::string_view operator[](StringId id) const { return texts_[id]; }
  size_t size() const { return texts_.size(); }

 private:
  StringId intern(std::string_view text, uint32_t hash);

  IdVector<StringId, std::string_view> texts_;
  IdVector<StringId, uint32_t> hashes_;
  HashIndex<StringId> index_;
  Arena bytes_;
};

}  // namespace proflens
