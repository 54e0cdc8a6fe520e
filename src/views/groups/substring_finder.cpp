#include "views/groups/substring_finder.h"

#include <algorithm>
#include <numeric>

namespace proflens {
namespace {

uint32_t folded_character(char character) {
  const auto byte = static_cast<uint8_t>(character);
  return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}

}  // namespace

// All words grow a character at a time, since a state's fallback is shorter than it.
SubstringFinder::SubstringFinder(std::span<const std::string> words) : states_(1) {
  std::vector<uint32_t> reached(words.size());
  std::vector<int> growing(words.size());
  std::iota(growing.begin(), growing.end(), 0);
  for (size_t length = 0; !growing.empty(); ++length) {
    const auto is_whole = [&](int word) { return words[word].size() == length; };
    for (const int word : growing) {
      if (is_whole(word)) states_[reached[word]].words.push_back(word);
    }
    std::erase_if(growing, is_whole);
    for (const int word : growing) {
      const char character = words[word][length];
      const uint32_t from = reached[word];
      const uint32_t fallback = from == 0 ? 0 : advance(states_[from].fallback, character);
      const auto [edge, is_new] = next_.try_emplace({from, folded_character(character)},
                                                    static_cast<uint32_t>(states_.size()));
      reached[word] = edge->second;
      if (!is_new) continue;
      const State& suffix = states_[fallback];
      states_.push_back({fallback, suffix.words.empty() ? suffix.shorter_word : fallback});
    }
  }
}

uint32_t SubstringFinder::advance(uint32_t state, char character) const {
  for (;; state = states_[state].fallback) {
    const auto edge = next_.find(std::array{state, folded_character(character)});
    if (edge != next_.end()) return edge->second;
    if (state == 0) return 0;
  }
}

std::vector<int> SubstringFinder::find(std::string_view text) const {
  std::vector<int> found = states_[0].words;
  HashSet<uint32_t> seen;
  uint32_t state = 0;
  for (const char character : text) {
    state = advance(state, character);
    uint32_t word = states_[state].words.empty() ? states_[state].shorter_word : state;
    for (; word != 0 && seen.insert(word).second; word = states_[word].shorter_word)
      found.insert(found.end(), states_[word].words.begin(), states_[word].words.end());
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace proflens
