#include "views/match/moved_code.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "base/text.h"
#include "views/match/near_miss.h"

namespace proflens {
namespace {

// A function with this share is in every run, so its absence from one side means something.
constexpr double solid_share = 0.005;
// In units of one pair of solid functions with equal shares.
constexpr double cost_of_a_shift = 0.4;
constexpr size_t max_line_pairs = 4'000'000;

struct AnonymousName {
  std::string_view stem;  // up to the line
  int64_t line;
};

// "(anonymous lib.js:12)"
std::optional<AnonymousName> parse_anonymous(std::string_view name) {
  const size_t colon = name.rfind(':');
  if (!name.ends_with(')') || colon == std::string_view::npos || !contains(name, "(anonymous ")) {
    return std::nullopt;
  }
  const auto line = parse_integer<uint32_t>(name.substr(colon + 1, name.size() - colon - 2));
  if (!line) return std::nullopt;
  return AnonymousName{name.substr(0, colon + 1), *line};
}

// A file that is new in an input is a known file that the input lacks, if the two have the same
// name and a function in common. Of several, it is the one whose path ends most alike.
class FileMatcher {
 public:
  HashMap<std::string, std::string> add(const FlatProfile& input) {
    std::map<std::string_view, std::vector<uint64_t>> unknown;
    HashSet<std::string_view> present;
    for (auto& [file, functions] : functions_by_file(input)) {
      const std::string_view path = input.strings[file];
      if (functions_.contains(path)) {
        present.insert(path);
        functions_[path].insert(functions.begin(), functions.end());
      } else {
        unknown.emplace(path, std::move(functions));
      }
    }
    HashMap<std::string, std::string> moves;
    for (const Candidate& pair : candidates(unknown, present)) {
      if (moves.contains(pair.path) || !present.insert(pair.known).second) continue;
      moves.emplace(pair.path, pair.known);
    }
    for (const auto& [path, functions] : unknown) {
      const auto move = moves.find(path);
      if (move == moves.end()) by_base_name_[base_name(path)].push_back(path);
      auto& known = move == moves.end() ? functions_[path] : functions_.at(move->second);
      known.insert(functions.begin(), functions.end());
    }
    return moves;
  }

 private:
  struct Candidate {
    size_t common_tail;
    std::string_view path;
    std::string_view known;
  };

  static HashMap<StringId, std::vector<uint64_t>> functions_by_file(const FlatProfile& input) {
    HashMap<StringId, std::vector<uint64_t>> functions;
    for (const FlatEntry& entry : input.entries) {
      if (entry.file == StringId{}) continue;
      const std::string_view name = input.strings[entry.name];
      const auto anonymous = parse_anonymous(name);
      functions[entry.file].push_back(Hash{}(anonymous ? anonymous->stem : name));
    }
    return functions;
  }

  // The most alike first.
  std::vector<Candidate> candidates(
      const std::map<std::string_view, std::vector<uint64_t>>& unknown,
      const HashSet<std::string_view>& present) const {
    std::vector<Candidate> pairs;
    for (const auto& [path, functions] : unknown) {
      const auto same_named = by_base_name_.find(base_name(path));
      if (same_named == by_base_name_.end()) continue;
      Candidate best{0, path, {}};
      for (const std::string_view known : same_named->second) {
        const size_t tail = common_path_tail(path, known);
        if (tail <= best.common_tail || present.contains(known)) continue;
        const HashSet<uint64_t>& defined = functions_.at(known);
        if (std::ranges::any_of(functions, [&](uint64_t name) { return defined.contains(name); })) {
          best = {tail, path, known};
        }
      }
      if (best.common_tail > 0) pairs.push_back(best);
    }
    std::ranges::stable_sort(pairs, std::greater{}, &Candidate::common_tail);
    return pairs;
  }

  HashMap<std::string_view, HashSet<uint64_t>> functions_;  // hashes of names, by known file
  HashMap<std::string_view, std::vector<std::string_view>> by_base_name_;
};

bool lacks_a_solid_line(const LineShares& side, const LineShares& other) {
  return std::ranges::any_of(other, [&](const auto& line) {
    return line.second >= solid_share && !side.contains(line.first);
  });
}

std::string_view moved_text(const HashMap<std::string, std::string>& moves, std::string_view text) {
  const auto move = moves.find(text);
  return move == moves.end() ? text : move->second;
}

decltype(CodeMoves::names) find_moved_lines(std::span<const FlatProfile* const> inputs,
                                            size_t before, const std::vector<CodeMoves>& moves) {
  std::map<std::pair<std::string_view, std::string_view>, std::array<LineShares, 2>> files;
  for (size_t at = 0; at < inputs.size(); ++at) {
    const FlatProfile& input = *inputs[at];
    const auto runs = static_cast<double>(at < before ? before : inputs.size() - before);
    for (const FlatEntry& entry : input.entries) {
      const auto name = parse_anonymous(input.strings[entry.name]);
      const Weight weight = std::max(entry.self, entry.inclusive);
      if (!name || weight <= 0 || input.total <= 0) continue;
      auto& sides = files[{moved_text(moves[at].files, input.strings[entry.file]), name->stem}];
      sides[at < before ? 0 : 1][name->line] +=
          static_cast<double>(weight) / static_cast<double>(input.total) / runs;
    }
  }
  decltype(CodeMoves::names) names;
  for (const auto& [place, sides] : files) {
    const auto& [file, stem] = place;
    const auto& [old_lines, new_lines] = sides;
    if (!lacks_a_solid_line(old_lines, new_lines) && !lacks_a_solid_line(new_lines, old_lines)) {
      continue;
    }
    if (old_lines.size() * new_lines.size() > max_line_pairs) continue;
    const auto paired = pair_lines(old_lines, new_lines);
    if (std::ranges::all_of(paired, [](const auto& pair) { return pair.first == pair.second; })) {
      continue;
    }
    for (const auto& [line, share] : old_lines) {
      const std::string name = fmt::format("{}{})", stem, line);
      if (const auto pair = paired.find(line); pair != paired.end()) {
        names[std::string(file)][name] = fmt::format("{}{})", stem, pair->second);
      } else if (new_lines.contains(line)) {  // where another function has come to be
        names[std::string(file)][name] = fmt::format("{}{} before)", stem, line);
      }
    }
  }
  return names;
}

void move_key(const CodeMoves& moves, StringPool& strings, StringId& name, StringId& file) {
  file = strings.intern(moved_text(moves.files, strings[file]));
  const auto names = moves.names.find(strings[file]);
  if (names != moves.names.end()) name = strings.intern(moved_text(names->second, strings[name]));
}

}  // namespace

// A pair is worth more the heavier and the more alike its shares are, and each change in the
// distance between paired lines has a cost.
std::map<int64_t, int64_t> pair_lines(const LineShares& before, const LineShares& after) {
  struct Chain {
    double worth = 0;
    size_t last = SIZE_MAX;  // in `pairs`
  };
  struct Pair {
    int64_t from;
    int64_t to;
    size_t previous;
  };
  const auto better = [](const Chain& a, const Chain& b) { return b.worth > a.worth ? b : a; };
  std::vector<Pair> pairs;
  HashMap<int64_t, Chain> by_shift{{0, Chain{}}};
  // The best chains within the first N lines after, without and with this line before.
  std::vector<Chain> above(after.size() + 1);
  std::vector<Chain> row(after.size() + 1);
  for (const auto& [from, old_share] : before) {
    size_t column = 0;
    for (const auto& [to, new_share] : after) {
      Chain chain{above[column].worth - cost_of_a_shift, above[column].last};
      const auto [same_shift, is_new] = by_shift.try_emplace(to - from);
      if (!is_new) chain = better(same_shift->second, chain);
      const auto [least, most] = std::minmax(old_share, new_share);
      pairs.push_back({from, to, chain.last});
      chain = {chain.worth + (std::min(least / solid_share, 1.0) * (1 + (least / most)) / 2),
               pairs.size() - 1};
      same_shift->second = chain;
      row[column + 1] = better(better(above[column + 1], row[column]), chain);
      ++column;
    }
    std::swap(above, row);
  }
  std::map<int64_t, int64_t> paired;
  for (size_t at = above.back().last; at != SIZE_MAX; at = pairs[at].previous) {
    paired[pairs[at].from] = pairs[at].to;
  }
  return paired;
}

void CodeMoves::apply(FlatProfile& flat_profile) const {
  if (empty()) return;
  for (FlatEntry& entry : flat_profile.entries) {
    move_key(*this, flat_profile.strings, entry.name, entry.file);
  }
}

void CodeMoves::apply(Profile& profile) const {
  if (empty()) return;
  for (Function& function : profile.functions) {
    move_key(*this, profile.strings, function.name, function.file);
  }
}

std::vector<CodeMoves> find_moved_code(std::span<const FlatProfile* const> inputs, size_t before) {
  std::vector<CodeMoves> moves(inputs.size());
  FileMatcher files;
  for (size_t at = inputs.size(); at-- > 0;) moves[at].files = files.add(*inputs[at]);
  const auto names = find_moved_lines(inputs, before, moves);
  for (size_t at = 0; at < before; ++at) moves[at].names = names;
  return moves;
}

}  // namespace proflens
