#pragma once

#include <cmath>
#include <optional>
#include <string_view>
#include <vector>

#include "read/json/json_document.h"

namespace proflens::firefox {

// A column of numbers, or of indexes into another table.
class NumberColumn {
 public:
  NumberColumn() = default;
  // A processed profile's table is an object of columns. Gecko's has a schema and rows, which may
  // end early. A table or column that is absent gives an empty one.
  NumberColumn(std::optional<JsonValue> table, std::string_view name);

  size_t size() const { return values_.size(); }
  bool empty() const { return values_.empty(); }
  // NaN for null, and beyond the end.
  double operator[](size_t row) const { return row < values_.size() ? values_[row] : NAN; }
  // Nothing for null and -1.
  std::optional<uint64_t> index(size_t row) const {
    const double value = (*this)[row];
    return value >= 0 && value < 0x1p64 ? std::optional(static_cast<uint64_t>(value))
                                        : std::nullopt;
  }

 private:
  std::vector<double> values_;
};

// What an index stands for. Throws if it is null or out of range.
size_t checked_index(std::optional<uint64_t> index, size_t size, std::string_view of,
                     const JsonPlace& place);

class Strings {
 public:
  Strings(JsonValue array, const JsonPlace& place);

  std::string_view at(std::optional<uint64_t> index) const;

 private:
  std::vector<std::string_view> texts_;
  const JsonPlace& place_;
};

}  // namespace proflens::firefox
