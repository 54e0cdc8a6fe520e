#include "apps/proflens/record/store_recording.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "cli/command.h"
#include "cli/dispatch.h"
#include "cli/flag_values.h"
#include "io/scratch_folder.h"
#include "load/store/store_input.h"
#include "render/prose.h"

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

// Proves the labels and the store before anything runs, by adding no file. That would create a
// store that is not there yet, though nothing may ever be recorded, so a scratch one stands in.
int try_store(const StoreDestination& store) {
  namespace fs = std::filesystem;
  const std::vector<std::string> no_files{"--files-from=/dev/null"};
  std::error_code ignored;
  const bool is_new = !fs::exists(store.path, ignored) || fs::is_empty(store.path, ignored);
  if (!is_new || !can_write_in(store.path)) return run_fleet_add(store, no_files);
  const ScratchFolder stand_in;
  return run_fleet_add({.path = stand_in.path(), .flags = store.flags}, no_files);
}

// Such a run would pass for a cheap one. A service that is recorded at intervals may end in any
// way, and so may a program that the user stops.
bool is_of_a_failed_run(const RecordRequest& request, RecordSession& session) {
  constexpr int after_signal = 128;
  if (!request.records_command() || request.store.every) return false;
  const int status = session.child_status().value_or(exit_success);
  if (status == exit_success || status == after_signal + SIGINT || status == after_signal + SIGTERM)
    return false;
  tell_user(nullptr, fmt::format("the program failed, with exit code {}", status));
  return true;
}

// Throws nothing, since the child must still be waited for.
bool add_to_store(const StoreDestination& store, const std::string& path, double seconds) {
  try {
    return run_fleet_add(store, {fmt::format("--duration={:.6f}", seconds), path}) == exit_success;
  } catch (const Error& error) {
    tell_user(nullptr, error.what());
    return false;
  }
}

}  // namespace

int record_to_store(const RecordRequest& request, RecordSession& session) {
  const StoreDestination& store = request.store;
  if (const int status = try_store(store); status != exit_success) return status;
  ScratchFolder folder;
  const std::string path = folder.path() + "/perf.data";
  do {
    const std::optional<FinishedRecording> recorded = session.record(path);
    if (!recorded) return session.end(exit_bad_input);
    if (is_of_a_failed_run(request, session) || !add_to_store(store, path, recorded->seconds)) {
      folder.keep();
      tell_user(nullptr,
                fmt::format("the recording is not in {}, and is kept as {}", store.path, path));
      return session.end(exit_bad_input);
    }
    unlink(path.c_str());
    tell_user(nullptr, fmt::format("added {} of {:.1f} s to {}",
                                   count_of(recorded->totals.samples, "sample"), recorded->seconds,
                                   store.path));
  } while (store.every && session.wait_for_next(*store.every));
  return session.end(exit_success);
}

}  // namespace proflens
