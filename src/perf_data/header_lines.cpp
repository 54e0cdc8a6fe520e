#include "perf_data/header_lines.h"

#include <array>

#include "model/data_source.h"

namespace proflens {
namespace {

void add_cpu_topology_lines(const PerfHeader& header, Cursor bytes, HeaderLines& lines) {
  const auto read_lists = [&] {
    std::vector<std::string_view> lists;
    for (uint32_t left = bytes.at_end() ? 0 : bytes.u32(); left > 0; --left)
      lists.push_back(read_perf_string(bytes));
    return lists;
  };
  // Each generation of perf added a part at the end.
  const auto sockets = read_lists();
  const auto threads = read_lists();
  auto counts = header.feature(Feature::cpu_counts);
  const uint32_t cpus = counts && !bytes.at_end() ? counts->u32() : 0;
  Cursor cores = bytes.part(uint64_t{cpus} * 8);
  const auto dies = read_lists();
  for (const std::string_view list : sockets) lines.add("sibling sockets : {}", list);
  for (const std::string_view list : dies) lines.add("sibling dies    : {}", list);
  for (const std::string_view list : threads) lines.add("sibling threads : {}", list);
  for (uint32_t cpu = 0; cpu < cpus; ++cpu) {
    const auto core = static_cast<int32_t>(cores.u32());
    const std::string die =
        dies.empty() ? "" : fmt::format(" Die ID {},", static_cast<int32_t>(bytes.u32()));
    lines.add("CPU {}: Core ID {},{} Socket ID {}", cpu, core, die,
              static_cast<int32_t>(cores.u32()));
  }
}

void add_numa_lines(Cursor bytes, HeaderLines& lines) {
  for (uint32_t left = bytes.u32(); left > 0; --left) {
    const uint32_t node = bytes.u32();
    const uint64_t total = bytes.u64();
    lines.add("node{} meminfo  : total = {} kB, free = {} kB", node, total, bytes.u64());
    lines.add("node{} cpu list : {}", node, read_perf_string(bytes));
  }
}

void add_cache_lines(Cursor bytes, HeaderLines& lines) {
  bytes.skip(4);  // its version
  lines.add("CPU cache info:");
  for (uint32_t left = bytes.u32(); left > 0; --left) {
    const uint32_t level = bytes.u32();
    bytes.skip(12);  // the size of a line, the sets and the ways
    const std::array texts{read_perf_string(bytes), read_perf_string(bytes),
                           read_perf_string(bytes)};
    lines.add(" L{} {:15} {:>8} [{}]", level, texts[0], texts[1], texts[2]);
  }
}

void add_memory_lines(Cursor bytes, HeaderLines& lines) {
  bytes.skip(8);  // its version
  const uint64_t block_bytes = bytes.u64();
  const uint64_t nodes = bytes.u64();
  lines.add("memory nodes (nr {}, block size {:#x}):", nodes, block_bytes);
  for (uint64_t left = nodes; left > 0; --left) {
    const uint64_t node = bytes.u64();
    bytes.skip(8);  // the count of bits, which comes again
    const uint64_t bits = bytes.u64();
    std::vector<std::pair<uint64_t, uint64_t>> runs;
    uint64_t blocks = 0;
    for (uint64_t bit = 0, word = 0; bit < bits; ++bit, word >>= 1) {
      if (bit % 64 == 0) word = bytes.u64();
      if ((word & 1) == 0) continue;
      if (runs.empty() || runs.back().second + 1 != bit) runs.emplace_back(bit, bit);
      runs.back().second = bit;
      ++blocks;
    }
    std::string list;
    for (const auto& [first, last] : runs) {
      list += fmt::format("{}{}", list.empty() ? "" : ",", first);
      if (last > first) list += fmt::format("-{}", last);
    }
    lines.add(" {:3} [{}]: {}", node, page_size_text(blocks * block_bytes), list);
  }
}

}  // namespace

void add_topology_lines(const PerfHeader& header, Feature feature, Cursor bytes,
                        HeaderLines& lines) {
  if (feature == Feature::cpu_topology) return add_cpu_topology_lines(header, bytes, lines);
  if (feature == Feature::numa_topology) return add_numa_lines(bytes, lines);
  if (feature == Feature::cache) return add_cache_lines(bytes, lines);
  if (feature == Feature::memory_topology) return add_memory_lines(bytes, lines);
  lines.add("hybrid cpu system:");
  for (uint32_t left = bytes.u32(); left > 0; --left) {
    const std::string_view kind = read_perf_string(bytes);
    lines.add("{} cpu list : {}", kind, read_perf_string(bytes));
  }
}

}  // namespace proflens
