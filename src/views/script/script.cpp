// The text is far larger than the recording, and nearly all of it is frames that repeat. So each
// location's lines are formatted once, and printing a stack only copies them. Threads fill buffers
// with runs of samples, and take turns to write them.
#include "views/script/script.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/arena.h"
#include "base/text.h"
#include "exec/parallel.h"
#include "exec/timings.h"
#include "symbolize/binary.h"

namespace proflens {
namespace {

// How far each location is from the start of its symbol; 0 where that is not known.
IdVector<LocationId, uint64_t> symbol_offsets(const Profile& profile, BinaryStore& binaries) {
  IdVector<LocationId, uint64_t> offsets(profile.locations.size());
  IdVector<ModuleId, const Binary*> binary_of(profile.modules.size());
  for (const LocationId id : profile.locations.ids()) {
    if (profile.frames_of(id).empty()) continue;
    const Function& function = profile.functions[profile.frames_of(id).back().function];
    if (function.end == 0) continue;
    const Mapping& mapping = profile.mapping_of(id);
    const Module& module = profile.modules[mapping.module];
    const Binary*& binary = binary_of[mapping.module];
    if (binary == nullptr) binary = &binaries.open(module);
    const uint64_t start = module.kind == ModuleKind::kernel_stub ? mapping.start : function.start;
    const uint64_t address = profile.locations[id].address;
    const auto linked =
        module.kind == ModuleKind::kernel_stub ? address : binary->link_address(mapping, address);
    if (linked && *linked >= start) offsets[id] = *linked - start;
  }
  return offsets;
}

class ScriptPrinter {
 public:
  ScriptPrinter(const Profile& profile, IdVector<LocationId, uint64_t> symbol_offsets,
                const ScriptStyle& style)
      : profile_(profile), symbol_offsets_(std::move(symbol_offsets)), style_(style) {
    size_t width = 0;
    for (const Event& event : profile.events) width = std::max(width, event.name.size());
    for (const EventId id : profile.events.ids()) {
      event_cells_.add(fmt::format("{:>{}}: ", printable(profile.events[id].name), width));
      const auto& [fields, chains] = style.events[id];
      auto& texts = chains ? chain_lines_ : leaf_texts_;
      if (!fields.has(ScriptField::ip) || !texts.empty()) continue;
      for (const LocationId at : profile.locations.ids()) {
        if (profile.frames_of(at).empty()) {
          texts.add({});
        } else {
          texts.add(keep(chains ? chain_lines(at, fields) : leaf_text(at, fields)));
        }
      }
    }
  }

  void prefetch(const TimedSample& sample) const {
    const Stack stack = profile_.stack_of(sample.row);
    for (size_t at = 0; at < stack.size(); at += 16) __builtin_prefetch(&stack[at]);
  }

  void print(const TimedSample& sample, fmt::memory_buffer& text) const {
    const Context& context = profile_.context_of(sample.row);
    const auto& [fields, chains] = style_.events[context.event];
    const bool has_frames = fields.has(ScriptField::ip);
    Stack stack = profile_.stack_of(sample.row);
    print_heading(sample, context, fields, chains && has_frames, text);
    if (has_frames && chains) {
      text.push_back('\n');
      if (!stack.empty() && profile_.locations[stack.front()].outside_chain) {
        stack = stack.subspan(1);
      }
      for (const LocationId id : stack.first(std::min(stack.size(), style_.max_stack))) {
        append(text, chain_lines_[id]);
      }
    } else if (has_frames && !stack.empty()) {
      append(text, leaf_texts_[stack.front()]);
    }
    text.push_back('\n');
  }

 private:
  static void append(fmt::memory_buffer& text, std::string_view part) {
    const size_t size = text.size();
    text.resize(size + part.size());
    part.copy(text.data() + size, part.size());  // ranges::copy goes byte by byte in GCC 12
  }

  void print_heading(const TimedSample& sample, const Context& context, ScriptFields fields,
                     bool stands_alone, fmt::memory_buffer& text) const {
    const auto end = fmt::appender(text);
    if (fields.has(ScriptField::comm)) {
      // Padded by bytes, as scripts that cut columns expect.
      const std::string comm = printable(profile_.strings[context.comm]);
      if (!stands_alone && comm.size() < 16) std::fill_n(end, 16 - comm.size(), ' ');
      append(text, comm);
      text.push_back(' ');
    }
    if (fields.has(ScriptField::pid) && fields.has(ScriptField::tid)) {
      fmt::format_to(end, FMT_COMPILE("{:5}/{:<5} "), context.pid, context.tid);
    } else if (fields.has(ScriptField::pid) || fields.has(ScriptField::tid)) {
      fmt::format_to(end, FMT_COMPILE("{:5} "),
                     fields.has(ScriptField::pid) ? context.pid : context.tid);
    }
    if (fields.has(ScriptField::cpu)) fmt::format_to(end, FMT_COMPILE("[{:03}] "), context.cpu);
    if (fields.has(ScriptField::time)) {
      const uint64_t seconds = sample.time / 1'000'000'000;
      const uint64_t fraction = sample.time % 1'000'000'000;
      if (style_.nanoseconds) {
        fmt::format_to(end, FMT_COMPILE("{:5}.{:09}: "), seconds, fraction);
      } else {
        fmt::format_to(end, FMT_COMPILE("{:5}.{:06}: "), seconds, fraction / 1000);
      }
    }
    if (fields.has(ScriptField::period)) fmt::format_to(end, FMT_COMPILE("{:10} "), sample.weight);
    if (fields.has(ScriptField::event)) append(text, event_cells_[context.event]);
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
  IdVector<LocationId, uint64_t> symbol_offsets_;
  ScriptStyle style_;
  IdVector<EventId, std::string> event_cells_;
  // These serve all events, which never differ in the fields that describe an address.
  IdVector<LocationId, std::string_view> chain_lines_;
  IdVector<LocationId, std::string_view> leaf_texts_;
  Arena texts_;
};

struct DueSample {
  const ScriptPrinter* printer;
  const TimedSample* sample;
};

void print_in_order(Output& out, std::span<const DueSample> samples, unsigned jobs) {
  constexpr size_t run_samples = 128;
  constexpr unsigned max_threads = 4;  // enough to keep the one that writes busy
  const size_t runs = (samples.size() + run_samples - 1) / run_samples;
  const unsigned threads = std::min(jobs, max_threads);
  std::vector<fmt::memory_buffer> texts(threads);
  const auto format_run = [&](size_t run) {
    auto due = samples.subspan(run * run_samples);
    due = due.first(std::min(due.size(), run_samples));
    fmt::memory_buffer& text = texts[run % threads];
    text.clear();
    // Stacks are scattered over memory. Fetching them all first lets the misses overlap.
    for (const auto& [printer, sample] : due) printer->prefetch(*sample);
    for (const auto& [printer, sample] : due) printer->print(*sample, text);
  };
  make_and_take_in_order(threads, runs, threads, format_run, [&](size_t run) {
    out.write({texts[run % threads].data(), texts[run % threads].size()});
  });
}

}  // namespace

class ScriptWriter::Part {
 public:
  Part(Profile profile, BinaryStore& binaries, const ScriptStyle& style)
      : profile_(std::move(profile)),
        printer_(profile_, symbol_offsets(profile_, binaries), style),
        waiting_(profile_.samples) {}

  const ScriptPrinter& printer() const { return printer_; }
  bool is_done() const { return waiting_.empty(); }
  std::span<const TimedSample> take_before(uint64_t time) {
    const auto is_due = [&](const TimedSample& sample) {
      return sample.time < time || time == UINT64_MAX;
    };
    const size_t count = std::ranges::partition_point(waiting_, is_due) - waiting_.begin();
    return std::exchange(waiting_, waiting_.subspan(count)).first(count);
  }

 private:
  Profile profile_;
  ScriptPrinter printer_;
  std::span<const TimedSample> waiting_;
};

ScriptWriter::ScriptWriter(Output& out, unsigned jobs) : out_(out), jobs_(jobs) {}

ScriptWriter::~ScriptWriter() = default;

void ScriptWriter::add(Profile part, BinaryStore& binaries, const ScriptStyle& style,
                       uint64_t complete_before) {
  const Pass pass("print");
  parts_.push_back(std::make_unique<Part>(std::move(part), binaries, style));
  std::vector<DueSample> due;
  for (const std::unique_ptr<Part>& open : parts_) {
    const ptrdiff_t merged = std::ssize(due);
    for (const TimedSample& sample : open->take_before(complete_before)) {
      due.push_back({&open->printer(), &sample});
    }
    std::ranges::inplace_merge(due, due.begin() + merged, {},
                               [](const DueSample& entry) { return entry.sample->time; });
  }
  for (const DueSample& entry : due) late_samples_ += entry.sample->time < newest_printed_ ? 1 : 0;
  if (!due.empty()) newest_printed_ = std::max(newest_printed_, due.back().sample->time);
  print_in_order(out_, due, jobs_);
  out_.flush();
  std::erase_if(parts_, [](const std::unique_ptr<Part>& open) { return open->is_done(); });
}

}  // namespace proflens
