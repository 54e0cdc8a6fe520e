#include "read/perf/details/trace_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "exec/parallel.h"
#include "symbolize/binary.h"

namespace proflens {
namespace {

// What follows "NAME=" in a tracepoint's text, up to the next blank.
std::optional<std::string_view> printed_value(std::string_view text, const std::string& name) {
  for (std::string_view word; !(word = take_word(text)).empty();) {
    if (!word.starts_with(name) || !word.substr(name.size()).starts_with('=')) continue;
    word.remove_prefix(name.size() + 1);
    return word.substr(0, word.size() - (word.ends_with(',') ? 1 : 0));
  }
  return std::nullopt;
}

// People know a field by what is printed for it: prev_state is S, and not 1.
TraceValue shown_value(const TraceField& field, TraceValue stored, std::string_view text) {
  const bool is_name = field.is_text && !stored.text.starts_with("0x");
  if (const auto printed = is_name ? std::nullopt : printed_value(text, field.name)) {
    const auto number = parse_integer<int64_t>(*printed);
    stored = number ? TraceValue{.number = number} : TraceValue{.text = std::string(*printed)};
  }
  return stored;
}

// A label without text is a number.
TraceValue as_label(TraceValue value) {
  if (!value.number && value.text.empty()) value.text = "\"\"";
  return value;
}

class TracepointReader {
 public:
  TracepointReader(const DetailTable::Sources& sources, const TracingData& formats)
      : sources_(sources), options_(sources.context.read_options), formats_(formats) {}

  ReadTrace read(const RawDetails& details) {
    Tracepoint* tracepoint = details.trace.empty() ? nullptr : tracepoint_of(details.fixed.event);
    if (tracepoint == nullptr) return {};
    const std::string_view raw = details.trace;
    ReadTrace trace{options_.raw_trace ? tracepoint->plain_text(raw) : tracepoint->text(raw)};
    if (!options_.labels) return trace;
    for (const TraceField& field : tracepoint->fields()) {
      const TraceValue stored = tracepoint->value(field, raw);
      trace.fields.emplace_back(field.name, as_label(shown_value(field, stored, trace.text)));
      if (options_.raw_labels) trace.fields.emplace_back(field.name + "/raw", as_label(stored));
    }
    if (!options_.trace_text) trace.text.clear();
    return trace;
  }

 private:
  Tracepoint* tracepoint_of(EventId id) {
    const auto [entry, is_new] = tracepoints_.try_emplace(id);
    if (!is_new) return entry->second.get();
    const PerfHeader& header = sources_.header;
    const PerfEvent& event = header.events[index_of(id)];
    entry->second = Tracepoint::of(header, formats_, event,
                                   [this](uint64_t address) { return kernel_function(address); });
    if (!entry->second) {
      sources_.context.diagnostics.warn(
          fmt::format("{}: it lacks the format of {}, so the fields of that event are left out",
                      header.file, printable(event.name)));
    }
    return entry->second.get();
  }

  std::optional<KernelFunction> kernel_function(uint64_t address) {
    const MemoryMapping* region = sources_.kernel.find(address);
    if (region == nullptr) return std::nullopt;
    const Binary*& binary = binaries_[region->module->id];
    if (binary == nullptr) binary = &sources_.context.binaries.open(region->module->module);
    const auto linked = binary->link_address(region->mapping, address);
    const Symbol* symbol = linked ? binary->symbol_at(*linked) : nullptr;
    if (symbol == nullptr) return std::nullopt;
    return KernelFunction{symbol->name, address - (*linked - symbol->start)};
  }

  const DetailTable::Sources& sources_;
  const ReadOptions& options_;
  const TracingData& formats_;
  std::map<EventId, std::unique_ptr<Tracepoint>> tracepoints_;
  HashMap<ModuleId, const Binary*> binaries_;
};

}  // namespace

void read_traces(std::span<const RawDetails> all, const DetailTable::Sources& sources,
                 const std::function<void(const RawDetails&, const ReadTrace&)>& take) {
  if (std::ranges::all_of(all, &std::string_view::empty, &RawDetails::trace)) {
    for (const RawDetails& details : all) take(details, {});
    return;
  }
  constexpr size_t piece_size = 1024;
  const size_t pieces = (all.size() + piece_size - 1) / piece_size;
  const unsigned jobs = sources.context.jobs;
  const TracingData formats(sources.header);
  struct Slot {
    std::optional<TracepointReader> reader;
    std::vector<ReadTrace> traces;
  };
  std::vector<Slot> slots(size_t{2} * jobs);
  const auto make = [&](size_t piece) {
    auto& [reader, traces] = slots[piece % slots.size()];
    if (!reader) reader.emplace(sources, formats);
    traces.clear();
    const size_t end = std::min(all.size(), (piece + 1) * piece_size);
    for (size_t at = piece * piece_size; at < end; ++at) traces.push_back(reader->read(all[at]));
  };
  make_and_take_in_order(jobs, pieces, slots.size(), make, [&](size_t piece) {
    size_t at = piece * piece_size;
    for (const ReadTrace& trace : slots[piece % slots.size()].traces) take(all[at++], trace);
  });
}

std::vector<std::string> trace_field_names(const PerfHeader& header, const PerfEvent& event) {
  std::vector<std::string> names;
  if (!event.attribute.is_tracepoint()) return names;
  if (const auto tracepoint = Tracepoint::of(header, TracingData(header), event)) {
    for (const TraceField& field : tracepoint->fields()) names.push_back(field.name);
  }
  return names;
}

}  // namespace proflens
