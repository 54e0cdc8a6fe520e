#pragma once

#include <string>

#include "cli/command_line.h"
#include "load/loader.h"
#include "render/prose.h"
#include "render/table.h"

namespace proflens {

// For how many rows are shown. pprof's word is the first.
inline constexpr const char* row_limit_flags = "-n,--nodecount,--limit";

// Standard input if that is a pipe, else perf.data. As for perf, so that
// `perf record -o - | proflens report` cannot show an older recording.
std::string default_input();

// One input: a positional file or -i FILE, else the default.
void add_input_flags(CommandLine& line, std::string& path);
// The same for any number of them.
void add_many_input_flags(CommandLine& line, std::vector<std::string>& paths);
// How inputs are read and filtered, and where their symbols are: --jobs, --focus, --symfs.
void add_load_flags(CommandLine& line, LoadOptions& options);
// The part of those that is about files, for a command that takes a profile as it is.
void add_reading_flags(CommandLine& line, LoadOptions& options);
void add_confidence_flag(CommandLine& line, double& confidence, const std::string& help);
void add_charge_callers_flag(CommandLine& line, bool& charges_callers);
void add_jobs_flag(CommandLine& line, unsigned& jobs);
void add_text_base_flag(CommandLine& line, const std::string& name, std::optional<uint64_t>& base);
void add_format_flag(CommandLine& line, TableFormat& format);
void add_format_flag(CommandLine& line, ReportFormat& format);

// The part of add_load_flags() that chooses what is counted and which samples.
void add_filter_flags(CommandLine& line, LoadOptions& options);

// The value of --comms, --dsos or --symbols.
CommandLine::Handler add_names(std::vector<std::string>& target);
// --where, --since and --until. A prefix such as "before-" goes in front of each name.
void add_store_flags(CommandLine& line, StoreSelection& selection, const std::string& prefix = "");

// Each label or time that `own` speaks of replaces what `selection` says of it.
void override_selection(StoreSelection& selection, const StoreSelection& own);

}  // namespace proflens
