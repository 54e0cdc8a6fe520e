#include "symbolize/kernel_lists.h"

#include "base/limits.h"

namespace proflens {

std::string_view KernelLists::text_of(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  List& list = lists_[path];
  if (list.text.empty() && !list.mapping) {
    const File file = File::open(path);
    // /proc/kallsyms has no size, and read_all() refuses a file that is too large.
    if (const uint64_t size = file.size(); size == 0 || size > limits::whole_input_bytes) {
      list.text = file.read_all();
    } else {
      list.mapping.emplace(file, 0, size);
    }
  }
  return list.mapping ? list.mapping->bytes() : list.text;
}

}  // namespace proflens
