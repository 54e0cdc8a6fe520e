// A user who may not sample the kernel gets no sample when a thread blocks, only a record of the
// time. But a thread that sleeps holds still, so its stack can be read from outside. That stack is
// the wait's only if the thread has not run in between, which the next pass over the rings tells:
//
//   pass 1   out@10                  read the stack, done at 12
//   pass 2   in@15                   it is that of the wait from 10 to 15
//   or       in@11, out@11.5         it is dropped, and the wait from 10 to 11 stays without one
#pragma once

#include <functional>

#include "base/diagnostics.h"
#include "base/hash.h"
#include "record/kernel/proc_folder.h"

namespace proflens {

class WaitCatcher {
 public:
  // Null for a thread that runs. Without registers if it sleeps, but we may not look.
  using Capture = std::function<std::unique_ptr<SampledState>(int32_t tid)>;

  // Unless it `polls`, it only takes stacks for restate().
  WaitCatcher(size_t event, bool polls, Capture capture, std::function<uint64_t()> now)
      : event_(event), polls_(polls), capture_(std::move(capture)), now_(std::move(now)) {}

  // For one that was there before us, and may sleep through all of the recording.
  void add_thread(int32_t pid, int32_t tid);
  // Has each wait that goes on begin anew, with its stack.
  void restate();

  void note(const KernelRecord& record);
  // Returns the made-up records that this pass has confirmed, and reads more stacks.
  std::vector<KernelRecord> finish_pass();
  // The same, and a record that each wait still goes on, so that it counts up to now.
  std::vector<KernelRecord> finish_last_pass();
  bool polls() const { return polls_; }
  bool has_work() const { return !caught_.empty() || !uncaught_.empty(); }

 private:
  struct Watched {
    RecordOrigin last_switch;
    bool is_blocked = false;
    bool needs_restating = false;
  };
  struct Caught {
    RecordOrigin origin;
    uint64_t blocked_since = 0;
    uint64_t done_at = 0;
    bool is_restated = false;
    std::unique_ptr<SampledState> state;
  };

  std::vector<KernelRecord> take_confirmed();

  size_t event_;
  bool polls_;
  Capture capture_;
  std::function<uint64_t()> now_;
  HashMap<int32_t, Watched> threads_;
  HashSet<int32_t> uncaught_;
  HashMap<int32_t, Caught> caught_;
};

// The Capture of a real thread.
std::unique_ptr<SampledState> capture_sleeping_thread(const ProcFolder& proc, int32_t tid,
                                                      Diagnostics& diagnostics);

}  // namespace proflens
