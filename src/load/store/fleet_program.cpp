#include "load/store/fleet_program.h"

#include <filesystem>

#include "base/error.h"
#include "io/file.h"

namespace proflens {

std::optional<std::string> find_fleet_program() {
  const std::string path =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("proflens-fleet");
  return is_regular_file(path) ? std::optional(path) : std::nullopt;
}

std::string fleet_program() {
  if (auto path = find_fleet_program()) return *path;
  throw Error(
      "fleet stores need proflens-fleet beside this program, and it is not there.\n"
      "Install the package or tarball of that name, or run `make fleet` in the source folder.");
}

}  // namespace proflens
