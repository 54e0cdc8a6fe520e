// The text is far larger than the recording, and nearly all of it is frames that repeat. So each
// location's lines are formatted once, and printing a stack only copies them.
#include "write/script.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/arena.h"
#include "base/text.h"

namespace proflens {
namespace {

class ScriptPrinter {
 public:
  ScriptPrinter(const Profile& profile, const IdVector<LocationId, uint64_t>& symbol_offsets,
                const ScriptStyle& style)
      : profile_(profile),
        symbol_offsets_(symbol_offsets),
        style_(style),
        chain_lines_(profile.locations.size()),
        leaf_texts_(profile.locations.size()) {
    size_t width = 0;
    for (const Event& event : profile.events) width = std::max(width, event.name.size());
    for (const Event& event : profile.events) {
      event_cells_.add(fmt::format("{:>{}}: ", printable(event.name), width));
    }
  }

  void print(Output& out, const TimedSample& sample) {
    const Context& context = profile_.context_of(sample.row);
    const auto& [fields, chains] = style_.events[context.event];
    const bool has_frames = fields.has(ScriptField::ip);
    Stack stack = profile_.stack_of(sample.row);
    out.write(heading(sample, context, fields, chains && has_frames));
    if (has_frames && chains) {
      out.write("\n");
      if (!stack.empty() && profile_.locations[stack.front()].outside_chain) {
        stack = stack.subspan(1);
      }
      for (const LocationId id : stack.first(std::min(stack.size(), style_.max_stack))) {
        if (chain_lines_[id].empty()) chain_lines_[id] = keep(chain_lines(id, fields));
        out.write(chain_lines_[id]);
      }
    } else if (has_frames && !stack.empty()) {
      std::string_view& text = leaf_texts_[stack.front()];
      if (text.empty()) text = keep(leaf_text(stack.front(), fields));
      out.write(text);
    }
    out.write("\n");
  }

 private:
  std::string_view heading(const TimedSample& sample, const Context& context, ScriptFields fields,
                           bool stands_alone) {
    heading_.clear();
    const auto end = fmt::appender(heading_);
    if (fields.has(ScriptField::comm)) {
      // Padded by bytes, as scripts that cut columns expect.
      const std::string comm = printable(profile_.strings[context.comm]);
      if (!stands_alone && comm.size() < 16) std::fill_n(end, 16 - comm.size(), ' ');
      fmt::format_to(end, FMT_COMPILE("{} "), comm);
    }
    if (fields.has(ScriptField::pid) && fields.has(ScriptField::tid)) {
      fmt::format_to(end, "{:5}/{:<5} ", context.pid, context.tid);
    } else if (fields.has(ScriptField::pid) || fields.has(ScriptField::tid)) {
      fmt::format_to(end, "{:5} ", fields.has(ScriptField::pid) ? context.pid : context.tid);
    }
    if (fields.has(ScriptField::cpu)) fmt::format_to(end, "[{:03}] ", context.cpu);
    if (fields.has(ScriptField::time)) {
      constexpr uint64_t second = 1'000'000'000;
      const uint64_t fraction = sample.time % second / (style_.nanoseconds ? 1 : 1000);
      fmt::format_to(end, "{:5}.{:0{}}: ", sample.time / second, fraction,
                     style_.nanoseconds ? 9 : 6);
    }
    if (fields.has(ScriptField::period)) fmt::format_to(end, "{:10} ", sample.period);
    if (fields.has(ScriptField::event)) heading_.append(event_cells_[context.event]);
    return {heading_.data(), heading_.size()};
  }

  std::string place_text(LocationId id, const Frame& frame, bool inlined,
                         ScriptFields fields) const {
    const Function& function = profile_.functions[frame.function];
    std::string text;
    if (fields.has(ScriptField::sym)) {
      text += ' ' + (function.resolved ? printable(profile_.strings[function.name]) : "[unknown]");
      if (function.resolved && fields.has(ScriptField::symoff)) {
        text += fmt::format("+{:#x}", symbol_offsets_[id]);
      }
    }
    if (inlined) return text + " (inlined)";
    if (!fields.has(ScriptField::dso)) return text;
    const Module& module = profile_.modules[profile_.mapping_of(id).module];
    const bool by_name = module.path.empty() || module.kind == ModuleKind::kernel;
    return fmt::format("{} ({})", text, printable(by_name ? module.name : module.path));
  }

  // perf shows file offsets in chains, and run-time addresses without them.
  std::string chain_lines(LocationId id, ScriptFields fields) const {
    const Mapping& mapping = profile_.mapping_of(id);
    uint64_t address = profile_.locations[id].address;
    if (mapping.module != unknown_module) address = mapping.offset_of(address);
    std::string lines;
    const std::span<const Frame> frames = profile_.frames_of(id);
    for (const Frame& frame : frames) {
      const bool inlined = &frame != &frames.back();
      lines += fmt::format("\t{:16x}{}\n", address, place_text(id, frame, inlined, fields));
    }
    return lines;
  }

  std::string leaf_text(LocationId id, ScriptFields fields) const {
    return fmt::format(" {:16x}{}", profile_.locations[id].address,
                       place_text(id, profile_.frames_of(id).back(), false, fields));
  }

  std::string_view keep(const std::string& text) {
    return {texts_.copy(std::span(text)).data(), text.size()};
  }

  const Profile& profile_;
  const IdVector<LocationId, uint64_t>& symbol_offsets_;
  const ScriptStyle& style_;
  IdVector<EventId, std::string> event_cells_;
  // These serve all events, which never differ in the fields that describe an address.
  IdVector<LocationId, std::string_view> chain_lines_;
  IdVector<LocationId, std::string_view> leaf_texts_;
  Arena texts_;
  fmt::memory_buffer heading_;
};

}  // namespace

void write_script(Output& out, const Profile& profile, std::span<const TimedSample> samples,
                  const IdVector<LocationId, uint64_t>& symbol_offsets, const ScriptStyle& style) {
  ScriptPrinter printer(profile, symbol_offsets, style);
  for (const TimedSample& sample : samples) printer.print(out, sample);
}

}  // namespace proflens
