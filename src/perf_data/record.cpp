#include "perf_data/record.h"

#include "base/text.h"

namespace proflens {

std::string_view record_type_name(RecordType type) {
  static const auto kernel_types = split(
      " MMAP LOST COMM EXIT THROTTLE UNTHROTTLE FORK READ SAMPLE MMAP2 AUX ITRACE_START "
      "LOST_SAMPLES SWITCH SWITCH_CPU_WIDE NAMESPACES KSYMBOL BPF_EVENT CGROUP TEXT_POKE "
      "AUX_OUTPUT_HW_ID CALLCHAIN_DEFERRED",
      ' ');
  static const auto tool_types = split(
      "ATTR EVENT_TYPE TRACING_DATA BUILD_ID FINISHED_ROUND ID_INDEX AUXTRACE_INFO AUXTRACE "
      "AUXTRACE_ERROR THREAD_MAP CPU_MAP STAT_CONFIG STAT STAT_ROUND EVENT_UPDATE TIME_CONV "
      "FEATURE COMPRESSED FINISHED_INIT COMPRESSED2 BPF_METADATA SCHEDSTAT_CPU SCHEDSTAT_DOMAIN",
      ' ');
  if (index_of(type) < kernel_types.size()) return kernel_types[index_of(type)];
  const size_t tool_index = index_of(type) - index_of(RecordType::attribute);
  return tool_index < tool_types.size() ? tool_types[tool_index] : "";
}

}  // namespace proflens
