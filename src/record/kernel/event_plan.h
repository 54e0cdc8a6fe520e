// From what the user chose to what the kernel is asked for, and to what the file says was recorded.
#pragma once

#include "record/kernel/kernel_record.h"
#include "record/record_options.h"

namespace proflens {

// What this kernel can do, and allows this user.
struct KernelAbilities {
  bool samples_kernel = true;
  bool gives_build_ids = true;  // since Linux 5.12
  bool counts_losses = true;    // since 6.0
  uint64_t max_frequency = 100'000;
};

inline constexpr uint64_t read_with_losses = 16;  // a bit of `read_format`

struct EventPlan {
  std::vector<PlannedEvent> opened;
  std::vector<DescribedEvent> written;
  // With `wall`: the written event whose samples have the stacks at which threads stopped.
  std::optional<size_t> wait_event;
  bool misses_kernel = false;    // though the user did not choose so
  bool polls_for_waits = false;  // since the kernel may not take those samples
};

// `ring_bytes` is for each event's samples on one CPU; the other rings are smaller.
EventPlan plan_events(const RecordOptions& options, const KernelAbilities& abilities,
                      size_t ring_bytes, uint64_t recording_id);

// An event that counts nothing, and whose records have what decode_kernel_record() needs.
Attribute dummy_attribute();

}  // namespace proflens
