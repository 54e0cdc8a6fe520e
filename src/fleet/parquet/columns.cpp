#include "fleet/parquet/columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace proflens {

void require_ids(std::string_view column, std::span<const int32_t> ids, size_t count) {
  uint32_t largest = 0;
  for (const int32_t id : ids) largest = std::max(largest, static_cast<uint32_t>(id));
  if (!ids.empty() && largest >= count) {
    throw Error(fmt::format("{} refers to row {} of {}", column, largest, count));
  }
}

void require_numbered(std::string_view table, std::span<const int32_t> ids) {
  for (size_t row = 0; row < ids.size(); ++row) {
    if (std::cmp_not_equal(ids[row], row)) {
      throw Error(fmt::format("row {} of {} has the id {}", row, table, ids[row]));
    }
  }
}

}  // namespace proflens
