#include "record/kernel/proc_folder.h"

#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "elf/elf_file.h"
#include "io/proc_files.h"

namespace proflens {
namespace {

uint64_t hex_or_zero(std::string_view text) {
  return parse_integer<uint64_t>(text, 16).value_or(0);
}

struct MapsLine {
  MadeUpMap map;
  bool is_executable = false;
};

// "7f00-7f80 r-xp 00026000 fe:00 1234   /usr/lib/libc.so.6"
std::vector<MapsLine> parse_maps(int32_t pid, std::string_view text) {
  std::vector<MapsLine> lines;
  for (std::string_view line : split(text, '\n')) {
    const auto range = split(take_word(line), '-');
    const std::string_view permissions = take_word(line);
    const uint64_t offset = hex_or_zero(take_word(line));
    const auto device = split(take_word(line), ':');
    const auto inode = parse_integer<uint64_t>(take_word(line));
    if (!inode) continue;
    const std::string_view path = trim(line);
    const bool is_anonymous = path.empty() || path.starts_with("[anon");
    lines.push_back({{.pid = pid,
                      .start = hex_or_zero(range.front()),
                      .end = hex_or_zero(range.back()),
                      .file_offset = offset,
                      .identity = {static_cast<uint32_t>(hex_or_zero(device.front())),
                                   static_cast<uint32_t>(hex_or_zero(device.back())), *inode},
                      .is_shared = permissions.ends_with('s'),
                      .path = is_anonymous ? "//anon" : std::string(path)},
                     contains(permissions, "x")});
  }
  return lines;
}

}  // namespace

std::string ProcFolder::path(int32_t pid, std::string_view entry) const {
  return fmt::format("{}/proc/{}/{}", root_, pid, entry);
}

std::string ProcFolder::read(int32_t pid, std::string_view entry) const {
  return read_kernel_file(path(pid, entry));
}

std::optional<int64_t> ProcFolder::setting(std::string_view name) const {
  return parse_integer<int64_t>(
      trim(read_kernel_file(fmt::format("{}/proc/sys/kernel/{}", root_, name))));
}

std::vector<int> ProcFolder::online_cpus() const {
  const std::string list = read_kernel_file(root_ + "/sys/devices/system/cpu/online");
  const std::string assumed = fmt::format("0-{}", sysconf(_SC_NPROCESSORS_ONLN) - 1);
  std::vector<int> cpus;
  for (const std::string_view range : split(trim(list.empty() ? assumed : list), ',')) {
    const auto ends = split(range, '-');
    const int last = parse_integer<int>(ends.back()).value_or(-1);
    for (int cpu = parse_integer<int>(ends.front()).value_or(0); cpu <= last; ++cpu)
      cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<int32_t> ProcFolder::processes() const { return numbered_entries(root_ + "/proc"); }

std::vector<int32_t> ProcFolder::threads_of(int32_t pid) const {
  return numbered_entries(path(pid, "task"));
}

std::optional<int32_t> ProcFolder::process_of(int32_t tid) const {
  return status_number(read(tid, "status"), "Tgid:");
}

int32_t ProcFolder::inner_pid(int32_t pid) const {
  return status_number(read(pid, "status"), "NSpid:").value_or(pid);
}

bool ProcFolder::is_asleep(int32_t tid) const {
  const std::string status = read(tid, "status");
  return contains(status, "\nState:\tS") || contains(status, "\nState:\tD");
}

// They come after the system call's number and arguments.
std::optional<Sleeper> ProcFolder::sleeper(int32_t tid) const {
  const std::string text = read(tid, "syscall");
  const auto words = split(trim(text), ' ');
  if (words.size() < 3) return std::nullopt;
  return Sleeper{hex_or_zero(words.end()[-2]), hex_or_zero(words.back())};
}

std::vector<int32_t> ProcFolder::with_descendants(std::vector<int32_t> pids) const {
  std::multimap<int32_t, int32_t> children;
  for (const int32_t pid : processes()) {
    const auto parent = status_number(read(pid, "status"), "PPid:");
    if (parent && std::ranges::count(pids, pid) == 0) children.emplace(*parent, pid);
  }
  for (size_t at = 0; at < pids.size(); ++at) {
    while (const auto child = children.extract(pids[at])) pids.push_back(child.mapped());
  }
  return pids;
}

uint64_t ProcFolder::end_of_mapping(int32_t pid, uint64_t address) const {
  for (const auto& [map, is_executable] : parse_maps(pid, read(pid, "maps"))) {
    if (map.start <= address && address < map.end) return map.end;
  }
  return 0;
}

std::vector<KernelRecord> ProcFolder::describe_process(int32_t pid) const {
  std::vector<KernelRecord> records;
  std::string maps;
  for (const int32_t tid : threads_of(pid)) {
    const std::string name = read(pid, fmt::format("task/{}/comm", tid));
    if (!name.empty()) records.push_back(made_up_name(pid, tid, name.substr(0, name.size() - 1)));
    // A first thread that has ended shows no memory.
    if (maps.empty()) maps = read(pid, fmt::format("task/{}/maps", tid));
  }
  for (const auto& [map, is_executable] : parse_maps(pid, maps)) {
    if (is_executable) records.push_back(made_up_map(map));
  }
  return records;
}

std::vector<KernelRecord> ProcFolder::describe_kernel() const {
  // The kernel takes a tenth of a second to list all its symbols, so we look only at the first.
  // Those of each CPU may come before _text.
  MadeUpMap kernel{.end = UINT64_MAX, .path = "[kernel.kallsyms]_text", .mode = CpuMode::kernel};
  const std::string symbols = read_kernel_file(root_ + "/proc/kallsyms", 64 << 10);
  for (std::string_view line : split(symbols, '\n')) {
    if (!line.ends_with(" _text") && !line.ends_with(" _stext")) continue;
    kernel.path = fmt::format("[kernel.kallsyms]{}", line.substr(line.rfind(' ') + 1));
    kernel.start = kernel.file_offset = hex_or_zero(take_word(line));
    break;
  }
  std::vector<KernelRecord> records;
  records.push_back(made_up_map(kernel));
  if (const std::string id = kernel_build_id(); !id.empty()) put_build_id(records.back(), id);

  // "ext4 1015808 1 - Live 0xffffffffc0400000"
  const std::string modules = read_kernel_file(root_ + "/proc/modules");
  for (const std::string_view line : split(modules, '\n')) {
    const auto fields = split(line, ' ');
    const uint64_t start = fields.size() > 5 ? hex_or_zero(fields[5]) : 0;
    if (start == 0) continue;
    records.push_back(made_up_map({.start = start,
                                   .end = start + parse_integer<uint64_t>(fields[1]).value_or(0),
                                   .path = fmt::format("[{}]", fields[0]),
                                   .mode = CpuMode::kernel}));
  }
  return records;
}

std::string ProcFolder::kernel_build_id() const {
  return build_id_in_notes(read_kernel_file(root_ + "/sys/kernel/notes"), std::endian::native);
}

std::string ProcFolder::kernel_symbols() const {
  return read_kernel_file(root_ + "/proc/kallsyms");
}

std::string read_process_memory(int32_t tid, uint64_t address, size_t size) {
  std::string bytes(size, '\0');
  const iovec here{bytes.data(), size};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process.
  const iovec there{reinterpret_cast<void*>(address), size};
  bytes.resize(std::max<ssize_t>(0, process_vm_readv(tid, &here, 1, &there, 1, 0)));
  return bytes;
}

}  // namespace proflens
