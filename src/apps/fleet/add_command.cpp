#include <algorithm>

#include "apps/fleet/editing.h"
#include "apps/fleet/store_flags.h"
#include "apps/fleet/subcommands.h"
#include "cli/shared_flags.h"
#include "fleet/add.h"
#include "fleet/file_list.h"

namespace proflens {
namespace {

int run_fleet_add(CommandLine& line, Console& console) {
  std::string path;
  std::vector<std::string> files;
  std::vector<std::string> lists;
  StatedFacts facts;
  AddRequest request;
  TableFormat format = TableFormat::text;
  add_store_argument(line, path);
  line.positional("FILE", files, "Profiles in any format; - for standard input");
  line.allow_url(files);
  line.option("--files-from", "LIST", lists,
              "Also the files that LIST names, one a line, each perhaps with KEY=VALUE words; or a "
              "CSV table with a column `file`");
  add_fact_flags(line, facts, " (default: what each says, else its file's time)");
  line.flag(
      "--replace", request.replaces,
      "Read files that the store has again; labels, scale, time and duration stay unless given");
  add_format_flag(line, format);
  add_load_flags(line, request.load);
  request.load.inlines_spare_listings = true;
  line.parse();
  if (!request.load.selection.empty()) {
    throw UsageError("--where, --since and --until read a store; --label and --recorded fill one");
  }
  if (files.empty() && lists.empty()) throw UsageError("name the profiles to add");
  for (const std::string& file : files) request.files.push_back({file, facts});
  for (const std::string& list : lists)
    std::ranges::move(read_file_list(list, facts), std::back_inserter(request.files));
  if (std::ranges::count(request.files, "-", &AddedFile::path) + std::ranges::count(lists, "-") >
      1) {
    throw UsageError("standard input can be read only once");
  }

  Store::create(path);
  Store store(path, request.load.jobs);
  const AddOutcome outcome = add_profiles(store, request, console.diagnostics);
  std::vector<std::pair<std::string, int64_t>> counts{{"added", outcome.added},
                                                      {"already_present", outcome.already_present},
                                                      {"rejected", outcome.rejected}};
  if (request.replaces) counts.emplace_back("replaced", outcome.replaced);
  write_counts(console, format, counts);
  return outcome.rejected == 0 ? exit_success : exit_bad_input;
}

}  // namespace

const Command fleet_add{
    .name = "add",
    .summary = "Symbolize profiles and add them, making the store if need be",
    .examples =
        "# Add profiles of one service\n"
        "proflens fleet add STORE *.data --label service=web --label version=1.2\n"
        "# Add one that stands for 40 replicas\n"
        "proflens fleet add STORE cpu.pb.gz --label service=api --scale 40\n",
    .run = run_fleet_add};

}  // namespace proflens
