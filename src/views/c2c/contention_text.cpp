#include "views/c2c/contention_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "symbolize/binary.h"

namespace proflens {
namespace {

std::string_view contention_name(Contention kind) {
  constexpr std::array<std::string_view, 4> names{"HITMs", "local HITMs", "remote HITMs",
                                                  "peer loads"};
  return names[index_of(kind)];
}

Cell sharing_cell(Sharing sharing) {
  if (sharing == Sharing::unknown) return {};
  return std::string(sharing == Sharing::of_line ? "false" : "true");
}

Cell optional_text(std::string text) { return text.empty() ? Cell{} : Cell{std::move(text)}; }

// "7,8,9", or how many there are.
Cell ids_cell(const std::set<int32_t>& ids, bool is_for_reading) {
  constexpr size_t most_listed = 4;
  if (is_for_reading && ids.size() > most_listed) return fmt::format("({})", ids.size());
  return optional_text(fmt::to_string(fmt::join(ids, ",")));
}

void append_cells(LabelledRow& row, LabelledRow more) {
  std::ranges::move(more, std::back_inserter(row));
}

Table table_of(const std::vector<LabelledRow>& rows, const LabelledRow& model) {
  return labelled_table(rows, [&](const LabelledRow& row) { return row.empty() ? model : row; });
}

class ContentionTables {
 public:
  ContentionTables(const Profile& profile, BinaryStore& binaries, const ContentionReport& report,
                   const ContentionStyle& style)
      : profile_(profile), binaries_(binaries), report_(report), style_(style) {}

  LabelledRow count_cells(const AccessCounts& counts) const {
    const bool by_peers = report_.kind == Contention::peer;
    return {{"local_hitm", by_peers ? "" : "Local HITM", counts.local_hitm},
            {"remote_hitm", by_peers ? "" : "Remote HITM", counts.remote_hitm},
            {"peer_loads", by_peers ? "Peer" : "", counts.peer},
            {"loads", "Loads", counts.loads},
            {"stores", "Stores", counts.stores},
            {"store_misses", "", counts.store_misses},
            {"locked", "Locked", counts.locked},
            {"mean_load_latency", "Latency",
             cell_if(counts.load_latency > 0,
                     counts.load_latency / std::max<Weight>(counts.loads, 1))}};
  }

  Table lines() const {
    std::vector<LabelledRow> rows;
    for (const ContendedLine& line : report_.lines) {
      LabelledRow& row =
          rows.emplace_back(LabelledRow{{"rank", "#", count_cell(rows.size() + 1)},
                                        {"line", "Line", fmt::format("{:#x}", line.address)},
                                        {"percent", "Share", share_of(line)}});
      append_cells(row, count_cells(line.counts));
      append_cells(row, {{"sharing", "Sharing", sharing_cell(line.sharing)},
                         {"data", "Data", data_name(line.accesses.front().first_row, false)}});
    }
    return table_of(rows, rows.front());
  }

  Percent share_of(const ContendedLine& line) const {
    return {percent_of(line.counts.of(report_.kind), report_.totals.of(report_.kind))};
  }

  LabelledRow access_cells(const ContendedLine& line, const LineAccess& access) const {
    const bool is_text = style_.format == TableFormat::text;
    const bool is_real = !access.tids.empty();
    LabelledRow row{
        {"line", "", fmt::format("{:#x}", line.address)},
        {"line_percent", "", share_of(line)},
        {"sharing", "", sharing_cell(line.sharing)},
        {"offset", "Offset",
         is_text ? Cell{fmt::format("{:#04x}", access.offset)} : count_cell(access.offset)}};
    append_cells(row, count_cells(access.counts));
    append_cells(row, {{"tids", "Threads", ids_cell(access.tids, is_text)},
                       {"cpus", "CPUs", ids_cell(access.cpus, is_text)},
                       {"data", "Data", is_real ? data_name(access.first_row, true) : Cell{}}});
    const Code code = is_real && style_.shows_code ? code_of(access.first_row) : Code{};
    append_cells(row, {{"code", "Code", optional_text(code.function)},
                       {"source", "Source", optional_text(code.source)},
                       {"module", "Binary", optional_text(code.module)}});
    return row;
  }

  Table accesses(std::span<const ContendedLine> lines) const {
    std::vector<LabelledRow> rows;
    for (const ContendedLine& line : lines) {
      for (const LineAccess& access : line.accesses) rows.push_back(access_cells(line, access));
    }
    return table_of(rows, access_cells({}, {}));
  }

 private:
  struct Code {
    std::string function;
    std::string source;
    std::string module;
  };

  // The variable, or else the memory that it lies in, such as [heap].
  Cell data_name(RowId row, bool with_offset) const {
    const DataPlace& data = profile_.details.of_samples[profile_.context_of(row).details].data;
    if (data.symbol == StringId{}) return profile_.modules[data.module].name;
    std::string name(profile_.strings[data.symbol]);
    return with_offset ? fmt::format("{}+{:#x}", name, data.offset) : name;
  }

  Code code_of(RowId row) const {
    const LocationId leaf = profile_.stack_of(row).front();
    const Frame& frame = profile_.frames_of(leaf).front();
    const FunctionId id = profile_.frames_of(leaf).back().function;
    const Mapping& mapping = profile_.mapping_of(leaf);
    const Module& module = profile_.modules[mapping.module];
    const uint64_t address = profile_.locations[leaf].address;
    Code code{.function = fmt::format("{:#x}", mapping.offset_of(address)), .module = module.name};
    if (const auto linked = binaries_.open(module).link_address(mapping, address);
        linked && !profile_.functions[id].is_placeholder()) {
      code.function =
          fmt::format("{}+{:#x}", profile_.name_of(id), *linked - profile_.functions[id].start);
    }
    if (frame.line != 0)
      code.source = fmt::format("{}:{}", base_name(profile_.strings[frame.file]), frame.line);
    return code;
  }

  const Profile& profile_;
  BinaryStore& binaries_;
  const ContentionReport& report_;
  const ContentionStyle& style_;
};

void write_contention_totals(Output& out, const ContentionReport& report) {
  const AccessCounts& totals = report.totals;
  out.print("{} loads and {} stores were sampled; {} were locked.\n", totals.loads, totals.stores,
            totals.locked);
  if (report.kind == Contention::peer) {
    out.print("{} loads were served by another core's cache (peer loads).\n", totals.peer);
  } else {
    out.print(
        "{} loads found their line modified in another core's cache (HITMs): {} on their own "
        "socket, {} on another.\n",
        totals.of(Contention::all_hitm), totals.local_hitm, totals.remote_hitm);
  }
  out.print("Cache lines with {}: {}.\n", contention_name(report.kind), report.contended_lines);
}

}  // namespace

void write_contention(Output& out, const Profile& profile, BinaryStore& binaries,
                      const ContentionReport& report, const ContentionStyle& style) {
  const ContentionTables tables(profile, binaries, report, style);
  if (style.format != TableFormat::text) {
    const LabelledRow totals = tables.count_cells(report.totals);
    write_table(out, style.only_totals ? table_of({totals}, totals) : tables.accesses(report.lines),
                style.format);
    return;
  }
  write_contention_totals(out, report);
  if (style.only_totals || report.lines.empty()) return;
  out.write("\n");
  write_reading_table(out, tables.lines());
  for (size_t rank = 0; const ContendedLine& line : report.lines) {
    constexpr std::array<std::string_view, 3> verdicts{
        "", "; threads use the same data", "; false sharing: each thread has its own offsets"};
    out.print("\n#{}  {:#x}: {} of the {}{}\n", ++rank, line.address,
              cell_text(tables.share_of(line)), contention_name(report.kind),
              verdicts[index_of(line.sharing)]);
    write_reading_table(out, tables.accesses({&line, 1}));
  }
}

}  // namespace proflens
