#include "perf_data/header_text.h"

#include <fmt/chrono.h>
#include <fmt/core.h>
#include <fmt/format.h>

#include "base/text.h"
#include "perf_data/header_lines.h"
#include "perf_data/record.h"

namespace proflens {
namespace {

// `names` has one word a bit.
std::string bit_names(uint64_t bits, std::string_view names) {
  std::string text;
  for (const std::string_view name : split(names, ' ')) {
    if ((bits & 1) != 0) text.append(text.empty() ? "" : "|").append(name);
    bits >>= 1;
  }
  return text;
}

std::string flags_text(uint64_t flags, std::string_view sign) {
  std::string text;
  for (const std::string_view name : split(
           "disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle "
           "mmap comm freq inherit_stat enable_on_exec task watermark precise_ip mmap_data "
           "sample_id_all exclude_host exclude_guest exclude_callchain_kernel "
           "exclude_callchain_user mmap2 comm_exec use_clockid context_switch write_backward "
           "namespaces ksymbol bpf_event aux_output cgroup text_poke build_id inherit_thread "
           "remove_on_exec sigtrap",
           ' ')) {
    const int width = name == "precise_ip" ? 2 : 1;
    if (const uint64_t value = flags % (uint64_t{1} << width))
      text += fmt::format(", {}{}{}", name, sign, value);
    flags >>= width;
  }
  return text;
}

std::string_view feature_name(Feature feature) {
  static const auto names = split(
      " TRACING_DATA BUILD_ID HOSTNAME OSRELEASE VERSION ARCH NRCPUS CPUDESC CPUID TOTAL_MEM "
      "CMDLINE EVENT_DESC CPU_TOPOLOGY NUMA_TOPOLOGY BRANCH_STACK PMU_MAPPINGS GROUP_DESC AUXTRACE "
      "STAT CACHE SAMPLE_TIME MEM_TOPOLOGY CLOCKID DIR_FORMAT BPF_PROG_INFO BPF_BTF COMPRESSED "
      "CPU_PMU_CAPS CLOCK_DATA HYBRID_TOPOLOGY PMU_CAPS",
      ' ');
  return names[index_of(feature)];
}

std::tm local_time_of(uint64_t seconds) {
  return fmt::localtime(static_cast<std::time_t>(std::min<uint64_t>(seconds, UINT32_MAX)));
}

// A count, then that many items.
template <class ReadItem>
std::string read_joined(Cursor& bytes, std::string_view separator, ReadItem read_item) {
  std::string text;
  for (uint32_t left = bytes.u32(); left > 0; --left) {
    text += read_item();
    if (left > 1) text += separator;
  }
  return text;
}

std::string read_capabilities(Cursor& bytes) {
  return read_joined(bytes, ", ", [&] {
    const std::string_view name = read_perf_string(bytes);
    return fmt::format("{}={}", name, read_perf_string(bytes));
  });
}

void add_event_lines(const PerfHeader& header, HeaderLines& lines) {
  for (const PerfEvent& event : header.events) {
    const std::string ids = fmt::format(", id = {{ {} }}", fmt::join(event.counter_ids, ", "));
    lines.add("event : name = {}, {}{}", event.name, event.counter_ids.empty() ? "" : ids,
              attribute_text(event.attribute));
  }
}

void add_group_lines(const PerfHeader& header, HeaderLines& lines) {
  std::map<EventId, std::vector<std::string_view>> groups;
  for (const PerfEvent& event : header.events) groups[event.group_leader].push_back(event.name);
  for (const auto& [leader, names] : groups) {
    if (leader == no_id<EventId> || names.size() < 2) continue;
    lines.add("group: {}{{{}}}", header.events[index_of(leader)].group_name, fmt::join(names, ","));
  }
}

void add_time_lines(Cursor bytes, HeaderLines& lines) {
  const uint64_t first = bytes.u64();
  const uint64_t last = bytes.u64();
  lines.add("time of first sample : {}.{:06}", first / 1'000'000'000, first / 1000 % 1'000'000);
  lines.add("time of last sample : {}.{:06}", last / 1'000'000'000, last / 1000 % 1'000'000);
  lines.add("sample duration : {:10.3f} ms", static_cast<double>(last - first) / 1e6);
}

void add_clock_lines(Cursor bytes, HeaderLines& lines) {
  const std::map<uint32_t, std::string_view> names{
      {0, "realtime"}, {1, "monotonic"}, {4, "monotonic_raw"}, {7, "boottime"}, {11, "tai"}};
  bytes.skip(4);  // its version
  const uint32_t id = bytes.u32();
  const std::string_view name = names.contains(id) ? names.at(id) : "(not found)";
  const uint64_t wall = bytes.u64();
  const uint64_t clock = bytes.u64();
  const uint64_t microseconds = wall / 1000 % 1'000'000;
  lines.add("clockid: {} ({})", name, id);
  lines.add("reference time: {:%F %T}.{:06} = {}.{:06} (TOD) = {}.{:09} ({})",
            local_time_of(wall / 1'000'000'000), microseconds, wall / 1'000'000'000, microseconds,
            clock / 1'000'000'000, clock % 1'000'000'000, name);
}

void add_feature_lines(const PerfHeader& header, Feature feature, Cursor bytes, bool with_topology,
                       HeaderLines& lines) {
  using enum Feature;
  const auto text = [&] { return header.feature_text(feature); };
  switch (feature) {
    case host_name: return lines.add("hostname : {}", text());
    case os_release: return lines.add("os release : {}", text());
    case perf_version: return lines.add("perf version : {}", text());
    case architecture: return lines.add("arch : {}", text());
    case cpu_description: return lines.add("cpudesc : {}", text());
    case cpu_id: return lines.add("cpuid : {}", text());
    case total_memory: return lines.add("total memory : {} kB", bytes.u64());
    case cpu_counts: {
      const uint32_t available = bytes.u32();
      lines.add("nrcpus online : {}", bytes.u32());
      return lines.add("nrcpus avail : {}", available);
    }
    case command_line:
      return lines.add("cmdline : {}", read_joined(bytes, "", [&] {
                         return fmt::format("{} ",
                                            fmt::join(split(read_perf_string(bytes), '\''), "\\'"));
                       }));
    case event_names: return add_event_lines(header, lines);
    case groups: return add_group_lines(header, lines);
    case branch_stack: return lines.add("contains samples with branch stack");
    case auxtrace: return lines.add("contains AUX area data (e.g. instruction trace)");
    case stat: return lines.add("contains stat data");
    case pmu_mappings: {
      const std::string list = read_joined(bytes, ", ", [&] {
        const uint32_t type = bytes.u32();
        return fmt::format("{} = {}", read_perf_string(bytes), type);
      });
      return lines.add("pmu mappings: {}", list.empty() ? "not available" : list);
    }
    case sample_time: return add_time_lines(bytes, lines);
    case clock_id: return lines.add("clockid frequency: {} MHz", bytes.u64() * 1000);
    case clock_data: return add_clock_lines(bytes, lines);
    case directory: return lines.add("directory data version : {}", bytes.u64());
    case compression: {
      bytes.skip(8);  // its version, and the one kind there is
      const uint32_t level = bytes.u32();
      return lines.add("compressed : Zstd, level = {}, ratio = {}", level, bytes.u32());
    }
    case cpu_capabilities: {
      const std::string list = read_capabilities(bytes);
      return lines.add("cpu pmu capabilities: {}", list.empty() ? "not available" : list);
    }
    case pmu_capabilities:
      for (uint32_t left = bytes.u32(); left > 0; --left) {
        const std::string list = read_capabilities(bytes);
        lines.add("{} pmu capabilities: {}", read_perf_string(bytes), list);
      }
      return;
    case cpu_topology:
    case numa_topology:
    case cache:
    case memory_topology:
    case hybrid_topology:
      if (with_topology) return add_topology_lines(header, feature, bytes, lines);
      return lines.add("{} info available, use -I to display", feature_name(feature));
    default: return;
  }
}

}  // namespace

std::string attribute_text(const Attribute& attribute, std::string_view sign) {
  std::string text;
  const auto number = [&](std::string_view name, auto value) {
    if (value != 0) text += fmt::format(", {}{}{}", name, sign, value);
  };
  const auto hex = [&](std::string_view name, uint64_t value) {
    if (value != 0) text += fmt::format(", {}{}{:#x}", name, sign, value);
  };
  const auto bits = [&](std::string_view name, uint64_t value, std::string_view names) {
    if (value != 0) text += fmt::format(", {}{}{}", name, sign, bit_names(value, names));
  };
  number("type", attribute.type);
  number("size", attribute.size);
  hex("config", attribute.config);
  number("{ sample_period, sample_freq }", attribute.period);
  bits("sample_type", attribute.sample_type,
       "IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER "
       "STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP "
       "DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT");
  bits("read_format", attribute.read_format, "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST");
  text += flags_text(attribute.flags, sign);
  number("{ wakeup_events, wakeup_watermark }", attribute.wakeup);
  number("bp_type", attribute.breakpoint_type);
  hex("{ bp_addr, config1 }", attribute.config1);
  hex("{ bp_len, config2 }", attribute.config2);
  bits("branch_sample_type", attribute.branch_sample_type,
       "USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK "
       "IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS");
  hex("sample_regs_user", attribute.user_register_mask);
  number("sample_stack_user", attribute.user_stack_size);
  number("clockid", static_cast<int32_t>(attribute.clock_id));
  hex("sample_regs_intr", attribute.interrupt_register_mask);
  number("aux_watermark", attribute.aux_watermark);
  number("sample_max_stack", attribute.max_stack);
  number("aux_sample_size", attribute.aux_sample_size);
  number("sig_data", attribute.signal_data);
  return text;
}

std::string header_text(const PerfHeader& header, bool with_topology) {
  constexpr std::string_view ending = "# ========\n#\n";
  HeaderLines lines;
  lines.add("========");
  lines.add("captured on    : {:%a %b %e %T %Y}", local_time_of(header.modified_seconds));
  lines.add("header version : 1");
  lines.add("data offset    : {}", header.data_offset);
  lines.add("data size      : {}", header.data_size);
  lines.add("feat offset    : {}", header.data_offset + header.data_size);
  if (header.is_pipe) lines.text += ending;
  std::string missing;
  for (size_t bit = 1; bit <= index_of(Feature::pmu_capabilities); ++bit) {
    if (const auto bytes = header.feature(Feature{bit})) {
      add_feature_lines(header, Feature{bit}, *bytes, with_topology, lines);
    } else {
      missing.append(feature_name(Feature{bit})).append(" ");
    }
  }
  if (header.is_pipe) return lines.text;
  lines.add("missing features: {}", missing);
  return lines.text.append(ending);
}

std::string thread_counts_text(const PerfHeader& header) {
  std::vector<std::vector<std::string>> rows{{"PID", "TID"}};
  for (const PerfEvent& event : header.events) rows[0].push_back(printable(event.name));
  for (const auto& [thread, counts] : header.thread_counts) {
    rows.push_back({std::to_string(thread.first), std::to_string(thread.second)});
    for (const PerfEvent& event : header.events)
      rows.back().push_back(std::to_string(counts.contains(event.id) ? counts.at(event.id) : 0));
  }
  std::vector<size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t at = 0; at < row.size(); ++at) text += fmt::format("  {:>{}}", row[at], widths[at]);
    text += '\n';
  }
  text[0] = '#';
  return text;
}

std::string record_counts_text(const PerfHeader& header) {
  const auto line = [](std::string_view name, uint64_t count) {
    return fmt::format("{:>16} events: {:10}", name, count);
  };
  uint64_t total = 0;
  for (const auto& [type, count] : header.record_counts) total += count;
  const char* caveat =
      header.features.contains(Feature::auxtrace)
          ? " (excludes AUX area (e.g. instruction trace) decoded / synthesized events)"
          : "";
  std::string text = fmt::format("\nAggregated stats:{}\n{}\n", caveat, line("TOTAL", total));
  for (const auto& [type, count] : header.record_counts) {
    if (record_type_name(type).empty()) continue;
    text += fmt::format("{}  ({:4.1f}%)\n", line(record_type_name(type), count),
                        100.0 * static_cast<double>(count) / static_cast<double>(total));
  }
  for (const PerfEvent& event : header.events) {
    if (event.sample_records == 0 && event.lost_samples == 0) continue;
    text += printable(event.name) + " stats:\n";
    if (event.sample_records > 0) text += line("SAMPLE", event.sample_records) + '\n';
    if (event.lost_samples > 0) text += line("LOST_SAMPLES", event.lost_samples) + '\n';
  }
  return text;
}

}  // namespace proflens
