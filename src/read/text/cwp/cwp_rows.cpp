#include "read/text/cwp/cwp_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/cwp.h"
#include "model/source_path.h"
#include "read/input_limits.h"

namespace proflens {
namespace {

constexpr int max_count_decimals = 9;
constexpr auto largest_table_sum = static_cast<long double>(INT64_MAX);

bool is_nearly_whole(long double value) {
  return std::abs(value - std::round(value)) <= value * 1e-14L;
}

}  // namespace

CwpRows::CwpRows(Input& input)
    : input_name_(input.name()),
      table_(input, cwp::count_column),
      count_column_(required_column(cwp::count_column)),
      flat_profile_{.sample_type = {"count", "count"}} {
  for (const std::string_view name : {"event", "measure", "unit"}) {
    if (const auto column = table_.header().find(name))
      quantity_.emplace_back(*column, std::nullopt);
  }
}

void CwpRows::require_one_quantity() {
  for (auto& [column, first] : quantity_) {
    if (!first) first = table_.text(column);
    if (*first == table_.text(column)) continue;
    throw table_.error(
        fmt::format("this row counts '{}' and others count '{}'; export one event and sample type",
                    table_.text(column), *first));
  }
}

size_t CwpRows::required_column(std::string_view name) {
  return required_columns_.emplace_back(table_.column(name));
}

bool CwpRows::next() {
  const auto is_empty = [&](size_t column) { return table_.text(column).empty(); };
  while (table_.next_row()) {
    ++rows_;
    const bool is_short = table_.row_is_short();
    if (!is_short && std::ranges::none_of(required_columns_, is_empty)) {
      require_one_quantity();
      return true;
    }
    leave_out(is_short ? short_rows_ : gapped_rows_);
  }
  return false;
}

void CwpRows::leave_out(LeftOut& kind) {
  if (kind.rows++ == 0) kind.first_line = table_.line_number();
}

bool CwpRows::leave_out_if_total(std::string_view name) {
  const std::string lowered = lower_case(name);
  const bool is_total = sum_ > 0 &&
                        (lowered == "total" || lowered == "grand total" || lowered == "sum") &&
                        std::abs(table_.number(count_column_) - sum_) <= sum_ * 1e-9L;
  if (is_total) leave_out(total_rows_);
  return is_total;
}

long double CwpRows::count() {
  const long double count = table_.number(count_column_);
  sum_ += count;
  if (sum_ > largest_table_sum) throw table_.error("the counts add up to more than 64 bits hold");
  if (count == static_cast<long double>(static_cast<int64_t>(count))) return count;
  while (flat_profile_.sample_type.decimals < max_count_decimals &&
         !is_nearly_whole(count * scale_)) {
    ++flat_profile_.sample_type.decimals;
    scale_ *= 10;
  }
  return count;
}

StringId CwpRows::file_id(std::string_view file) {
  if (file.empty() || file == cwp::unknown) return {};
  if (const auto known = clean_files_.find(file); known != clean_files_.end()) return known->second;
  const StringId id = flat_profile_.strings.intern(resolve_source_path(file));
  clean_files_.emplace(file, id);
  return id;
}

EntryId CwpRows::function(std::string_view name, std::string_view file) {
  if (name.size() > limits::name_bytes) throw table_.error(name_too_long());
  const FlatEntry entry{.name = flat_profile_.strings.intern(name), .file = file_id(file)};
  const auto [id, is_new] = index_.add(entry.name, entry.file);
  if (is_new) flat_profile_.entries.add(entry);
  return id;
}

void CwpRows::finish(long double most, Diagnostics& diagnostics) {
  std::string causes;
  for (const auto& [left_out, cause] : {std::pair{gapped_rows_, "with an empty field"},
                                        std::pair{short_rows_, "with too few fields"},
                                        std::pair{total_rows_, "with the total of those above"}}) {
    if (left_out.rows == 0) continue;
    causes += fmt::format("{}{} {} (first on line {})", causes.empty() ? "" : ", ", left_out.rows,
                          cause, left_out.first_line);
  }
  if (rows_ == 0) throw Error::in_file(input_name_, "the table has no rows");
  const size_t left_out = short_rows_.rows + gapped_rows_.rows + total_rows_.rows;
  if (left_out == rows_) throw Error::in_file(input_name_, "no row is complete: " + causes);
  if (left_out > 0) {
    diagnostics.warn(
        fmt::format("{}: left out {} of {} rows: {}", input_name_, left_out, rows_, causes));
  }
  if (most > largest_table_sum) {
    throw Error::in_file(input_name_, "the counts and fractions imply a total beyond 64 bits");
  }
  while (std::max(most, sum_) * scale_ > largest_table_sum) {
    --flat_profile_.sample_type.decimals;
    scale_ /= 10;
  }
}

Weight CwpRows::weight_of(long double count) const { return std::llrint(count * scale_); }

}  // namespace proflens
