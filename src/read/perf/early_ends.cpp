#include "read/perf/early_ends.h"

#include <fmt/core.h>

#include <numeric>

namespace proflens {
namespace {

std::string advice_on_copy_size(uint32_t size) {
  constexpr uint32_t largest_copy = 65528;
  if (size >= largest_copy) {
    return "no copy is larger, so build with -fno-omit-frame-pointer and use --call-graph fp";
  }
  return fmt::format("use perf record --call-graph dwarf,{}", std::min(4 * size, largest_copy));
}

}  // namespace

void report_early_ends(const UnwindCounts& counts, Origin& origin, Diagnostics& diagnostics) {
  // Every recording has a few, from processes that are starting or ending.
  constexpr double least_percent = 1;
  const auto with_end = [&](StackEnd end) { return counts.by_end[index_of(end)]; };
  const uint64_t all =
      std::accumulate(counts.by_end.begin(), counts.by_end.end(), counts.other_processor);
  const uint64_t early = all - with_end(StackEnd::complete);
  const auto percent = [&](uint64_t count) {
    return percent_of(static_cast<Weight>(count), static_cast<Weight>(all));
  };
  origin.early_ends = {percent(early) < least_percent ? 0 : early, all};
  if (origin.early_ends.count == 0) return;

  std::string message = origin.file + ": " + origin.early_ends.text();
  const auto explain = [&](uint64_t count, std::string_view cause, std::string_view advice) {
    if (count > 0) message += fmt::format("\n  {:5.1f}%  {}: {}", percent(count), cause, advice);
  };
  explain(with_end(StackEnd::copy_too_small),
          fmt::format("stack copy too small ({} bytes)", counts.cut_at),
          advice_on_copy_size(counts.cut_at));
  explain(with_end(StackEnd::binary_missing), "binary missing",
          "give --symfs or --debug-dir, or let perf record cache binaries (no -N or -B)");
  explain(with_end(StackEnd::no_rules), "code with no unwind rules and no frame pointer",
          "build with -fasynchronous-unwind-tables, or have the JIT keep frame pointers");
  explain(with_end(StackEnd::unreadable), "stack unreadable",
          "usual during exec and page faults on the stack; perf record --all-user avoids those");
  explain(counts.other_processor, "registers are not those of x86-64 or AArch64",
          "use perf record --call-graph fp");
  diagnostics.warn(message);
}

}  // namespace proflens
