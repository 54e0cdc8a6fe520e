// pprof's two text views: the heaviest rows, and for `tree` the calls between them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "model/waits.h"
#include "views/top/top_nodes.h"

namespace proflens {

struct TopOptions {
  std::optional<TopGranularity> granularity;
  bool with_calls = false;
  bool by_cum = false;
  size_t node_count = 0;  // 0 for all
  // Rows whose inclusive weight, and calls whose weight, is under these shares are dropped.
  double node_fraction = 0.005;
  double edge_fraction = 0.001;
  unsigned jobs = 1;
  // If set, the rows that the node count leaves are those of these labels.
  const HashSet<std::string>* chosen_labels = nullptr;
};

// Of the calls that lead to a row.
enum class Inlining : uint8_t { never, partly, always };

// A call passes over rows that were dropped.
struct TopCall {
  size_t row = 0;  // the other end
  Weight weight = 0;
  bool inlined = false;
  bool is_indirect = false;  // in some stack, it passes over one
};

// The waits of one reason that one thread ended from one function.
struct TopWaker {
  WaitReason reason = WaitReason::unknown;
  std::string thread;
  std::string function;
  Weight weight = 0;
};

// A row's flat weight under --wall.
struct TopWaits {
  std::array<Weight, wait_reason_names.size()> by_reason{};
  Weight idle = 0;
  std::vector<TopWaker> wakers;  // heaviest first
};

struct TopRow {
  std::string label;
  Weight flat = 0;
  Weight flat_so_far = 0;
  Weight cum = 0;
  bool has_cum = true;
  bool is_listed = true;  // else `tree` shows it only as a caller or callee
  Inlining inlining = Inlining::never;
  std::vector<TopCall> callers;  // heaviest first
  std::vector<TopCall> callees;
  TopWaits waits;
};

struct TopView {
  SampleType sample_type;
  Weight total = 0;  // negative weights count by their size
  bool has_flat = true;
  bool has_cum = true;
  size_t light_rows = 0;  // dropped by the node fraction
  Weight light_limit = 0;
  size_t light_calls = 0;  // dropped by the edge fraction
  Weight light_call_limit = 0;
  size_t heavy_rows = 0;  // before the node count applied
  bool has_waits = false;
  Weight idle = 0;  // which counts in all figures, but not in the order of the rows
  size_t idle_threads = 0;
  std::vector<TopRow> rows;

  Weight shown() const { return rows.empty() ? 0 : rows.back().flat_so_far; }
};

TopView top_view(const Profile& profile, const TopOptions& options);
TopView top_view(const FlatProfile& flat_profile, const TopOptions& options,
                 Diagnostics& diagnostics);

}  // namespace proflens
