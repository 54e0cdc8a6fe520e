// Under --wall, a row is time in which a thread either ran or waited. A wait says so in its labels,
// which so can be filtered by, and last through `convert` and a store.
#pragma once

#include <array>
#include <string_view>

#include "model/profile.h"

namespace proflens {

inline constexpr std::array<std::string_view, 10> wait_reason_names{
    "running", "lock",  "sleep",      "disk",      "network",
    "poll",    "child", "page_fault", "preempted", "unknown"};

constexpr std::string_view name_of(WaitReason reason) {
  return wait_reason_names[index_of(reason)];
}

namespace wait_label {
inline constexpr std::string_view reason = "wait";
inline constexpr std::string_view idle = "idle";  // a pool's thread waited for work
inline constexpr std::string_view waker = "woken_by";
inline constexpr std::string_view waker_function = "woken_in";
}  // namespace wait_label

struct WaitFacts {
  WaitReason reason = WaitReason::none;
  bool is_idle = false;
  StringId waker{};  // the name of the thread that ended it
  StringId waker_function{};
};

// What each row's labels say.
class Waits {
 public:
  explicit Waits(const Profile& profile);

  const WaitFacts& of(RowId row) const { return facts_[profile_.context_of(row).labels]; }
  bool is_wait(RowId row) const { return of(row).reason != WaitReason::none; }
  bool any() const { return any_; }

 private:
  const Profile& profile_;
  IdVector<LabelSetId, WaitFacts> facts_;
  bool any_ = false;
};

// Marks the rows whose samples last as long as they weigh: waits, and the slices of a trace.
IdVector<RowId, uint8_t> lasting_rows(const Profile& profile);

}  // namespace proflens
