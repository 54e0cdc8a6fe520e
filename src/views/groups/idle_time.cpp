#include "views/groups/idle_time.h"

#include <algorithm>
#include <array>

namespace proflens {

// V8's name for it, and where Linux halts or polls. The work of entering idle states is not idle.
// spark/views.sql has the same list.
bool is_idle(const GroupSubject& function) {
  constexpr auto in_linux = std::to_array<std::string_view>({"acpi_idle_do_entry",
                                                             "acpi_processor_ffh_cstate_enter",
                                                             "acpi_safe_halt",
                                                             "amd_e400_idle",
                                                             "arch_cpu_idle",
                                                             "cpu_do_idle",
                                                             "cpu_idle_poll",
                                                             "cpuidle_enter_state",
                                                             "default_idle",
                                                             "default_idle_call",
                                                             "intel_idle",
                                                             "intel_idle_ibrs",
                                                             "intel_idle_irq",
                                                             "intel_idle_xstate",
                                                             "io_idle",
                                                             "mwait_idle",
                                                             "mwait_idle_with_hints",
                                                             "native_safe_halt",
                                                             "poll_idle",
                                                             "psw_idle",
                                                             "pv_native_safe_halt",
                                                             "snooze_loop",
                                                             "tdx_safe_halt",
                                                             "xen_safe_halt"});
  if (function.symbol == "(idle)") return true;
  return (function.in_kernel || function.module.empty()) &&
         std::ranges::find(in_linux, without_clone_suffixes(function.symbol)) != in_linux.end();
}

bool remove_idle_time(Profile& profile) {
  const GroupSubjects subjects(profile);
  IdVector<FunctionId, uint8_t> idle;
  for (const FunctionId id : profile.functions.ids()) {
    idle.add(is_idle(subjects.of(id)) ? 1 : 0);
  }
  if (std::ranges::count(idle, 1) == 0) return false;
  bool found = false;
  for (const RowId row : profile.rows.ids()) {
    const Stack stack = profile.stack_of(row);
    if (stack.empty() || idle[profile.frames_of(stack.front()).back().function] == 0) continue;
    found |= profile.weight_of(row) != 0;
    for (auto& weights : profile.weights) weights[row] = 0;
  }
  return found;
}

bool remove_idle_time(FlatProfile& listing) {
  // It could not be taken out of the callers' inclusive weights.
  if (listing.has_inclusive) return false;
  const GroupSubjects subjects(listing);
  const Weight total = listing.total;
  for (FlatEntry& entry : listing.entries) {
    if (!is_idle(subjects.of(entry))) continue;
    add_weight(listing.total, multiply_weight(std::exchange(entry.self, 0), -1));
  }
  return listing.total != total;
}

}  // namespace proflens
