#pragma once

#include <optional>
#include <string>

namespace proflens {

// A package of Debian or one of its descendants.
struct SystemPackage {
  std::string name;
  std::string version;
  std::string debug_package;
  bool needs_debug_archive = false;  // which is not among apt's sources yet
};

// The package that installed the file at `path`, in the system whose root is `root` ("" for /).
std::optional<SystemPackage> find_system_package(const std::string& root, const std::string& path);

}  // namespace proflens
