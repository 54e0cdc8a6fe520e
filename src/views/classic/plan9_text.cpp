#include "views/classic/plan9_text.h"

#include "base/text.h"

namespace proflens {
namespace {

std::string truncated_percent(Weight count, Weight whole) {
  const auto tenths = static_cast<int64_t>(__int128_t{count} * 1000 / whole);
  return fmt::format("{:3}.{}", tenths / 10, tenths % 10);
}

}  // namespace

void write_kprof_totals(Output& out, Weight total, Weight outside) {
  out.print("total: {}\tin kernel text: {}\toutside kernel text: {}\n", total, total - outside,
            outside);
}

void write_kprof_base(Output& out, uint64_t base, const Plan9Machine* machine) {
  if (machine == nullptr) {
    out.print("KTZERO {:08x}\n", base);
    return;
  }
  if (machine->kernel_base != base) {
    out.print("warning: kbase {:08x} != tbase {:08x}\n", machine->kernel_base, base);
  }
  out.print("KTZERO {:08x} PGSIZE {}Kb\n", base, machine->page_size / 1024);
}

void write_kprof_rows(Output& out, std::span<const CountedFunction> rows, Weight whole,
                      int64_t microseconds_per_count) {
  out.write("ms\t  %\tsym\n");
  for (const CountedFunction& row : rows) {
    out.print("{}\t{}\t{}\n", multiply_weight(row.count, microseconds_per_count) / 1000,
              truncated_percent(row.count, whole), printable(row.name));
  }
}

void write_tprof_total(Output& out, Weight total) { out.print("total: {}\n", total); }

void write_tprof_base(Output& out, uint64_t base) { out.print("TEXT {:08x}\n", base); }

void write_tprof_rows(Output& out, std::span<const CountedFunction> rows, Weight whole) {
  out.write("    ms      %   sym\n");
  for (const CountedFunction& row : rows) {
    out.print("{:6}\t{}\t{}\n", row.count, truncated_percent(row.count, whole),
              printable(row.name));
  }
}

void write_iprofile_rows(Output& out, std::span<const CountedFunction> rows, Weight whole) {
  out.write("  cycles     % symbol          file\n");
  for (const CountedFunction& row : rows) {
    out.print("{:8} {} {:<15} {}\n", row.count, truncated_percent(row.count, whole),
              printable(row.name), printable(row.place));
  }
}

}  // namespace proflens
