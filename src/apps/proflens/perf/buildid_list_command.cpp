#include <algorithm>

#include "apps/proflens/perf/perf_flags.h"
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "elf/elf_file.h"
#include "record/kernel/proc_folder.h"
#include "symbolize/binary.h"

namespace proflens {
namespace {

void print_build_id(Output& out, std::string_view id, std::string_view path) {
  out.print("{:40} {}\n", id, printable(path));
}

void list_recorded_ids(Output& out, const PerfHeader& header) {
  std::vector<std::pair<std::string_view, const RecordedBuildId*>> all;
  all.reserve(header.build_ids.size());
  for (const auto& [path, recorded] : header.build_ids) all.emplace_back(path, &recorded);
  std::ranges::stable_sort(all, {}, [](const auto& entry) { return entry.second->position; });
  for (const auto& [path, recorded] : all) print_build_id(out, recorded->build_id, path);
}

// A binary whose id was not recorded has that of its file, if that can be trusted.
void list_sampled_ids(Output& out, const std::string& path, Diagnostics& diagnostics) {
  auto [profile, binaries] =
      Loader({}, diagnostics)
          .load_profile(path, {.stacks = false, .addresses = false, .all_events = true});
  IdVector<ModuleId, uint8_t> is_sampled(profile.modules.size());
  for (const LocationId id : profile.locations.ids()) is_sampled[profile.mapping_of(id).module] = 1;
  for (const ModuleId id : profile.modules.ids()) {
    const Module& module = profile.modules[id];
    if (is_sampled[id] == 0 || module.path.empty()) continue;
    const ElfFile* program = binaries.open(module).files().program.get();
    const bool is_of_file = module.build_id.empty() && program != nullptr;
    print_build_id(out, is_of_file ? program->build_id() : module.build_id, module.path);
  }
}

int run_buildid_list(CommandLine& line, Console& console) {
  std::string path;
  bool only_sampled = false;
  bool of_kernel = false;
  add_input_flags(line, path);
  line.flag("-H,--with-hits", only_sampled, "Only binaries that have samples");
  line.flag("-k,--kernel", of_kernel, "That of the running kernel instead");
  add_force_flag(line);
  line.parse();

  const auto program = of_kernel || path == "-" ? nullptr : ElfFile::open(path);
  if (of_kernel || program) {
    const std::string id = program ? program->build_id() : ProcFolder().kernel_build_id();
    if (id.empty())
      throw Error::in_file(program ? path : "the running kernel", "it has no build id");
    console.out.print("{}\n", id);
    return exit_success;
  }
  // A pipe has no table of ids, and can be read only once.
  const auto header = only_sampled || path == "-"
                          ? nullptr
                          : read_perf_header(path, {}, false, console.diagnostics);
  if (header && !header->build_ids.empty()) {
    list_recorded_ids(console.out, *header);
  } else {
    list_sampled_ids(console.out, path, console.diagnostics);
  }
  return exit_success;
}

}  // namespace

extern const Command buildid_list_command{.name = "buildid-list",
                                          .summary = "List the build ids of a recording's binaries",
                                          .examples =
                                              "# Which builds the recording needs\n"
                                              "proflens buildid-list perf.data\n",
                                          .run = run_buildid_list};

}  // namespace proflens
