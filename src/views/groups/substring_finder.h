// Finds which of many words occur in a text, in one pass over it (Aho and Corasick's method).
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"

namespace proflens {

// Ignores the case of ASCII letters. Thread-safe.
class SubstringFinder {
 public:
  explicit SubstringFinder(std::span<const std::string> words = {});

  // The indexes of the words in `text`, rising.
  std::vector<int> find(std::string_view text) const;

 private:
  // A beginning of some word. State 0 is the empty one.
  struct State {
    uint32_t fallback = 0;      // its longest proper suffix that is a state
    uint32_t shorter_word = 0;  // its longest proper suffix that is a whole word
    std::vector<int> words;     // that it is the whole of
  };

  uint32_t advance(uint32_t state, char character) const;

  std::vector<State> states_;
  HashMap<std::array<uint32_t, 2>, uint32_t> next_;  // by state and character
};

}  // namespace proflens
