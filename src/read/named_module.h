#pragma once

#include <string_view>

#include "model/module.h"
#include "model/profile_builder.h"

namespace proflens {

// A module for a format that gives only a path, from which its kind follows.
Module module_at(std::string_view path, std::string_view build_id = {});

// The function that stands in for a module's addresses with no name.
FunctionId unnamed_function(Profile& profile, ProfileBuilder& builder, ModuleId module);

}  // namespace proflens
