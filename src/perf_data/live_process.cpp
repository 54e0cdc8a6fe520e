#include "perf_data/live_process.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>

#include "base/text.h"
#include "io/file.h"
#include "io/proc_files.h"

namespace proflens {
namespace {

// The range, as its start and end, of the line of /proc/PID/maps that holds an address.
std::optional<std::pair<uint64_t, uint64_t>> mapped_range(std::string_view maps, uint64_t address) {
  for (std::string_view line : split(maps, '\n')) {
    const std::vector<std::string_view> range = split(take_word(line), '-');
    const auto start = parse_integer<uint64_t>(range.front(), 16);
    const auto end = parse_integer<uint64_t>(range.back(), 16);
    if (start && end && *start <= address && address < *end) return std::pair(*start, *end);
  }
  return std::nullopt;
}

int64_t start_date_ns(std::string_view stat) {
  using namespace std::chrono;
  // The name before them may hold anything.
  const std::vector<std::string_view> fields = split(stat.substr(stat.rfind(')') + 1), ' ');
  constexpr size_t start_field = 20;
  const auto ticks =
      fields.size() > start_field ? parse_integer<int64_t>(fields[start_field]) : std::nullopt;
  timespec since_boot{};
  if (!ticks || clock_gettime(CLOCK_BOOTTIME, &since_boot) != 0) return INT64_MAX;
  const auto boot = system_clock::now().time_since_epoch() - seconds(since_boot.tv_sec) -
                    nanoseconds(since_boot.tv_nsec);
  return nanoseconds(boot + (nanoseconds(seconds(1)) / sysconf(_SC_CLK_TCK) * *ticks)).count();
}

// The same for processes that see the same files. Empty if we may not look.
std::string view_of_files(const std::string& folder) {
  struct stat root{};
  std::error_code ignored;
  if (stat((folder + "/root/").c_str(), &root) != 0) return "";
  return fmt::format("{} {} {}", root.st_dev, root.st_ino,
                     std::filesystem::read_symlink(folder + "/ns/mnt", ignored).string());
}

}  // namespace

std::string LiveProcess::file_mapped_at(uint64_t address, std::string_view path) const {
  const auto range = mapped_range(read_kernel_file(folder + "/maps"), address);
  if (!range) return "";
  // The first takes privileges.
  for (const std::string& link :
       {fmt::format("{}/map_files/{:x}-{:x}", folder, range->first, range->second),
        folder + "/exe"}) {
    std::error_code ignored;
    const std::string target = std::filesystem::read_symlink(link, ignored);
    if (base_name(target) == base_name(path) && is_regular_file(link)) return link;
  }
  return "";
}

const LiveProcess* LiveProcesses::find(int32_t pid, int64_t recorded_by_ns,
                                       uint64_t mapped_address) {
  // One listing, since a recording of a build has thousands of pids, and none is left.
  if (!running_) {
    const std::vector<int32_t> pids = numbered_entries(proc_);
    running_.emplace(pids.begin(), pids.end());
  }
  if (!running_->contains(pid)) return nullptr;
  auto found = known_.find(pid);
  if (found == known_.end()) found = known_.emplace(pid, read_process(pid)).first;
  Known& known = found->second;
  if (known.started_ns > recorded_by_ns) return nullptr;
  known.is_confirmed = known.is_confirmed || mapped_range(known.maps, mapped_address);
  return known.is_confirmed ? &known.process : nullptr;
}

LiveProcesses::Known LiveProcesses::read_process(int32_t pid) {
  const std::string folder = fmt::format("{}/{}", proc_, pid);
  const std::string view = view_of_files(folder);
  if (view.empty()) return {};
  if (root_of_view_.empty()) root_of_view_[view_of_files(proc_ + "/self")] = "";
  return {
      .process = {.folder = folder,
                  .root = root_of_view_.try_emplace(view, folder + "/root").first->second,
                  .inner_pid =
                      status_number(read_kernel_file(folder + "/status"), "NSpid:").value_or(pid)},
      .maps = read_kernel_file(folder + "/maps"),
      .started_ns = start_date_ns(read_kernel_file(folder + "/stat"))};
}

}  // namespace proflens
