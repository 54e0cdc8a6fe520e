#include "base/string_pool.h"

#include "base/arena.h"
#include "base/hash.h"

namespace proflens {

struct StringPool::Index {
  Arena bytes;
  HashMap<std::string_view, StringId> ids;
};

StringPool::StringPool() : index_(std::make_unique<Index>()) { intern(""); }

StringPool::StringPool(const StringPool& other) : StringPool() {
  for (const std::string_view text : other.texts_) intern(text);
}

StringPool::StringPool(StringPool&& other) noexcept = default;

StringPool& StringPool::operator=(StringPool other) noexcept {
  std::swap(texts_, other.texts_);
  std::swap(index_, other.index_);
  return *this;
}

StringPool::~StringPool() = default;

StringId StringPool::intern(std::string_view text) {
  if (const auto known = find(text)) return *known;
  const std::span<char> copy = index_->bytes.copy<char>(text);
  const StringId id = texts_.add({copy.data(), copy.size()});
  index_->ids.emplace(texts_[id], id);
  return id;
}

std::optional<StringId> StringPool::find(std::string_view text) const {
  const auto found = index_->ids.find(text);
  if (found == index_->ids.end()) return std::nullopt;
  return found->second;
}

}  // namespace proflens
