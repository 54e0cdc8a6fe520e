#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "apps/proflens/annotate/annotate_flags.h"
#include "apps/proflens/annotate/chosen_functions.h"
#include "base/text.h"
#include "exec/parallel.h"
#include "perf_data/header.h"
#include "query/short_names.h"

namespace proflens {
namespace {

constexpr size_t default_annotated_functions = 5;

void explain_annotation_gaps(const Annotation& annotation, const AnnotateOptions& options,
                             Diagnostics& diagnostics) {
  const auto undecoded = [](const Instruction& each) { return !each.decoded && each.size > 0; };
  if (options.style.instructions && std::ranges::any_of(annotation.instructions, undecoded)) {
    diagnostics.note("some instructions are shown as bytes; --objdump PROGRAM may know them");
  }
  if (!options.style.source) return;
  if (!annotation.lines.empty() && !annotation.lines.front().text) {
    diagnostics.note(fmt::format("no source text for {}; see --remap-source and --source-dir",
                                 printable(annotation.lines.front().file)));
  }
  for (const std::string& file : annotation.changed_files) {
    diagnostics.warn(fmt::format("{} is newer than {}, so its text may not fit the line numbers",
                                 printable(file), printable(annotation.module)));
  }
}

void limit_functions(ChosenFunctions& found, const AnnotateOptions& options) {
  const Profile& profile = found.loaded.data;
  const Weight total = profile.total(profile.sample_type);
  std::erase_if(found.functions, [&](const FunctionSamples& function) {
    const Module& module = profile.modules[profile.functions[function.function].module];
    const auto lacks_code = [&] {
      const Binary& binary = found.loaded.binaries.open(module);
      return !binary.files().program && binary.jit_dump() == nullptr && binary.aout() == nullptr;
    };
    return (options.percent_limit &&
            percent_of(function.counts.weight, total) < *options.percent_limit) ||
           (options.skips_missing && lacks_code());
  });
  if (found.functions.empty())
    throw Error::in_file(profile.metadata.file, "no function is left to annotate");
  const bool wants_all = !options.symbol.empty() || options.percent_limit;
  const size_t most = options.max_functions.value_or(wants_all ? 0 : default_annotated_functions);
  if (most != 0 && found.functions.size() > most) found.functions.resize(most);
}

// This takes a second reading, in which branches are the samples. Those of a function's samples are
// few, so all are counted that pass the filters on threads and time.
void annotate_branches(std::span<Annotation> annotations, ChosenFunctions& found,
                       const InputSource& source, LoadOptions load) {
  Filters& filters = load.filters;
  filters.focus = filters.ignore = filters.hide = filters.show = {};
  filters.dsos = filters.symbols = {};
  Diagnostics repeated;
  const Profile branches = Loader(load, repeated)
                               .load_profile(source, {.branches = BranchUse::as_samples_with_runs})
                               .data;
  const Profile& profile = found.loaded.data;
  std::map<ModuleId, ExecutionCounts> counts;
  for (size_t index = 0; index < annotations.size(); ++index) {
    const ModuleId module = profile.functions[found.functions[index].function].module;
    const auto [entry, is_new] = counts.try_emplace(module);
    if (is_new) entry->second.add(branches, profile.modules[module], found.loaded.binaries);
    add_branch_counts(annotations[index], entry->second);
  }
}

int run_annotate(CommandLine& line, Console& console) {
  AnnotateOptions options;
  parse_annotate_flags(line, options);
  options.annotation.inlines = options.load.filters.inlines.value_or(true);
  // It looks up the inlined calls of the functions that it shows, so loading need not.
  if (options.annotation.inlines) options.load.filters.inlines.reset();
  if (options.quiet) console.diagnostics.hold();
  Loader loader(options.load, console.diagnostics);
  const InputSource source = InputSource(options.input).repeatable();
  ChosenFunctions found = options.symbol.empty() ? hottest_functions(loader, source)
                                                 : functions_named(loader, source, options.symbol);
  if (options.mangled_names) restore_mangled_names(found.loaded.data);
  limit_functions(found, options);
  const Profile& profile = found.loaded.data;
  const std::vector<FunctionSamples>& chosen = found.functions;

  options.annotation.lines = options.style.source;
  options.annotation.jobs = options.load.jobs;
  std::vector<Annotation> annotations(chosen.size());
  parallel_for(options.load.jobs, chosen.size(), [&](size_t index) {
    annotations[index] =
        annotate(profile, chosen[index], found.loaded.binaries, options.annotation);
  });
  const auto is_bare = [](const Annotation& each) {
    return each.instructions.empty() && each.lines.empty();
  };
  if (std::ranges::all_of(annotations, is_bare)) {
    throw Error::in_file(profile.metadata.file,
                         fmt::format("this {} input has no addresses or lines to annotate",
                                     profile.metadata.format));
  }
  for (const Annotation& annotation : annotations) {
    explain_annotation_gaps(annotation, options, console.diagnostics);
  }

  const bool has_branches = profile.metadata.perf && profile.metadata.perf->has_branch_stacks() &&
                            options.style.instructions && !options.load.wall;
  if (has_branches) annotate_branches(annotations, found, source, options.load);
  if (options.quiet) console.diagnostics.take_messages();

  const AnnotationTotals totals{profile.events[profile.context_of(RowId{}).event].name,
                                profile.sample_types[profile.sample_type],
                                profile.total(profile.sample_type),
                                profile.sample_counts() != no_id<SampleTypeId>, has_branches};
  const auto write = options.format == TableFormat::json  ? write_annotation_json
                     : options.format == TableFormat::csv ? write_annotation_csv
                                                          : write_annotation_text;
  write(console.out, annotations, totals, options.style);
  return exit_success;
}

}  // namespace

extern const Command annotate_command{.name = "annotate",
                                      .summary = "Samples for each instruction and source line",
                                      .examples =
                                          "# The hottest functions, instruction by instruction\n"
                                          "proflens annotate perf.data\n"
                                          "# One function, by source line\n"
                                          "proflens annotate parse_line perf.data --source-only\n",
                                      .run = run_annotate};

}  // namespace proflens
