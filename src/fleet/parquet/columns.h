// What stored columns must be like before they are used as indexes. Each throws an Error that names
// the column or table.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"

namespace proflens {

// Tables as arrays, one for each column: the form in which rows pass to and from DuckDB.

enum class Boolean : uint8_t { no, yes };
enum class Timestamp : int64_t {};    // microseconds since 1970, UTC
enum class Thousandths : int64_t {};  // a DECIMAL with three places

constexpr Boolean boolean(bool value) { return value ? Boolean::yes : Boolean::no; }

// A column of lists, laid end to end.
template <class T>
struct Lists {
  std::vector<T> items;
  std::vector<size_t> bounds{0};

  // Makes one list of the items that were added since the last.
  void close() { bounds.push_back(items.size()); }
  void add(std::span<const T> list) {
    items.insert(items.end(), list.begin(), list.end());
    close();
  }
  size_t size() const { return bounds.size() - 1; }
  std::span<const T> operator[](size_t row) const {
    return std::span(items).subspan(bounds[row], bounds[row + 1] - bounds[row]);
  }
};

struct ColumnRef {
  std::string_view name;
  std::variant<std::vector<Boolean>*, std::vector<int32_t>*, std::vector<int64_t>*,
               std::vector<uint64_t>*, std::vector<Timestamp>*, std::vector<Thousandths>*,
               std::vector<std::string>*, Lists<int32_t>*, Lists<int64_t>*, Lists<std::string>*>
      values;
};

// All of one length, with no NULL.
using Columns = std::vector<ColumnRef>;

void require_ids(std::string_view column, std::span<const int32_t> ids, size_t count);
void require_numbered(std::string_view table, std::span<const int32_t> ids);

template <class... Others>
void require_like_lists(std::string_view table, const std::vector<size_t>& bounds,
                        const Others&... others) {
  if (((others.bounds != bounds) || ...)) {
    throw Error(fmt::format("the lists in a row of {} differ in length", table));
  }
}

}  // namespace proflens
