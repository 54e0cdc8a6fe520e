// A stack often has signs of several reasons: a page fault waits for the disk, which waits for a
// lock of the kernel's. So the signs are ranked, and the one nearest to what the program did wins.
#include "query/wait_reasons.h"

#include <algorithm>
#include <map>

#include "base/hash.h"
#include "base/text.h"
#include "model/profile_builder.h"
#include "model/waits.h"
#include "query/own_code.h"

namespace proflens {
namespace {

struct WaitSign {
  WaitReason reason;
  bool is_for_work;  // pools wait for their next task like this
  // Separated by blanks. One that ends in * is the start of a name.
  std::string_view in_kernel;
  std::string_view in_user_code;
};

// The strongest first.
constexpr auto wait_signs = std::to_array<WaitSign>({
    {WaitReason::preempted, false, "preempt_schedule* __cond_resched _cond_resched do_sched_yield",
     "sched_yield runtime.osyield"},
    {WaitReason::page_fault, false, "handle_mm_fault do_user_addr_fault do_page_fault", ""},
    {WaitReason::child, false, "do_wait wait_for_vfork_done kernel_clone",
     "wait wait3 wait4 waitid waitpid vfork pthread_join pthread_clockjoin* pthread_timedjoin* "
     "std::thread::join java.lang.Thread.join"},
    {WaitReason::poll, true, "ep_poll do_epoll_wait io_cqring_wait",
     "epoll_wait epoll_pwait* runtime.netpoll"},
    {WaitReason::poll, false, "do_poll* do_sys_poll do_select core_sys_select",
     "poll ppoll select pselect"},
    {WaitReason::sleep, false, "do_nanosleep hrtimer_nanosleep sigsuspend do_sigtimedwait",
     "nanosleep clock_nanosleep usleep sleep pause sigsuspend sigwait sigwaitinfo sigtimedwait "
     "runtime.usleep java.lang.Thread.sleep*"},
    {WaitReason::network, true, "inet_csk_accept unix_accept", "accept accept4"},
    {WaitReason::network, false,
     "pipe_read pipe_write anon_pipe_* wait_for_partner sk_wait_data sk_stream_wait* sock_* tcp_* "
     "udp_* unix_* inet_* __inet_stream_connect __skb_wait_for_more_packets tty_read n_tty_*",
     "recv recvfrom recvmsg recvmmsg send sendto sendmsg sendmmsg connect"},
    {WaitReason::disk, false,
     "io_schedule* folio_wait* wait_on_page* submit_bio_wait blk_* jbd2_* ext4_* xfs_* xlog_* "
     "btrfs_* nfs_* fuse_* balance_dirty_pages* vfs_fsync* filemap_*",
     "fsync fdatasync sync syncfs msync sync_file_range pread* pwrite*"},
    {WaitReason::lock, false, "locks_lock_inode_wait fcntl_setlk",
     "pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock* pthread_rwlock_* "
     "lll_lock_wait* flock lockf std::sys::sync::mutex* std::sys::unix::locks::futex_mutex* "
     "runtime.lock2 java.util.concurrent.locks.Reentrant* ObjectMonitor::enter"},
    {WaitReason::lock, true, "",
     "pthread_cond_* pthread_barrier_wait sem_wait sem_timedwait sem_clockwait new_sem_wait* "
     "std::thread::park* std::sync::Condvar* std::sync::condvar* std::sys::sync::condvar* "
     "runtime.notesleep java.lang.Object.wait* java.util.concurrent.ForkJoinPool.awaitWork "
     "java.util.concurrent.ThreadPoolExecutor.getTask "
     "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject.await*"},
    {WaitReason::lock, false, "futex_* do_futex __mutex_lock* rwsem_down_* do_semtimedop",
     "futex_* runtime.futex jdk.internal.misc.Unsafe.park sun.misc.Unsafe.park"},
    // On its way back to the program, the kernel switches only if it must.
    {WaitReason::preempted, false, "exit_to_user_mode* irqentry_exit* do_notify_resume", ""},
});
constexpr auto no_sign = static_cast<uint8_t>(wait_signs.size());

// "__GI___pthread_mutex_lock@@GLIBC_2.2.5" is "pthread_mutex_lock".
std::string_view without_libc_decoration(std::string_view name) {
  for (const std::string_view prefix : {"__GI_", "__libc_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  return name.substr(0, name.find('@'));
}

class WaitSigns {
 public:
  WaitSigns() {
    for (uint8_t sign = no_sign; sign-- > 0;) {
      add(kernel_, wait_signs[sign].in_kernel, sign);
      add(user_, wait_signs[sign].in_user_code, sign);
    }
  }

  uint8_t of(std::string_view name, bool in_kernel) const {
    const Names& names = in_kernel ? kernel_ : user_;
    name = in_kernel ? name.substr(0, name.find('.')) : without_libc_decoration(name);
    const auto whole = names.whole.find(name);
    uint8_t best = whole != names.whole.end() ? whole->second : no_sign;
    for (const auto& [start, sign] : names.starts) {
      if (name.starts_with(start)) best = std::min(best, sign);
    }
    return best;
  }

 private:
  struct Names {
    HashMap<std::string_view, uint8_t> whole;
    std::vector<std::pair<std::string_view, uint8_t>> starts;
  };

  static void add(Names& names, std::string_view words, uint8_t sign) {
    for (std::string_view word = take_word(words); !word.empty(); word = take_word(words)) {
      if (word.ends_with('*')) {
        names.starts.emplace_back(word.substr(0, word.size() - 1), sign);
      } else {
        names.whole[word] = sign;
      }
    }
  }

  Names kernel_;
  Names user_;
};

const WaitSigns& known_wait_signs() {
  static const WaitSigns signs;
  return signs;
}

// The strongest sign in each stack that is asked for.
class StackSigns {
 public:
  StackSigns(const Profile& profile, const OwnCode& own_code)
      : profile_(profile), own_code_(own_code) {}

  const WaitSign* of(StackId stack) {
    const auto [entry, is_new] = of_stack_.try_emplace(stack);
    if (is_new) entry->second = strongest_in(profile_.stacks[stack]);
    return entry->second == no_sign ? nullptr : &wait_signs[entry->second];
  }

 private:
  // Callers of the program's own code, such as a `poll` that ran a handler, say nothing of this
  // wait.
  uint8_t strongest_in(Stack stack) {
    uint8_t best = no_sign;
    for (const LocationId location : stack) {
      for (const Frame& frame : profile_.frames_of(location)) {
        if (own_code_.has(frame.function)) return best;
        const Function& function = profile_.functions[frame.function];
        const auto [entry, is_new] = of_function_.try_emplace(frame.function);
        if (is_new)
          entry->second = known_wait_signs().of(profile_.strings[function.name],
                                                function.kind == FrameKind::kernel);
        best = std::min(best, entry->second);
      }
    }
    return best;
  }

  const Profile& profile_;
  const OwnCode& own_code_;
  HashMap<StackId, uint8_t> of_stack_;
  HashMap<FunctionId, uint8_t> of_function_;
};

// A pool is several threads that spend most of their lives in one wait for work, or all of them in
// any other wait but for a lock or the disk.
HashSet<StackId> idle_stacks(const Profile& profile, const Waits& waits, StackSigns& signs) {
  constexpr size_t min_pool_size = 3;
  HashMap<int32_t, Weight> lives;
  std::map<std::pair<StackId, int32_t>, Weight> blocked;
  for (const RowId row : profile.rows.ids()) {
    const int32_t tid = profile.context_of(row).tid;
    add_weight(lives[tid], profile.weight_of(row));
    if (waits.of(row).reason == WaitReason::unknown)
      add_weight(blocked[{profile.rows[row].stack, tid}], profile.weight_of(row));
  }
  HashMap<StackId, size_t> pool_sizes;
  HashSet<StackId> idle;
  for (const auto& [place, weight] : blocked) {
    const WaitSign* sign = signs.of(place.first);
    const WaitReason reason = sign != nullptr ? sign->reason : WaitReason::unknown;
    const bool is_for_work = sign != nullptr && sign->is_for_work;
    const bool is_contended = reason == WaitReason::lock || reason == WaitReason::disk ||
                              reason == WaitReason::page_fault || reason == WaitReason::preempted;
    const double share = percent_of(weight, lives[place.second]);
    const bool is_idle = is_for_work ? share >= 50 : !is_contended && share >= 99;
    if (is_idle && ++pool_sizes[place.first] == min_pool_size) idle.insert(place.first);
  }
  return idle;
}

}  // namespace

bool is_waiting_call(std::string_view name) {
  constexpr auto of_unknown_reason = std::to_array<std::string_view>(
      {"read", "write", "readv", "writev", "ioctl", "fcntl", "open", "open64", "syscall"});
  return known_wait_signs().of(name, false) != no_sign ||
         std::ranges::count(of_unknown_reason, name) > 0;
}

void state_wait_reasons(Profile& profile) {
  const Waits waits(profile);
  if (!waits.any()) return;
  const OwnCode own_code(profile);
  StackSigns signs(profile, own_code);
  const HashSet<StackId> idle = idle_stacks(profile, waits, signs);
  const auto text_label = [&](std::string_view key, std::string_view text) {
    return Label{profile.strings.intern(key), profile.strings.intern(text)};
  };
  const auto completed = [&](std::vector<Label> labels, StackId stack, WaitReason reason) {
    const WaitSign* sign = reason == WaitReason::unknown ? signs.of(stack) : nullptr;
    for (Label& label : labels) {
      const std::string_view key = profile.strings[label.key];
      if (key == wait_label::reason && sign != nullptr)
        label = text_label(wait_label::reason, name_of(sign->reason));
      if (key != waker_stack_label) continue;
      const FunctionId function =
          own_code.innermost_function(profile.stacks[id_at<StackId>(label.number)]);
      label = {profile.strings.intern(wait_label::waker_function),
               function == no_id<FunctionId> ? StringId{} : profile.functions[function].name};
    }
    if (reason == WaitReason::unknown && idle.contains(stack))
      labels.push_back(text_label(wait_label::idle, "yes"));
    return labels;
  };

  // Made anew, so that none with a stack's number is left.
  const auto label_sets =
      std::exchange(profile.label_sets, IdVector<LabelSetId, std::vector<Label>>(1));
  std::vector<WaitReason> reasons;
  for (const RowId row : profile.rows.ids()) reasons.push_back(waits.of(row).reason);
  const auto contexts = std::exchange(profile.contexts, {});
  ProfileBuilder builder(profile);
  for (const RowId id : profile.rows.ids()) {
    Row& row = profile.rows[id];
    Context context = contexts[row.context];
    if (context.labels != LabelSetId{})
      context.labels =
          builder.labels(completed(label_sets[context.labels], row.stack, reasons[index_of(id)]));
    row.context = builder.context(context);
  }
}

}  // namespace proflens
