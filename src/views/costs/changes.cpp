// Load moves all of a service's functions together, so each is measured against the others: its
// level is its weight over that of the rest. A function that has changed would make all others seem
// to change the other way, so it leaves the rest, which is called the reference, and the others are
// judged again. Last, the cost of the reference itself shows a service that changed evenly.
#include "views/costs/changes.h"

#include <algorithm>
#include <cmath>

#include "exec/parallel.h"
#include "exec/timings.h"
#include "views/costs/label_values.h"

namespace proflens {
namespace {

// Fewer cannot show a change, and would only add to the number of tests.
constexpr double min_judged_samples = 15;
// Smaller changes are not worth telling: as a part of the function or service, and of the service.
constexpr double min_relative_change = 0.05;
constexpr double min_change_of_service = 0.0005;
// By how much days usually differ: in a function's share, and in load.
constexpr double usual_share_deviation = 0.04;
constexpr double usual_load_deviation = 0.06;
// Where a day has one profile, the spread between profiles is part of that between days.
constexpr double lone_profile_factor = 2.5;
// Functions leave the reference together until they have changed it by this much.
constexpr double max_unjudged_bias = 0.01;
// A function with less than this part of its level on one side is absent there.
constexpr double absent_part = 0.15;
constexpr double min_renamed_part = 0.25;  // of the old name, where a rollout is under way
constexpr double max_renamed_ratio = 1.5;

bool is_weekend(int64_t day) { return (day + 3) % 7 >= 5; }  // 1970 began on a Thursday

struct ServiceCell {
  size_t period = 0;
  bool is_weekend = false;
  const CostCell* sums = nullptr;
  double total = 0;
  double squares = 0;    // of the profiles' totals
  double sampling = 0;   // the variance of the total from sampling alone
  double exposure = 0;   // see CostUnit
  double reference = 0;  // the part of the total in functions that have not changed

  double samples() const { return total > 0 ? total * total / sampling : 0; }
  size_t profiles() const { return sums->profiles.size(); }
};

struct FunctionHistory {
  std::vector<CostedFunction> names;
  std::vector<std::pair<uint32_t, ShareSums>> cells;  // those that have it, in order
  double weight = 0;
  double samples = 0;
  bool has_changed = false;  // and so is no part of the reference
  size_t renamed_at = 0;
};

class ServiceJudge {
 public:
  ServiceJudge(const CostHistory& history, std::string service, const ServicePeriods& periods,
               double alpha)
      : history_(history),
        service_(std::move(service)),
        period_names_(periods.size()),
        alpha_(alpha) {
    for (const auto& [name, place] : periods) period_names_[place] = name;
    for (auto entry = history.cells.lower_bound({service_});
         entry != history.cells.end() && entry->first.service == service_; ++entry) {
      add_cell(periods.at(entry->first.period), entry->first.day, entry->second);
    }
    std::ranges::stable_sort(cells_, {}, &ServiceCell::period);
    list_functions();
  }

  bool can_judge() const {
    size_t profiles = 0;
    for (const ServiceCell& cell : cells_) profiles += cell.profiles();
    return period_names_.size() > 1 && total_ > 0 && profiles >= 2 * min_profiles();
  }

  void judge(CostChanges& found) {
    while (take_out_changed_functions()) {
    }
    const double reference_cost = reference_weight() / exposure_;
    for (const FunctionHistory& function : functions_) {
      const auto shift = function.has_changed ? significant_shift(function) : std::nullopt;
      if (shift) {
        found.changes.push_back(change_of(*shift, reference_cost));
        found.changes.back().functions = function.names;
      } else if (function.names.size() > 1) {
        found.renamed.push_back({service_, function.names.front(), function.names.back(),
                                 period_names_[function.renamed_at], function.weight / exposure_});
      }
    }
    judge_reference(found);
  }

 private:
  size_t min_profiles() const { return history_.keys.is_by_day() ? 3 : 2; }

  double day_deviation(double usual) const {
    if (days_.size() == 1) return 0;
    const auto is_lone = [](const ServiceCell& cell) { return cell.profiles() == 1; };
    return std::ranges::all_of(cells_, is_lone) ? lone_profile_factor * usual : usual;
  }

  void add_cell(size_t period, int64_t day, const CostCell& sums) {
    ServiceCell cell{.period = period, .is_weekend = is_weekend(day), .sums = &sums};
    for (const ProfileCost& profile : sums.profiles) {
      cell.total += profile.total;
      cell.squares += profile.total * profile.total;
      if (profile.samples > 0) cell.sampling += profile.total * profile.total / profile.samples;
      cell.exposure += history_.unit.exposure_of(profile);
    }
    cell.reference = cell.total;
    total_ += cell.total;
    exposure_ += cell.exposure;
    cells_.push_back(cell);
    days_.insert(day);
  }

  void list_functions() {
    std::map<CostedFunction, FunctionHistory> by_id;
    for (uint32_t at = 0; at < cells_.size(); ++at) {
      for (const auto& [id, sums] : cells_[at].sums->functions) {
        FunctionHistory& function = by_id[id];
        function.cells.emplace_back(at, sums);
        function.weight += sums.weight;
        function.samples += sums.weight / cells_[at].total * cells_[at].samples();
      }
    }
    for (auto& [id, function] : by_id) {
      function.names = {id};
      if (function.samples >= min_judged_samples) ++judged_;
      functions_.push_back(std::move(function));
    }
    std::ranges::stable_sort(functions_, {}, [&](const FunctionHistory& function) {
      return std::pair(history_.functions.name(function.names[0]),
                       history_.functions.file(function.names[0]));
    });
  }

  double reference_weight() const {
    double weight = 0;
    for (const ServiceCell& cell : cells_) weight += cell.reference;
    return weight;
  }

  // How many times what sampling explains a function's share varies between the profiles of a cell.
  void measure_dispersion(const FunctionHistory& function, LevelSeries& series) const {
    double seen = 0;
    double expected = 0;
    for (const auto& [at, sums] : function.cells) {
      const ServiceCell& cell = cells_[at];
      const auto profiles = static_cast<double>(cell.profiles());
      const double share = sums.weight / cell.total;
      seen += sums.squares - (2 * share * sums.products) + (share * share * cell.squares);
      expected += share * (1 - share) * cell.sampling * (profiles - 1) / profiles;
      series.dispersion_freedom += profiles - 1;
    }
    if (expected > 0) series.dispersion = std::max(seen / expected, 1.0);
  }

  LevelSeries series_of(const FunctionHistory& function) const {
    const bool by_day = history_.keys.is_by_day();
    LevelSeries series{.usual_day_deviation = day_deviation(usual_share_deviation),
                       .min_profiles = min_profiles(),
                       .min_pulse_periods = by_day ? 2U : 1U,
                       .trusts_lone_weekend = !by_day};
    auto next = function.cells.begin();
    double all_others = 0;
    for (uint32_t at = 0; at < cells_.size(); ++at) {
      const ServiceCell& cell = cells_[at];
      const double own =
          next != function.cells.end() && next->first == at ? (next++)->second.weight : 0;
      const double others = cell.reference - (function.has_changed ? 0 : own);
      if (others <= 1e-9 * cell.total) continue;
      all_others += others;
      series.points.push_back({cell.period, cell.is_weekend, cell.profiles(), own / others,
                               cell.samples() * others / cell.total});
    }
    measure_dispersion(function, series);
    series.dispersion *= 1 + (function.weight / all_others);  // the others are sampled too
    return series;
  }

  // A third of the risk is the reference's. The rest is divided among the functions, half of it
  // evenly and half by their weights.
  std::optional<Shift> significant_shift(const FunctionHistory& function) const {
    if (function.samples < min_judged_samples) return std::nullopt;
    const auto shift = find_shift(series_of(function));
    const double risk = alpha_ / 3 * ((1 / judged_) + (function.weight / total_));
    if (!shift || shift->chance > risk) return std::nullopt;
    const double size = std::abs(shift->after - shift->before);
    if (size < min_relative_change * shift->before || size < min_change_of_service)
      return std::nullopt;
    return shift;
  }

  // A function's share, and its cost, before a shift and once that is complete.
  struct Sides {
    std::array<double, 2> share{};
    std::array<double, 2> cost{};
    std::array<double, 2> reference_cost{};
  };
  Sides sides_of(const FunctionHistory& function, const ShiftCourse& course) const {
    Sides sides;
    std::array<double, 2> totals{};
    std::array<double, 2> exposures{};
    for (const ServiceCell& cell : cells_) {
      const double part = course.at(cell.period);
      if (part != 0 && part != 1) continue;
      const auto side = static_cast<size_t>(part);
      totals[side] += cell.total;
      exposures[side] += cell.exposure;
      sides.reference_cost[side] += cell.reference;
    }
    for (const auto& [at, sums] : function.cells) {
      const double part = course.at(cells_[at].period);
      if (part == 0 || part == 1) sides.cost[static_cast<size_t>(part)] += sums.weight;
    }
    for (size_t side = 0; side < 2; ++side) {
      sides.share[side] = sides.cost[side] / totals[side];
      sides.cost[side] /= exposures[side];
      sides.reference_cost[side] /= exposures[side];
    }
    return sides;
  }

  // Against the rest, a large function seems to change when it is the rest that does.
  bool is_bystander(const FunctionHistory& function, const ShiftCourse& course) const {
    if (3 * function.weight < reference_weight()) return false;
    const auto [share, cost, reference_cost] = sides_of(function, course);
    return std::abs(std::log(cost[1] / cost[0])) <
           std::abs(std::log((reference_cost[1] - cost[1]) / (reference_cost[0] - cost[0])));
  }

  // The function that loses most nearly what this one gains, or the other way round, where one of
  // the two appears or vanishes.
  FunctionHistory* other_name_of(const FunctionHistory& function, ShiftCourse course) {
    if (course.shape != ShiftShape::pulse) {
      // A rollout may begin earlier than it shows, and end later.
      course = {ShiftShape::drift, (course.first + 1) / 2,
                (course.last + period_names_.size() - 1) / 2};
    }
    const std::array<double, 2> share = sides_of(function, course).share;
    const size_t present = share[0] > share[1] ? 0 : 1;
    if (!(share[1 - present] < (1 - min_renamed_part) * share[present])) return nullptr;
    const bool is_ever_absent = share[1 - present] < absent_part * share[present];
    FunctionHistory* closest = nullptr;
    double least = INFINITY;
    for (FunctionHistory& other : functions_) {
      if (other.has_changed || other.names.size() != 1) continue;
      const std::array<double, 2> its = sides_of(other, course).share;
      const double lost = its[1 - present] - its[present];
      const double beyond_chance =
          std::clamp(10 / std::sqrt(other.samples), min_renamed_part, 1 - absent_part);
      if (lost <= (is_ever_absent ? beyond_chance : 1 - absent_part) * its[1 - present]) continue;
      const double distance = std::abs(std::log(lost / (share[present] - share[1 - present])));
      const double noise =
          std::sqrt((1 / function.samples) + (1 / std::max(other.samples, min_judged_samples)));
      if (distance < least && distance < std::log(max_renamed_ratio) + (3 * noise))
        std::tie(least, closest) = std::pair(distance, &other);
    }
    return closest;
  }

  static void join_names(FunctionHistory& kept, FunctionHistory& other, const Shift& shift) {
    std::map<uint32_t, ShareSums> cells(kept.cells.begin(), kept.cells.end());
    for (const auto& [at, sums] : other.cells) {
      ShareSums& sum = cells[at];  // a profile has one name or the other
      sum = {sum.weight + sums.weight, sum.squares + sums.squares, sum.products + sums.products};
    }
    kept.cells.assign(cells.begin(), cells.end());
    kept.names.insert(shift.after > shift.before ? kept.names.begin() : kept.names.end(),
                      other.names[0]);
    kept.weight += other.weight;
    kept.samples += other.samples;
    kept.renamed_at = shift.course.first;
    other = {};
  }

  // Returns whether the others must be judged again.
  bool take_out_changed_functions() {
    std::vector<std::pair<Shift, FunctionHistory*>> shifted;
    for (FunctionHistory& function : functions_) {
      if (function.has_changed) continue;
      if (const auto shift = significant_shift(function)) shifted.emplace_back(*shift, &function);
    }
    std::ranges::stable_sort(shifted, std::greater{},
                             [](const auto& each) { return each.first.strength; });
    bool has_joined = false;
    for (const auto& [shift, function] : shifted) {
      FunctionHistory* other =
          function->names.empty() ? nullptr : other_name_of(*function, shift.course);
      if (other != nullptr) join_names(*function, *other, shift);
      has_joined |= other != nullptr;
    }
    if (has_joined) return true;
    double bias = 0;
    for (const auto& [shift, function] : shifted) {
      if (bias > max_unjudged_bias) break;
      if (is_bystander(*function, shift.course)) continue;
      function->has_changed = true;
      for (const auto& [at, sums] : function->cells) cells_[at].reference -= sums.weight;
      bias += std::abs(shift.after - shift.before);
    }
    return bias > 0;
  }

  // Of one replica, so that more of them, or fewer, are no change.
  void judge_reference(CostChanges& found) const {
    LevelSeries series{.usual_day_deviation = day_deviation(usual_load_deviation),
                       .min_profiles = min_profiles()};
    double all_weight = 0;
    double seen = 0;
    double expected = 0;
    double samples = 0;
    for (const ServiceCell& cell : cells_) {
      double weight = 0;
      for (const ProfileCost& profile : cell.sums->profiles)
        weight += profile.total / profile.scale;
      for (const ProfileCost& profile : cell.sums->profiles) {
        seen += std::pow((profile.total / profile.scale) -
                             (weight * history_.unit.exposure_of(profile) / cell.exposure),
                         2);
        samples += profile.samples;
      }
      const auto profiles = static_cast<double>(cell.profiles());
      expected += weight * (profiles - 1) / profiles;
      series.dispersion_freedom += profiles - 1;
      const double unchanged =
          cell.total > 0 ? weight * std::max(cell.reference, 0.0) / cell.total : 0;
      all_weight += unchanged;
      series.points.push_back({cell.period, cell.is_weekend, cell.profiles(),
                               unchanged / cell.exposure, cell.exposure});
    }
    series.dispersion = std::max(expected > 0 ? seen / expected : 0, all_weight / samples);
    const auto shift = find_shift(series);
    if (!shift || shift->chance > alpha_ / 3 ||
        std::abs(shift->after - shift->before) < min_relative_change * shift->before)
      return;
    if (!is_displaced(*shift)) {
      std::erase_if(found.changes,
                    [&](const CostChange& change) { return stood_still(change, *shift); });
      found.changes.push_back(change_of(*shift, reference_weight() / all_weight));
      return;
    }
    for (CostChange& change : found.changes) change.other_work = shift->after / shift->before;
  }

  // Whether a function kept its cost, and only seems to change because the reference did. So it is
  // with a background task when load grows.
  bool stood_still(const CostChange& change, const Shift& of_reference) const {
    std::array<double, 2> levels{};
    std::array<double, 2> exposures{};
    for (const ServiceCell& cell : cells_) {
      const double part = change.course.at(cell.period);
      if (part != 0 && part != 1) continue;
      const auto side = static_cast<size_t>(part);
      levels[side] += cell.exposure * std::lerp(of_reference.before, of_reference.after,
                                                of_reference.course.at(cell.period));
      exposures[side] += cell.exposure;
    }
    const double growth = std::log(change.after / change.before);
    const double growth_of_reference =
        std::log(levels[1] / exposures[1] * exposures[0] / levels[0]);
    return std::abs(growth + growth_of_reference) < std::abs(growth) / 3;
  }

  // Whether the reference only gave way to the changed functions, in a total that stayed the same.
  // So it is in a service that is always busy.
  bool is_displaced(const Shift& shift) const {
    std::array<double, 2> references{};
    std::array<double, 2> totals{};
    for (const ServiceCell& cell : cells_) {
      const size_t side = shift.course.at(cell.period) < 0.5 ? 0 : 1;
      references[side] += cell.reference;
      totals[side] += cell.total;
    }
    const double growth = std::log(shift.after / shift.before);
    const double growth_of_share = std::log(references[1] / totals[1] * totals[0] / references[0]);
    return std::abs(growth - growth_of_share) < std::abs(growth) / 2;
  }

  CostChange change_of(const Shift& shift, double cost_of_level) const {
    return {.service = service_,
            .course = shift.course,
            .first = period_names_[shift.course.first],
            .last = period_names_[shift.course.last],
            .before = shift.before * cost_of_level,
            .after = shift.after * cost_of_level,
            .margin = shift.margin * cost_of_level,
            .service_cost = total_ / exposure_};
  }

  const CostHistory& history_;
  std::string service_;
  std::vector<std::string> period_names_;
  double alpha_;
  std::vector<ServiceCell> cells_;  // by period
  HashSet<int64_t> days_;
  std::vector<FunctionHistory> functions_;
  double total_ = 0;
  double exposure_ = 0;
  double judged_ = 0;  // how many functions
};

// By their first days, so that commits and other names without an order have one.
std::map<std::string, ServicePeriods> order_periods(const CostHistory& history) {
  std::map<std::string, std::vector<const CellKey*>> firsts;
  for (const auto& [key, cell] : history.cells) {
    auto& of_service = firsts[key.service];
    if (of_service.empty() || of_service.back()->period != key.period) of_service.push_back(&key);
  }
  std::map<std::string, ServicePeriods> periods;
  for (auto& [service, keys] : firsts) {
    std::ranges::sort(keys, [](const CellKey* a, const CellKey* b) {
      return a->day != b->day ? a->day < b->day : is_before_in_natural_order(a->period, b->period);
    });
    for (size_t place = 0; place < keys.size(); ++place)
      periods[service][keys[place]->period] = place;
  }
  return periods;
}

}  // namespace

CostChanges find_changes(const CostHistory& history, double alpha, unsigned jobs) {
  const Pass pass("judge");
  CostChanges all{.periods = order_periods(history)};
  std::vector<std::string> services;
  services.reserve(all.periods.size());
  for (const auto& [service, periods] : all.periods) services.push_back(service);
  const auto judge_service = [&](size_t at) {
    CostChanges found;
    ServiceJudge judge(history, services[at], all.periods.at(services[at]),
                       alpha / static_cast<double>(services.size()));
    if (judge.can_judge()) {
      judge.judge(found);
    } else {
      found.unjudged.push_back(services[at]);
    }
    return found;
  };
  in_order(jobs, services.size(), judge_service, [&](CostChanges& found) {
    std::ranges::move(found.changes, std::back_inserter(all.changes));
    std::ranges::move(found.renamed, std::back_inserter(all.renamed));
    std::ranges::move(found.unjudged, std::back_inserter(all.unjudged));
  });
  std::ranges::stable_sort(all.changes, std::greater{},
                           [](const CostChange& change) { return std::abs(change.delta()); });
  std::ranges::stable_sort(all.renamed, std::greater{}, &RenamedFunction::cost);
  return all;
}

}  // namespace proflens
