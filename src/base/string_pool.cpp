#include "base/string_pool.h"

#include "base/hash.h"

namespace proflens {
namespace {

uint32_t short_hash(std::string_view text) {
  return static_cast<uint32_t>(hash_bytes(text.data(), text.size()));
}

}  // namespace

void StringPool::reserve(size_t count) {
  texts_.reserve(count);
  hashes_.reserve(count);
  index_.reserve(count);
}

inline StringId StringPool::intern(std::string_view text, uint32_t hash) {
  return index_.find_or_add(
      hash, [&](StringId id) { return texts_[id] == text; },
      [&] {
        texts_.emplace_back(bytes_.copy<char>(text).data(), text.size());
        return hashes_.add(hash);
      });
}

StringId StringPool::intern(std::string_view text) { return intern(text, short_hash(text)); }

IdVector<StringId, StringId> StringPool::intern_all(const StringPool& other) {
  constexpr size_t batch_size = HashIndex<StringId>::batch_size;
  IdVector<StringId, StringId> ids(other.size());
  for (const StringId id : ids.ids()) {
    if (index_of(id) % batch_size == 0) {
      index_.prefetch({&other.hashes_[id], std::min(batch_size, ids.size() - index_of(id))}, texts_,
                      [](std::string_view text) { return std::as_bytes(std::span(text)); });
    }
    ids[id] = intern(other[id], other.hashes_[id]);
  }
  return ids;
}

std::optional<StringId> StringPool::find(std::string_view text) const {
  const StringId id =
      index_.find(short_hash(text), [&](StringId at) { return texts_[at] == text; });
  if (id == no_id<StringId>) return std::nullopt;
  return id;
}

}  // namespace proflens
