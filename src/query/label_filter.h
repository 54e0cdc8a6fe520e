// A condition on labels, as pprof's -tagfocus takes it. With "KEY=" in front it looks at that
// label only. Then comes a range of numbers ("4kb", "4kb:", ":4kb", "1ms:2s"), or regular
// expressions with commas between. With a key, one of them must match the value; without, each
// must match some "key:value".
#pragma once

#include <string_view>

#include "model/profile.h"

namespace proflens {

// Throws UsageError.
void check_label_condition(std::string_view condition);
// 1 for each label set that meets the condition.
IdVector<LabelSetId, uint8_t> match_label_sets(const Profile& profile, std::string_view condition);

}  // namespace proflens
