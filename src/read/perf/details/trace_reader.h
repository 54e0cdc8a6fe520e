#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "perf_data/trace/tracepoint.h"
#include "read/perf/details/detail_table.h"

namespace proflens {

// As much of a tracepoint's sample as ReadOptions ask for. Empty for any other sample.
struct ReadTrace {
  std::string text;
  std::vector<std::pair<std::string, TraceValue>> fields;
};

// Works on several threads, and calls `take` for one after the other.
void read_traces(std::span<const RawDetails> all, const DetailTable::Sources& sources,
                 const std::function<void(const RawDetails&, const ReadTrace&)>& take);

// Empty for an event that is no tracepoint, or whose format the recording lacks.
std::vector<std::string> trace_field_names(const PerfHeader& header, const PerfEvent& event);

}  // namespace proflens
