#pragma once

#include <string>

#include "perf_data/attribute.h"
#include "perf_data/header.h"

namespace proflens {

// ", name = value" for each field that is not 0, as in `perf report --header`.
std::string attribute_text(const Attribute& attribute, std::string_view sign = " = ");

// The text of `perf report --header-only` and of `perf report --stats`.
std::string header_text(const PerfHeader& header, bool with_topology = false);
std::string record_counts_text(const PerfHeader& header);

// The table of `perf report -T`.
std::string thread_counts_text(const PerfHeader& header);

}  // namespace proflens
