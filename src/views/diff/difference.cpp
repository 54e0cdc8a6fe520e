#include "views/diff/difference.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/option.h"
#include "model/sample_type.h"
#include "model/short_name.h"
#include "views/diff/gate.h"
#include "views/diff/odd_runs.h"
#include "views/match/quantity.h"

namespace proflens {
namespace {

// Lighter functions come and go by chance.
constexpr double min_renamed_share = 0.005;
constexpr double max_renamed_gap = 0.25;  // between the two shares, over the old one
constexpr double max_unmoved_part = 0.1;
constexpr size_t max_advised_runs = 2000;
// Fewer tell too little of how runs vary.
constexpr size_t min_advised_runs = 5;

void check_units(const RunList& runs, Difference& result) {
  const FlatProfile& first = runs.front()->weights;
  result.sample_type = {first.sample_type.name, first.sample_type.unit};
  result.has_absolute = !result.options.normalize;
  if (result.options.same_unit || result.options.normalize) return;
  if (find_scaled_unit(first.sample_type.unit))
    result.sample_type.unit = quantity_of(first.sample_type);
  for (const ProfiledRun* run : runs) {
    const auto unlike = unlike_quantities(first.sample_type, run->weights.sample_type);
    if (!unlike) continue;
    const std::string cause = fmt::format("{} counts {} and {} counts {}", first.file, (*unlike)[0],
                                          run->weights.file, (*unlike)[1]);
    const std::string remedy = fmt::format("choose with {} or {}, or give {}", Option::event,
                                           Option::sample_index, Option::same_unit);
    if (result.options.has_gate() || result.per_work) {
      throw Error(fmt::format("{}, so absolute weights do not compare; {}, or for shares {}", cause,
                              remedy, Option::normalize));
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

void require_weight(const std::vector<ProfiledRun>& side) {
  const auto total_of = [](const ProfiledRun& run) { return run.weights.total; };
  const auto [least, most] = std::ranges::minmax_element(side, {}, total_of);
  if (total_of(*least) < 0 || total_of(*most) == 0) {
    throw Error::in_file(least->weights.file, "it has no weight to compare");
  }
}

// Takes them out of `runs`.
void leave_out_odd_runs(RunList& runs, Difference& result) {
  result.odd_runs = find_odd_runs(runs, result.runs_before, result.options);
  for (const OddRun& odd : result.odd_runs) {
    if (!odd.is_left_out) continue;
    runs[odd.index] = nullptr;
    --(odd.is_after ? result.runs_after : result.runs_before);
  }
  std::erase(runs, nullptr);
}

void describe_runs(const RunList& runs, const ChangeMeter& meter, Difference& result) {
  result.strata = meter.stratum_count();
  result.has_spread = meter.has_spread();
  std::array<double, 2> seconds{};
  for (size_t run = 0; run < runs.size(); ++run) {
    result.run_scales.push_back(meter.part_of_side(run, !result.has_absolute));
    const bool is_before = run < result.runs_before;
    seconds[is_before ? 0 : 1] +=
        runs[run]->seconds /
        static_cast<double>(is_before ? result.runs_before : result.runs_after);
  }
  if (result.has_absolute && result.options.work_is_seconds && result.options.stratum_noun.empty())
    result.unlabelled_length_ratio = seconds[1] / seconds[0];
}

void measure_missing_weight(const RunList& runs, ChangeMeter& meter, Difference& result) {
  meter.set_lost();
  result.lost = meter.means().absolute;
  for (size_t run = 0; run < runs.size(); ++run) {
    const bool is_before = run < result.runs_before;
    (is_before ? result.early_ends.before : result.early_ends.after) +=
        runs[run]->early_ends /
        static_cast<double>(is_before ? result.runs_before : result.runs_after);
  }
}

// Bonferroni's correction, weighted: of the chance of any false alarm, a third is the total's, a
// third is divided evenly among the rows and a third by their shares, which favours hot functions.
void measure_rows(RunTable& table, WeightKind kind, double alpha, ChangeMeter& meter) {
  const bool is_self = kind == WeightKind::self;
  std::vector<double> sizes;
  double rows = 0;
  double all_sizes = 0;
  for (size_t row = 0; row < table.rows.size(); ++row) {
    read_row(table, row, kind, meter);
    const Change share = meter.means().share;
    all_sizes += sizes.emplace_back(std::abs(share.before) + std::abs(share.after));
    if (sizes.back() > 0) ++rows;
  }
  for (size_t row = 0; row < table.rows.size(); ++row) {
    if (sizes[row] == 0) continue;
    read_row(table, row, kind, meter);
    const double portions = 1 + std::floor((rows * sizes[row] / all_sizes) + 1e-9);
    DiffRow& target = table.rows[row];
    (is_self ? target.self : target.inclusive) = meter.change(alpha / 3 * portions / rows);
  }
}

void measure_upper_margins(RunTable& table, const Difference& result, ChangeMeter& meter) {
  for (size_t row = 0; row < table.rows.size(); ++row) {
    read_row(table, row, result.weight, meter);
    table.rows[row].upper_margin = meter.upper_margin(result.options.alpha(), !result.has_absolute);
  }
}

// Whether the rows that grew are matched by rows that shrank, and the total is the same.
bool has_only_moved(const Difference& result) {
  if (!result.has_absolute || result.weight != WeightKind::self) return false;
  double gained = 0;
  double net = 0;
  for (const DiffRow& row : result.rows) {
    if (!result.is_significant(row)) continue;
    gained += std::max(row.self.absolute.delta(), 0.0);
    net += row.self.absolute.delta();
  }
  return gained > 0 && std::abs(net) <= max_unmoved_part * gained &&
         !result.total.is_significant() && std::ranges::none_of(result.rows, &DiffRow::fails_gate);
}

Presence presence_of(const DiffRow& row) {
  if (row.self.share.before == 0 && row.inclusive.share.before == 0) return Presence::appeared;
  if (row.self.share.after == 0 && row.inclusive.share.after == 0) return Presence::vanished;
  return Presence::both;
}

void add_near_miss(const DiffRow& old, const DiffRow& now, Difference& result) {
  result.near_misses.push_back(
      {old.name, old.file, now.name, now.file, old.of(result.weight).share.before});
  const auto place = [&](const DiffRow& row) {
    return static_cast<size_t>(&row - result.rows.data());
  };
  result.renamed.push_back({place(old), place(now)});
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
    add_near_miss(old, row, result);
  }
}

// A function that is gone, and a new one with nearly its share that has no other explanation.
void find_renames(Difference& result) {
  const auto is_explained = [&](const DiffRow& row) {
    return std::ranges::any_of(result.near_misses, [&](const NearMiss& miss) {
      return miss.name == row.name || miss.other_name == row.name;
    });
  };
  const auto share_of = [&](const DiffRow* row) {
    return std::abs(row->of(result.weight).share.delta());
  };
  std::vector<const DiffRow*> vanished;
  std::vector<const DiffRow*> appeared;
  for (const DiffRow& row : result.rows) {
    if (row.presence == Presence::both || share_of(&row) < min_renamed_share ||
        !result.is_significant(row) || is_placeholder_name(row.name) || is_explained(row)) {
      continue;
    }
    (row.presence == Presence::vanished ? vanished : appeared).push_back(&row);
  }
  for (const DiffRow* old : vanished) {
    const auto gap = [&](const DiffRow* row) {
      return std::abs(share_of(row) - share_of(old)) / share_of(old);
    };
    const auto closest = std::ranges::min_element(appeared, {}, gap);
    if (closest == appeared.end() || gap(*closest) > max_renamed_gap) continue;
    add_near_miss(*old, **closest, result);
    appeared.erase(closest);
  }
}

}  // namespace

Change Difference::missing_from_rows() const {
  if (weight == WeightKind::self) return {};
  if (!has_absolute) return early_ends;
  return {early_ends.before * total.before, early_ends.after * total.after};
}

bool Difference::is_significant(const DiffRow& row) const {
  const Change& change = judged(row);
  const Change missing = missing_from_rows();
  return row.knows(weight) && (change.least(missing).delta() > change.margin ||
                               -change.most(missing).delta() > change.margin);
}

Change Difference::judged(const RenamedRow& pair) const {
  const Change& old = judged(rows[pair.before]);
  const Change& now = judged(rows[pair.after]);
  return {old.before, now.after, std::hypot(old.margin, now.margin)};
}

std::optional<size_t> Difference::runs_to_narrow(double margin, double wanted) const {
  const size_t fewer = std::min(runs_before, runs_after);
  const double runs =
      2 / ((1 / static_cast<double>(runs_before)) + (1 / static_cast<double>(runs_after)));
  MarginCalculator margins;
  for (size_t more = std::max(fewer + 1, min_advised_runs); more <= max_advised_runs;
       more += 1 + (more / 20)) {
    if (margin * margins.narrowing(runs, static_cast<double>(more), options.alpha()) <= wanted) {
      return more - fewer;
    }
  }
  return std::nullopt;
}

bool Difference::leaves_out(size_t run) const {
  return std::ranges::any_of(
      odd_runs, [&](const OddRun& odd) { return odd.index == run && odd.is_left_out; });
}

Difference compare_runs(const std::vector<ProfiledRun>& before,
                        const std::vector<ProfiledRun>& after, const DiffOptions& options) {
  RunList runs;
  for (const auto* side : {&before, &after}) {
    require_weight(*side);
    for (const ProfiledRun& run : *side) runs.push_back(&run);
  }
  Difference result{.options = options,
                    .runs_before = before.size(),
                    .runs_after = after.size(),
                    .per_work = runs.front()->work && !options.work_is_seconds};
  choose_weight(runs, result);
  check_units(runs, result);
  const ChangeMeter all_runs(runs, before.size(), options.same_unit);
  leave_out_odd_runs(runs, result);

  const double alpha = options.alpha();
  ChangeMeter meter(runs, result.runs_before, options.same_unit);
  describe_runs(runs, meter, result);
  measure_missing_weight(runs, meter, result);
  meter.set_totals();
  result.total = meter.absolute_change(alpha / 3);
  RunTable table = join_runs(runs, options.by);
  if (result.has_self) measure_rows(table, WeightKind::self, alpha, meter);
  if (result.has_inclusive) measure_rows(table, WeightKind::inclusive, alpha, meter);
  if (table.matched_by_name > 0) {
    result.notes.push_back(fmt::format(
        "{} of the functions have no source file in some input, and match by name alone",
        table.matched_by_name));
  }
  if (const auto unknown = std::ranges::count(table.rows, false, &DiffRow::knows_inclusive)) {
    result.notes.push_back(fmt::format(
        "{} of the functions have no inclusive weight: a listing does not say how their "
        "entries or calls overlap",
        unknown));
  }
  if (options.has_gate()) result.gate = judge_gate(result, table, meter, all_runs);
  if (gates_rows(options)) measure_upper_margins(table, result, meter);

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
  if (options.by == DiffKey::function) find_renames(result);
  std::ranges::stable_sort(result.near_misses, std::greater{}, &NearMiss::share);
  if (gates_rows(options)) judge_rows(result);
  if (result.gate) judge_lengths(result);
  result.only_moved = has_only_moved(result);
  return result;
}

}  // namespace proflens
