#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command_line.h"
#include "load/loader.h"
#include "render/table.h"
#include "views/report/options.h"

namespace proflens {

enum class ColourMode : uint8_t { automatic, always, never };

// The flags of `report`, as typed. What they add up to also depends on the profile: see layout.h.
struct ReportRequest {
  std::string input;
  LoadOptions load;
  ReportOptions options;
  ReportStyle style;
  TableFormat format = TableFormat::text;
  ColourMode colour = ColourMode::automatic;

  std::optional<std::string> sort;
  std::optional<std::string> fields;
  std::optional<bool> callers_first;
  std::optional<size_t> max_stack;
  std::vector<size_t> widths;
  uint64_t time_quantum = 100'000'000;
  bool asks_for_children = false;
  bool asks_for_graph = false;
  bool asks_for_parent = false;
  bool inverted = false;
  bool hierarchy = false;
  bool show_samples = false;
  bool show_period = false;
  bool show_modes = false;
  bool header = false;
  bool header_only = false;
  bool stats = false;
  bool show_topology = false;
  bool thread_counts = false;
  bool mangled_names = false;
  bool raw_trace = false;
  bool memory_mode = false;
  bool branch_history = false;
  std::optional<bool> branch_mode;          // by default, as the recording was made
  std::string ignored_callees;              // a pattern for their callers
  std::optional<std::string> default_sort;  // in place of comm,dso,symbol
  std::string more_default_keys;            // each after a comma
};

// Both parse the command line. `mem report` gives four letters other meanings.
ReportRequest read_report_request(CommandLine& line);
ReportRequest read_mem_request(CommandLine& line);

// For the values of -g, which perf's configuration has one by one.
void parse_graph_flag(std::string_view text, ReportRequest& request);

}  // namespace proflens
