#include "base/string_pool.h"

#include "base/arena.h"
#include "base/hash.h"

namespace proflens {

namespace {

// The hash is kept so that a string is read once, and not again each time the table grows.
struct HashedText {
  explicit HashedText(std::string_view content) : text(content), hash(Hash{}(content)) {}
  bool operator==(const HashedText& other) const {
    return hash == other.hash && text == other.text;
  }

  mutable std::string_view text;  // moves to the pool's own copy
  size_t hash;
};

struct KeptHash {
  using is_avalanching = void;
  size_t operator()(const HashedText& key) const { return key.hash; }
};

}  // namespace

struct StringPool::Index {
  Arena bytes;
  boost::unordered_flat_map<HashedText, StringId, KeptHash> ids;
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

void StringPool::reserve(size_t count) {
  texts_.reserve(count);
  index_->ids.reserve(count);
}

StringId StringPool::intern(std::string_view text) {
  const auto [entry, is_new] = index_->ids.try_emplace(HashedText(text));
  if (!is_new) return entry->second;
  const std::span<char> copy = index_->bytes.copy<char>(text);
  entry->first.text = {copy.data(), copy.size()};
  return entry->second = texts_.add(entry->first.text);
}

std::optional<StringId> StringPool::find(std::string_view text) const {
  const auto found = index_->ids.find(HashedText(text));
  if (found == index_->ids.end()) return std::nullopt;
  return found->second;
}

}  // namespace proflens
