// Where `proflens record` keeps copies of what it sampled. Files with a build id lie as in perf's
// own cache, so that perf can use the folder too.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace proflens {

// Both are empty for a user without a home.
std::string cache_folder(std::string_view name);
inline std::string kept_files_folder() { return cache_folder("recorded"); }

std::string kept_binary_path(const std::string& folder, const std::string& build_id);
std::string kept_kallsyms_path(const std::string& folder, const std::string& build_id);
// For a JIT's map, or a binary without a build id, which was at `path` during that recording.
std::string kept_recorded_path(const std::string& folder, uint64_t recording_id,
                               std::string_view path);

}  // namespace proflens
