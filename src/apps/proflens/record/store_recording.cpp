#include "apps/proflens/record/store_recording.h"

#include <fmt/core.h>
#include <poll.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "cli/caught_signals.h"
#include "cli/command.h"
#include "cli/dispatch.h"
#include "load/store/store_input.h"
#include "record/recorder.h"
#include "record/recording_file.h"

namespace proflens {
namespace {

// Its messages go to the user, and its table of counts nowhere.
int run_fleet_add(const StoreDestination& store, const std::vector<std::string>& more) {
  std::vector<std::string> words{fleet_program(), "add", std::filesystem::absolute(store.path)};
  words.insert(words.end(), store.flags.begin(), store.flags.end());
  words.insert(words.end(), more.begin(), more.end());
  const File counts = File::scratch();
  return Process(words, nullptr, &counts).wait();
}

uint64_t nanoseconds_of(double seconds) { return static_cast<uint64_t>(seconds * 1e9); }

class StoreSession {
 public:
  StoreSession(RecordRequest request, HeldChild* child,
               const std::vector<std::string>& command_line, Diagnostics& diagnostics)
      : request_(std::move(request)),
        child_(child),
        command_line_(command_line),
        diagnostics_(diagnostics),
        is_one_run_(child != nullptr && request_.records_command() && !request_.store.every) {}

  int run() {
    int status = exit_success;
    try {
      do {
        const uint64_t start = monotonic_now();
        if (!record_and_add()) status = exit_bad_input;
        if (request_.store.every && status == exit_success)
          wait_until(start + nanoseconds_of(*request_.store.every));
      } while (request_.store.every && status == exit_success && !has_ended_ && has_targets());
    } catch (const Error& error) {
      if (!is_released_) throw;
      tell_user(nullptr,
                fmt::format("{}; recording stops here", error.what()));  // the child runs on
      status = exit_bad_input;
    }
    if (child_ == nullptr) return status;
    while (!child_->exit_status()) signals_.take(child_->pid());
    return child_->exit_status() != exit_success ? child_->exit_status().value_or(status) : status;
  }

 private:
  bool record_and_add() {
    Recorder recorder(request_.options, diagnostics_);
    std::string folder = scratch_directory() + "/proflens-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) throw Error::from_errno(folder, "create");
    const std::string path = folder + "/perf.data";
    double seconds = 0;
    try {
      seconds = record_once(recorder, path);
    } catch (const Error&) {
      recorder.abandon();
      std::filesystem::remove_all(folder);
      throw;
    }
    warn_of_gaps(recorder.totals(), diagnostics_);
    const std::string duration = fmt::format("--duration={:.6f}", seconds);
    if (is_of_a_failed_run() || run_fleet_add(request_.store, {duration, path}) != exit_success) {
      tell_user(nullptr, fmt::format("the recording is not in {}, and is kept as {}",
                                     request_.store.path, path));
      return false;
    }
    std::filesystem::remove_all(folder);
    tell_user(nullptr, fmt::format("{} samples of {:.1f} s are in {}", recorder.totals().samples,
                                   seconds, request_.store.path));
    return true;
  }

  // Such a run would pass for a cheap one. A service that is recorded at intervals may end in any
  // way, and so may a program that the user stops.
  bool is_of_a_failed_run() {
    constexpr int after_signal = 128;
    if (!is_one_run_) return false;
    while (have_targets_ended_ && !child_->exit_status()) signals_.take(child_->pid());
    const int status = child_->exit_status().value_or(exit_success);
    if (status == exit_success || status == after_signal + SIGINT ||
        status == after_signal + SIGTERM)
      return false;
    tell_user(nullptr, fmt::format("the program failed, with exit code {}", status));
    return true;
  }

  // Returns for how long.
  double record_once(Recorder& recorder, const std::string& path) {
    RecordingFile file(
        path, recorder.events(),
        describing_features(recorder.events(), command_line_, "proflens " PROFLENS_VERSION));
    recorder.start([&](const Round& round) { file.add(round); });
    const uint64_t start = monotonic_now();
    release_child();
    file.publish();
    const uint64_t deadline =
        request_.seconds ? start + nanoseconds_of(*request_.seconds) : UINT64_MAX;
    Recorder::Pause pause{};
    while (!has_ended_ &&
           (pause = recorder.run(signals_.descriptor(), deadline)) == Recorder::Pause::woken)
      take_signal();
    have_targets_ended_ = pause == Recorder::Pause::targets_ended;
    has_ended_ |= have_targets_ended_;
    const uint64_t end = monotonic_now();
    recorder.finish();
    if (child_ != nullptr && child_->exit_status()) recorder.keep_late_names();
    return static_cast<double>(end - start) / 1e9;
  }

  // Later recordings attach to it.
  void release_child() {
    if (child_ == nullptr || is_released_) return;
    child_->release();
    is_released_ = true;
    RecordTarget& target = request_.options.target;
    if (std::exchange(target.held_child, std::nullopt)) target.processes = {child_->pid()};
  }

  void take_signal() {
    has_ended_ |= signals_.take(child_ != nullptr ? std::optional(child_->pid()) : std::nullopt);
    has_ended_ |= child_ != nullptr && child_->exit_status();
  }

  // Signals that have come are taken even if the time has passed.
  void wait_until(uint64_t time) {
    constexpr uint64_t longest_wait_ms = 60'000;
    while (!has_ended_) {
      const uint64_t left = time - std::min(time, monotonic_now());
      pollfd signal{.fd = signals_.descriptor(), .events = POLLIN};
      if (poll(&signal, 1,
               static_cast<int>(std::min((left + 999'999) / 1'000'000, longest_wait_ms))) > 0) {
        take_signal();
      } else if (left == 0) {
        return;
      }
    }
  }

  // Forgets those that have ended since the last recording.
  bool has_targets() {
    RecordTarget& target = request_.options.target;
    const auto has_ended = [](int32_t id) {
      return !std::filesystem::exists(fmt::format("/proc/{}", id));
    };
    std::erase_if(target.processes, has_ended);
    std::erase_if(target.threads, has_ended);
    return target.all_cpus || !target.processes.empty() || !target.threads.empty();
  }

  RecordRequest request_;
  HeldChild* child_;
  const std::vector<std::string>& command_line_;
  Diagnostics& diagnostics_;
  bool is_one_run_;  // of the child
  CaughtSignals signals_;
  bool is_released_ = false;
  bool have_targets_ended_ = false;
  bool has_ended_ = false;  // by a signal, or with what was recorded
};

}  // namespace

int record_to_store(RecordRequest request, HeldChild* child,
                    const std::vector<std::string>& command_line, Diagnostics& diagnostics) {
  // Proves the labels and the store before anything runs.
  if (const int status = run_fleet_add(request.store, {"--files-from=/dev/null"});
      status != exit_success)
    return status;
  return StoreSession(std::move(request), child, command_line, diagnostics).run();
}

}  // namespace proflens
