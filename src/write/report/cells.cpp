#include "write/report/cells.h"

#include <fmt/format.h>

#include "base/text.h"

namespace proflens {
namespace {

constexpr size_t address_digits = 16;
constexpr size_t level_width = 4;            // "[k] "
constexpr size_t verbose_prefix_width = 21;  // an address and a letter
constexpr size_t thread_id_width = 7;

bool is_percentage(ReportField field) { return field <= ReportField::user; }

size_t amount_width(ReportField field) { return is_percentage(field) ? 8 : 12; }

std::string fitted(std::string text, size_t width) {
  text.resize(width, ' ');
  return text;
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

void pad_to(std::string& text, size_t width) { text.resize(std::max(width, text.size()), ' '); }

std::string key_text(const ReportInput& input, ReportField key, const Sighting& sighting) {
  const std::string_view name = input.keys.name(key, sighting);
  if (!name.empty()) return std::string(name);
  const Context& context = input.profile.context_of(sighting.row);
  switch (key) {
    case ReportField::dso: return "[unknown]";
    case ReportField::parent: return "[other]";
    case ReportField::cgroup: return "N/A";
    case ReportField::pid: return std::string(input.profile.strings[context.last_comm]);
    case ReportField::time:
      return fmt::format("{}.{:06}", context.time / 1'000'000'000, context.time / 1000 % 1'000'000);
    case ReportField::symbol: {
      const uint64_t address = input.keys.shown_address(sighting);
      return fmt::format("{}{:016x}", address == 0 ? "" : "0x", address);
    }
    default: return "";
  }
}

ReportCells::ReportCells(const ReportInput& input, const ReportStyle& style,
                         const ReportTable& table)
    : input_(input),
      style_(style),
      table_(table),
      widens_for_unresolved_(!style.separator && input.options.filters.dsos.empty() &&
                             std::ranges::none_of(style.columns, &ReportColumn::forced_width)) {
  for (const Sighting& sighting : table.sightings) measure(sighting);
}

void ReportCells::measure(const Sighting& sighting) {
  const auto widen = [&](ReportField field, size_t width) {
    widths_[index_of(field)] = std::max(widths_[index_of(field)], width);
  };
  const auto name_width = [&](ReportField key) {
    return printable(input_.keys.name(key, sighting)).size();
  };
  if (input_.chains.steps()[sighting.step].resolved()) {
    widen(ReportField::symbol, name_width(ReportField::symbol) + level_width +
                                   (style_.verbose ? verbose_prefix_width : 0));
  } else {
    widen(ReportField::symbol, level_width + 2 + address_digits);
    if (widens_for_unresolved_) widen(ReportField::dso, address_digits);
  }
  const Context& context = input_.profile.context_of(sighting.row);
  // perf measures a thread's last name, even if it then shows an earlier, longer one.
  const StringId comm = context.last_comm == StringId{} ? context.comm : context.last_comm;
  const size_t comm_width = printable(input_.profile.strings[comm]).size();
  widen(ReportField::comm, comm_width);
  widen(ReportField::pid, thread_id_width + 1 + comm_width);
  widen(ReportField::tid, thread_id_width);
  widen(ReportField::time, 12);
  for (const ReportField key : {ReportField::dso, ReportField::parent, ReportField::cgroup,
                                ReportField::srcline, ReportField::srcfile}) {
    if (input_.options.has(key)) widen(key, name_width(key));
  }
}

std::string_view ReportCells::title(ReportField field) const {
  constexpr std::array<std::string_view, index_of(ReportField::srcfile) + 1> titles{
      "Children", "Overhead",        "sys",     "usr",           "Samples",    "Period",
      "Command",  "    Pid:Command", "    Tid", "Parent symbol", "CPU",        "Time",
      "Cgroup",   "Shared Object",   "Symbol",  "Source:Line",   "Source File"};
  return field == ReportField::overhead && style_.overhead_is_self ? "Self"
                                                                   : titles[index_of(field)];
}

size_t ReportCells::width(const ReportColumn& column) const {
  const size_t title_width = title(column.field).size();
  if (!is_amount(column.field)) {
    return column.forced_width > 0 ? column.forced_width
                                   : std::max(widths_[index_of(column.field)], title_width);
  }
  const size_t one = amount_width(column.field);
  const size_t members = table_.events.size();
  return std::max({column.forced_width > 0 ? column.forced_width : one,
                   members > 1 ? members * one : 0, title_width});
}

std::string ReportCells::heading(const ReportColumn& column) const {
  return is_amount(column.field) ? fmt::format("{:>{}}", title(column.field), width(column))
                                 : fitted(std::string(title(column.field)), width(column));
}

std::string ReportCells::cell(const ReportColumn& column, const ReportEntry& entry) const {
  if (is_amount(column.field)) return amount_cell(column, entry);
  std::string text = key_cell(column.field, entry.sighting, width(column));
  if (style_.separator) std::ranges::replace(text, (*style_.separator)[0], '.');
  return text;
}

std::string ReportCells::amount_cell(const ReportColumn& column, const ReportEntry& entry) const {
  const ReportField field = column.field;
  size_t digits = column.forced_width > 0 ? column.forced_width : amount_width(field);
  if (field == ReportField::children && !input_.options.children) {
    return fmt::format(" {:>{}}", "N/A", digits - 1);
  }
  digits = style_.separator ? 1 : digits - std::min<size_t>(digits, is_percentage(field) ? 2 : 1);
  std::string text;
  for (size_t member = 0; member < entry.amounts.size(); ++member) {
    const Weight amount = entry.amounts[member].of(field);
    if (!is_percentage(field)) {
      text += fmt::format(" {:{}}", amount, digits);
      continue;
    }
    const double percent = percent_of(amount, table_.totals[member]);
    append_coloured(text, fmt::format(" {:{}.2f}%", percent, digits), percent, style_.colour);
  }
  return text;
}

std::string ReportCells::key_cell(ReportField key, const Sighting& sighting, size_t width) const {
  const Context& context = input_.profile.context_of(sighting.row);
  const auto text = [&] { return printable(key_text(input_, key, sighting)); };
  switch (key) {
    case ReportField::symbol: return symbol_cell(sighting, width);
    case ReportField::tid: return fmt::format("{:{}}", context.tid, width);
    case ReportField::pid:
      return fmt::format("{:{}}:", context.tid, thread_id_width) +
             fitted(text(), width - std::min(width, thread_id_width + 1));
    case ReportField::cpu:
      return fmt::format("{:0{}}", context.cpu, width + (context.cpu < 0 ? 1 : 0));
    case ReportField::cgroup: return text();
    case ReportField::time:
    case ReportField::srcline:
    case ReportField::srcfile: return text().substr(0, width);
    default: return fitted(text(), width);
  }
}

std::string ReportCells::symbol_cell(const Sighting& sighting, size_t width) const {
  const Step& step = input_.chains.steps()[sighting.step];
  std::string text;
  if (style_.verbose) {
    const uint64_t address = input_.keys.shown_address(sighting);
    text = fmt::format("{:<18} {} ", address == 0 ? "0" : fmt::format("{:#x}", address),
                       symbol_origin(input_.profile.modules[step.module]));
  }
  text += {'[', input_.keys.level(sighting), ']', ' '};
  const size_t room = step.resolved() && width >= text.size() ? width - text.size() : SIZE_MAX;
  text.append(printable(key_text(input_, ReportField::symbol, sighting)), 0, room);
  if (step.inlined) text += " (inlined)";
  return text;
}

}  // namespace proflens
