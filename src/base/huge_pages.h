// For much memory that is filled once: faulting in small pages costs more than filling them.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace proflens {

inline constexpr size_t huge_page_bytes = size_t{2} << 20;

// For those that lie whole in the range. Most systems give them only on request.
inline void ask_for_huge_pages(void* start, size_t bytes) {
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) != nullptr) {
    madvise(start, bytes - (bytes % huge_page_bytes), MADV_HUGEPAGE);
  }
}

template <class T>
void reserve_in_huge_pages(std::vector<T>& items, size_t count) {
  items.reserve(count);
  ask_for_huge_pages(items.data(), count * sizeof(T));
}

}  // namespace proflens
