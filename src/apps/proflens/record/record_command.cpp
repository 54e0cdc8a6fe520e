#include <fmt/format.h>
#include <unistd.h>

#include "apps/proflens/record/record_flags.h"
#include "apps/proflens/record/record_session.h"
#include "apps/proflens/record/store_recording.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/dispatch.h"
#include "cli/held_child.h"
#include "record/recorder.h"
#include "record/runtime_setup.h"
#include "render/prose.h"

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

std::string closing_line(const RecordRequest& request, const FinishedRecording& recorded) {
  const RecorderTotals& totals = recorded.totals;
  std::string line = count_of(totals.samples, "sample");
  if (const uint64_t cut = cut_stacks_in(totals))
    line += fmt::format(" ({} with a cut stack)", cut);
  if (!recorded.bytes) return line;
  line += fmt::format(" in {}, {} kB", request.output, (*recorded.bytes + 999) / 1000);
  if (totals.samples == 0 && !request.options.wall) {
    return line + ". For a program that mostly waits, record with --wall";
  }
  return fmt::format("{}. Next: proflens top{}{}", line,
                     request.options.wall ? " --wall --cum" : "",
                     request.output == "perf.data" ? "" : " " + quoted_for_shell(request.output));
}

int record_to_file(const RecordRequest& request, RecordSession& session) {
  const std::optional<FinishedRecording> recorded = session.record(request.output);
  if (recorded) tell_user(nullptr, closing_line(request, *recorded));
  return session.end(recorded ? exit_success : exit_bad_input);
}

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
    RecordSession session(request, child ? &*child : nullptr, std::move(command_line),
                          console.diagnostics);
    return request.store.path.empty() ? record_to_file(request, session)
                                      : record_to_store(request, session);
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
