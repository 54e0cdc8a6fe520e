#include "apps/fleet/store_flags.h"
#include "apps/fleet/subcommands.h"
#include "cli/shared_flags.h"
#include "fleet/listing.h"

namespace proflens {
namespace {

int run_fleet_list(CommandLine& line, Console& console) {
  StoreQuery question;
  TableFormat format = TableFormat::text;
  add_question_flags(line, question);
  add_format_flag(line, format);
  line.parse();
  const ProfileFilter filter(question.selection);
  Store store(question.path, question.jobs);
  write_profile_list(console.out, store, filter, question.series, format);
  return exit_success;
}

}  // namespace

const Command fleet_list{.name = "list",
                         .summary = "Show the profiles, with their ids, labels and weights",
                         .examples =
                             "# The profiles of one service\n"
                             "proflens fleet list STORE --where service=web\n",
                         .run = run_fleet_list};

}  // namespace proflens
