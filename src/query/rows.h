#pragma once

#include <functional>

#include "model/profile.h"

namespace proflens {

enum class RemovedWeight : uint8_t { stays_in_totals, leaves_totals };

void keep_rows(Profile& profile, RemovedWeight removed, const std::function<bool(RowId)>& keep);

// Asks once for each location, and takes those that it names out of every stack.
void drop_from_stacks(Profile& profile, const std::function<bool(LocationId)>& drops);

// Takes out of every stack all that the outermost frame of a chosen function has called.
void drop_callees(Profile& profile, const std::function<bool(FunctionId)>& is_chosen);

// For joining two events of one profile.
void add_filtered_out(Event& sum, const Event& other);

}  // namespace proflens
