#include "views/diff/odd_runs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string_view>

#include "views/diff/change_meter.h"

namespace proflens {
namespace {

// A run is far off beyond the sum of these two, which is wide because few runs tell little of
// their spread, and leaving out a run that is not odd makes the margins too small.
constexpr double min_odd_distance = 0.05;
constexpr double odd_deviations = 6;
constexpr double deviations_per_median_distance = 1.4826;  // in a normal distribution
// What sampling error alone does not reach.
constexpr double beyond_sampling_deviations = 5;
constexpr size_t max_odd_on_both_sides = 2;
constexpr double min_lost_share = 0.01;
// A run with a tenth of its side's total more likely crashed than varies.
constexpr double crashed_ratio = 0.1;

double lower_median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

double true_median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double share_missing_from(const RunNames& run, const RunNames& other) {
  double share = 0;
  for (const auto& [name, own] : other.named) {
    if (!std::ranges::binary_search(run.named, name, {}, &std::pair<uint64_t, double>::first))
      share += own;
  }
  return share;
}

// The variance of the unnamed share that comes from sampling.
double unnamed_variance(const ProfiledRun& run, double share) {
  return share * (1 - share) * run.mean_period() / static_cast<double>(run.weights.total);
}

// Code without symbols may also just have become slower, but then no names go missing.
bool has_lost_symbols(const ProfiledRun& run, const ProfiledRun& best_named) {
  const double gained = run.names.unnamed - best_named.names.unnamed;
  if (gained < min_lost_share) return false;
  const double share = (run.names.unnamed + best_named.names.unnamed) / 2;
  const double noise =
      std::sqrt(unnamed_variance(run, share) + unnamed_variance(best_named, share));
  const double missing = share_missing_from(run.names, best_named.names) -
                         share_missing_from(best_named.names, run.names);
  return gained > beyond_sampling_deviations * noise && missing > gained / 2;
}

class OddRunFinder {
 public:
  OddRunFinder(const RunList& runs, size_t runs_before) : runs_(runs), runs_before_(runs_before) {
    for (size_t run = 0; run < runs.size(); ++run) kept_[side_of(run)].push_back(run);
  }

  void find_cut_short() {
    std::vector<OddRun> found;
    for (size_t run = 0; run < runs_.size(); ++run) {
      if (!runs_[run]->weights.is_cut_short) continue;
      found.push_back(odd(run, runs_[run]->is_typed ? RunFault::unended : RunFault::cut_short, 0));
    }
    leave_out(found);
  }

  void find_lost_samples(double allowed_share) {
    std::vector<OddRun> found;
    for (size_t run = 0; run < runs_.size(); ++run) {
      const double lost = runs_[run]->lost_weight();
      const auto total = static_cast<double>(runs_[run]->weights.total);
      if (runs_[run]->weights.is_cut_short || lost <= allowed_share * total) continue;
      found.push_back(odd(run, RunFault::lost_samples, lost / (total + lost)));
    }
    leave_out(found);
  }

  // Distances are logarithms of ratios, so that a run that crashed is far off however noisy the
  // others are. Both sides tell how far runs usually lie from their median.
  void find_far_totals(std::span<const Reading> totals, bool are_accidents) {
    std::vector<double> distance(runs_.size());
    std::vector<double> usual;
    std::array<Reading, 2> medians{};
    if (kept_[0].empty() || kept_[1].empty()) return;
    for (size_t side = 0; side < 2; ++side) {
      medians[side] = middle_run(totals, side);
      const auto [median, step] = medians[side];
      if (median <= 0) continue;
      for (const size_t run : kept_[side]) {
        distance[run] = std::abs(std::log((totals[run].value + step) / (median + step)));
        usual.push_back(distance[run]);
      }
      usual.erase(std::ranges::find(usual, 0));  // the median's
    }
    if (usual.empty()) return;
    double widest =
        min_odd_distance + (odd_deviations * deviations_per_median_distance * lower_median(usual));
    // A single distance is no measure of itself.
    if (usual.size() == 1) widest = std::min(widest, -std::log(crashed_ratio));
    std::array<std::vector<OddRun>, 2> far;
    for (size_t side = 0; side < 2; ++side) {
      const auto [median, step] = medians[side];
      if (median <= 0) continue;
      const double limit = std::max(widest, beyond_sampling_deviations * std::sqrt(step / median));
      for (const size_t run : kept_[side]) {
        if (distance[run] <= limit) continue;
        const double ratio = totals[run].value / median;
        far[side].push_back(odd(run, ratio > 1 ? RunFault::high : RunFault::low, ratio));
      }
    }
    // Far runs that are many on both sides are how the runs vary, as with a service's busy hours.
    if (!are_accidents && std::min(far[0].size(), far[1].size()) > max_odd_on_both_sides) return;
    leave_out_exceptions(far, are_sides_apart(totals));
  }

  void find_lost_symbols() {
    std::vector<size_t> weighed = kept_[0];
    weighed.insert(weighed.end(), kept_[1].begin(), kept_[1].end());
    std::erase_if(weighed, [&](size_t run) { return runs_[run]->weights.total <= 0; });
    if (weighed.empty()) return;
    const auto unnamed = [&](size_t run) { return runs_[run]->names.unnamed; };
    const size_t best_named = std::ranges::min(weighed, {}, unnamed);
    std::vector<OddRun> found;
    for (const size_t run : weighed) {
      if (!has_lost_symbols(*runs_[run], *runs_[best_named])) continue;
      found.push_back(odd(run, RunFault::lost_symbols, unnamed(run)));
    }
    leave_out(found);
  }

  std::vector<OddRun> finish() && { return std::move(odd_); }

 private:
  size_t side_of(size_t run) const { return run < runs_before_ ? 0 : 1; }

  OddRun odd(size_t run, RunFault fault, double figure) const {
    return {run, runs_[run]->weights.file, side_of(run) == 1, fault, figure};
  }

  std::vector<double> kept_totals(std::span<const Reading> totals, size_t side) const {
    std::vector<double> values;
    for (const size_t run : kept_[side]) values.push_back(totals[run].value);
    return values;
  }

  // Of two in the middle, the one that is more like the other side: their mean may be like neither.
  Reading middle_run(std::span<const Reading> totals, size_t side) const {
    std::vector<size_t> runs = kept_[side];
    std::ranges::sort(runs, {}, [&](size_t run) { return totals[run].value; });
    const Reading lower = totals[runs[(runs.size() - 1) / 2]];
    const Reading upper = totals[runs[runs.size() / 2]];
    const double other = true_median(kept_totals(totals, 1 - side));
    return lower.value * upper.value < other * other ? upper : lower;
  }

  // Whether every run of one side is above every run of the other.
  bool are_sides_apart(std::span<const Reading> totals) const {
    const auto before = std::ranges::minmax(kept_totals(totals, 0));
    const auto after = std::ranges::minmax(kept_totals(totals, 1));
    return before.max < after.min || after.max < before.min;
  }

  // Many on one side stay in, unless all runs agree on the direction or they crashed.
  void leave_out_exceptions(const std::array<std::vector<OddRun>, 2>& far, bool are_apart) {
    const auto crashed = [](const OddRun& run) { return run.figure < crashed_ratio; };
    for (size_t side = 0; side < 2; ++side) {
      if (3 * far[side].size() <= kept_[side].size() || are_apart ||
          std::ranges::all_of(far[side], crashed)) {
        leave_out(far[side]);
      } else {
        odd_.insert(odd_.end(), far[side].begin(), far[side].end());
      }
    }
  }

  // Unless nothing would be left of their side.
  void leave_out(std::vector<OddRun> found) {
    for (size_t side = 0; side < 2; ++side) {
      std::vector<size_t> rest = kept_[side];
      for (const OddRun& run : found) std::erase(rest, run.index);
      const auto has_weight = [&](size_t run) { return runs_[run]->weights.total > 0; };
      if (std::ranges::none_of(rest, has_weight)) continue;
      kept_[side] = std::move(rest);
      for (OddRun& run : found) run.is_left_out |= side_of(run.index) == side;
    }
    odd_.insert(odd_.end(), found.begin(), found.end());
  }

  const RunList& runs_;
  size_t runs_before_;
  std::array<std::vector<size_t>, 2> kept_;
  std::vector<OddRun> odd_;
};

std::vector<OddRun> odd_runs_of_stratum(const RunList& runs, size_t runs_before,
                                        const DiffOptions& options) {
  ChangeMeter meter(runs, runs_before, options.same_unit);
  meter.set_totals();
  std::vector<Reading> totals(runs.size());
  for (size_t run = 0; run < runs.size(); ++run) totals[run] = meter.reading(run);

  OddRunFinder finder(runs, runs_before);
  finder.find_cut_short();
  finder.find_lost_samples(options.fail_above.value_or(min_lost_share));
  finder.find_far_totals(totals, options.are_gathered);
  finder.find_lost_symbols();
  return std::move(finder).finish();
}

}  // namespace

std::vector<OddRun> find_odd_runs(const RunList& runs, size_t runs_before,
                                  const DiffOptions& options) {
  std::map<std::string_view, std::vector<size_t>> strata;
  for (size_t run = 0; run < runs.size(); ++run) strata[runs[run]->stratum].push_back(run);
  std::vector<OddRun> all;
  for (const auto& [name, indexes] : strata) {
    RunList own;
    for (const size_t run : indexes) own.push_back(runs[run]);
    const size_t own_before = std::ranges::lower_bound(indexes, runs_before) - indexes.begin();
    for (OddRun& odd : odd_runs_of_stratum(own, own_before, options)) {
      odd.index = indexes[odd.index];
      all.push_back(std::move(odd));
    }
  }
  std::ranges::stable_sort(all, {}, &OddRun::index);
  return all;
}

}  // namespace proflens
