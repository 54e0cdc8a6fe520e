// Readers open binaries as they meet them, before any weight is known. So the input is first read
// with the files that are here, which costs little beside a download.
#include "load/downloads.h"

#include <fmt/format.h>

#include <algorithm>

#include "elf/debug_sections.h"
#include "exec/executor.h"
#include "exec/parallel.h"
#include "symbolize/binary.h"

namespace proflens {
namespace {

constexpr double min_percent_downloaded = 0.5;
constexpr unsigned max_downloads_at_once = 8;

// Those that are in enough of some event's stacks, and whose names are not in the profile.
std::vector<Module> modules_that_matter(const Profile& profile) {
  using Weights = IdVector<ModuleId, Weight>;
  IdVector<EventId, Weights> weights(profile.events.size());
  IdVector<EventId, Weight> totals(profile.events.size());
  IdVector<ModuleId, RowId> counted_in(profile.modules.size(), no_id<RowId>);
  for (const RowId row : profile.rows.ids()) {
    const EventId event = profile.context_of(row).event;
    add_weight(totals[event], profile.weight_of(row));
    weights[event].resize(profile.modules.size());
    for (const LocationId id : profile.stack_of(row)) {
      const ModuleId module = profile.mapping_of(id).module;
      if (profile.locations[id].frame_count == 0 && std::exchange(counted_in[module], row) != row) {
        add_weight(weights[event][module], profile.weight_of(row));
      }
    }
  }
  std::vector<Module> modules;
  for (const ModuleId id : profile.modules.ids()) {
    bool matters = false;
    for (const EventId event : profile.events.ids()) {
      matters |= !weights[event].empty() &&
                 percent_of(weights[event][id], totals[event]) >= min_percent_downloaded;
    }
    if (matters) modules.push_back(profile.modules[id]);
  }
  return modules;
}

bool lacks_files(const Binary& binary, bool needs_dwarf) {
  const BinaryFiles& files = binary.files();
  if (binary.status() != SymbolStatus::found) return true;
  if (!files.symbol_list.empty()) return false;
  return !files.program ||
         (needs_dwarf && !has_dwarf(*files.program) && !(files.debug && has_dwarf(*files.debug)));
}

}  // namespace

std::unique_ptr<OpenedInput> open_with_downloads(const InputSource& input,
                                                 const LoadOptions& options,
                                                 const ReadOptions& read_options,
                                                 const BinaryStore& binaries,
                                                 Diagnostics& diagnostics) {
  const InputSource source = input.repeatable();
  std::set<std::string> wanted;
  const auto open = [&] {
    return std::make_unique<OpenedInput>(source.open(), options.input_format,
                                         binaries.downloading(wanted));
  };

  const bool needs_dwarf =
      read_options.lines || (read_options.inlines && !read_options.inlines_only_unwound);
  // A binary that has arrived lets copied stacks unwind further, perhaps into another missing one.
  for (bool may_see_more = true; may_see_more;) {
    const std::unique_ptr<OpenedInput> trial = open();
    Diagnostics repeated_later;
    const AnyProfile data = read_input(trial->input(),
                                       {.read_options = read_options,
                                        .binaries = trial->binaries(),
                                        .diagnostics = repeated_later,
                                        .jobs = options.jobs,
                                        .event = options.event},
                                       trial->format());
    const auto* profile = std::get_if<Profile>(&data);
    if (profile == nullptr) break;
    const bool is_unwound = std::ranges::any_of(profile->locations, &Location::unwound);
    const bool wants_dwarf = needs_dwarf || (read_options.inlines && is_unwound);

    std::vector<Module> missing;
    std::vector<std::string> names;
    for (const Module& module : modules_that_matter(*profile)) {
      const Binary& binary = trial->binaries().open(module);
      const bool has_id = !module.build_id.empty() || binary.files().program;
      if (!has_id || wanted.contains(download_key(module)) || !lacks_files(binary, wants_dwarf))
        continue;
      missing.push_back(module);
      names.push_back(printable(module.name));
    }
    if (missing.empty()) break;
    for (const Module& module : missing) wanted.insert(download_key(module));
    diagnostics.note(fmt::format("asking debuginfod for the files of {}", fmt::join(names, ", ")));
    const std::unique_ptr<OpenedInput> fetcher = open();
    const Executor downloaders;  // apart from --jobs, since they only wait
    parallel_for(max_downloads_at_once, missing.size(), [&](size_t index) {
      const Binary& binary = fetcher->binaries().open(missing[index]);
      if (wants_dwarf) binary.debug_info();
    });
    may_see_more = is_unwound;
  }
  return open();
}

}  // namespace proflens
