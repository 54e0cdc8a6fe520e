#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "apps/proflens/record/record_flags.h"
#include "apps/proflens/record/store_recording.h"
#include "cli/caught_signals.h"
#include "cli/command.h"
#include "cli/dispatch.h"
#include "cli/held_child.h"
#include "record/recorder.h"
#include "record/recording_file.h"
#include "record/runtime_setup.h"

namespace proflens {
namespace {

Environment own_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

HeldChild::Setup child_setup(const RecordRequest& request, Diagnostics& diagnostics) {
  const auto program = find_program_on_path(request.command.front());
  if (!program) throw CannotStart(Error::in_file(request.command.front(), "command not found"));
  const bool sets_up_runtimes = request.sets_up_runtimes && request.records_command();
  return {.program = *program,
          .arguments = request.command,
          .variables = sets_up_runtimes
                           ? runtime_variables(own_environment(), *program, diagnostics)
                           : Environment{},
          .writes_to_errors = request.output == "-"};
}

std::string quoted_for_shell(const std::string& path) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           contains("/._-+", std::string(1, static_cast<char>(letter)));
  };
  std::string quoted = path.starts_with('-') ? "./" : "";
  if (std::ranges::all_of(path, is_plain)) return quoted + path;
  for (const char letter : path)
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return '\'' + quoted + '\'';
}

std::string closing_line(const RecordRequest& request, const RecorderTotals& totals,
                         std::optional<uint64_t> bytes) {
  std::string line = fmt::format("{} sample{}", totals.samples, totals.samples == 1 ? "" : "s");
  if (const uint64_t cut = cut_stacks_in(totals))
    line += fmt::format(" ({} with a cut stack)", cut);
  if (!bytes) return line;
  line += fmt::format(" in {}, {} kB", request.output, (*bytes + 999) / 1000);
  if (totals.samples == 0 && !request.options.wall) {
    return line + ". For a program that mostly waits, record with --wall";
  }
  return fmt::format("{}. Next: proflens top{}{}", line,
                     request.options.wall ? " --wall --cum" : "",
                     request.output == "perf.data" ? "" : " " + quoted_for_shell(request.output));
}

// A recording, from its start to the end of its child.
class RecordSession {
 public:
  RecordSession(const RecordRequest& request, HeldChild* child,
                const std::vector<std::string>& command_line, Diagnostics& diagnostics)
      : request_(request),
        child_(child),
        diagnostics_(diagnostics),
        recorder_(request.options, diagnostics),
        file_(request.output, recorder_.events(),
              describing_features(recorder_.events(), command_line, "proflens " PROFLENS_VERSION)) {
  }

  int run() {
    recorder_.start([this](const Round& round) { file_.add(round); });
    if (child_ != nullptr) child_->release();
    const int own_status = record_to_file();
    if (child_ == nullptr) return own_status;
    while (!child_->exit_status()) signals_.take(child_->pid());
    recorder_.keep_late_names();
    return *child_->exit_status() != exit_success ? *child_->exit_status() : own_status;
  }

 private:
  // Whatever goes wrong here, the child runs on.
  int record_to_file() {
    try {
      file_.publish();
      record_until_stopped();
      recorder_.finish();
    } catch (const Error& error) {
      recorder_.abandon();
      tell_user(nullptr, fmt::format("{}; the recording stops here", error.what()));
      return exit_bad_input;
    }
    note_daemons();
    warn_of_gaps(recorder_.totals(), diagnostics_);
    tell_user(nullptr, closing_line(request_, recorder_.totals(), file_.size()));
    return exit_success;
  }

  // Otherwise a server that detaches itself just seems to have done nothing.
  void note_daemons() {
    if (!request_.options.target.held_child || child_->exit_status() != exit_success) return;
    const std::vector<int32_t> pids = recorder_.running_processes();
    if (pids.empty()) return;
    diagnostics_.note(fmt::format(
        "the program has ended, but not all that it started. To record that: proflens record -p {}",
        fmt::join(pids, ",")));
  }

  void record_until_stopped() {
    const uint64_t deadline = request_.seconds
                                  ? monotonic_now() + static_cast<uint64_t>(*request_.seconds * 1e9)
                                  : UINT64_MAX;
    while (recorder_.run(signals_.descriptor(), deadline) == Recorder::Pause::woken) {
      if (signals_.take(child_ != nullptr ? std::optional(child_->pid()) : std::nullopt)) return;
      if (child_ != nullptr && child_->exit_status()) return;
    }
  }

  const RecordRequest& request_;
  HeldChild* child_;
  Diagnostics& diagnostics_;
  Recorder recorder_;
  RecordingFile file_;
  CaughtSignals signals_;  // last, so that Ctrl-C ends the wait for a FIFO's reader
};

int run_record(CommandLine& line, Console& console) {
  RecordRequest request = parse_record_request(line);
  std::vector<std::string> command_line{"proflens", "record"};
  command_line.insert(command_line.end(), line.arguments().begin(), line.arguments().end());
  try {
    std::optional<HeldChild> child;
    if (!request.command.empty()) {
      HeldChild::Setup setup = child_setup(request, console.diagnostics);
      request.options.removes_v8_logs = setup.variables.contains("NODE_OPTIONS");
      child.emplace(std::move(setup));
      RecordTarget& target = request.options.target;
      if (request.records_command() && !target.all_cpus) target.held_child = child->pid();
    }
    if (!request.store.path.empty()) {
      return record_to_store(request, child ? &*child : nullptr, command_line, console.diagnostics);
    }
    RecordSession session(request, child ? &*child : nullptr, command_line, console.diagnostics);
    if (!child && !request.seconds && isatty(STDERR_FILENO) == 1)
      tell_user(nullptr, "recording until Ctrl-C");
    return session.run();
  } catch (const CannotStart& error) {
    tell_user(nullptr, error.what());
    return exit_cannot_start;
  }
}

}  // namespace

extern const Command record_command{.name = "record",
                                    .summary = "Record a program, with whole stacks",
                                    .examples =
                                        "# Run a program, and write perf.data\n"
                                        "proflens record -- ./app\n"
                                        "# Also record where its threads wait\n"
                                        "proflens record --wall -- ./app\n"
                                        "# Attach to a running process for 30 seconds\n"
                                        "proflens record -p 1234 -d 30\n",
                                    .run = run_record,
                                    .owns_terminal = true};

}  // namespace proflens
