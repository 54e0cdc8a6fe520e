#include "record/stacks/deep_stacks.h"

#include <algorithm>

#include "base/text.h"

namespace proflens {
namespace {

constexpr uint64_t view_period = 3 * millisecond;
constexpr size_t max_view_bytes = 1 << 20;
constexpr size_t max_bytes_of_all_views = 32 << 20;
constexpr size_t max_watched_threads = 32;
constexpr size_t max_remembered_threads = 128;
constexpr size_t min_compared_views = 8;

// Where a view takes over from the copy. Both have the rest of the copy, and must agree on it.
size_t own_part_of(const StackDump& copy) {
  return copy.is_cut ? copy.bytes.size() / 32 * 24 : copy.bytes.size();
}

// Return addresses alone are alike all along a recursion. Its data tell one descent from another.
bool has_outer_frames_of(const StackDump& copy, uint64_t address, std::string_view bytes) {
  const std::string_view outer = copy.bytes.substr(own_part_of(copy));
  const uint64_t offset = copy.address + own_part_of(copy) - address;
  return !outer.empty() && offset < bytes.size() && bytes.substr(offset).starts_with(outer);
}

// A thread is often preempted in a system call, between two deep samples. Where such a view parts
// from a true one, it has a call that leads somewhere else.
bool is_stale_beside(const std::vector<uint64_t>& chain, const std::vector<uint64_t>& other,
                     const DeepStacks::CutSample& sample) {
  const auto [call, other_call] = std::ranges::mismatch(chain, other);
  return call != chain.end() && other_call != other.end() &&
         !sample.is_likely_call(*call, call[-1]) && sample.is_likely_call(*other_call, call[-1]);
}

}  // namespace

void DeepStacks::note_depth(int32_t tid, uint64_t time, uint64_t stack_pointer) {
  depths_.push_back({tid, time, stack_pointer});
}

std::optional<uint64_t> DeepStacks::stack_pointer_around(int32_t tid, uint64_t time) const {
  std::optional<uint64_t> before;
  for (const Depth& depth : depths_) {
    if (depth.tid != tid) continue;
    if (depth.time > time) return std::max(before.value_or(UINT64_MAX), depth.stack_pointer);
    before = depth.stack_pointer;
  }
  return std::nullopt;
}

bool DeepStacks::was_seen_outside(const CutSample& sample, uint64_t from, uint64_t until) const {
  return std::ranges::any_of(depths_, [&](const Depth& depth) {
    return depth.tid == sample.tid && depth.time > from && depth.time < until &&
           depth.stack_pointer > sample.copy.address + sample.copy.bytes.size();
  });
}

void DeepStacks::remember(int32_t tid, uint64_t time, uint64_t address, std::string stack) {
  if (last_whole_.size() >= max_remembered_threads) last_whole_.clear();
  last_whole_[tid] = {time, address, std::move(stack), address};
}

void DeepStacks::forget(int32_t tid) {
  watched_.erase(tid);
  restless_.erase(tid);
  last_whole_.erase(tid);
}

bool DeepStacks::watch(const CutSample& sample, uint64_t now) {
  if (restless_.contains(sample.tid) ||
      (!watched_.contains(sample.tid) && watched_.size() >= max_watched_threads)) {
    return false;
  }
  DeepThread& thread = watched_[sample.tid];
  thread.wanted_at = now;
  const uint64_t joint = sample.copy.address + own_part_of(sample.copy);
  if ((joint < thread.from || joint >= thread.until) && now >= thread.aimed_at + window) {
    thread.aimed_at = now;
    thread.from = sample.copy.address;
    thread.until = std::clamp(memory_.end_of_mapping(sample.tid, thread.from), thread.from,
                              thread.from + max_view_bytes);
    take_view(sample.tid, thread, now);
  }
  return thread.is_readable && now < sample.time + window + view_period;
}

void DeepStacks::take_view(int32_t tid, DeepThread& thread, uint64_t now) const {
  std::string bytes = memory_.read(tid, thread.from, thread.until - thread.from);
  thread.is_readable = !bytes.empty();
  if (!thread.is_readable) return;
  const auto asleep_at = memory_.stack_pointer_if_asleep(tid);
  thread.views.push_back({now, thread.from, std::move(bytes), asleep_at, asleep_at.has_value()});
}

void DeepStacks::take_views(uint64_t now, uint64_t oldest_sample) {
  const auto is_past = [&](uint64_t time) { return time + (2 * window) < oldest_sample; };
  while (!depths_.empty() && is_past(depths_.front().time)) depths_.pop_front();
  erase_if(watched_,
           [&](const auto& entry) { return now > entry.second.wanted_at + (16 * window); });
  size_t bytes = 0;
  for (auto& [tid, thread] : watched_) {
    while (!thread.views.empty() && is_past(thread.views.front().time)) {
      thread.views.pop_front();
    }
    for (const View& view : thread.views) bytes += view.bytes.size();
  }
  for (auto& [tid, thread] : watched_) {
    const bool is_due = thread.views.empty() || now >= thread.views.back().time + view_period;
    if (is_due && thread.is_readable && bytes < max_bytes_of_all_views) take_view(tid, thread, now);
  }
}

// Nothing unless it is whole, and begins as the sample does.
std::vector<uint64_t> DeepStacks::chain_with(const CutSample& sample, View& view) {
  if (!view.stack_pointer) view.stack_pointer = stack_pointer_around(sample.tid, view.time);
  const uint64_t copy_end = sample.copy.address + sample.copy.bytes.size();
  if (view.is_stale || view.stack_pointer.value_or(UINT64_MAX) > copy_end) return {};
  const size_t own_part = own_part_of(sample.copy);
  const uint64_t offset_in_view = sample.copy.address + own_part - view.address;
  if (offset_in_view >= view.bytes.size()) return {};
  joined_.assign(sample.copy.bytes.substr(0, own_part)).append(view.bytes, offset_in_view);
  const UnwoundStack stack = sample.unwind({sample.copy.address, joined_, true});
  const bool fits = stack.end == StackEnd::complete &&
                    std::ranges::mismatch(sample.chain, stack.addresses).in1 == sample.chain.end();
  return fits ? std::vector(stack.addresses.begin(), stack.addresses.end())
              : std::vector<uint64_t>();
}

void DeepStacks::note_change(int32_t tid, DeepThread& thread, uint64_t time) {
  if (thread.changed_at != 0 && time < thread.changed_at + window) restless_.insert(tid);
  thread.changed_at = time;
}

// Each view is compared with the one before, by the first sample that it fits.
void DeepStacks::compare_new_views(const CutSample& sample, DeepThread& thread) {
  if (thread.views.empty() || thread.views.back().time <= thread.compared_until) return;
  std::vector<uint64_t> previous;
  const uint64_t compared_until = thread.compared_until;
  for (View& view : thread.views) {
    if (view.time < compared_until) continue;
    std::vector<uint64_t> chain = chain_with(sample, view);
    view.is_stale |= is_stale_beside(chain, previous, sample);
    if (chain.empty() || view.is_stale) continue;
    if (is_stale_beside(previous, chain, sample)) {
      for (View& earlier : thread.views) earlier.is_stale |= earlier.time < view.time;
      thread.compared_views = 0;
    } else if (!previous.empty()) {
      if (chain != previous) note_change(sample.tid, thread, view.time);
      ++thread.compared_views;
    }
    previous = std::move(chain);
    thread.compared_until = view.time;
  }
}

std::vector<uint64_t> DeepStacks::complete(const CutSample& sample) {
  const auto found = watched_.find(sample.tid);
  if (found == watched_.end()) return {};
  DeepThread& thread = found->second;
  compare_new_views(sample, thread);
  if (restless_.contains(sample.tid)) {
    watched_.erase(found);
    return {};
  }
  if (thread.compared_views < min_compared_views) return {};

  const auto after = std::ranges::upper_bound(thread.views, sample.time, {}, &View::time);
  if (after == thread.views.end() || after->time > sample.time + window) return {};
  const bool still_sleeps_there = after->is_asleep && after->stack_pointer == sample.copy.address &&
                                  contains(after->bytes, sample.copy.bytes);
  if (still_sleeps_there) return chain_with(sample, *after);

  View* before = after == thread.views.begin() ? nullptr : &*std::prev(after);
  if (const auto whole = last_whole_.find(sample.tid);
      whole != last_whole_.end() && (before == nullptr || whole->second.time > before->time)) {
    before = &whole->second;
  }
  if (before == nullptr || before->time + window < sample.time ||
      !has_outer_frames_of(sample.copy, before->address, before->bytes) ||
      !has_outer_frames_of(sample.copy, after->address, after->bytes) ||
      was_seen_outside(sample, before->time, after->time)) {
    return {};
  }
  std::vector<uint64_t> chain = chain_with(sample, *before);
  return chain == chain_with(sample, *after) ? chain : std::vector<uint64_t>();
}

}  // namespace proflens
