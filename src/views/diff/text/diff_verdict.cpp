#include "views/diff/text/diff_verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/option.h"
#include "model/function_label.h"
#include "views/diff/text/diff_records.h"
#include "views/diff/text/findings.h"

namespace proflens {
namespace {

constexpr size_t odd_runs_named = 5;
constexpr double length_change_told = 0.05;

constexpr ptrdiff_t verdict_name_room = 60;

std::string gate_culprits(const Difference& difference) {
  const auto rows = std::ranges::count_if(difference.rows, &DiffRow::fails_gate);
  std::vector<std::string> culprits;
  if (difference.gate->total_fails) culprits.emplace_back("the total");
  if (rows > 0) culprits.push_back(count_of(rows, row_noun(difference)));
  return listed_in_words(culprits);
}

// "2% of the total before, or 10% of itself".
std::string gate_bounds(const DiffOptions& options) {
  std::vector<std::string> bounds;
  if (options.fail_above) {
    bounds.push_back(fmt::format("{:g}{}", 100 * *options.fail_above,
                                 options.normalize ? " points of share" : "% of the total before"));
  }
  if (options.fail_row_above) {
    bounds.push_back(fmt::format("{:g}% of its own weight", 100 * *options.fail_row_above));
  }
  return fmt::to_string(fmt::join(bounds, ", or "));
}

std::string advice_on_runs(const Gate& gate) {
  if (!gate.more_runs)
    return "Thousands of such runs would not tell: allow more, or make them longer";
  return fmt::format("About {} a side should tell", count_of(*gate.more_runs, "more run"));
}

std::string lengths_text(const Difference& difference) {
  return fmt::format(
      "the profiles after are {:.3g} times as long, which counts only if each is a whole run of a "
      "program. If so, give {} 1 {} 1; if not, give them the label `service`",
      difference.unlabelled_length_ratio, Option::before_work, Option::after_work);
}

std::string doubt_text(const Difference& difference, Doubt doubt, QuoteName quote) {
  const Gate& gate = *difference.gate;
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
          "did different amounts of work, give {} and {}, or compare shares with {}",
          total.after / total.before, Option::before_work, Option::after_work, Option::normalize);
    case Doubt::unequal_lengths: return lengths_text(difference);
    case Doubt::high_run:
      return "the others show no regression, but a run after took far more, and the change may be "
             "why. Record it again";
    case Doubt::unknown_noise:
      return fmt::format(
          "with one run a side and no counts of samples, the noise is unknown. Give 4 more runs a "
          "side, or {}",
          Option::period);
    case Doubt::noisy_row:
      return fmt::format(
          "{} may have grown by more than {}. {}",
          quote(name_within(difference.rows[gate.noisy_row].name, verdict_name_room)),
          gate_bounds(difference.options), advice_on_runs(gate));
    case Doubt::failed_runs:
      return "the runs that worked pass, but the program after failed more often";
    case Doubt::too_noisy: break;
  }
  return fmt::format("the total may have grown by as much as {:.2f}%, and {:g}% is allowed. {}",
                     100 * gate.ceiling / total.before, 100 * *difference.options.fail_above,
                     advice_on_runs(gate));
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

std::string gate_reason(const Difference& difference, QuoteName quote) {
  const Gate& gate = *difference.gate;
  const DiffOptions& options = difference.options;
  if (gate.doubt) return doubt_text(difference, *gate.doubt, quote);
  if (gate.verdict == Verdict::failed) {
    return fmt::format("{} grew significantly by more than {}", gate_culprits(difference),
                       gate_bounds(options));
  }
  if (!options.fail_above || options.normalize) {
    return fmt::format("no {} grew by more than {}", row_noun(difference), gate_bounds(options));
  }
  return fmt::format("the total changed by at most {:+.2f}%{}, and {:g}% is allowed",
                     100 * gate.ceiling / difference.total.before,
                     difference.has_spread ? "" : " as far as sampling error goes",
                     100 * *options.fail_above);
}

std::string gate_verdict(const Difference& difference, QuoteName quote) {
  constexpr std::array words{"passed", "failed", "cannot tell"};
  return fmt::format("Gate {}: {}.", words[static_cast<size_t>(difference.gate->verdict)],
                     gate_reason(difference, quote));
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
  if (const auto [before, after] = difference.failed_runs; before + after > 0) {
    notes.push_back(fmt::format("Failed, and run again: {} before and {} after.",
                                count_of(before, "run"), after));
  }
  if (const Change& ends = difference.early_ends;
      difference.has_inclusive && ends.before + ends.after > 0) {
    notes.push_back(
        fmt::format("{:.1f}% of the stacks before and {:.1f}% after ended early, so outer callers "
                    "have too little inclusive weight.",
                    100 * ends.before, 100 * ends.after));
  }
  const auto grew_in_place = [&](const DiffRow& row) {
    return row.presence == Presence::both &&
           (row.has_moved || (difference.only_moved && difference.is_significant(row)));
  };
  const bool gate_tells = difference.gate && difference.gate->doubt == Doubt::unequal_lengths;
  if (std::abs(difference.unlabelled_length_ratio - 1) > length_change_told && !gate_tells)
    notes.push_back(fmt::format("Note that {}.", lengths_text(difference)));
  if (difference.per().empty() && std::ranges::any_of(difference.rows, grew_in_place)) {
    notes.push_back(
        fmt::format("Weight moves like this in a benchmark that runs for a fixed time. For one, "
                    "give {} and {}.",
                    Option::before_work, Option::after_work));
  }
  return notes;
}

}  // namespace proflens
