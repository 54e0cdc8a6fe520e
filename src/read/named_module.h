#pragma once

#include <string_view>

#include "model/module.h"
#include "model/profile_builder.h"

namespace proflens {

// A module for a format that gives only a path, from which its kind follows.
Module module_at(std::string_view path, std::string_view build_id = {});

// For a format that says nothing of a binary but its path: marks those that were written after the
// date that the profile states, or after `written_ns`, the date of its file.
void mark_replaced_modules(Profile& profile, int64_t written_ns);

// For a listing, which has neither addresses nor marks to tell the kernel by.
bool is_kernel_path(std::string_view path);

// The function that stands in for a module's addresses with no name.
FunctionId unnamed_function(Profile& profile, ProfileBuilder& builder, ModuleId module);

}  // namespace proflens
