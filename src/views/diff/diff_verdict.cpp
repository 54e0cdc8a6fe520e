#include "views/diff/diff_verdict.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/option.h"
#include "views/diff/diff_records.h"

namespace proflens {
namespace {

constexpr size_t odd_runs_named = 10;

std::string gate_culprits(const Difference& difference) {
  const auto rows = std::ranges::count_if(difference.rows, &DiffRow::fails_gate);
  std::string culprits = difference.gate->total_fails ? "the total" : "";
  if (rows == 0) return culprits;
  return fmt::format("{}{}{} {}{}", culprits, culprits.empty() ? "" : " and ", rows,
                     diff_key_names[static_cast<size_t>(difference.options.by)],
                     rows == 1 ? "" : "s");
}

std::string doubt_text(const Difference& difference, Doubt doubt) {
  const Change& total = difference.total;
  switch (doubt) {
    case Doubt::cut_short: return "a recording was cut short. Record it again";
    case Doubt::unended:
      return "a file's last line has no line end, so it may be cut short. If it is whole, add the "
             "line end";
    case Doubt::lost_samples:
      return "so many samples were lost that they may hide or feign a regression. Record again "
             "with a larger perf record -m, or a lower -F";
    case Doubt::early_ends:
      return fmt::format(
          "stacks ended early, so inclusive weights do not tell which rows grew. Gate by {} self, "
          "or record whole stacks",
          Option::weight);
    case Doubt::uneven_runs:
      return "the runs of one side are of two sizes, and one of those shows a regression. Record "
             "them again";
    case Doubt::lost_symbols:
      return fmt::format("a run lacks symbols that another has. Name its binaries with {} or {}",
                         Option::debug_dir, Option::symfs);
    case Doubt::unequal_work:
      return fmt::format(
          "the total after is {:.3g} times that before, so a run may have crashed. If the sides "
          "did different amounts of work, give {} and {}",
          total.after / total.before, Option::before_work, Option::after_work);
    case Doubt::high_run:
      return "the others show no regression, but a run after took far more, and the change may be "
             "why. Record it again";
    case Doubt::unknown_noise:
      return fmt::format(
          "with one run a side and no counts of samples, the noise is unknown. Give more runs, or "
          "{}",
          Option::period);
    case Doubt::too_noisy: break;
  }
  return fmt::format(
      "the total may have grown by as much as {:.2f}%, and {:g}% is allowed. Give more runs, or "
      "longer ones",
      100 * difference.gate->ceiling / total.before, 100 * *difference.options.fail_above);
}

std::string fault_text(const OddRun& run) {
  if (run.fault == RunFault::cut_short) return "was cut short";
  if (run.fault == RunFault::unended) return "has no end to its last line";
  if (run.fault == RunFault::lost_samples)
    return fmt::format("lost {:.1f}% of its samples", 100 * run.figure);
  if (run.fault == RunFault::lost_symbols) {
    return fmt::format("has lost symbols: {:.1f}% of its weight has no name", 100 * run.figure);
  }
  return fmt::format("has {:.3g} times the total that is usual on its side", run.figure);
}

}  // namespace

std::string gate_verdict(const Difference& difference) {
  const Gate& gate = *difference.gate;
  const double allowed = 100 * *difference.options.fail_above;
  if (gate.doubt) return fmt::format("Gate cannot tell: {}.", doubt_text(difference, *gate.doubt));
  if (gate.verdict == Verdict::failed) {
    return fmt::format("Gate failed: {} grew significantly by more than {:g}% of the total before.",
                       gate_culprits(difference), allowed);
  }
  return fmt::format("Gate passed: the total changed by at most {:+.2f}%{}, and {:g}% is allowed.",
                     100 * gate.ceiling / difference.total.before,
                     difference.has_spread() ? "" : " as far as sampling error goes", allowed);
}

std::string verdict_key(const Difference& difference) {
  constexpr std::array keys{"passed", "failed", "cannot_tell"};
  return keys[static_cast<size_t>(difference.gate->verdict)];
}

std::vector<std::string> diff_notes(const Difference& difference, QuoteName quote) {
  std::vector<std::string> notes;
  for (const OddRun& run : difference.odd_runs) {
    if (notes.size() == odd_runs_named) {
      notes.push_back(fmt::format("{} more runs are odd, which JSON lists.",
                                  difference.odd_runs.size() - odd_runs_named));
      break;
    }
    notes.push_back(fmt::format("Odd run {}{}: {} {}.", diff_sides[run.is_after ? 1 : 0],
                                run.is_left_out ? ", left out" : "", quote(run.file),
                                fault_text(run)));
  }
  if (const Change& ends = difference.early_ends;
      difference.has_inclusive && ends.before + ends.after > 0) {
    notes.push_back(
        fmt::format("{:.1f}% of the stacks before and {:.1f}% after ended early, so outer callers "
                    "have too little inclusive weight.",
                    100 * ends.before, 100 * ends.after));
  }
  const auto moved = std::ranges::find_if(difference.rows, &DiffRow::has_moved);
  if (moved != difference.rows.end()) {
    notes.push_back(
        fmt::format("Weight only moved to {}.{}", quote(moved->name),
                    difference.per_work || moved->presence == Presence::appeared
                        ? ""
                        : fmt::format(" If the benchmark runs for a fixed time, give {} and {}.",
                                      Option::before_work, Option::after_work)));
  }
  return notes;
}

}  // namespace proflens
