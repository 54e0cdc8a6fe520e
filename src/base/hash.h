#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "base/hash_bytes.h"

namespace proflens {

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
