#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace proflens {

// Its text, or its number and unit.
std::string label_text(const Profile& profile, const Label& label);

// Of all labels that rows have, each once, in the order in which they come.
std::vector<std::string> label_names(const Profile& profile);

// Gives each stack a new outermost frame, which is named after the row's context.
void add_root_frames(Profile& profile, const std::function<std::string(const Context&)>& name_of);

// Adds the root frame NAME=VALUE. Throws if no sample has such a label.
void split_by_label(Profile& profile, std::string_view name);

}  // namespace proflens
