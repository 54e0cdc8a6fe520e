#include "views/diff/odd_runs.h"

#include <algorithm>
#include <array>
#include <cmath>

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
  for (const auto& [name, own] : other.named) share += run.named.contains(name) ? 0 : own;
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
      if (runs_[run]->weights.is_cut_short) found.push_back(odd(run, RunFault::cut_short, 0));
    }
    leave_out(found);
  }

  // Distances are logarithms of ratios, so that a run that crashed is far off however noisy the
  // others are. Both sides tell how far runs usually lie from their median.
  void find_far_totals(std::span<const Reading> totals) {
    std::vector<double> distance(runs_.size());
    std::vector<double> usual;
    std::array<Reading, 2> medians{};
    for (size_t side = 0; side < 2; ++side) {
      medians[side] = median_of(totals, kept_[side]);
      const auto [median, step] = medians[side];
      if (median <= 0) continue;
      for (const size_t run : kept_[side]) {
        distance[run] = std::abs(std::log((totals[run].value + step) / (median + step)));
        usual.push_back(distance[run]);
      }
      if (kept_[side].size() % 2 == 1) usual.erase(std::ranges::find(usual, 0));  // the median's
    }
    if (usual.empty()) return;
    const double deviation = deviations_per_median_distance * lower_median(usual);
    std::array<std::vector<OddRun>, 2> far;
    for (size_t side = 0; side < 2; ++side) {
      const auto [median, step] = medians[side];
      if (median <= 0) continue;
      const double limit = std::max(min_odd_distance + (odd_deviations * deviation),
                                    beyond_sampling_deviations * std::sqrt(step / median));
      for (const size_t run : kept_[side]) {
        if (distance[run] <= limit) continue;
        const double ratio = totals[run].value / median;
        far[side].push_back(odd(run, ratio > 1 ? RunFault::high : RunFault::low, ratio));
      }
    }
    leave_out_exceptions(far);
  }

  void find_lost_symbols() {
    std::vector<size_t> weighed = kept_[0];
    weighed.insert(weighed.end(), kept_[1].begin(), kept_[1].end());
    std::erase_if(weighed, [&](size_t run) { return runs_[run]->weights.total <= 0; });
    const auto unnamed = [&](size_t run) { return runs_[run]->names.unnamed; };
    const size_t best_named = std::ranges::min(weighed, {}, unnamed);
    std::vector<OddRun> found;
    for (const size_t run : weighed) {
      if (!has_lost_symbols(*runs_[run], *runs_[best_named])) continue;
      found.push_back(odd(run, RunFault::lost_symbols, unnamed(run)));
    }
    leave_out(found);
  }

  std::vector<OddRun> finish() && {
    std::ranges::stable_sort(odd_, {}, &OddRun::index);
    return std::move(odd_);
  }

 private:
  size_t side_of(size_t run) const { return run < runs_before_ ? 0 : 1; }

  OddRun odd(size_t run, RunFault fault, double figure) const {
    return {run, runs_[run]->weights.file, side_of(run) == 1, fault, figure};
  }

  static Reading median_of(std::span<const Reading> totals, const std::vector<size_t>& runs) {
    std::vector<double> values;
    std::vector<double> steps;
    for (const size_t run : runs) {
      values.push_back(totals[run].value);
      steps.push_back(totals[run].step);
    }
    return {true_median(values), true_median(steps)};
  }

  // Far runs that are many are how the runs vary, as where a store has a busier service.
  void leave_out_exceptions(const std::array<std::vector<OddRun>, 2>& far) {
    if (std::min(far[0].size(), far[1].size()) > max_odd_on_both_sides) return;
    for (size_t side = 0; side < 2; ++side) {
      if (3 * far[side].size() <= kept_[side].size()) leave_out(far[side]);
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

}  // namespace

std::vector<OddRun> find_odd_runs(const RunList& runs, size_t runs_before, bool same_unit) {
  ChangeMeter meter(runs, runs_before, same_unit);
  meter.set_totals();
  OddRunFinder finder(runs, runs_before);
  finder.find_cut_short();
  finder.find_far_totals(meter.readings());
  finder.find_lost_symbols();
  return std::move(finder).finish();
}

}  // namespace proflens
