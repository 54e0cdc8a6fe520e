#include "binary/build_id_index.h"

#include <algorithm>
#include <filesystem>

#include "binary/elf_file.h"

namespace proflens {
namespace {

std::string significant_digits(std::string_view build_id) {
  constexpr size_t most_digits = 40;
  build_id = build_id.substr(0, most_digits);
  return std::string(build_id.substr(0, build_id.find_last_not_of('0') + 1));
}

}  // namespace

bool same_build(std::string_view recorded, std::string_view actual) {
  return significant_digits(recorded) == significant_digits(actual);
}

std::string build_id_subpath(const std::string& build_id) {
  return build_id.size() < 2 ? build_id : build_id.substr(0, 2) + '/' + build_id.substr(2);
}

std::vector<std::string> BuildIdIndex::paths_of(const std::string& build_id) {
  namespace fs = std::filesystem;
  std::call_once(walked_, [this] {
    for (const std::string& folder : folders_) {
      for (const auto& entry : fs::recursive_directory_iterator(
               folder, fs::directory_options::skip_permission_denied)) {
        const auto file = ElfFile::open(entry.path());
        if (file && !file->build_id().empty()) {
          paths_.emplace(significant_digits(file->build_id()), entry.path());
        }
      }
    }
  });
  std::vector<std::string> paths;
  const auto [first, last] = paths_.equal_range(significant_digits(build_id));
  for (auto entry = first; entry != last; ++entry) paths.push_back(entry->second);
  std::ranges::sort(paths);
  return paths;
}

}  // namespace proflens
