#pragma once

#include <functional>

#include "model/profile.h"

namespace proflens {

enum class RemovedWeight : uint8_t { stays_in_totals, leaves_totals };

void keep_rows(Profile& profile, RemovedWeight removed, const std::function<bool(RowId)>& keep);

// For joining two events of one profile.
void add_filtered_out(Event& sum, const Event& other);

}  // namespace proflens
