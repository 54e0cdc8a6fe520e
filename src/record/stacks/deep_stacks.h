// The kernel copies at most 64 kB of a stack. The rest of a deeper one is in the thread's memory,
// and in its earlier samples, but as it was at another time:
//
//   view at 10      main -> load -> parse -> parse -> parse
//   sample at 12                       ...-> parse -> parse -> lex      callers?
//   view at 14      main -> load -> parse -> parse
//
// So once a thread is found to be deep, we take a view of its stack every few milliseconds. A
// sample is completed only if the views just before and just after it both have the outer bytes of
// its copy and give it the same callers, and the thread was not seen to leave in between. Two
// things could still mislead:
//
// - Frames stay in memory after they have returned, and may seem to be called by newer ones. So a
//   view counts only if the thread was as deep then: asleep there, or sampled there on either side.
// - A thread may change callers and change back between two views. If it does, views soon catch it
//   at that, and none of its samples is completed any more. Samples wait for the views of the next
//   64 ms, so that this is known before the first is written.
#pragma once

#include <deque>
#include <functional>

#include "base/hash.h"
#include "record/kernel/kernel_record.h"
#include "unwind/unwinder.h"

namespace proflens {

class DeepStacks {
 public:
  static constexpr uint64_t window = 64 * millisecond;

  struct Memory {
    std::function<uint64_t(int32_t tid, uint64_t address)> end_of_mapping;
    std::function<std::string(int32_t tid, uint64_t address, size_t size)> read;
    std::function<std::optional<uint64_t>(int32_t tid)> stack_pointer_if_asleep;
  };
  struct CutSample {
    int32_t tid = 0;
    uint64_t time = 0;
    StackDump
        copy;  // `is_cut` if it fills its space; else it stops at a page that was never touched
    std::span<const uint64_t> chain;  // as far as it is known
    std::function<UnwoundStack(const StackDump&)> unwind;
    std::function<bool(uint64_t call, uint64_t callee)> is_likely_call;
  };

  explicit DeepStacks(Memory memory) : memory_(std::move(memory)) {}

  // For every sample, as early as can be.
  void note_depth(int32_t tid, uint64_t time, uint64_t stack_pointer);
  // A sample whose stack was whole.
  void remember(int32_t tid, uint64_t time, uint64_t address, std::string stack);
  // Returns whether views are still to come that complete() should have.
  bool watch(const CutSample& sample, uint64_t now);
  // The whole chain, or nothing.
  std::vector<uint64_t> complete(const CutSample& sample);
  // `oldest_sample` is the time of the first that is yet to be completed.
  void take_views(uint64_t now, uint64_t oldest_sample);
  bool is_watching() const { return !watched_.empty(); }
  void forget(int32_t tid);

 private:
  struct View {
    uint64_t time = 0;
    uint64_t address = 0;
    std::string bytes;
    std::optional<uint64_t> stack_pointer;  // the highest that it may have had, once that is known
    bool is_asleep = false;
    bool is_stale = false;
  };
  struct Depth {
    int32_t tid;
    uint64_t time;
    uint64_t stack_pointer;
  };
  struct DeepThread {
    uint64_t from = 0;  // what its views cover
    uint64_t until = 0;
    uint64_t aimed_at = 0;
    uint64_t wanted_at = 0;
    bool is_readable = true;
    std::deque<View> views;
    uint64_t compared_until = 0;
    size_t compared_views = 0;
    uint64_t changed_at = 0;
  };

  void take_view(int32_t tid, DeepThread& thread, uint64_t now) const;
  std::optional<uint64_t> stack_pointer_around(int32_t tid, uint64_t time) const;
  bool was_seen_outside(const CutSample& sample, uint64_t from, uint64_t until) const;
  std::vector<uint64_t> chain_with(const CutSample& sample, View& view);
  void compare_new_views(const CutSample& sample, DeepThread& thread);
  void note_change(int32_t tid, DeepThread& thread, uint64_t time);

  Memory memory_;
  HashMap<int32_t, DeepThread> watched_;
  HashSet<int32_t> restless_;
  HashMap<int32_t, View> last_whole_;
  std::deque<Depth> depths_;
  std::string joined_;
};

}  // namespace proflens
