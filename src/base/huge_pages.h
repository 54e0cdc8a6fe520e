#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace proflens {

// For a large vector that is filled once: faulting in small pages costs more than filling them.
template <class T>
void reserve_in_huge_pages(std::vector<T>& items, size_t count) {
  constexpr size_t huge_page = size_t{2} << 20;
  items.reserve(count);
  void* start = items.data();
  size_t bytes = count * sizeof(T);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
  }
}

}  // namespace proflens
