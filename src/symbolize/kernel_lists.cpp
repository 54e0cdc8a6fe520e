#include "symbolize/kernel_lists.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/limits.h"
#include "debug_files/file_cache.h"
#include "debug_files/kept_files.h"
#include "elf/symbol_list.h"
#include "io/proc_files.h"

namespace proflens {
namespace {

// Where a copy of a running kernel's list belongs; empty for any other list. A copy holds until the
// next boot, or until a module comes or goes, which the kernel counts among its device events.
std::string path_of_copy(std::string_view path, const std::string& folder) {
  constexpr std::string_view running = "/proc/kallsyms";
  if (!path.ends_with(running) || folder.empty()) return "";
  const std::string root(path.substr(0, path.size() - running.size()));
  std::string state = root;
  for (const char* name : {"/proc/sys/kernel/random/boot_id", "/sys/kernel/uevent_seqnum"}) {
    const std::string text = is_regular_file(root + name) ? read_kernel_file(root + name, 64) : "";
    if (text.empty()) return "";
    state += text;
  }
  return fmt::format("{}/{:016x}", folder, Hash{}(state));
}

}  // namespace

std::string_view KernelLists::text_of(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  List& list = lists_[path];
  if (list.bytes().empty()) read(path, list);
  return list.bytes();
}

void KernelLists::read(const std::string& path, List& list) {
  constexpr uint64_t max_cache_bytes = uint64_t{64} << 20;
  Diagnostics unheeded;  // without a copy, the next command is only slower
  FileCache cache(cache_folder("kallsyms"), max_cache_bytes, "", unheeded);
  const std::string copy_path = path_of_copy(path, cache.folder());
  std::optional<File> copy =
      cache.has(copy_path, 1) ? File::open_if_regular(copy_path) : std::nullopt;
  const File file = copy ? std::move(*copy) : File::open(path);
  // /proc/kallsyms has no size, and read_all() refuses a file that is too large.
  if (const uint64_t size = file.size(); size == 0 || size > limits::whole_input_bytes) {
    list.text = file.read_all();
  } else {
    list.mapping.emplace(file, 0, size);
  }
  if (copy || copy_path.empty()) return;
  // A user from whom the addresses are hidden may be allowed to see them later.
  if (kallsyms_address(list.bytes(), "_stext").value_or(0) == 0) return;
  cache.keep(list.bytes(), copy_path);
  cache.prune();
}

}  // namespace proflens
