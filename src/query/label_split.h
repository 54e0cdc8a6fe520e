#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace proflens {

// Its text, or its number and unit.
std::string label_text(const Profile& profile, const Label& label);

// The value of a label in one context; comm, pid and tid count as labels. Empty if it has none.
std::string label_value(const Profile& profile, const Context& context, std::string_view key);

// Of all labels that rows have, each once, in the order in which they come.
std::vector<std::string> label_names(const Profile& profile);

// Gives each stack a new outermost frame, which is named after the row's context.
void add_root_frames(Profile& profile, const std::function<std::string(const Context&)>& name_of);

// Adds the root frame NAME=VALUE, or [no NAME].
void add_label_roots(Profile& profile, std::string_view name);
// The same, but throws if no sample has such a label.
void split_by_label(Profile& profile, std::string_view name);

}  // namespace proflens
