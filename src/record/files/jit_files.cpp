#include "record/files/jit_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "debug_files/kept_files.h"

namespace proflens {
namespace {

// The first that opens. The others stand in for a process that has ended already.
File hold_folder(std::initializer_list<std::string> paths) {
  for (const std::string& path : paths) {
    File folder(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), path);
    if (folder.descriptor() >= 0) return folder;
  }
  return {-1, ""};
}

// Others may write to that folder, so links are not followed.
std::optional<File> open_regular_in(const File& folder, const std::string& name) {
  File file(
      openat(folder.descriptor(), name.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK),
      name);
  return file.descriptor() >= 0 && file.is_regular() ? std::optional(std::move(file))
                                                     : std::nullopt;
}

std::string start_of(const File& file, size_t most) {
  std::string bytes(std::min<uint64_t>(file.size(), most), '\0');
  bytes.resize(file.read_at(0, bytes));
  return bytes;
}

bool asks_for_v8_log(std::string_view command_line) {
  return std::ranges::any_of(split(command_line, '\0'), [](std::string_view word) {
    return word.starts_with("--prof") || word.starts_with("--log-");
  });
}

// For a process that ended before we could see its command line.
bool holds_a_profile(const File& log) {
  const std::string text = start_of(log, 64 << 10);
  return contains(text, "\nshared-library,") || contains(text, "\ncode-creation,");
}

}  // namespace

JitFiles::JitFiles(int32_t pid, int32_t parent_pid, const ProcFolder& proc, bool removes_v8_logs)
    : pid_(pid),
      inner_pid_(proc.inner_pid(pid)),
      temporary_folder_(hold_folder({proc.path(pid, "root/tmp"), "/tmp"})) {
  if (removes_v8_logs && !asks_for_v8_log(proc.read(pid, "cmdline"))) {
    working_folder_ = hold_folder({proc.path(pid, "cwd"), proc.path(parent_pid, "cwd"), "."});
    if (working_folder_->descriptor() < 0) working_folder_.reset();
  }
}

JitFiles::~JitFiles() {
  working_folder_date_ = 0;  // dates are too coarse to rely on
  remove_v8_logs();
}

void JitFiles::add_dump(std::string_view path, const ProcFolder& proc) {
  dump_path_ = path;
  dump_ = File::open_if_regular(proc.path(pid_, "root" + dump_path_));
  if (!dump_) dump_ = File::open_if_regular(dump_path_);
  binary_.reset();
}

void JitFiles::open_map() {
  if (auto map = open_regular_in(temporary_folder_, fmt::format("perf-{}.map", inner_pid_))) {
    map_ = std::move(map);
  }
}

std::shared_ptr<const Binary> JitFiles::sampled() {
  if (std::exchange(is_sampled_, true) && binary_) return binary_;
  struct Contents {
    std::string text;
    Diagnostics unheeded;  // of course it ends in the middle
    std::optional<Binary> binary;
  };
  // Its start tells what kind of code this is, and the rest of a dump has more of the same.
  const auto contents = std::make_shared<Contents>();
  open_map();
  if (dump_ || map_) contents->text = dump_ ? start_of(*dump_, 4 << 20) : start_of(*map_, 4 << 10);
  if (!dump_) contents->text.resize(contents->text.rfind('\n') + 1);
  contents->binary.emplace(
      Module{.kind = ModuleKind::jit, .jit_pid = pid_},
      BinaryFiles{.symbol_list = "a JIT's file", .packed_symbol_list = contents->text},
      contents->unheeded);
  binary_ = {contents, &*contents->binary};
  return binary_;
}

bool JitFiles::keep(FileCache& cache, uint64_t recording_id) {
  if (!is_sampled_) return false;
  const auto keep_as = [&](const std::optional<File>& file, std::string_view path) {
    return file &&
           cache.keep_up_with(*file, kept_recorded_path(cache.folder(), recording_id, path));
  };
  open_map();
  const bool map_has_grown = keep_as(map_, fmt::format("/tmp/perf-{}.map", pid_));
  return keep_as(dump_, dump_path_) || map_has_grown;
}

void JitFiles::remove_v8_logs() {
  if (!working_folder_) return;
  const int64_t date = working_folder_->modified_ns();
  if (std::exchange(working_folder_date_, date) == date) return;
  const std::string ending = fmt::format("-{}-v8.log", inner_pid_);
  std::error_code failure;
  for (std::filesystem::directory_iterator
           entry(fmt::format("/proc/self/fd/{}", working_folder_->descriptor()), failure),
       end;
       !failure && entry != end; entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with("isolate-0x") || !name.ends_with(ending)) continue;
    const auto log = open_regular_in(*working_folder_, name);
    if (log && !holds_a_profile(*log)) unlinkat(working_folder_->descriptor(), name.c_str(), 0);
  }
}

}  // namespace proflens
