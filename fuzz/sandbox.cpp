// Whatever path a profile names, the product asks stat() about it before it calls open(). The
// linker sends both calls here.
#include "sandbox.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <tuple>
#include <vector>

#include "base/error.h"
#include "io/file.h"

namespace proflens::fuzz {
namespace {

constexpr time_t max_cpu_seconds = 10;
constexpr std::string_view file_marker = "\n>>>> ";

// Null while no target runs, since libFuzzer has files of its own.
const std::string* only_folder = nullptr;  // NOLINT(*-avoid-non-const-global-variables)

bool is_out_of_bounds(const char* path) {
  if (only_folder == nullptr) return false;
  const std::string normal = std::filesystem::path(path).lexically_normal();
  return !normal.starts_with(*only_folder + '/');
}

[[noreturn]] void fault(std::string_view message) {
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  std::abort();
}

void limit_cpu_time(time_t seconds) {
  const itimerval timer{.it_value = {seconds, 0}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && name.size() < 32 && name[0] != '.' && name != "input" &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == name.npos;
}

std::string_view take_until(std::string_view& text, std::string_view end) {
  const std::string_view part = text.substr(0, text.find(end));
  text.remove_prefix(std::min(text.size(), part.size() + end.size()));
  return part;
}

}  // namespace

Sandbox::Sandbox()
    : folder_(std::filesystem::canonical(std::filesystem::temp_directory_path()) / "fuzz-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw Error::from_errno(folder_, "create");
  setenv("TMPDIR", folder_.c_str(), 1);
  unsetenv("DEBUGINFOD_URLS");
  std::signal(SIGPROF, [](int) { fault("ERROR: the input takes too long\n"); });
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Sandbox::run(const Target& target, std::string_view bytes) const {
  std::vector<std::string> paths;
  const auto save = [&](std::string_view name, std::string_view content) {
    const std::string& path = paths.emplace_back(folder_ + '/' + std::string(name));
    File(creat(path.c_str(), S_IRUSR | S_IWUSR), path).write(content);
  };
  // A copy of exactly its size, so that reading past its end shows.
  const std::string_view first = take_until(bytes, file_marker);
  const std::vector<char> input(first.begin(), first.end());
  save("input", first);
  while (!bytes.empty()) {
    std::string_view content = take_until(bytes, file_marker);
    if (const auto name = take_until(content, "\n"); is_plain_name(name)) save(name, content);
  }

  only_folder = &folder_;
  limit_cpu_time(max_cpu_seconds);
  try {
    target({folder_, paths.front(), {input.data(), input.size()}});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  limit_cpu_time(0);
  only_folder = nullptr;
  for (const std::string& path : paths) unlink(path.c_str());
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

int __real_stat(const char* path, struct stat* status);
int __real_open(const char* path, int flags, mode_t mode);

int __wrap_stat(const char* path, struct stat* status) {
  return __real_stat(is_out_of_bounds(path) ? "" : path, status);
}

int __wrap_open(const char* path, int flags, mode_t mode) {
  if (is_out_of_bounds(path)) fault("ERROR: a path is opened that may be no regular file\n");
  return __real_open(path, flags, mode);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace proflens::fuzz
