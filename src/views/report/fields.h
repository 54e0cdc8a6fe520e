// The one table of what --sort and --fields can name. Parsing, reading, grouping, sorting and
// printing all go by it, so a new sort key is one row in fields.cpp.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/ids.h"
#include "model/read_options.h"

namespace proflens {

class ReportKeys;
struct FrameOccurrence;

// A position in the table. Only the rows that perf treats in a way of their own need a name here.
enum class ReportField : uint8_t {
  pid,
  comm,
  dso,
  symbol,
  parent,
  cpu,
  srcline,
  srcfile,
  cgroup,
  time,
  tid,
  overhead,
  system,
  user,
  children,
  samples,
  period,
  tgid,
  symoff
};

// An amount, or a key by what its value depends on.
enum class FieldKind : uint8_t { percentage, count, context_key, stack_key, frame_key };
// How a text is made to fit its column.
enum class FieldFit : uint8_t { pad_or_cut, cut, as_it_is, right_aligned };

// The details of samples that a key is about.
enum class KeyDetails : uint8_t { none, branch, memory, trace, label };

// The table ends with this many rows that stand for the labels of ReportOptions::label_keys.
inline constexpr size_t max_label_keys = 64;

struct FieldSpec {
  template <class Value>
  using Getter = Value (*)(const ReportKeys& keys, const FrameOccurrence& at);

  std::string_view name;
  std::string_view title;
  std::string_view record_name = name;  // in CSV and JSON
  FieldKind kind = FieldKind::context_key;
  bool ReadOptions::* needs = nullptr;

  // A key has at least one of these three. The last that it has tells its values apart.
  Getter<std::string_view> name_at = nullptr;  // equal names must lie at one address, as in a pool
  Getter<int64_t> number_at = nullptr;         // -1 where unknown
  Getter<uint64_t> identity_at = nullptr;      // for a value that is neither

  // What is shown where there is no name.
  std::string_view placeholder;
  Getter<std::string> text_at = nullptr;
  FieldFit fit = FieldFit::pad_or_cut;
  Getter<size_t> width_at = nullptr;  // if the column is not to be as wide as its widest value
  KeyDetails details = KeyDetails::none;
  // For a key that shows its identity times the row's samples.
  bool is_summed = false;

  bool is_amount() const { return kind == FieldKind::percentage || kind == FieldKind::count; }
  bool is_only_a_name() const { return number_at == nullptr && identity_at == nullptr; }
};

std::vector<FieldSpec> list_report_fields();
// Inline, since it is asked for each cell.
inline std::span<const FieldSpec> report_fields() {
  static const std::vector<FieldSpec> all = list_report_fields();
  return all;
}
inline const FieldSpec& spec_of(ReportField field) {
  return report_fields()[static_cast<size_t>(field)];
}
inline bool is_amount(ReportField field) { return spec_of(field).is_amount(); }

// As in perf, any prefix names a field, and the first match wins.
std::optional<ReportField> field_named(std::string_view word);

ReportField label_field(size_t index);
inline size_t label_index(ReportField field) { return index_of(field) - index_of(label_field(0)); }
// "pid, comm, ...": the names of the keys, or of the amounts.
std::string field_names(bool amounts);

// An address as the symbol key shows it.
void append_report_address(std::string& line, uint64_t address);

}  // namespace proflens
