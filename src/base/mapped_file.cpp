#include "base/mapped_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/abrupt_end.h"
#include "base/error.h"

namespace proflens {

std::string_view map_file(const File& file, uint64_t offset, uint64_t size) {
  if (size == 0) return "";
  const uint64_t lead = offset % getpagesize();
  void* memory = mmap(nullptr, lead + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                      file.descriptor(), static_cast<off_t>(offset - lead));
  if (memory == MAP_FAILED) throw Error::from_errno(file.name(), "map it into memory");
  const std::string_view bytes(static_cast<const char*>(memory) + lead, size);
  watch_for_shrinking(bytes, file.name());
  return bytes;
}

void unmap_file(std::string_view bytes) {
  if (bytes.empty()) return;
  stop_watching(bytes);
  const size_t lead = reinterpret_cast<uintptr_t>(bytes.data()) % getpagesize();
  munmap(const_cast<char*>(bytes.data() - lead), lead + bytes.size());
}

}  // namespace proflens
