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
};

// Parses the command line.
ReportRequest read_report_request(CommandLine& line);

}  // namespace proflens
