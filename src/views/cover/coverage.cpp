#include "views/cover/coverage.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/option.h"

namespace proflens {
namespace {

constexpr double overlap_not_worth_a_benchmark = 0.01;
constexpr size_t max_blended_unasked = 12;

double share_or_zero(double part, double whole) { return whole > 0 ? part / whole : 0; }

class CoverageMeter {
 public:
  CoverageMeter(const FleetMatcher& matcher, Coverage& result)
      : matcher_(matcher),
        result_(result),
        item_of_(matcher.fleet().flat_profile().entries.size(), no_item) {
    for (const std::string& name : matcher.group_names()) result.groups.push_back({name});
    result.fleet.share = result.fleet.overlap_share = 1;
    for (const EntryId id : item_of_.ids()) {
      if (!matcher.fleet().is_weighed(id)) continue;
      ++result.fleet.functions;
      if (result.groups.empty()) continue;
      ++result.groups[matcher.group_of(id)].functions;
      result.groups[matcher.group_of(id)].share += matcher.share_of(id);
      result.groups[matcher.group_of(id)].overlap_share += matcher.overlap_share_of(id);
    }
    // Benchmarks reach few of a fleet's functions, so those get numbers of their own.
    for (const BenchmarkCoverage& benchmark : result.benchmarks) {
      for (const FleetLink& link : benchmark.match.links) {
        if (item_of_[link.function] != no_item) continue;
        item_of_[link.function] = static_cast<uint32_t>(items_.size());
        items_.push_back({matcher.share_of(link.function), matcher.group_of(link.function)});
      }
    }
  }

  SetCoverage measure(std::vector<size_t> members) {
    SetCoverage set{.members = std::move(members),
                    .groups = std::vector<PartCoverage>(result_.groups.size())};
    std::vector<uint32_t> common;
    for (const size_t member : set.members) {
      set.cost += cost_of(member);
      for (const FleetLink& link : result_.benchmarks[member].match.links) {
        Item& item = items_[item_of_[link.function]];
        if (!std::exchange(item.common, true)) common.push_back(item_of_[link.function]);
        item.overlap = std::max(item.overlap, link.overlap);
        if (!link.covered) continue;
        item.covered = true;
        item.score = std::max(item.score, link.score);
        if (!result_.benchmarks[member].match.has_distances) continue;
        item.distance = item.distance == 0 ? link.distance : std::min(item.distance, link.distance);
      }
    }
    for (const uint32_t index : common) {
      Item& item = items_[index];
      add_item(set.whole, item);
      if (!set.groups.empty()) add_item(set.groups[item.group], item);
      item = {item.share, item.group};
    }
    relate(set.whole, result_.fleet);
    for (size_t at = 0; at < set.groups.size(); ++at) relate(set.groups[at], result_.groups[at]);
    return set;
  }

  SelectionProblem problem(CoverMeasure measure) const {
    SelectionProblem problem{.items = items_.size()};
    for (const BenchmarkCoverage& benchmark : result_.benchmarks) {
      problem.costs.push_back(cost_of(problem.offers.size()));
      auto& offers = problem.offers.emplace_back();
      if (measure == CoverMeasure::overlap) offers.reserve(benchmark.match.links.size());
      for (const FleetLink& link : benchmark.match.links) {
        if (measure == CoverMeasure::overlap ? link.overlap > 0 : link.covered) {
          offers.push_back({item_of_[link.function], value_of(link, measure)});
        }
      }
    }
    return problem;
  }

  // Functions that the fleet lacks count too, with a fleet share of 0.
  Blend blend(const std::vector<size_t>& candidates, size_t most) const {
    std::vector<double> fleet(items_.size());
    for (const EntryId id : item_of_.ids()) {
      const double share =
          matcher_.overlap_share_of(id) > 0 ? matcher_.fleet().share(id, result_.weight) : 0;
      (item_of_[id] == no_item ? fleet.emplace_back() : fleet[item_of_[id]]) = share;
    }
    HashMap<std::string, uint32_t> outsiders;
    std::vector<std::vector<Offer>> shares;
    for (const BenchmarkCoverage& benchmark : result_.benchmarks) {
      auto& own = shares.emplace_back();
      for (const FleetLink& link : benchmark.match.links) {
        const bool is_root =
            matcher_.weight_of(link.function) > 0 && matcher_.overlap_share_of(link.function) == 0;
        if (link.credit > 0 && !is_root) own.push_back({item_of_[link.function], link.credit});
      }
      for (const Outsider& outsider : benchmark.match.outsiders) {
        const auto [item, is_new] = outsiders.try_emplace(outsider.name + '\0' + outsider.file,
                                                          static_cast<uint32_t>(fleet.size()));
        if (is_new) fleet.push_back(0);
        own.push_back({item->second, outsider.share});
      }
    }
    return best_blend(shares, fleet, candidates, most);
  }

  void list_gaps() {
    const auto largest =
        best_links([](const FleetLink& link) { return std::pair(link.credit, link.share); });
    std::vector<std::pair<double, EntryId>> gaps;
    for (const EntryId id : item_of_.ids()) {
      const bool is_common = item_of_[id] != no_item;
      const double overlap = is_common ? largest[item_of_[id]].link->overlap : 0;
      const double gap = matcher_.overlap_share_of(id) - overlap;
      if (gap > 1e-9 * overlap) gaps.emplace_back(-gap, id);
    }
    const size_t count = std::min(gaps.size(), result_.options.listed);
    std::ranges::partial_sort(gaps, gaps.begin() + static_cast<ptrdiff_t>(count));
    result_.unlisted_gaps.functions = gaps.size() - count;
    for (size_t at = count; at < gaps.size(); ++at) result_.unlisted_gaps.share -= gaps[at].first;
    gaps.resize(count);
    for (const auto& [gap, id] : gaps) {
      result_.gaps.emplace_back(listed(id, largest)).share = matcher_.overlap_share_of(id);
    }
  }

  void list_functions() {
    const auto closest = best_links([&](const FleetLink& link) {
      const double gap =
          std::abs(link.share - matcher_.fleet().share(link.function, result_.weight));
      return std::tuple(link.covered, link.covered ? -gap : link.share, -link.distance);
    });
    std::vector<EntryId> covered;
    std::vector<EntryId> uncovered;
    for (const EntryId id : item_of_.ids()) {
      if (item_of_[id] != no_item && closest[item_of_[id]].link->covered) {
        covered.push_back(id);
      } else if (matcher_.weight_of(id) > 0) {
        uncovered.push_back(id);
      }
    }
    const auto list = [&](std::vector<EntryId> ids, std::vector<ListedFunction>& into) {
      for (const EntryId id : matcher_.heaviest(std::move(ids), result_.options.listed)) {
        into.push_back(listed(id, closest));
      }
    };
    Unlisted& unlisted =
        result_.unlisted_covered = {covered.size(), result_.all.whole.weight_share};
    list(std::move(covered), result_.covered);
    unlisted.functions -= result_.covered.size();
    for (const ListedFunction& function : result_.covered) unlisted.share -= function.share;
    std::vector<EntryId> missed = uncovered;
    std::erase_if(missed, [&](EntryId id) { return item_of_[id] != no_item; });
    for (const EntryId id : missed) result_.missed_share += matcher_.share_of(id);
    result_.missed = matcher_.heaviest(std::move(missed), result_.options.listed);
    list(std::move(uncovered), result_.uncovered);
  }

  // A benchmark that has the function itself as well merely has a same-named function.
  void list_near_misses() {
    HashMap<EntryId, const NearMiss*> first_miss;
    std::vector<EntryId> missed;
    for (const BenchmarkCoverage& benchmark : result_.benchmarks) {
      for (const auto& [id, miss] : benchmark.match.near_misses) {
        if (std::ranges::binary_search(benchmark.match.links, id, {}, &FleetLink::function) ||
            !first_miss.try_emplace(id, &miss).second) {
          continue;
        }
        missed.push_back(id);
        result_.near_miss_share += miss.share;
      }
    }
    Unlisted& unlisted = result_.unlisted_near_misses = {missed.size(), result_.near_miss_share};
    for (const EntryId id : matcher_.heaviest(std::move(missed), result_.options.listed)) {
      result_.near_misses.push_back(*first_miss[id]);
      --unlisted.functions;
      unlisted.share -= first_miss[id]->share;
    }
  }

 private:
  static constexpr uint32_t no_item = UINT32_MAX;
  struct Item {
    double share;
    uint32_t group;
    // What the set that is being measured has of it.
    bool common = false;
    bool covered = false;
    double overlap = 0;
    double distance = 0;  // 0 while unknown
    double score = 0;
  };

  struct BestLink {
    const FleetLink* link = nullptr;
    size_t benchmark = 0;
  };

  // Of each item.
  template <class Merit>
  std::vector<BestLink> best_links(const Merit& merit) const {
    std::vector<BestLink> links(items_.size());
    for (size_t benchmark = 0; benchmark < result_.benchmarks.size(); ++benchmark) {
      for (const FleetLink& link : result_.benchmarks[benchmark].match.links) {
        BestLink& best = links[item_of_[link.function]];
        if (best.link == nullptr || merit(link) > merit(*best.link)) best = {&link, benchmark};
      }
    }
    return links;
  }

  ListedFunction listed(EntryId id, const std::vector<BestLink>& links) const {
    ListedFunction function{std::string(matcher_.fleet().name(id)),
                            std::string(matcher_.fleet().file(id)), matcher_.group_of(id),
                            matcher_.share_of(id)};
    if (item_of_[id] == no_item) return function;
    function.benchmark = links[item_of_[id]].benchmark;
    function.link = *links[item_of_[id]].link;
    function.overlap = function.link.overlap;
    return function;
  }

  static void add_item(PartCoverage& part, const Item& item) {
    part.overlap += item.overlap;
    ++part.common;
    if (!item.covered) return;
    ++part.covered;
    part.weight_share += item.share;
    part.distance_excess += std::max(item.distance - 1, 0.0);
    part.best_scores += item.score;
  }

  static void relate(PartCoverage& coverage, const FleetPart& part) {
    coverage.extra = part.functions - coverage.common;
    coverage.function_share =
        share_or_zero(static_cast<double>(coverage.covered), static_cast<double>(part.functions));
    coverage.overlap = share_or_zero(coverage.overlap, part.overlap_share);
    coverage.weight_share = share_or_zero(coverage.weight_share, part.share);
  }

  double cost_of(size_t benchmark) const {
    return result_.options.costs.empty() ? 1 : result_.options.costs[benchmark];
  }

  double value_of(const FleetLink& link, CoverMeasure measure) const {
    switch (measure) {
      case CoverMeasure::overlap: return link.overlap;
      case CoverMeasure::functions: return 1 / static_cast<double>(result_.fleet.functions);
      case CoverMeasure::distance: return 1 - link.distance;
      case CoverMeasure::score: return link.score;
      case CoverMeasure::weight: break;
    }
    return items_[item_of_[link.function]].share;
  }

  const FleetMatcher& matcher_;
  Coverage& result_;
  IdVector<EntryId, uint32_t> item_of_;
  std::vector<Item> items_;
};

// In greedy order by overlap, or by weight covered where one of Chrome OS's figures is optimized.
class CurveMaker {
 public:
  CurveMaker(const CoverageMeter& meter, CoverMeasure optimize)
      : by_overlap_(meter.problem(CoverMeasure::overlap)),
        by_weight_(meter.problem(CoverMeasure::weight)),
        orders_by_overlap_(optimize == CoverMeasure::overlap) {}

  std::vector<CurvePoint> curve(const std::vector<size_t>& members) const {
    const std::vector<size_t> order =
        greedy_order(orders_by_overlap_ ? by_overlap_ : by_weight_, members, members.size());
    const std::vector<double> overlaps = values_so_far(by_overlap_, order);
    const std::vector<double> weights = values_so_far(by_weight_, order);
    std::vector<CurvePoint> points;
    points.reserve(order.size());
    for (size_t at = 0; at < order.size(); ++at) {
      points.push_back({order[at], overlaps[at], weights[at]});
    }
    return points;
  }

 private:
  SelectionProblem by_overlap_;
  SelectionProblem by_weight_;
  bool orders_by_overlap_;
};

// Also blends, since a blend either makes the selection or is made of it.
std::optional<Selection> choose_benchmarks(const CoverageMeter& meter, Coverage& result) {
  const CoverOptions& options = result.options;
  const std::vector<size_t>& all = result.all.members;
  if (options.target) {
    const SelectionProblem problem = meter.problem(options.optimize);
    const double reachable = value_of_set(problem, all);
    result.target_reached = reachable >= *options.target * (1 - 1e-12);
    Selection selection = select_cheapest(problem, std::min(*options.target, reachable));
    if (options.mix && !selection.members.empty()) {
      result.blend = meter.blend(selection.members, all.size());
    }
    return selection;
  }
  if (options.mix) result.blend = meter.blend(all, options.select.value_or(all.size()));
  if (!options.select) return std::nullopt;
  if (!options.mix) return select_best(meter.problem(options.optimize), *options.select);
  Selection selection{all, result.blend->exact};
  std::erase_if(selection.members, [&](size_t at) { return result.blend->weights[at] == 0; });
  return selection;
}

void advise_what_to_keep(CoverageMeter& meter, Coverage& result) {
  std::vector<size_t> members;
  for (const CurvePoint& point : result.selected ? result.selected_curve : result.curve) {
    if (point.overlap > 0) members.push_back(point.benchmark);
    if (!result.selected &&
        point.overlap >= result.all.whole.overlap - overlap_not_worth_a_benchmark)
      break;
  }
  if (result.blend) {
    result.kept_blend = result.blend;
    members = result.all.members;
    std::erase_if(members, [&](size_t member) { return result.blend->weights[member] == 0; });
  } else if (members.size() > 1 && members.size() <= max_blended_unasked) {
    result.kept_blend = meter.blend(members, members.size());
  }
  result.kept = meter.measure(members);
}

}  // namespace

Coverage measure_coverage(const FleetMatcher& matcher, std::vector<MatchedBenchmark> benchmarks,
                          const CoverOptions& options) {
  Coverage result{.fleet_file = matcher.fleet().flat_profile().file,
                  .weight = matcher.weight_kind(),
                  .min_share = matcher.min_share(),
                  .fleet_has_files = matcher.fleet().has_files(),
                  .options = options};
  for (MatchedBenchmark& benchmark : benchmarks) {
    if (options.optimize == CoverMeasure::distance && !benchmark.has_distances) {
      throw Error::in_file(
          matcher.has_calls() ? benchmark.name : result.fleet_file,
          fmt::format("{} distance needs pairs of caller and callee, and it has none",
                      Option::optimize));
    }
    result.has_distances |= benchmark.has_distances;
    result.benchmarks.push_back({std::move(benchmark)});
  }
  CoverageMeter meter(matcher, result);
  std::vector<size_t> all(result.benchmarks.size());
  std::iota(all.begin(), all.end(), 0);
  for (const size_t one : all) result.benchmarks[one].alone = meter.measure({one});
  result.all = meter.measure(all);
  meter.list_gaps();
  meter.list_functions();
  meter.list_near_misses();

  const CurveMaker curves(meter, options.optimize);
  result.curve = curves.curve(all);
  if (const auto selection = choose_benchmarks(meter, result)) {
    result.selected = meter.measure(selection->members);
    result.selected_curve = curves.curve(selection->members);
    result.selection_is_exact = selection->exact;
  }
  if (options.advises) advise_what_to_keep(meter, result);
  return result;
}

}  // namespace proflens
