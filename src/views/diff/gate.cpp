#include "views/diff/gate.h"

#include <algorithm>
#include <cmath>

namespace proflens {
namespace {

// A side with a tenth of the other's total more likely crashed than did the same work.
constexpr double unequal_work_ratio = 10;
// That holds for the side before only if it has hardly any samples: else the gate is to fail.
constexpr double samples_of_a_crash = 10;
// A margin must be this many times within what is allowed, for four comparisons of five to pass.
constexpr double room_to_pass = 1.5;

// The sum of the rows that may have changed, up or down, which is 0 if weight only moved among
// them. It is the total without the noise of the rows that show no sign of a change.
Change net_change(const Difference& result, const RunTable& table, ChangeMeter& meter) {
  const double alpha = result.options.alpha();
  const WeightKind kind = result.has_self ? WeightKind::self : WeightKind::inclusive;
  const size_t runs = table.run_count;
  std::vector<Weight> changed(runs);
  std::vector<Weight> rest(runs);
  for (size_t row = 0; row < table.rows.size(); ++row) {
    if (kind == WeightKind::inclusive && !table.rows[row].knows_inclusive) continue;
    read_row(table, row, kind, meter);
    const Change change = meter.absolute_change(alpha);
    auto& sums =
        change.before == 0 || change.after == 0 || change.is_significant() ? changed : rest;
    table.for_each_run(
        row, [&](size_t run, const RunCell& cell) { add_weight(sums[run], cell.of(kind)); });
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
    if (run.fault == RunFault::unended) return Doubt::unended;
    if (run.fault == RunFault::lost_symbols) return Doubt::lost_symbols;
    // The losses of the runs that count are in the ceiling.
    if (run.fault == RunFault::lost_samples && run.is_after && run.is_left_out)
      return Doubt::lost_samples;
  }
  return std::nullopt;
}

// What runs with far totals leave in doubt when the others would pass. May raise the ceiling.
std::optional<Doubt> doubt_from_far_runs(const Difference& result, ChangeMeter all_runs,
                                         double allowed, double& ceiling) {
  all_runs.set_totals();
  const Change& total = result.total;
  // Those that took so much less than the runs before may be the ones that ended early.
  const bool others_shrank = -total.delta() > allowed && total.is_significant();
  std::optional<Doubt> doubt;
  for (const OddRun& run : result.odd_runs) {
    if (run.fault != RunFault::high && run.fault != RunFault::low) continue;
    // Its side's total, were all runs of its stratum like it, and like the usual one.
    const double rest = all_runs.rest_of_side(run.index);
    const double own = rest + all_runs.reading(run.index).value;
    const double usual = run.figure > 0 ? rest + ((own - rest) / run.figure) : total.after;
    const double worst_growth =
        run.is_after ? std::max(own, usual) - total.before : total.after - std::min(own, usual);
    if (!run.is_left_out && worst_growth > allowed) return Doubt::uneven_runs;
    if (run.fault != RunFault::high || !run.is_after) continue;
    if (others_shrank && worst_growth > allowed) return Doubt::uneven_runs;
    ceiling = std::max(ceiling, all_runs.ceiling(result.options.alpha()) + result.lost.after);
    if (ceiling > allowed) doubt = Doubt::high_run;
  }
  return doubt;
}

// What leaves the sides with nothing to compare, whatever the figures are.
std::optional<Doubt> doubt_of_the_sides(const Difference& result, const Reading& first_total) {
  const auto is_counted = [](const OddRun& run) { return !run.is_left_out; };
  if (const auto doubt = doubt_from_runs(result, is_counted)) return doubt;
  const Change& total = result.total;
  const bool seems_crashed = total.after * unequal_work_ratio < total.before ||
                             (total.before * unequal_work_ratio < total.after &&
                              total.before < samples_of_a_crash * first_total.step);
  if (seems_crashed && result.has_absolute) return Doubt::unequal_work;
  if (!total.has_margin()) return Doubt::unknown_noise;
  return std::nullopt;
}

// A change that is within noise is taken to be none.
std::optional<size_t> runs_to_pass(const Difference& result, const Change& change,
                                   double upper_margin, double allowed) {
  const double assumed = change.is_significant() ? change.delta() : 0;
  return result.runs_to_narrow(upper_margin, (allowed - assumed) / room_to_pass);
}

// How much a row may grow; infinite if no bound is on it.
double allowed_for_row(const Difference& result, const DiffRow& row, const Change& change) {
  const DiffOptions& options = result.options;
  const Change& share = row.of(result.weight).share;
  double allowed = options.normalize ? options.fail_above.value_or(unknown_margin) : unknown_margin;
  if (options.fail_row_above && std::max(share.before, share.after) >= options.min_share) {
    allowed = std::min(allowed, *options.fail_row_above * change.before);
  }
  return allowed;
}

void explain_high_ceiling(const Difference& result, double allowed, Gate& gate) {
  if (result.lost.before + result.lost.after > std::min(allowed, gate.ceiling - allowed)) {
    gate.doubt = Doubt::lost_samples;
    return;
  }
  gate.doubt = Doubt::too_noisy;
  gate.more_runs = runs_to_pass(result, result.total, gate.ceiling - result.total.delta(), allowed);
}

}  // namespace

void judge_rows(Difference& result) {
  Gate& gate = *result.gate;
  const Reading unknown_total{};
  if (doubt_of_the_sides(result, unknown_total) || gate.doubt == Doubt::unequal_work) return;
  std::map<size_t, RenamedRow> renamed;
  for (const RenamedRow& pair : result.renamed) renamed[pair.after] = pair;
  const Change missing = result.missing_from_rows();
  Gate of_rows{.verdict = Verdict::passed};
  double worst_excess = 0;
  for (size_t at = 0; at < result.rows.size(); ++at) {
    DiffRow& row = result.rows[at];
    if (!row.knows(result.weight)) continue;
    Change change = result.judged(row);
    double upper_margin = row.upper_margin;
    if (const auto pair = renamed.find(at); pair != renamed.end()) {
      change = result.judged(pair->second);
      upper_margin = std::hypot(upper_margin, result.rows[pair->second.before].upper_margin);
    }
    const double allowed = allowed_for_row(result, row, change);
    const double least = change.least(missing).delta();
    const double excess = change.most(missing).delta() + upper_margin - allowed;
    if (least > allowed && least > change.margin) {
      row.fails_gate = true;
      row.has_moved = false;
      of_rows.verdict = Verdict::failed;
    } else if (excess > worst_excess) {
      worst_excess = excess;
      of_rows.noisy_row = at;
      of_rows.more_runs = runs_to_pass(result, change, upper_margin, allowed);
    }
  }
  if (of_rows.verdict == Verdict::failed) {
    gate = {.verdict = Verdict::failed, .total_fails = gate.total_fails, .ceiling = gate.ceiling};
  } else if (worst_excess > 0 && gate.verdict == Verdict::passed) {
    gate.verdict = Verdict::cannot_tell;
    gate.doubt = Doubt::noisy_row;
    gate.noisy_row = of_rows.noisy_row;
    gate.more_runs = of_rows.more_runs;
  }
}

void judge_lengths(Difference& result) {
  Gate& gate = *result.gate;
  const double bound = std::min(result.options.fail_above.value_or(unknown_margin),
                                result.options.fail_row_above.value_or(unknown_margin));
  const double ratio = result.unlabelled_length_ratio;
  const bool depends = gate.verdict == Verdict::passed
                           ? ratio > 1 + bound
                           : gate.verdict == Verdict::failed && 1 / ratio > 1 + bound;
  if (!depends) return;
  gate = {.ceiling = gate.ceiling, .doubt = Doubt::unequal_lengths};
  for (DiffRow& row : result.rows) row.fails_gate = false;
}

Gate judge_gate(const Difference& result, RunTable& table, ChangeMeter& meter,
                ChangeMeter all_runs) {
  meter.set_totals();
  Gate gate{.ceiling = meter.ceiling(result.options.alpha()) + result.lost.after,
            .doubt = doubt_of_the_sides(result, meter.reading(0))};
  if (gate.doubt) return gate;
  const auto any_run = [](const OddRun&) { return true; };
  if (!result.options.fail_above || result.options.normalize) {  // only rows have bounds
    gate.doubt = doubt_from_runs(result, any_run);
    if (!gate.doubt) gate.verdict = Verdict::passed;
    return gate;
  }

  const double allowed = *result.options.fail_above * result.total.before * (1 + 1e-12);
  const auto is_too_much = [&](const Change& measured) {
    const Change change = measured.least(result.lost);
    return change.delta() > allowed && change.is_significant();
  };
  const Change missing = result.missing_from_rows();
  const auto grew = [&](const DiffRow& row) {
    return row.knows(result.weight) && is_too_much(row.of(result.weight).absolute.least(missing));
  };
  const auto may_have_grown = [&](const DiffRow& row) {
    return row.knows(result.weight) && is_too_much(row.of(result.weight).absolute.most(missing));
  };
  gate.total_fails = is_too_much(result.total);
  const bool rows_may_fail = std::ranges::any_of(table.rows, may_have_grown) &&
                             (gate.total_fails || is_too_much(net_change(result, table, meter)));
  const bool rows_fail = rows_may_fail && std::ranges::any_of(table.rows, grew);
  if (!gate.total_fails && !rows_fail) {
    gate.doubt = doubt_from_runs(result, any_run);
    if (!gate.doubt && rows_may_fail) gate.doubt = Doubt::early_ends;
    if (!gate.doubt && gate.ceiling > allowed) explain_high_ceiling(result, allowed, gate);
    if (!gate.doubt)
      gate.doubt = doubt_from_far_runs(result, std::move(all_runs), allowed, gate.ceiling);
    if (gate.doubt) return gate;
  }
  gate.verdict = gate.total_fails || rows_fail ? Verdict::failed : Verdict::passed;
  for (DiffRow& row : table.rows) (rows_fail ? row.fails_gate : row.has_moved) = grew(row);
  return gate;
}

}  // namespace proflens
