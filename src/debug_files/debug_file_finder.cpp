#include "debug_files/debug_file_finder.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "debug_files/search_paths.h"
#include "elf/elf_file.h"

namespace proflens {
namespace {

std::string significant_digits(std::string_view build_id) {
  constexpr size_t max_digits = 40;
  build_id = build_id.substr(0, max_digits);
  return std::string(build_id.substr(0, build_id.find_last_not_of('0') + 1));
}

constexpr uint64_t largest_source_file = uint64_t{256} << 20;

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

std::vector<std::string> source_candidates(const std::string& path, const SourcePaths& where,
                                           const std::vector<std::string>& roots) {
  std::vector<std::string> candidates;
  for (const auto& [prefix, replacement] : where.remaps) {
    const bool whole_names =
        path.starts_with(prefix) &&
        (prefix.ends_with('/') || path.size() == prefix.size() || path[prefix.size()] == '/');
    if (!whole_names) continue;
    const std::string rest = path.substr(prefix.size());
    candidates.push_back(fmt::format("{}{}{}", replacement, rest.empty() ? "" : "/", rest));
  }
  for (const std::string& root : roots) candidates.push_back(fmt::format("{}/{}", root, path));
  for (const std::string& folder : where.folders) {
    for (size_t at = 0; at != std::string::npos; at = path.find('/', at + 1)) {
      candidates.push_back(fmt::format("{}/{}", folder, path.substr(at)));
    }
  }
  candidates.push_back(path);
  return candidates;
}

}  // namespace

bool same_build(std::string_view recorded, std::string_view actual) {
  return significant_digits(recorded) == significant_digits(actual);
}

std::string build_id_subpath(const std::string& build_id) {
  return build_id.size() < 2 ? build_id : build_id.substr(0, 2) + '/' + build_id.substr(2);
}

void BuildIdIndex::walk() {
  namespace fs = std::filesystem;
  std::call_once(walked_, [this] {
    for (const std::string& folder : folders_) {
      for (const auto& entry : fs::recursive_directory_iterator(
               folder, fs::directory_options::skip_permission_denied)) {
        const std::string path = entry.path();
        if (!is_regular_file(path)) continue;
        ++file_count_;
        const auto file = contains(base_name(path), ".ko.") ? ElfFile::open_compressed(path)
                                                            : ElfFile::open(path);
        if (file && !file->build_id().empty()) {
          paths_.emplace(significant_digits(file->build_id()), path);
        }
      }
    }
  });
}

size_t BuildIdIndex::file_count() {
  walk();
  return file_count_;
}

std::vector<std::string> BuildIdIndex::paths_of(const std::string& build_id) {
  walk();
  std::vector<std::string> paths;
  const auto [first, last] = paths_.equal_range(significant_digits(build_id));
  for (auto entry = first; entry != last; ++entry) paths.push_back(entry->second);
  std::ranges::sort(paths);
  return paths;
}

std::shared_ptr<const ElfFile> DebugFileFinder::find(const DebugFileRequest& request,
                                                     const Accept& accept) const {
  std::shared_ptr<const ElfFile> file = search(request, accept);
  const std::scoped_lock lock(mutex_);
  if (file) found_[request.key] = file;
  return file;
}

std::shared_ptr<const ElfFile> DebugFileFinder::search(const DebugFileRequest& request,
                                                       const Accept& accept) const {
  std::shared_ptr<const ElfFile> file;
  const auto fits = [&](std::unique_ptr<ElfFile> candidate) {
    file = std::move(candidate);
    return file && accept(file);
  };
  const PackedFile* packed = paths_.packed ? paths_.packed->find(request.key) : nullptr;
  if (packed != nullptr && fits(ElfFile::from_view(packed->bytes, packed->name))) return file;
  for (const std::string& path : local_candidates(request)) {
    if (fits(ElfFile::open(path))) return file;
  }
  if (request.build_id.empty()) return nullptr;
  for (const std::string& path : debug_dirs_.paths_of(request.build_id)) {
    if (fits(ElfFile::open(path))) return file;
  }
  return request.may_download && fits(ElfFile::open(debuginfod_.debug_file(request.build_id)))
             ? file
             : nullptr;
}

std::vector<std::string> DebugFileFinder::local_candidates(const DebugFileRequest& request) const {
  std::vector<std::string> recorded = request.paths;
  std::vector<std::string> candidates;
  // A debug file is often reached through a link in .build-id, but names neighbours from its home.
  std::error_code ignored;
  const std::string home = folder_of(std::filesystem::canonical(request.debug_path, ignored));
  for (const std::string& name : request.neighbours) {
    recorded.push_back(folder_of(request.module_path) + name);
    if (!home.empty()) candidates.push_back(home + name);
    for (const std::string& folder : paths_.debug_dirs) {
      candidates.push_back(fmt::format("{}/{}", folder, name));
    }
  }
  if (!request.build_id.empty()) {
    recorded.push_back("/usr/lib/debug/.build-id/" + build_id_subpath(request.build_id) + ".debug");
  }
  for (const std::string& path : recorded) {
    for (const std::string& root : paths_.roots) {
      candidates.push_back(fmt::format("{}/{}", root, path));
    }
    candidates.push_back(path);
  }
  return candidates;
}

std::optional<SourceText> DebugFileFinder::source(const std::string& path,
                                                  const std::string& build_id,
                                                  const SourcePaths& where) const {
  if (const PackedFile* packed =
          paths_.packed ? paths_.packed->find(packed_source_key(path)) : nullptr) {
    return SourceText{std::string(packed->bytes)};
  }
  const auto read = [](const std::string& candidate) -> std::optional<SourceText> {
    const auto file = File::open_if_regular(candidate);
    if (!file || file->size() == 0 || file->size() > largest_source_file) return std::nullopt;
    return SourceText{file->read_all(), file->modified_seconds()};
  };
  for (const std::string& candidate : source_candidates(path, where, paths_.roots)) {
    auto found = read(candidate);
    // The time of a copy says nothing about its text.
    if (found && candidate != path) found->modified_seconds = 0;
    if (found) return found;
  }
  auto fetched = read(debuginfod_.source(build_id, path));
  if (fetched) fetched->modified_seconds = 0;
  return fetched;
}

std::optional<SystemPackage> DebugFileFinder::package_of(const std::string& root,
                                                         const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = packages_.try_emplace(root + path);
  if (is_new) entry->second = find_system_package(root, path);
  return entry->second;
}

std::map<std::string, std::shared_ptr<const ElfFile>> DebugFileFinder::found() const {
  const std::scoped_lock lock(mutex_);
  return found_;
}

}  // namespace proflens
