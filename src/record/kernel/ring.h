// The kernel writes records into a ring and moves its head; we read them and move its tail. Both
// only grow. A record that would overtake the tail is dropped, and counted in a later one.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "perf_data/record.h"

struct perf_event_mmap_page;

namespace proflens {

class Ring {
 public:
  // The data's size is a power of two.
  Ring(perf_event_mmap_page& control, std::span<const char> data)
      : control_(&control), data_(data) {}

  // Passes on what has been written so far. A body is valid only during the call.
  void drain(const std::function<void(const Record&)>& take);

 private:
  perf_event_mmap_page* control_;
  std::span<const char> data_;
  std::string joined_;  // a record that wraps around
};

}  // namespace proflens
