#include "base/input_files.h"

#include <sys/stat.h>

#include <filesystem>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/file.h"

namespace proflens {
namespace {

std::mutex noted_inputs_mutex;
std::set<std::pair<dev_t, ino_t>> noted_inputs;

void note_input(const struct stat& status) {
  const std::scoped_lock lock(noted_inputs_mutex);
  noted_inputs.emplace(status.st_dev, status.st_ino);
}

bool is_noted_input(const std::filesystem::path& path) {
  struct stat status{};
  const std::scoped_lock lock(noted_inputs_mutex);
  return stat(path.c_str(), &status) == 0 && noted_inputs.contains({status.st_dev, status.st_ino});
}

}  // namespace

void note_input_file(int descriptor) {
  if (struct stat status{}; fstat(descriptor, &status) == 0) note_input(status);
}

void note_input_file(const std::string& path) {
  if (struct stat status{}; stat(path.c_str(), &status) == 0) note_input(status);
}

void refuse_to_replace_input(const std::string& output) {
  if (!is_regular_file(output)) return;
  for (auto path = std::filesystem::canonical(output); path.has_relative_path();
       path = path.parent_path()) {
    if (!is_noted_input(path)) continue;
    throw UsageError(output + " is an input, which the output would replace; give another name");
  }
}

}  // namespace proflens
