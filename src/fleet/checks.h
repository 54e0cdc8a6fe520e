// What stored columns must be like before they are used as indexes. Each throws an Error that names
// the column or table.
#pragma once

#include <fmt/core.h>

#include "base/error.h"
#include "fleet/columns.h"

namespace proflens {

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
