// `dpkg --search` reads every package's list of files, which takes longer than most reports. Here
// the packages whose names resemble the path are read first, and the first owner ends the search.
#include "debug_files/system_package.h"

#include <dirent.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <vector>

#include "base/text.h"
#include "io/file.h"

namespace proflens {
namespace {

std::string text_if_present(const std::string& path) {
  const auto file = File::open_if_regular(path);
  return file ? file->read_all() : "";
}

// std::filesystem would parse each of dpkg's thousands of names as a path.
std::vector<std::string> file_names_in(const std::string& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr)
    names.emplace_back(entry->d_name);
  return names;
}

// How many of the letters and digits of "libc6" are in the path, as the runs "libc" and "6".
size_t resemblance(std::string_view package, std::string_view path) {
  const auto kind = [](unsigned char c) {
    return std::isalpha(c) != 0 ? 1 : 2 * (std::isdigit(c) != 0);
  };
  size_t score = 0;
  for (size_t start = 0, end = 0; start < package.size(); start = end) {
    while (end < package.size() && kind(package[end]) == kind(package[start])) ++end;
    if (kind(package[start]) != 0 && contains(path, package.substr(start, end - start)))
      score += end - start;
  }
  return score;
}

std::string owner_of(const std::string& database, const std::string& path) {
  std::vector<std::pair<size_t, std::string>> lists;
  const auto package_of_list = [](std::string_view list) {
    return list.substr(0, std::min(list.find(':'), list.rfind('.')));
  };
  for (std::string& name : file_names_in(database + "/info")) {
    if (name.ends_with(".list"))
      lists.emplace_back(resemblance(package_of_list(name), path), std::move(name));
  }
  std::ranges::sort(lists, std::greater{});
  // Packages may still list what is in /usr/lib under /lib, which is a link to it.
  const std::string line = '\n' + path + '\n';
  const std::string older_line = path.starts_with("/usr/") ? '\n' + path.substr(4) + '\n' : line;
  for (const auto& [score, list] : lists) {
    const std::string files = text_if_present(fmt::format("{}/info/{}", database, list));
    if (!contains(files, older_line.substr(1))) continue;
    if (contains(files, line) || contains(files, older_line))
      return std::string(package_of_list(list));
  }
  return "";
}

std::string installed_version(const std::string& database, const std::string& package) {
  constexpr std::string_view field = "\nVersion: ";
  const std::string status = '\n' + text_if_present(database + "/status");
  const size_t at = status.find(field, status.find("\nPackage: " + package + '\n'));
  if (at == std::string::npos) return "";
  return status.substr(at + field.size(), status.find('\n', at + 1) - at - field.size());
}

// Most are made automatically, for an archive of their own. These few are made by hand.
std::string debug_package_of(std::string_view package, std::string_view version) {
  if (package.starts_with("libpython3.")) package.remove_prefix(3);
  if (package.starts_with("python3."))
    return fmt::format("{}-dbg", package.substr(0, package.find('-')));
  if (package.starts_with("openjdk-"))
    return fmt::format("{}-dbg", package.substr(0, package.find('-', 8)));
  if (package == "libstdc++6")
    return fmt::format("libstdc++6-{}-dbg", version.substr(0, version.find('.')));
  const bool is_by_hand = package == "libc6" || package == "libbinutils" ||
                          package.starts_with("binutils-") || package.starts_with("liblua5.");
  return fmt::format("{}-{}", package, is_by_hand ? "dbg" : "dbgsym");
}

bool has_debug_archive(const std::string& root) {
  return std::ranges::any_of(
      file_names_in(root + "/var/lib/apt/lists"),
      [](const std::string& name) { return contains(name, "-debug_") || contains(name, "ddebs"); });
}

// The name and version end up in a command that the user is told to run.
bool is_plain_word(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 || contains("+-.:~", std::string(1, static_cast<char>(c)));
  });
}

}  // namespace

std::optional<SystemPackage> find_system_package(const std::string& root, const std::string& path) {
  const bool is_in_system =
      std::ranges::any_of(std::array{"/usr/", "/lib", "/bin/", "/sbin/"},
                          [&](const char* folder) { return path.starts_with(folder); });
  if (!is_in_system || path.starts_with("/usr/local/")) return std::nullopt;
  const std::string database = root + "/var/lib/dpkg";
  SystemPackage package{owner_of(database, path)};
  if (!is_plain_word(package.name)) return std::nullopt;
  package.version = installed_version(database, package.name);
  if (!is_plain_word(package.version)) return std::nullopt;
  package.debug_package = debug_package_of(package.name, package.version);
  package.needs_debug_archive =
      package.debug_package.ends_with("-dbgsym") && !has_debug_archive(root);
  return package;
}

}  // namespace proflens
