#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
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

}  // namespace proflens
