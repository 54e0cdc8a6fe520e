#include "apps/fleet/store_flags.h"
#include "apps/fleet/subcommands.h"
#include "cli/shared_flags.h"
#include "fleet/listing.h"

namespace proflens {
namespace {

int run_fleet_labels(CommandLine& line, Console& console) {
  std::string path;
  std::vector<std::string> keys;
  StoreSelection selection;
  TableFormat format = TableFormat::text;
  add_store_argument(line, path);
  line.positional("KEY", keys, "Only these labels");
  add_store_flags(line, selection);
  add_format_flag(line, format);
  line.parse();
  const ProfileFilter filter(selection);
  Store store(path, 1);
  write_table(console.out, label_table(store, filter, keys), format);
  return exit_success;
}

}  // namespace

const Command fleet_labels{.name = "labels",
                           .summary = "Show the labels and their values",
                           .examples =
                               "# What --where and --by can choose from\n"
                               "proflens fleet labels STORE\n",
                           .run = run_fleet_labels};

}  // namespace proflens
