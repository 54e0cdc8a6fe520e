#include "apps/proflens/compare/diff_outcome.h"

#include "views/diff/text/diff_verdict.h"

namespace proflens {

void tell_diff_assumptions(const Difference& difference, const DiffRequest& request,
                           Diagnostics& diagnostics) {
  for (const std::string& note : difference.notes) diagnostics.note(note);
  if (const auto& groups = request.reduction.groups) groups->warn_of_unused(diagnostics);
  double missed = 0;
  for (const NearMiss& miss : difference.near_misses) missed += miss.is_rename() ? 0 : miss.share;
  warn_of_near_misses(difference.near_misses, missed, "the weight before", diagnostics);
  if (is_prose(request.style.format)) return;
  if (!difference.has_spread && difference.total.has_margin()) {
    diagnostics.note("with one run a side, margins are sampling error: a lower bound on noise");
  }
  for (const std::string& note : diff_notes(difference, printable)) diagnostics.note(note);
  if (difference.gate && difference.gate->verdict != Verdict::passed) {
    diagnostics.note(gate_verdict(difference, in_backticks));
  }
}

int diff_exit_code(const Difference& difference) {
  if (!difference.gate || difference.gate->verdict == Verdict::passed) return exit_success;
  return difference.gate->verdict == Verdict::failed ? exit_failed_gate : exit_cannot_tell;
}

}  // namespace proflens
