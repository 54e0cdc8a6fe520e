#pragma once

#include <cstdint>
#include <string>

namespace proflens {

// Where a memory access was served: the bits of the kernel's perf_mem_data_src.
class DataSource {
 public:
  explicit DataSource(uint64_t bits) : bits_(bits) {}

  bool is_load() const { return bit(1); }
  bool is_store() const { return bit(2); }
  bool is_locked() const { return bit(25); }
  // The line was found modified in another core's cache: Intel's HITM.
  bool hit_modified_line() const { return bit(23); }
  // It came from another core's cache, which is all that ARM tells.
  bool came_from_peer() const { return bit(39); }
  // From another socket.
  bool is_remote() const { return bit(37) || field(13, 4) != 0; }
  bool missed_first_level() const { return bit(7) && (bit(8) || field(33, 4) == 1); }

  // In the words of `perf report`.
  std::string operation_text() const;
  std::string level_text() const;
  std::string snoop_text() const;
  std::string tlb_text() const;
  std::string lock_text() const;
  std::string blocked_text() const;

 private:
  uint64_t field(int first, int count) const { return (bits_ >> first) % (uint64_t{1} << count); }
  bool bit(int index) const { return field(index, 1) != 0; }

  uint64_t bits_;
};

// "4K" or "2M"; "N/A" for 0.
std::string page_size_text(uint64_t bytes);

}  // namespace proflens
