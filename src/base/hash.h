#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace proflens {

uint64_t hash_bytes(const void* bytes, size_t size);

// For small keys in hot loops, where a call to hash_bytes would show.
template <class Key>
uint64_t hash_words(const Key& key) {
  static_assert(std::has_unique_object_representations_v<Key>, "a key must have no padding");
  std::array<uint64_t, (sizeof(Key) + 7) / 8> words{};
  std::memcpy(words.data(), &key, sizeof(Key));
  uint64_t hash = 0x2545f4914f6cdd1d;
  for (const uint64_t word : words) {
    const __uint128_t product = static_cast<__uint128_t>(hash ^ word) * 0x9e3779b97f4a7c15;
    hash = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }
  return hash;
}

// Hashes text by content, and integers, ids and structs without padding by their bytes.
struct Hash {
  using is_transparent = void;
  using is_avalanching = void;

  template <class Key>
  size_t operator()(const Key& key) const {
    if constexpr (std::is_convertible_v<Key, std::string_view>) {
      const std::string_view text = key;
      return hash_bytes(text.data(), text.size());
    } else {
      return hash_words(key);
    }
  }
};

// Iteration order is arbitrary: sort before it reaches any output.
template <class Key, class Value>
using HashMap = boost::unordered_flat_map<Key, Value, Hash, std::equal_to<>>;
template <class Key>
using HashSet = boost::unordered_flat_set<Key, Hash, std::equal_to<>>;

}  // namespace proflens
