// The tables of Plan 9's profilers. Percents are of `whole`, and are truncated, not rounded.
#pragma once

#include <span>

#include "io/output.h"
#include "views/classic/histogram_rows.h"

namespace proflens {

void write_kprof_totals(Output& out, Weight total, Weight outside);
// `machine` is null for Inferno, whose kprof knows nothing of it.
void write_kprof_base(Output& out, uint64_t base, const Plan9Machine* machine);
void write_kprof_rows(Output& out, std::span<const CountedFunction> rows, Weight whole,
                      int64_t microseconds_per_count);

void write_tprof_total(Output& out, Weight total);
void write_tprof_base(Output& out, uint64_t base);
void write_tprof_rows(Output& out, std::span<const CountedFunction> rows, Weight whole);

void write_iprofile_rows(Output& out, std::span<const CountedFunction> rows, Weight whole);

}  // namespace proflens
