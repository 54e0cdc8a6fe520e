#include "analyze/diff/difference.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyze/diff/noise.h"
#include "analyze/diff/run_table.h"
#include "model/event_name.h"
#include "model/units.h"

namespace proflens {
namespace {

using RunList = std::vector<const ProfiledRun*>;

// What a measure counts, in words that are equal for measures that compare: times and sizes in any
// unit, and counts of one event whatever its modifiers.
std::string quantity_of(const Measure& measure) {
  if (const auto unit = find_scaled_unit(measure.unit)) {
    return unit->dimension == Dimension::time ? "nanoseconds" : "bytes";
  }
  if (measure.unit != "count") return measure.unit;
  return std::string(without_event_modifiers(unscaled_name(measure)));
}

void check_units(const RunList& runs, Difference& result) {
  const Summary& first = runs.front()->weights;
  result.measure = {first.measure.name, first.measure.unit};
  result.has_absolute = true;
  if (result.options.same_unit) return;
  const std::string quantity = quantity_of(first.measure);
  if (find_scaled_unit(first.measure.unit)) result.measure.unit = quantity;
  for (const ProfiledRun* run : runs) {
    const std::string other = quantity_of(run->weights.measure);
    if (other == quantity) continue;
    const std::string cause = fmt::format("{} counts {} and {} counts {}", first.file, quantity,
                                          run->weights.file, other);
    const std::string_view remedy = "choose with --event or --sample-index, or give --same-unit";
    if (result.options.fail_above || result.per_work) {
      throw Error(fmt::format("{}, so absolute weights do not compare; {}", cause, remedy));
    }
    result.notes.push_back(fmt::format("{}, so only shares compare; {}", cause, remedy));
    result.has_absolute = false;
    return;
  }
}

void choose_weight(const RunList& runs, Difference& result) {
  const auto lacking = [&](WeightKind kind) {
    return std::ranges::find_if(
        runs, [&](const ProfiledRun* run) { return !has_weight(run->weights, kind); });
  };
  result.has_self = lacking(WeightKind::self) == runs.end();
  result.has_inclusive = lacking(WeightKind::inclusive) == runs.end();
  result.weight =
      result.options.weight.value_or(result.has_self ? WeightKind::self : WeightKind::inclusive);
  if (const auto run = lacking(result.weight); run != runs.end()) {
    std::string cause = fmt::format("it has no {} weights", name_of(result.weight));
    if (!result.options.weight) {
      cause +=
          fmt::format(", and {} has no self weights", (*lacking(WeightKind::self))->weights.file);
    }
    throw Error::in_file((*run)->weights.file, cause);
  }
}

// Turns the weights of the runs into readings, and those into changes.
class ChangeMeter {
 public:
  ChangeMeter(const RunList& runs, const Difference& result)
      : runs_before_(result.runs_before), absolute_(runs.size()), shares_(runs.size()) {
    for (const ProfiledRun* run : runs) {
      const Summary& weights = run->weights;
      if (weights.total <= 0) throw Error::in_file(weights.file, "it has no weight to compare");
      const auto unit = find_scaled_unit(weights.measure.unit);
      const double decimal_scale = std::pow(10.0, weights.measure.decimals);
      const auto total = static_cast<double>(weights.total);
      // Listings that count samples may have taken them at different rates.
      const double rate = static_cast<double>(std::max<int64_t>(weights.period, 1)) /
                          static_cast<double>(std::max<int64_t>(runs.front()->weights.period, 1));
      const bool is_counted = run->samples && run->samples->total > 0;
      scales_.push_back({.factor = (unit && !result.options.same_unit ? unit->factor : 1) * rate /
                                   decimal_scale / run->work.value_or(1),
                         .total = total,
                         .period = is_counted ? total / static_cast<double>(run->samples->total)
                                              : run->period * decimal_scale});
    }
  }

  void set(size_t run, Weight weight, Weight samples) {
    const RunScale& scale = scales_[run];
    const auto value = static_cast<double>(weight);
    const double period =
        samples > 0 ? std::abs(value) / static_cast<double>(samples) : scale.period;
    const double share = value / scale.total;
    absolute_[run] = {value * scale.factor, period * scale.factor};
    // A share's samples are binomial: it cannot vary without the rest.
    shares_[run] = {share, period / scale.total * std::clamp(1 - share, 0.0, 1.0)};
  }

  WeightChange means() const { return {means_of(absolute_), means_of(shares_)}; }
  WeightChange change(double alpha) {
    WeightChange change = means();
    change.absolute.margin = margin_of(absolute_, alpha);
    change.share.margin = margin_of(shares_, alpha);
    return change;
  }

 private:
  struct RunScale {
    double factor;
    double total;
    double period;  // on average
  };

  Change means_of(std::span<const Reading> readings) const {
    return {mean_of(readings.first(runs_before_)), mean_of(readings.subspan(runs_before_))};
  }
  double margin_of(std::span<const Reading> readings, double alpha) {
    return margins_.margin(readings.first(runs_before_), readings.subspan(runs_before_), alpha);
  }

  size_t runs_before_;
  std::vector<RunScale> scales_;
  std::vector<Reading> absolute_;
  std::vector<Reading> shares_;
  MarginCalculator margins_;
};

// Bonferroni's correction, weighted: of the chance of any false alarm, a third is the total's, a
// third is divided evenly among the rows and a third by their shares, which favours hot functions.
void measure_rows(RunTable& table, WeightKind kind, double alpha, ChangeMeter& meter) {
  const bool is_self = kind == WeightKind::self;
  const auto read_row = [&](size_t row) {
    for (size_t run = 0; run < table.cells.size(); ++run) {
      const RunCell& cell = table.cells[run][row];
      meter.set(run, is_self ? cell.self : cell.inclusive,
                is_self ? cell.self_samples : cell.inclusive_samples);
    }
  };
  std::vector<double> sizes;
  double rows = 0;
  double all_sizes = 0;
  for (size_t row = 0; row < table.rows.size(); ++row) {
    read_row(row);
    const Change share = meter.means().share;
    all_sizes += sizes.emplace_back(std::abs(share.before) + std::abs(share.after));
    if (sizes.back() > 0) ++rows;
  }
  for (size_t row = 0; row < table.rows.size(); ++row) {
    if (sizes[row] == 0) continue;
    read_row(row);
    const double portions = 1 + std::floor((rows * sizes[row] / all_sizes) + 1e-9);
    DiffRow& target = table.rows[row];
    (is_self ? target.self : target.inclusive) = meter.change(alpha / 3 * portions / rows);
  }
}

Presence presence_of(const DiffRow& row) {
  if (row.self.share.before == 0 && row.inclusive.share.before == 0) return Presence::appeared;
  if (row.self.share.after == 0 && row.inclusive.share.after == 0) return Presence::vanished;
  return Presence::both;
}

void find_near_misses(Difference& result) {
  NearMissIndex vanished;
  for (size_t at = 0; at < result.rows.size(); ++at) {
    const DiffRow& row = result.rows[at];
    if (row.presence == Presence::vanished) vanished.add(at, row.name, row.file);
  }
  HashSet<size_t> taken;
  for (const DiffRow& row : result.rows) {
    if (row.presence != Presence::appeared) continue;
    const auto closest = vanished.closest(row.name, row.file);
    if (!closest) continue;
    const DiffRow& old = result.rows[*closest];
    if ((old.name == row.name && old.file == row.file) || !taken.insert(*closest).second) continue;
    result.near_misses.push_back(
        {old.name, old.file, row.name, row.file, old.of(result.weight).share.before});
  }
  std::ranges::stable_sort(result.near_misses, std::greater{}, &NearMiss::share);
}

void apply_gate(Difference& result) {
  const double allowed = *result.options.fail_above * result.total.before;
  const auto fails = [&](const Change& change) {
    return change.delta() > allowed * (1 + 1e-12) && change.is_significant();
  };
  result.total_fails_gate = fails(result.total);
  for (DiffRow& row : result.rows) row.fails_gate = fails(row.of(result.weight).absolute);
}

}  // namespace

bool Difference::fails_gate() const {
  return total_fails_gate || std::ranges::any_of(rows, &DiffRow::fails_gate);
}

Difference compare_runs(const std::vector<ProfiledRun>& before,
                        const std::vector<ProfiledRun>& after, const DiffOptions& options) {
  RunList runs;
  for (const auto* side : {&before, &after}) {
    for (const ProfiledRun& run : *side) runs.push_back(&run);
  }
  Difference result{.options = options,
                    .runs_before = before.size(),
                    .runs_after = after.size(),
                    .per_work = runs.front()->work.has_value()};
  choose_weight(runs, result);
  check_units(runs, result);

  const double alpha = 1 - options.confidence;
  ChangeMeter meter(runs, result);
  for (size_t run = 0; run < runs.size(); ++run) meter.set(run, runs[run]->weights.total, 0);
  result.total = meter.change(alpha / 3).absolute;
  RunTable table = join_runs(runs, options.by);
  if (result.has_self) measure_rows(table, WeightKind::self, alpha, meter);
  if (result.has_inclusive) measure_rows(table, WeightKind::inclusive, alpha, meter);
  if (table.matched_by_name > 0) {
    result.notes.push_back(fmt::format(
        "{} of the functions have no source file in some input, and match by name alone",
        table.matched_by_name));
  }

  result.rows = std::move(table.rows);
  std::erase_if(result.rows, [](const DiffRow& row) {
    return row.self.share.before == 0 && row.self.share.after == 0 &&
           row.inclusive.share.before == 0 && row.inclusive.share.after == 0;
  });
  for (DiffRow& row : result.rows) row.presence = presence_of(row);
  const auto size_of = [&](const WeightChange& change) {
    return -std::abs((result.has_absolute ? change.absolute : change.share).delta());
  };
  std::ranges::sort(result.rows, {}, [&](const DiffRow& row) {
    return std::tuple(size_of(row.of(result.weight)), size_of(row.inclusive),
                      -row.of(result.weight).share.before, std::string_view(row.name),
                      std::string_view(row.file), row.line);
  });
  if (options.by == DiffKey::function || options.by == DiffKey::line) find_near_misses(result);
  if (options.fail_above) apply_gate(result);
  return result;
}

}  // namespace proflens
