#include "debug_files/kept_files.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/text.h"
#include "debug_files/debug_file_finder.h"
#include "io/compression.h"

namespace proflens {

std::string cache_folder(std::string_view name) {
  const char* caches = std::getenv("XDG_CACHE_HOME");
  if (caches != nullptr && *caches == '/') return fmt::format("{}/proflens/{}", caches, name);
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != '\0' ? fmt::format("{}/.cache/proflens/{}", home, name) : "";
}

std::string kept_binary_path(const std::string& folder, const std::string& build_id) {
  return folder + "/.build-id/" + build_id_subpath(build_id);
}

std::string kept_kallsyms_path(const std::string& folder, const std::string& build_id) {
  return folder + "/[kernel.kallsyms]/" + build_id + "/kallsyms";
}

std::string kept_recorded_path(const std::string& folder, uint64_t recording_id,
                               std::string_view path) {
  constexpr size_t longest_name = 200;
  return fmt::format("{}/{:x}/{:08x}-{}", folder, recording_id, crc32_of(path),
                     base_name(path).substr(0, longest_name));
}

}  // namespace proflens
