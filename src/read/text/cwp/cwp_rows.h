#pragma once

#include <vector>

#include "base/hash.h"
#include "io/delimited_table.h"
#include "model/flat_profile.h"
#include "read/format.h"

namespace proflens {

// What the readers of both CWP tables share: complete rows in, a flat profile's functions out.
class CwpRows {
 public:
  explicit CwpRows(Input& input);

  const DelimitedTable& table() const { return table_; }
  FlatProfile& flat_profile() { return flat_profile_; }
  // A row that has nothing in such a column is left out.
  size_t required_column(std::string_view name);

  bool next();
  void leave_out_as_empty() { leave_out(gapped_rows_); }
  // Whether the row is the sum that a spreadsheet puts below the others. If so, it is left out.
  bool leave_out_if_total(std::string_view name);
  // The row's count, which is a decimal until finish().
  long double count();
  // Equal for equal names and equivalent paths. The file may be empty.
  EntryId function(std::string_view name, std::string_view file);

  // Reports the rows left out, and chooses the decimals for counts and a total of up to `most`.
  void finish(long double most, Diagnostics& diagnostics);
  Weight weight_of(long double count) const;

 private:
  struct LeftOut {
    size_t rows = 0;
    uint64_t first_line = 0;
  };
  void leave_out(LeftOut& kind);
  void require_one_quantity();
  StringId file_id(std::string_view file);

  std::string input_name_;
  DelimitedTable table_;
  std::vector<size_t> required_columns_;
  size_t count_column_;
  // A store's export says what each row counts: those columns, and their first values.
  std::vector<std::pair<size_t, std::optional<std::string>>> quantity_;
  FlatProfile flat_profile_;
  HashMap<std::string, StringId> clean_files_;
  FunctionIndex index_;
  long double sum_ = 0;
  long double scale_ = 1;
  size_t rows_ = 0;
  LeftOut short_rows_;
  LeftOut gapped_rows_;
  LeftOut total_rows_;
};

}  // namespace proflens
