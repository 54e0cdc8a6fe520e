#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/ids.h"

namespace proflens {

// The default value is the empty string.
enum class StringId : uint32_t {};

// Keeps each distinct string once. Views stay valid as long as the pool, also when it is moved.
class StringPool {
 public:
  StringPool();
  StringPool(const StringPool& other);
  StringPool(StringPool&& other) noexcept;
  StringPool& operator=(StringPool other) noexcept;
  ~StringPool();

  void reserve(size_t count);
  StringId intern(std::string_view text);
  std::optional<StringId> find(std::string_view text) const;
  std::string_view operator[](StringId id) const { return texts_[id]; }
  size_t size() const { return texts_.size(); }

 private:
  struct Index;
  IdVector<StringId, std::string_view> texts_;
  std::unique_ptr<Index> index_;
};

}  // namespace proflens
