#include "views/report/fields.h"

#include <fmt/core.h>

#include <array>
#include <vector>

#include "base/text.h"
#include "views/report/detail_fields.h"
#include "views/report/keys.h"

namespace proflens {
namespace {

using Keys = const ReportKeys&;
using At = const FrameOccurrence&;

std::string time_key_text(Keys keys, At at) {
  const uint64_t time = keys.context(at).time;
  if (keys.options().nanoseconds)
    return fmt::format("{}.{:09}", time / 1'000'000'000, time % 1'000'000'000);
  return fmt::format("{}.{:06}", time / 1'000'000'000, time / 1000 % 1'000'000);
}

std::string address_key_text(Keys keys, At at) {
  std::string text;
  append_report_address(text, keys.shown_address(at));
  return text;
}

int64_t symbol_size(Keys keys, At at) {
  if (!keys.frame(at).resolved()) return -1;
  const Function& function = keys.profile().functions[keys.frame(at).function];
  return static_cast<int64_t>(function.end - function.start);
}

int64_t mapping_size(Keys keys, At at) {
  if (keys.frame(at).module == unknown_module) return -1;
  const Mapping& mapping = keys.profile().mapping_of(keys.frame(at).location);
  return static_cast<int64_t>(mapping.end - mapping.start);
}

// New rows go last, where they take no abbreviation from the others.
constexpr auto field_table = std::to_array<FieldSpec>({
    {.name = "pid",
     .title = "    Pid:Command",
     .number_at = [](Keys keys, At at) -> int64_t { return keys.context(at).tid; },
     .text_at = [](Keys keys,
                   At at) { return std::string(keys.text(keys.context(at).last_comm)); }},
    {.name = "comm",
     .title = "Command",
     .name_at = [](Keys keys, At at) { return keys.text(keys.context(at).comm); }},
    {.name = "dso",
     .title = "Shared Object",
     .kind = FieldKind::frame_key,
     .name_at = [](Keys keys, At at) { return keys.module_name(at); },
     .placeholder = "[unknown]"},
    {.name = "symbol",
     .title = "Symbol",
     .kind = FieldKind::frame_key,
     .name_at = [](Keys keys, At at) { return keys.symbol_name(at); },
     .identity_at = [](Keys keys, At at) { return keys.symbol_identity(at); },
     .text_at = address_key_text},
    {.name = "parent",
     .title = "Parent symbol",
     .kind = FieldKind::stack_key,
     .needs = &ReadOptions::stacks,
     .name_at = [](Keys keys, At at) { return keys.parent(at); },
     .placeholder = "[other]"},
    {.name = "cpu",
     .title = "CPU",
     .needs = &ReadOptions::cpus,
     .number_at = [](Keys keys, At at) -> int64_t { return keys.context(at).cpu; }},
    {.name = "srcline",
     .title = "Source:Line",
     .kind = FieldKind::frame_key,
     .needs = &ReadOptions::lines,
     .name_at = [](Keys keys, At at) { return keys.source_line(at); },
     .fit = FieldFit::cut},
    {.name = "srcfile",
     .title = "Source File",
     .kind = FieldKind::frame_key,
     .needs = &ReadOptions::lines,
     .name_at = [](Keys keys, At at) { return keys.source_file(at); },
     .fit = FieldFit::cut},
    {.name = "cgroup",
     .title = "Cgroup",
     .needs = &ReadOptions::cgroups,
     .name_at = [](Keys keys, At at) { return keys.text(keys.context(at).cgroup); },
     .placeholder = "N/A",
     .fit = FieldFit::as_it_is},
    {.name = "time",
     .title = "Time",
     .identity_at = [](Keys keys, At at) { return keys.context(at).time; },
     .text_at = time_key_text,
     .fit = FieldFit::cut},
    {.name = "tid",
     .title = "    Tid",
     .number_at = [](Keys keys, At at) -> int64_t { return keys.context(at).tid; }},
    {.name = "overhead", .title = "Overhead", .record_name = "self", .kind = FieldKind::percentage},
    {.name = "overhead_sys", .title = "sys", .record_name = "sys", .kind = FieldKind::percentage},
    {.name = "overhead_us", .title = "usr", .record_name = "usr", .kind = FieldKind::percentage},
    {.name = "overhead_children",
     .title = "Children",
     .record_name = "children",
     .kind = FieldKind::percentage},
    {.name = "samples", .title = "Samples", .kind = FieldKind::count},
    {.name = "period", .title = "Period", .kind = FieldKind::count},
    {.name = "tgid",
     .title = "   Tgid:Command",
     .number_at = [](Keys keys, At at) -> int64_t { return keys.context(at).pid; },
     .text_at = [](Keys keys, At at) { return std::string(keys.process_name(at)); }},
    {.name = "symoff",
     .title = "Symbol Offset",
     .kind = FieldKind::frame_key,
     .needs = &ReadOptions::addresses,
     .identity_at = [](Keys keys, At at) { return keys.address_identity(at); },
     .text_at = [](Keys keys,
                   At at) { return keys.place_text(at, keys.level(at), SymbolOffset::always); },
     .fit = FieldFit::as_it_is},
    {.name = "symbol_size",
     .title = "Symbol size",
     .kind = FieldKind::frame_key,
     .number_at = symbol_size},
    {.name = "dso_size",
     .title = "DSO size",
     .kind = FieldKind::frame_key,
     .number_at = mapping_size},
});
static_assert(field_table[index_of(ReportField::symoff)].name == "symoff",
              "the table begins in the order of ReportField");

}  // namespace

std::vector<FieldSpec> list_report_fields() {
  std::vector<FieldSpec> fields(field_table.begin(), field_table.end());
  for (const std::span<const FieldSpec> more : {detail_fields(), label_fields()})
    fields.insert(fields.end(), more.begin(), more.end());
  return fields;
}

ReportField label_field(size_t index) {
  return id_at<ReportField>(report_fields().size() - max_label_keys + index);
}

std::optional<ReportField> field_named(std::string_view word) {
  const std::string typed = lower_case(word);
  for (size_t row = 0; row < index_of(label_field(0)); ++row) {
    if (report_fields()[row].name.starts_with(typed)) return id_at<ReportField>(row);
  }
  return std::nullopt;
}

std::string field_names(bool amounts) {
  std::string names;
  for (const FieldSpec& field : report_fields().first(index_of(label_field(0)))) {
    if (field.is_amount() == amounts) names.append(names.empty() ? "" : ", ").append(field.name);
  }
  return names;
}

// Without fmt, whose parsing of the format would be most of a table's time.
void append_report_address(std::string& line, uint64_t address) {
  constexpr size_t digits = 16;
  std::array<char, 2 + digits> text{'0', 'x'};
  for (size_t digit = 0; digit < digits; ++digit) {
    text[text.size() - 1 - digit] = "0123456789abcdef"[(address >> (4 * digit)) % 16];
  }
  line += std::string_view(text.data(), text.size()).substr(address == 0 ? 2 : 0);
}

}  // namespace proflens
