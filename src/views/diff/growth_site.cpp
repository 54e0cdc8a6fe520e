#include "views/diff/growth_site.h"

#include <algorithm>

#include "base/text.h"
#include "query/frame_weights.h"
#include "query/own_code.h"
#include "views/diff/text/findings.h"
#include "views/match/moved_code.h"

namespace proflens {
namespace {

using Division = GrowthFinder::Division;

constexpr size_t max_callers = 5;
// A path goes on outwards while it keeps this much of what its first caller explains.
constexpr double min_kept_growth = 0.75;
constexpr size_t max_growth_lines = 3;
constexpr double min_line_growth = 0.15;
constexpr size_t max_paired_lines = 1000;

// A file may be in another checkout, or unknown on one side.
IdVector<FunctionId, uint8_t> functions_of_row(const Profile& profile, const DiffRow& row) {
  IdVector<FunctionId, uint8_t> matches;
  for (const Function& function : profile.functions) {
    const std::string_view file = profile.strings[function.file];
    const bool is_same =
        profile.strings[function.name] == row.name &&
        (file.empty() || row.file.empty() || base_name(file) == base_name(row.file));
    matches.add(is_same ? 1 : 0);
  }
  return matches;
}

void divide_weight(const Profile& profile, const DiffRow& row, WeightKind kind,
                   Division& division) {
  const IdVector<FunctionId, uint8_t> is_row = functions_of_row(profile, row);
  const FrameView frames(profile);
  const StackWeights weights = weigh_stacks(profile);
  HashMap<std::array<StringId, max_callers>, Weight> by_callers;
  for (const StackId id : weights.ids()) {
    const Stack stack = profile.stacks[id];
    if (weights[id] <= 0 || stack.empty()) continue;
    if (kind == WeightKind::self && is_row[profile.frames_of(stack[0])[0].function] == 0) continue;
    const Frame* own = nullptr;
    std::array<StringId, max_callers> callers{};
    size_t count = 0;
    frames.for_each(stack, [&](FrameId frame) {
      const FunctionId function = frames[frame].function;
      const StringId name = profile.functions[function].name;
      if (is_row[function] != 0) {
        if (own == nullptr) own = &frames[frame];
      } else if (own != nullptr && count < max_callers &&
                 (count == 0 || callers[count - 1] != name)) {
        callers[count++] = name;
      }
    });
    if (own == nullptr) continue;
    add_weight(division.total, weights[id]);
    add_weight(by_callers[callers], weights[id]);
    if (own->line == 0) continue;
    const StringId file =
        own->file == StringId{} ? profile.functions[own->function].file : own->file;
    add_weight(division.lines[std::string(base_name(profile.strings[file]))][own->line],
               weights[id]);
  }
  for (const auto& [callers, weight] : by_callers) {
    std::vector<std::string> names;
    for (const StringId name : callers) {
      if (name != StringId{}) names.emplace_back(profile.strings[name]);
    }
    add_weight(division.callers[names], weight);
  }
}

// What a weight of each side adds to the function's growth.
using SideFactors = std::array<double, 2>;

void find_callers(const std::array<Division, 2>& sides, const SideFactors& factors, double growth,
                  GrowthSite& site) {
  double least = 0;
  for (size_t depth = 0; depth < max_callers; ++depth) {
    std::map<std::string_view, double> next;
    for (size_t side = 0; side < 2; ++side) {
      for (const auto& [path, weight] : sides[side].callers) {
        if (path.size() <= depth || !std::ranges::equal(site.callers, std::span(path).first(depth)))
          continue;
        next[path[depth]] += factors[side] * static_cast<double>(weight);
      }
    }
    const auto most =
        std::ranges::max_element(next, {}, [](const auto& each) { return each.second; });
    if (most == next.end() || most->second <= least) return;
    site.callers.emplace_back(most->first);
    site.callers_share = std::min(most->second / growth, 1.0);
    if (starts_threads(most->first)) return;
    if (depth == 0) least = min_kept_growth * std::min(most->second, growth);
  }
}

LineShares shares_of_lines(const Division& side, const std::string& file) {
  LineShares shares;
  const auto lines = side.lines.find(file);
  if (lines == side.lines.end() || lines->second.size() > max_paired_lines) return shares;
  for (const auto& [line, weight] : lines->second) {
    shares[line] = static_cast<double>(weight) / static_cast<double>(side.total);
  }
  return shares;
}

// An edit above a line moves it, so lines are paired by their order and weight.
void find_lines(const std::array<Division, 2>& sides, const Change& change, GrowthSite& site) {
  if (change.before > 0 && sides[0].lines.empty()) return;
  for (const auto& [file, weights] : sides[1].lines) {
    const LineShares before = shares_of_lines(sides[0], file);
    const LineShares after = shares_of_lines(sides[1], file);
    LineShares growth;
    for (const auto& [line, share] : after) growth[line] = share * change.after;
    for (const auto& [old_line, line] : pair_lines(before, after)) {
      growth[line] -= before.at(old_line) * change.before;
    }
    for (const auto& [line, amount] : growth) {
      if (amount < min_line_growth * change.delta()) continue;
      site.lines.push_back({file, static_cast<uint32_t>(line), amount});
    }
  }
  std::ranges::stable_sort(site.lines, std::greater{}, &GrowthSite::Line::growth);
  if (site.lines.size() > max_growth_lines) site.lines.resize(max_growth_lines);
}

}  // namespace

GrowthFinder::GrowthFinder(const Difference& difference, KeyRules keys)
    : difference_(difference), keys_(std::move(keys)) {
  if (difference.options.by != DiffKey::function) return;
  for (const size_t row : sort_findings(difference).leading) {
    if (difference.judged(difference.rows[row]).delta() > 0) functions_.try_emplace(row);
  }
}

void GrowthFinder::add(size_t side, Profile profile) {
  apply_key_rules(profile, keys_);
  const std::scoped_lock lock(adding_);
  for (auto& [row, sides] : functions_) {
    divide_weight(profile, difference_.rows[row], difference_.weight, sides[side]);
  }
}

std::map<size_t, GrowthSite> GrowthFinder::sites() const {
  std::map<size_t, GrowthSite> sites;
  for (const auto& [row, sides] : functions_) {
    const Change& change = difference_.judged(difference_.rows[row]);
    if (sides[1].total == 0 || (sides[0].total == 0 && change.before > 0)) continue;
    const SideFactors factors{
        -change.before / static_cast<double>(std::max<Weight>(sides[0].total, 1)),
        change.after / static_cast<double>(sides[1].total)};
    find_callers(sides, factors, change.delta(), sites[row]);
    find_lines(sides, change, sites[row]);
  }
  return sites;
}

}  // namespace proflens
