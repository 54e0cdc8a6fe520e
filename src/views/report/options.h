#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/profile.h"
#include "views/report/fields.h"

namespace proflens {

enum class GraphMode : uint8_t { none, graph, fractal, flat, folded };
enum class GraphKey : uint8_t { function, address, srcline };
enum class GraphValue : uint8_t { percent, period, count };
enum class Grouping : uint8_t { as_recorded, all_events, none };

struct GraphOptions {
  GraphMode mode = GraphMode::graph;
  double threshold = 0.5;    // percent
  uint32_t print_limit = 0;  // 0 for none
  // Frames that are printed, not counting inlined ones. The text would grow with its square.
  size_t print_depth = 127;
  bool callers_first = false;
  GraphKey key = GraphKey::function;
  GraphValue value = GraphValue::percent;
};

// A sort key that is a label of the samples, such as a field of a tracepoint.
struct LabelKey {
  std::string label;
  std::string title;
  std::string event;  // if not empty, a part of the name of the events that it is for

  bool is_for(const Event& sampled) const { return sampled.name.find(event) != std::string::npos; }
  bool operator==(const LabelKey&) const = default;
};

struct ReportOptions {
  // What rows are sorted by. The keys among these fields tell rows apart.
  std::vector<ReportField> order;
  // With --hierarchy, the keys of each level.
  std::vector<std::vector<ReportField>> levels;
  std::vector<LabelKey> label_keys;  // see label_field()
  bool children = true;
  GraphOptions graph;
  Grouping grouping = Grouping::as_recorded;
  bool with_parent_only = false;
  bool relative = false;  // percentages leave out hidden samples
  bool resolved_only = false;
  bool full_paths = false;
  bool full_source_paths = false;
  bool nanoseconds = false;
  bool shows_empty_events = false;
  std::string symbol_part;  // only rows whose symbol has it are shown
  size_t sorted_event = 0;  // the one of a group that comes first in sorting
  std::string parent_pattern = "^sys_|^do_page_fault";
  size_t max_stack = SIZE_MAX;  // frames that count
  double percent_limit = 0;
  size_t max_rows = SIZE_MAX;
  IdVector<EventId, bool> has_callers;
  unsigned jobs = 1;

  bool has(ReportField field) const { return std::ranges::find(order, field) != order.end(); }
  // These two also know the names of labels.
  std::string_view title_of(ReportField field) const;
  std::string_view record_name_of(ReportField field) const;
};

struct ReportColumn {
  ReportField field{};
  size_t forced_width = 0;                // 0 to fit the contents
  std::optional<std::string> only_value;  // that a filter has left it
  bool elided = false;
};

struct ReportStyle {
  std::vector<ReportColumn> columns;
  bool overhead_is_self = false;  // the heading beside Children
  std::optional<std::string> separator;
  bool quiet = false;
  bool verbose = false;
  bool colour = false;
  bool graphs_skip_own_symbol = false;  // the rows are sorted by it, so it would only repeat
  bool has_dso_filter = false;
  std::string time_slices;  // --time, as typed
  std::string memory_keys;  // with --mem-mode, the sort keys for the heading
};

// Appends `text`, which shows `percent`, in red or green if that is large enough.
void append_coloured(std::string& line, std::string_view text, double percent, bool colour);

}  // namespace proflens
