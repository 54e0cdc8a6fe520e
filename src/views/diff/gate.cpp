#include "views/diff/gate.h"

#include <algorithm>

namespace proflens {
namespace {

// A side with a tenth of the other's total more likely crashed than did the same work.
constexpr double unequal_work_ratio = 10;
// That holds for the side before only if it has hardly any samples: else the gate is to fail.
constexpr double samples_of_a_crash = 10;

// The sum of the rows that may have changed, up or down, which is 0 if weight only moved among
// them. It is the total without the noise of the rows that show no sign of a change.
Change net_change(const Difference& result, const RunTable& table, ChangeMeter& meter) {
  const double alpha = 1 - result.options.confidence;
  const WeightKind kind = result.has_self ? WeightKind::self : WeightKind::inclusive;
  const size_t runs = table.cells.size();
  std::vector<Weight> changed(runs);
  std::vector<Weight> rest(runs);
  for (size_t row = 0; row < table.rows.size(); ++row) {
    if (kind == WeightKind::inclusive && !table.rows[row].knows_inclusive) continue;
    read_row(table, row, kind, meter);
    const Change change = meter.absolute_change(alpha);
    auto& sums =
        change.before == 0 || change.after == 0 || change.is_significant() ? changed : rest;
    for (size_t run = 0; run < runs; ++run) add_weight(sums[run], table.cells[run][row].of(kind));
  }
  // Weight may also have come from many rows, a little from each.
  for (size_t run = 0; run < runs; ++run) meter.set(run, rest[run], 0);
  const bool rest_changed = meter.absolute_change(alpha).is_significant();
  for (size_t run = 0; run < runs; ++run) {
    if (rest_changed) add_weight(changed[run], rest[run]);
    meter.set(run, changed[run], 0);
  }
  return meter.absolute_change(alpha / 3);
}

template <class Predicate>
std::optional<Doubt> doubt_from_runs(const Difference& result, const Predicate& counts) {
  for (const OddRun& run : result.odd_runs) {
    if (!counts(run)) continue;
    if (run.fault == RunFault::cut_short) return Doubt::cut_short;
    if (run.fault == RunFault::lost_symbols) return Doubt::lost_symbols;
  }
  return std::nullopt;
}

bool has_high_run_after(const Difference& result) {
  return std::ranges::any_of(result.odd_runs, [](const OddRun& run) {
    return run.fault == RunFault::high && run.is_after;
  });
}

// What leaves the sides with nothing to compare, whatever the figures are.
std::optional<Doubt> doubt_of_the_sides(const Difference& result, const Reading& first_total) {
  const auto is_counted = [](const OddRun& run) { return !run.is_left_out; };
  if (const auto doubt = doubt_from_runs(result, is_counted)) return doubt;
  const Change& total = result.total;
  if (total.after * unequal_work_ratio < total.before ||
      (total.before * unequal_work_ratio < total.after &&
       total.before < samples_of_a_crash * first_total.step)) {
    return Doubt::unequal_work;
  }
  if (!total.has_margin()) return Doubt::unknown_noise;
  return std::nullopt;
}

}  // namespace

Gate judge_gate(const Difference& result, RunTable& table, ChangeMeter& meter,
                ChangeMeter all_runs) {
  meter.set_totals();
  Gate gate{.ceiling = meter.ceiling(1 - result.options.confidence),
            .doubt = doubt_of_the_sides(result, meter.readings().front())};
  if (gate.doubt) return gate;

  const double allowed = *result.options.fail_above * result.total.before * (1 + 1e-12);
  const auto is_too_much = [&](const Change& change) {
    return change.delta() > allowed && change.is_significant();
  };
  const auto grew = [&](const DiffRow& row) {
    return row.knows(result.weight) && is_too_much(row.of(result.weight).absolute);
  };
  gate.total_fails = is_too_much(result.total);
  const bool rows_fail = std::ranges::any_of(table.rows, grew) &&
                         (gate.total_fails || is_too_much(net_change(result, table, meter)));
  if (!gate.total_fails && !rows_fail) {
    gate.doubt = doubt_from_runs(result, [](const OddRun&) { return true; });
    if (!gate.doubt && gate.ceiling > allowed) gate.doubt = Doubt::too_noisy;
    if (!gate.doubt && has_high_run_after(result)) {
      all_runs.set_totals();
      gate.ceiling = std::max(gate.ceiling, all_runs.ceiling(1 - result.options.confidence));
      if (gate.ceiling > allowed) gate.doubt = Doubt::high_run;
    }
    if (gate.doubt) return gate;
  }
  gate.verdict = gate.total_fails || rows_fail ? Verdict::failed : Verdict::passed;
  for (DiffRow& row : table.rows) (rows_fail ? row.fails_gate : row.has_moved) = grew(row);
  return gate;
}

}  // namespace proflens
