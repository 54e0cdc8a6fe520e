#include "views/report/cells.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace proflens {
namespace {

constexpr size_t address_digits = 16;
constexpr size_t level_width = 4;            // "[k] "
constexpr size_t verbose_prefix_width = 21;  // an address and a letter
constexpr size_t thread_id_width = 7;

bool is_percentage(ReportField field) { return spec_of(field).kind == FieldKind::percentage; }

// Whether perf has a rule for its width, which is else that of its widest value.
bool has_own_width(ReportField key) {
  using enum ReportField;
  return key == comm || key == pid || key == tgid || key == cpu || key == time || key == dso ||
         key == symbol;
}

size_t amount_width(ReportField field) { return is_percentage(field) ? 8 : 12; }

// Without fmt, whose parsing of the format would be most of a table's time.
void append_percent(std::string& line, double percent, size_t digits) {
  std::array<char, 32> text{'0', '.', '0', '0'};
  char* end = &text[4];
  if (std::signbit(percent) || percent >= 0.004) {  // the long tail of a table is all zeros
    end = std::to_chars(text.data(), &text.back(), percent, std::chars_format::fixed, 2).ptr;
  }
  const auto size = static_cast<size_t>(end - text.data());
  *end = '%';
  line.append(1 + digits - std::min(digits, size), ' ').append(text.data(), size + 1);
}

// The letter by which perf -v says where a module's symbols were found.
char symbol_origin(const Module& module) {
  const std::string& file = module.symbol_file;
  if (file.empty()) return '!';
  if (module.kind == ModuleKind::jit) return 'j';
  if (contains(base_name(file), "kallsyms")) return 'k';
  if (module.kind == ModuleKind::kernel) return 'v';
  if (module.kind == ModuleKind::kernel_module) return 'K';
  if (contains(file, "/usr/lib/debug/.build-id/")) return 'b';
  if (contains(file, "/.build-id/")) return file.ends_with("/debug") ? 'D' : 'B';
  return file.ends_with(module.path) ? 'd' : 'l';
}

}  // namespace

std::string key_text(const ReportInput& input, ReportField key, const FrameOccurrence& occurrence) {
  const std::string_view name = input.keys.name(key, occurrence);
  if (!name.empty()) return std::string(name);
  const FieldSpec& spec = spec_of(key);
  return spec.text_at != nullptr ? spec.text_at(input.keys, occurrence)
                                 : std::string(spec.placeholder);
}

std::string entry_key_text(const ReportInput& input, ReportField key,
                           const FrameOccurrence& occurrence, Weight samples) {
  if (!spec_of(key).is_summed) return key_text(input, key, occurrence);
  return std::to_string(input.keys.identity(key, occurrence) * samples);
}

ReportCells::ReportCells(const ReportInput& input, const ReportStyle& style,
                         const ReportTable& table)
    : input_(input),
      style_(style),
      table_(table),
      widens_for_unresolved_(!style.separator && !style.has_dso_filter &&
                             std::ranges::none_of(style.columns, &ReportColumn::forced_width)) {
  measure_entries();
  for (const ReportColumn& column : style.columns) column_widths_.push_back(measure_column(column));
}

void ReportCells::measure_entries() {
  const Profile& profile = input_.profile;
  std::vector<ReportField> by_entry = input_.options.order;
  std::erase_if(by_entry,
                [](ReportField field) { return is_amount(field) || has_own_width(field); });
  IdVector<ContextId, uint8_t> has_entry(profile.contexts.size());
  const ReportFrame* previous = nullptr;
  for (const ReportEntryId id : table_.entries.ids()) {
    const FrameOccurrence& occurrence = table_.entries[id].occurrence;
    has_entry[occurrence.context] = 1;
    const ReportFrame& frame = input_.chains.frames()[occurrence.frame];
    if (previous == nullptr || frame.function != previous->function ||
        frame.module != previous->module) {
      measure_frame(occurrence);
    }
    previous = &frame;
    for (const ReportField key : by_entry) widen(key, value_width(key, occurrence));
  }
  for (const ContextId id : has_entry.ids()) {
    if (has_entry[id] != 0) measure_context(profile.contexts[id]);
  }
}

size_t ReportCells::value_width(ReportField key, const FrameOccurrence& occurrence) const {
  const FieldSpec& spec = spec_of(key);
  if (spec.width_at != nullptr) return spec.width_at(input_.keys, occurrence);
  if (spec.number_at != nullptr)
    return fmt::formatted_size("{}", spec.number_at(input_.keys, occurrence));
  if (spec.text_at != nullptr) return printable(key_text(input_, key, occurrence)).size();
  return printable(input_.keys.name(key, occurrence)).size();
}

void ReportCells::measure_frame(const FrameOccurrence& occurrence) {
  const auto name_width = [&](ReportField key) {
    return printable(input_.keys.name(key, occurrence)).size();
  };
  if (input_.chains.frames()[occurrence.frame].resolved()) {
    widen(ReportField::symbol, name_width(ReportField::symbol) + level_width +
                                   (style_.verbose ? verbose_prefix_width : 0));
  } else {
    widen(ReportField::symbol, level_width + 2 + address_digits);
    if (widens_for_unresolved_) widen(ReportField::dso, address_digits);
  }
  widen(ReportField::dso, name_width(ReportField::dso));
}

void ReportCells::measure_context(const Context& context) {
  // perf measures a thread's last name, even if it then shows an earlier, longer one.
  const StringId comm = context.last_comm == StringId{} ? context.comm : context.last_comm;
  const size_t comm_width = printable(input_.profile.strings[comm]).size();
  widen(ReportField::comm, comm_width);
  widen(ReportField::pid, thread_id_width + 1 + comm_width);
  widen(ReportField::tgid, thread_id_width + 1 + comm_width);
  widen(ReportField::time, input_.options.nanoseconds ? 16 : 12);
}

void ReportCells::widen(ReportField field, size_t width) {
  widths_[index_of(field)] = std::max(widths_[index_of(field)], width);
}

std::string_view ReportCells::title(ReportField field) const {
  return field == ReportField::overhead && style_.overhead_is_self ? "Self"
                                                                   : input_.options.title_of(field);
}

size_t ReportCells::measure_column(const ReportColumn& column) const {
  const size_t title_width = title(column.field).size();
  if (!is_amount(column.field)) {
    return column.forced_width > 0 ? column.forced_width
                                   : std::max(widths_[index_of(column.field)], title_width);
  }
  const size_t one = amount_width(column.field);
  const size_t event_count = table_.events.size();
  return std::max({column.forced_width > 0 ? column.forced_width : one,
                   event_count > 1 ? event_count * one : 0, title_width});
}

bool ReportCells::is_for_other_events(const ReportColumn& column) const {
  return spec_of(column.field).details == KeyDetails::label && widths_[index_of(column.field)] == 0;
}

std::string ReportCells::heading(const ReportColumn& column) const {
  const std::string text = printable(title(column.field));
  return is_amount(column.field) || spec_of(column.field).fit == FieldFit::right_aligned
             ? fmt::format("{:>{}}", text, width(column))
             : fmt::format("{0:<{1}.{1}}", text, width(column));
}

void ReportCells::append(std::string& line, const ReportColumn& column, ReportEntryId entry) const {
  if (is_amount(column.field)) {
    append_amounts(line, column, entry);
    return;
  }
  const size_t start = line.size();
  append_key(line, column.field, entry, width(column));
  if (style_.separator) std::replace(line.begin() + start, line.end(), (*style_.separator)[0], '.');
}

void ReportCells::append_amounts(std::string& line, const ReportColumn& column,
                                 ReportEntryId entry) const {
  const ReportField field = column.field;
  size_t digits = column.forced_width > 0 ? column.forced_width : amount_width(field);
  if (field == ReportField::children && !input_.options.children) {
    line += fmt::format(" {:>{}}", "N/A", digits - 1);
    return;
  }
  digits = style_.separator ? 1 : digits - std::min<size_t>(digits, is_percentage(field) ? 2 : 1);
  for (size_t event_index = 0; event_index < table_.events.size(); ++event_index) {
    const Weight amount = table_.entries.amounts(entry)[event_index].of(field);
    const double percent = percent_of(amount, table_.totals[event_index]);
    if (!is_percentage(field)) {
      line += fmt::format(" {:{}}", amount, digits);
    } else if (!style_.colour) {
      append_percent(line, percent, digits);
    } else {
      std::string text;
      append_percent(text, percent, digits);
      append_coloured(line, text, percent, true);
    }
  }
}

void ReportCells::append_key(std::string& line, ReportField key, ReportEntryId entry,
                             size_t width) const {
  const FrameOccurrence& occurrence = table_.entries[entry].occurrence;
  if (key == ReportField::symbol) return append_symbol(line, occurrence, width);
  const FieldSpec& spec = spec_of(key);
  if (spec.number_at != nullptr) {
    const int64_t number = spec.number_at(input_.keys, occurrence);
    if (spec.text_at == nullptr) {
      line += key == ReportField::cpu ? fmt::format("{:0{}}", number, width + (number < 0 ? 1 : 0))
                                      : fmt::format("{:{}}", number, width);
      return;
    }
    line += fmt::format("{:{}}:", number, thread_id_width);
    width -= std::min(width, thread_id_width + 1);
  }
  const size_t end = line.size() + width;
  const std::string_view name = input_.keys.name(key, occurrence);
  const Weight samples = table_.entries.amounts(entry)[0].samples;
  name.empty() ? append_printable(line, entry_key_text(input_, key, occurrence, samples))
               : append_printable(line, name);
  if (spec.fit == FieldFit::right_aligned && line.size() < end) {
    line.insert(end - width, end - line.size(), ' ');
  } else if (spec.fit == FieldFit::pad_or_cut || (spec.fit == FieldFit::cut && line.size() > end)) {
    line.resize(end, ' ');
  }
}

void ReportCells::append_symbol(std::string& line, const FrameOccurrence& occurrence,
                                size_t width) const {
  const ReportFrame& frame = input_.chains.frames()[occurrence.frame];
  const uint64_t address = input_.keys.shown_address(occurrence);
  const size_t end = line.size() + width;
  if (style_.verbose) {
    line += fmt::format("{:<18} {} ", address == 0 ? "0" : fmt::format("{:#x}", address),
                        symbol_origin(input_.profile.modules[frame.module]));
  }
  line += {'[', input_.keys.level(occurrence), ']', ' '};
  const bool is_cut = frame.resolved() && end >= line.size();
  const std::string_view name = input_.keys.name(ReportField::symbol, occurrence);
  name.empty() ? append_report_address(line, address) : append_printable(line, name);
  if (is_cut && line.size() > end) line.resize(end);
  if (frame.inlined) line += " (inlined)";
}

}  // namespace proflens
