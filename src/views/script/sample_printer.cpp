#include "views/script/sample_printer.h"

#include <fmt/compile.h>

#include <algorithm>

#include "base/text.h"
#include "model/data_source.h"

namespace proflens {
namespace {

void append_part(fmt::memory_buffer& text, std::string_view part) {
  const size_t size = text.size();
  text.resize(size + part.size());
  part.copy(text.data() + size, part.size());  // ranges::copy goes byte by byte in GCC 12
}

// "/P/-/-/12/COND "
void append_branch_flags(fmt::memory_buffer& text, BranchFlags flags) {
  static constexpr std::array<std::string_view, 16> types{
      "",       "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",   "SYSCALL",
      "SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX", ""};
  const char prediction = flags.is_predicted() ? 'P' : '-';
  fmt::format_to(fmt::appender(text), FMT_COMPILE("/{}/{}/{}/{}/{} "),
                 flags.is_mispredicted() ? 'M' : prediction, flags.is_in_transaction() ? 'X' : '-',
                 flags.is_abort() ? 'A' : '-', flags.cycles(), types[flags.type()]);
}

std::string data_source_text(uint64_t bits) {
  const DataSource source(bits);
  return fmt::format("{:16x} |OP {}|LVL {}|SNP {}|TLB {}|LCK {}|BLK {}", bits,
                     source.operation_text(), source.level_text(), source.snoop_text(),
                     source.tlb_text(), source.lock_text(), source.blocked_text());
}

}  // namespace

SamplePrinter::SamplePrinter(const Profile& profile, BinaryStore& binaries, ScriptStyle style)
    : profile_(profile), style_(std::move(style)), places_(profile, binaries, style_) {
  size_t width = 0;
  for (const Event& event : profile.events) width = std::max(width, event.name.size());
  for (const EventId id : profile.events.ids()) {
    event_cells_.add(fmt::format("{:>{}}: ", printable(profile.events[id].name), width));
    texts_of_event_.add(&texts_for(style_.events[id]));
  }
  if (style_.last_functions.empty()) return;
  for (const LocationId id : profile.locations.ids()) {
    ends_chain_.add(std::ranges::any_of(profile.frames_of(id), [&](const Frame& frame) {
      return std::ranges::count(style_.last_functions, profile.name_of(frame.function)) > 0;
    }));
  }
}

const SamplePrinter::Texts& SamplePrinter::texts_for(const ScriptEventStyle& style) {
  if (const auto known = std::ranges::find(all_texts_, style, &Texts::style);
      known != all_texts_.end())
    return *known;
  Texts& texts = all_texts_.emplace_back(Texts{style});
  const ScriptFields fields = style.fields;
  for (const LocationId id : profile_.locations.ids()) {
    const bool is_known = !profile_.frames_of(id).empty();
    if (fields.has(ScriptField::ip)) {
      const auto text_of = style.chains ? &PlaceTexts::in_chain : &PlaceTexts::alone;
      texts.frames.add(is_known ? keep((places_.*text_of)(id, fields)) : "");
    }
    if (fields.has_any(branch_script_fields))
      texts.branch_ends.add(is_known ? keep(places_.as_end_of_branch(id, fields)) : "");
  }
  return texts;
}

std::string_view SamplePrinter::keep(const std::string& text) {
  return {memory_.copy(std::span(text)).data(), text.size()};
}

void SamplePrinter::prefetch(const TimedSample& sample) const {
  const Stack stack = profile_.stack_of(sample.row);
  for (size_t at = 0; at < stack.size(); at += 16) __builtin_prefetch(&stack[at]);
}

void SamplePrinter::print(const TimedSample& sample, uint64_t shown_time,
                          fmt::memory_buffer& text) const {
  using enum ScriptField;
  const Context& context = profile_.context_of(sample.row);
  const Texts& texts = *texts_of_event_[context.event];
  const ScriptFields fields = texts.style.fields;
  print_thread_and_time(context, shown_time, text);
  if (fields.has(period)) fmt::format_to(fmt::appender(text), FMT_COMPILE("{:10} "), sample.weight);
  if (fields.has(event)) append_part(text, event_cells_[context.event]);
  if (const StringId printed = profile_.details.of_samples[context.details].trace;
      printed != StringId{} && fields.has(trace)) {
    append_part(text, printable(profile_.strings[printed]));
  }
  if (fields.has_any(memory_script_fields)) print_access(context, text);
  if (fields.has(ip)) print_frames(profile_.stack_of(sample.row), texts, text);
  if (fields.has_any(branch_script_fields) || fields.has_any(memory_script_fields) ||
      fields.has(cgroup))
    print_last_fields(context, text);
  text.push_back('\n');
}

void SamplePrinter::print(const ListedRecord& record, uint64_t shown_time,
                          fmt::memory_buffer& text) const {
  // --event may have left fewer events than the file has.
  const Context context{.event = EventId{record.event < profile_.events.size() ? record.event : 0},
                        .comm = record.comm,
                        .pid = record.pid,
                        .tid = record.tid,
                        .cpu = record.cpu};
  if (record.has_thread) print_thread_and_time(context, shown_time, text);
  append_part(text, record.text);
  text.push_back('\n');
}

void SamplePrinter::print_thread_and_time(const Context& context, uint64_t time,
                                          fmt::memory_buffer& text) const {
  const ScriptEventStyle& style = style_.events[context.event];
  const ScriptFields fields = style.fields;
  const auto end = fmt::appender(text);
  if (fields.has(ScriptField::comm)) {
    // Padded by bytes, as scripts that cut columns expect.
    const std::string comm = printable(profile_.strings[context.comm]);
    const bool stands_alone = style.chains && fields.has(ScriptField::ip);
    if (!stands_alone && comm.size() < 16) std::fill_n(end, 16 - comm.size(), ' ');
    append_part(text, comm);
    text.push_back(' ');
  }
  if (fields.has(ScriptField::pid) && fields.has(ScriptField::tid)) {
    fmt::format_to(end, FMT_COMPILE("{:5}/{:<5} "), context.pid, context.tid);
  } else if (fields.has(ScriptField::pid) || fields.has(ScriptField::tid)) {
    fmt::format_to(end, FMT_COMPILE("{:5} "),
                   fields.has(ScriptField::pid) ? context.pid : context.tid);
  }
  if (fields.has(ScriptField::cpu)) fmt::format_to(end, FMT_COMPILE("[{:03}] "), context.cpu);
  if (!fields.has(ScriptField::time)) return;
  const uint64_t seconds = time / 1'000'000'000;
  const uint64_t fraction = time % 1'000'000'000;
  if (style_.nanoseconds) {
    fmt::format_to(end, FMT_COMPILE("{:5}.{:09}: "), seconds, fraction);
  } else {
    fmt::format_to(end, FMT_COMPILE("{:5}.{:06}: "), seconds, fraction / 1000);
  }
}

void SamplePrinter::print_access(const Context& context, fmt::memory_buffer& text) const {
  using enum ScriptField;
  const ScriptEventStyle& style = style_.events[context.event];
  const ScriptFields fields = style.fields;
  const SampleDetails& details = profile_.details.of_samples[context.details];
  const auto end = fmt::appender(text);
  if (fields.has(addr)) {
    const DataPlace& data = details.data;
    fmt::format_to(end, FMT_COMPILE("{:16x}"), details.access.address);
    if (style.names_data && fields.has(sym)) {
      const bool is_named = data.symbol != StringId{};
      append_part(text, ' ' + (is_named ? printable(profile_.strings[data.symbol]) : "[unknown]"));
      if (is_named && fields.has(symoff)) fmt::format_to(end, FMT_COMPILE("+{:#x}"), data.offset);
    }
    if (style.names_data && fields.has(dso))
      append_part(text, " (" + places_.module_path(data.module) + ')');
  }
  if (fields.has(data_src)) {
    constexpr size_t usual_width = 81;
    fmt::format_to(end, "{:<{}}", data_source_text(details.access.source), usual_width);
  }
  if (fields.has(weight)) fmt::format_to(end, FMT_COMPILE("{:16}"), details.access.latency);
  if (fields.has(ins_lat))
    fmt::format_to(end, FMT_COMPILE("{:16}"), details.access.instruction_latency);
}

void SamplePrinter::print_frames(Stack stack, const Texts& texts, fmt::memory_buffer& text) const {
  if (!texts.style.chains) {
    if (!stack.empty()) append_part(text, texts.frames[stack.front()]);
    return;
  }
  text.push_back('\n');
  if (!stack.empty() && profile_.locations[stack.front()].outside_chain) stack = stack.subspan(1);
  for (const LocationId id : stack.first(std::min(stack.size(), style_.max_stack))) {
    append_part(text, texts.frames[id]);
    if (!ends_chain_.empty() && ends_chain_[id] != 0) break;
  }
}

void SamplePrinter::print_last_fields(const Context& context, fmt::memory_buffer& text) const {
  using enum ScriptField;
  const Texts& texts = *texts_of_event_[context.event];
  const ScriptFields fields = texts.style.fields;
  if (fields.has_any(branch_script_fields)) {
    const bool by_symbol = fields.has(brstacksym) && !fields.has(brstack);
    // perf runs the first symbol into what comes before it.
    if (by_symbol && fields.has(ip) && !texts.style.chains) text.push_back(' ');
    for (const Branch& branch : profile_.details.branches_of(context.details)) {
      if (!by_symbol) text.push_back(' ');
      append_part(text, texts.branch_ends[branch.source]);
      text.push_back('/');
      append_part(text, texts.branch_ends[branch.target]);
      append_branch_flags(text, branch.flags);
    }
  }
  const MemoryAccess& access = profile_.details.of_samples[context.details].access;
  if (fields.has(phys_addr))
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{:16x}"), access.physical_address);
  if (fields.has(data_page_size)) append_part(text, ' ' + page_size_text(access.data_page_size));
  if (fields.has(code_page_size)) append_part(text, ' ' + page_size_text(access.code_page_size));
  if (fields.has(cgroup)) append_part(text, ' ' + printable(profile_.strings[context.cgroup]));
}

}  // namespace proflens
