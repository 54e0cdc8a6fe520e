#include "write/export_formats.h"

#include <array>

#include "query/call_costs.h"
#include "write/callgrind.h"
#include "write/chrome_trace.h"
#include "write/cwp_tables.h"
#include "write/firefox.h"
#include "write/folded.h"
#include "write/otlp.h"
#include "write/pprof.h"
#include "write/speedscope.h"

namespace proflens {
namespace {

constexpr std::array all_export_formats{
    ExportFormat{.name = "pprof",
                 .has_files = true,
                 .has_line_numbers = true,
                 .is_pprof = true,
                 .write_profile = [](Output& out, const Profile& profile,
                                     unsigned) { write_pprof(out, profile); }},
    ExportFormat{.name = "otlp",
                 .has_files = true,
                 .has_line_numbers = true,
                 .is_otlp = true,
                 .write_profile = write_otlp},
    ExportFormat{.name = "folded", .write_profile = write_folded},
    ExportFormat{.name = "speedscope", .write_profile = write_speedscope},
    ExportFormat{.name = "firefox",
                 .has_files = true,
                 .has_line_numbers = true,
                 .has_times = true,
                 .write_profile = write_firefox},
    ExportFormat{.name = "chrome",
                 .has_files = true,
                 .has_times = true,
                 .write_profile = write_chrome_trace},
    ExportFormat{.name = "callgrind",
                 .has_files = true,
                 .has_line_numbers = true,
                 .reduce = summarize_call_costs,
                 .write_flat_profile = write_callgrind},
    ExportFormat{.name = "cwp-inclusive",
                 .has_files = true,
                 .reduce = [](const Profile& profile) { return summarize_for_cwp(profile, false); },
                 .write_flat_profile = write_cwp_inclusive},
    ExportFormat{.name = "cwp-pairwise",
                 .has_files = true,
                 .reduce = [](const Profile& profile) { return summarize_for_cwp(profile, true); },
                 .write_flat_profile = write_cwp_pairwise},
    ExportFormat{.name = "llvm-sample", .write_for_compiler = write_llvm_sample},
    ExportFormat{.name = "bolt", .write_for_compiler = write_bolt},
    ExportFormat{.name = "symbol-order", .write_for_compiler = write_symbol_order},
};

}  // namespace

std::span<const ExportFormat> export_formats() { return all_export_formats; }

}  // namespace proflens
