#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "apps/fleet/subcommands.h"
#include "fleet/sum.h"
#include "load/store/transfer.h"

namespace proflens {
namespace {

int run_fleet_send(CommandLine& line, Console& console) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // nobody else wants the answer
  Diagnostics messages;              // for proflens to show
  const auto send = [&](Profile profile) {
    send_profile(console.out, std::move(profile), messages);
  };
  try {
    line.parse();
    const auto [question, read_options, each] =
        receive_request(File::duplicate(STDIN_FILENO, "standard input"));
    const ProfileFilter filter(question.selection);
    Store store(question.path, question.jobs);
    if (each) {
      read_each_profile(store, filter, question.series, read_options, messages, send);
    } else {
      send(sum_profiles(store, filter, question.series, question.grouping, read_options, messages));
    }
  } catch (const std::runtime_error& error) {
    send_failure(console.out, error.what(), dynamic_cast<const UsageError*>(&error) != nullptr);
    return exit_bad_input;
  }
  send_end(console.out);
  return exit_success;
}

}  // namespace

const Command fleet_send{"send", "Hand profiles, or their sum, to proflens", "", run_fleet_send};

}  // namespace proflens
