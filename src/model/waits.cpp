#include "model/waits.h"

#include <algorithm>

namespace proflens {

Waits::Waits(const Profile& profile) : profile_(profile) {
  for (const std::vector<Label>& labels : profile.label_sets) {
    WaitFacts facts;
    for (const Label& label : labels) {
      const std::string_view key = profile.strings[label.key];
      const auto* const reason = std::ranges::find(wait_reason_names, profile.strings[label.text]);
      if (key == wait_label::reason && reason != wait_reason_names.end()) {
        facts.reason = id_at<WaitReason>(reason - wait_reason_names.begin());
      }
      if (key == wait_label::waker) facts.waker = label.text;
      if (key == wait_label::waker_function) facts.waker_function = label.text;
      facts.is_idle |= key == wait_label::idle;
    }
    if (facts.reason == WaitReason::none) facts = {};  // the labels are a program's own
    any_ |= facts.reason != WaitReason::none;
    facts_.add(facts);
  }
}

IdVector<RowId, uint8_t> lasting_rows(const Profile& profile) {
  const Waits waits(profile);
  IdVector<RowId, uint8_t> lasts;
  for (const RowId row : profile.rows.ids()) lasts.add(waits.is_wait(row) ? 1 : 0);
  for (const Interval& interval : profile.intervals) lasts[interval.row] = 1;
  return lasts;
}

}  // namespace proflens
