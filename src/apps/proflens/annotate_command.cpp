#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "apps/proflens/perf/perf_flags.h"
#include "apps/proflens/source_flags.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/fetched_input.h"
#include "cli/flag_values.h"
#include "cli/shared_flags.h"
#include "exec/parallel.h"
#include "io/http.h"
#include "load/store/store.h"
#include "query/short_names.h"
#include "views/annotate/annotation.h"
#include "views/annotate/annotation_output.h"

namespace proflens {
namespace {

constexpr size_t default_annotated_functions = 5;

struct AnnotateOptions {
  std::vector<std::string> words;
  std::string symbol;
  std::string input;
  std::optional<size_t> max_functions;
  LoadOptions load;
  AnnotationOptions annotation;
  AnnotationStyle style;
  TableFormat format = TableFormat::text;
  std::optional<double> percent_limit;
  bool counts_hits = false;
  bool mangled_names = false;
  bool skips_missing = false;
  bool quiet = false;
};

// A program or a folder is often named like one of its functions, so existing is not enough.
bool looks_like_input(const std::string& word) {
  std::error_code ignored;
  if (word == "-" || is_http_url(word)) return true;
  if (std::filesystem::is_directory(word, ignored)) {
    return contains(word, "/") || is_regular_file(word + "/data") || is_store(word);
  }
  if (!std::filesystem::exists(word, ignored)) return word.ends_with(".data");
  return !ElfFile::open(word);
}

void assign_annotate_words(AnnotateOptions& options) {
  auto& words = options.words;
  if (words.size() == 2 && looks_like_input(words[0]) && !looks_like_input(words[1])) {
    std::swap(words[0], words[1]);
  }
  if (options.input.empty() && !words.empty() &&
      (words.size() > 1 || !options.symbol.empty() || looks_like_input(words[0]))) {
    options.input = words.back();
    words.pop_back();
  }
  if (words.size() > (options.symbol.empty() ? 1 : 0)) {
    throw UsageError("give at most one SYMBOL and one FILE");
  }
  if (!words.empty()) options.symbol = words[0];
  if (options.input.empty()) options.input = default_input();
}

void add_perf_annotate_flags(CommandLine& line, AnnotateOptions& options) {
  line.section("As in perf");
  line.option(
      "--percent-limit", "PERCENT",
      [&](const std::string& text) { options.percent_limit = parse_percent(text); },
      "Show all functions with at least this share");
  const auto choose_percentages = [&](const std::string& text) {
    const std::vector<std::string_view> words = split(text, '-');
    if (words.size() != 2 || (words[0] != "local" && words[0] != "global") ||
        (words[1] != "period" && words[1] != "hits"))
      throw UsageError("expected local-period, global-period, local-hits or global-hits");
    options.style.shares_of_total = words[0] == "global";
    options.counts_hits = words[1] == "hits";
  };
  line.option("--percent-type", "TYPE", choose_percentages,
              "Shares of the function (local) or of all (global), by period or hits (default: "
              "local-period)");
  line.flag("--show-total-period", options.style.weights, "Add a column of summed periods");
  line.flag("-P,--full-paths", options.style.full_paths, "Name source files with their folders");
  line.flag("--skip-missing", options.skips_missing, "Leave out functions whose code is not found");
  line.flag("-q,--quiet", options.quiet, "No notes or warnings");
  add_demangle_flags(line, options.mangled_names);
  line.flag(
      "--stdio,--stdio2,-n,--show-nr-samples,-l,--print-line,--source", [] {},
      "These ask perf for what this always prints");
  line.flag(
      "--skip-empty,--no-itrace,-m,--modules,-f,--force", [] {},
      "And these for what it always does");
  line.section("Options");
}

void parse_annotate_flags(CommandLine& line, AnnotateOptions& options) {
  line.positional(
      "SYMBOL|FILE", options.words,
      "The function (default: the hottest ones), and the profile (default: a pipe, or perf.data)");
  line.option("-s,--symbol", "SYMBOL", options.symbol, "The same as SYMBOL");
  line.option("-i,--input", "FILE", options.input, "The same as FILE");
  line.option("--limit,--functions", "N", options.max_functions,
              "Show at most N functions; 0 for all (default: 5, or all that match SYMBOL)");
  line.option("--hot-lines", "N", options.style.hottest_lines,
              "List the N hottest lines first (default: 10)");
  line.flag(
      "--source-only", [&] { options.style.instructions = false; }, "Leave out the instructions");
  line.flag("--no-source", [&] { options.style.source = false; }, "Leave out the source lines");
  add_source_flags(line, options.annotation.sources);
  line.choice("-M,--disassembler-style,--syntax", options.annotation.code.syntax,
              {{"att", AssemblySyntax::att}, {"intel", AssemblySyntax::intel}},
              "How to write x86 instructions (default: att)");
  line.option("--objdump", "PROGRAM", options.annotation.code.objdump,
              "Disassemble with this GNU or LLVM objdump");
  add_format_flag(line, options.format);
  add_perf_annotate_flags(line, options);
  add_load_flags(line, options.load);
  line.parse();
  if (options.counts_hits) {
    if (!options.load.sample_index.empty() && options.load.sample_index != "samples")
      throw UsageError("--percent-type counts hits, so it takes no other --sample-index");
    options.load.sample_index = "samples";
  }
  assign_annotate_words(options);
  if (!options.style.instructions && !options.style.source) {
    throw UsageError("give --source-only or --no-source, not both");
  }
  fetch_if_url(options.input);
}

struct ChosenFunctions {
  WithBinaries<Profile> loaded;
  std::vector<FunctionSamples> functions;
};

// A wait is shown at the program's call that led to it.
ReadOptions leaf_read_options(const Loader& loader) {
  const bool wall = loader.options().wall;
  return {.stacks = false, .inlines = wall, .waits_in_own_code = wall};
}

void require_samples_to_annotate(const Profile& profile) {
  if (profile.rows.empty())
    throw Error::in_file(profile.metadata.file, "there are no samples to annotate");
}

ChosenFunctions hottest_functions(Loader& loader, const InputSource& source) {
  ChosenFunctions chosen{loader.load_profile(source, leaf_read_options(loader))};
  const Profile& profile = chosen.loaded.data;
  require_samples_to_annotate(profile);
  chosen.functions = samples_by_function(profile);
  std::erase_if(chosen.functions, [&](const FunctionSamples& samples) {
    return profile.functions[samples.function].is_placeholder();
  });
  if (chosen.functions.empty())
    throw Error::in_file(profile.metadata.file, "no sampled address has a symbol");
  return chosen;
}

// Most names are those of sampled symbols. Only for another are all inlined frames read, and then
// the callers.
ChosenFunctions functions_named(Loader& loader, const InputSource& source,
                                const std::string& name) {
  WithBinaries<Profile> leaves = loader.load_profile(source, leaf_read_options(loader));
  require_samples_to_annotate(leaves.data);
  NamedSamples sampled = samples_named(leaves.data, name);
  if (sampled.match == NameMatch::exact) {
    if (!leaves.data.has_inlined_frames() && loader.options().filters.inlines != false) {
      add_inlined_copies(leaves.data, leaves.binaries, loader.options().jobs, sampled.functions);
    }
    return {std::move(leaves), std::move(sampled.functions)};
  }

  leaves = loader.load_profile(
      source, {.stacks = false, .inlines = true, .waits_in_own_code = loader.options().wall});
  sampled = samples_named(leaves.data, name);
  if (sampled.match >= NameMatch::bare) return {std::move(leaves), std::move(sampled.functions)};

  WithBinaries<Profile> stacks = loader.load_profile(source, {.inlines = true});
  NamedSamples calling = samples_named(stacks.data, name);
  if (calling.match > sampled.match) return {std::move(stacks), std::move(calling.functions)};
  if (sampled.match != NameMatch::none) return {std::move(leaves), std::move(sampled.functions)};
  std::vector<std::string> names;
  for (const FunctionId id : stacks.data.functions.ids())
    names.emplace_back(stacks.data.name_of(id));
  throw Error::in_file(stacks.data.metadata.file,
                       fmt::format("no function named '{}' is in its samples{}", printable(name),
                                   printable(suggestion(name, names))));
}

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
