#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "apps/proflens/source_flags.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/fetched_input.h"
#include "cli/shared_flags.h"
#include "exec/parallel.h"
#include "io/http.h"
#include "load/store/store.h"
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

void parse_annotate_flags(CommandLine& line, AnnotateOptions& options) {
  line.positional(
      "[SYMBOL] [FILE]", options.words,
      "The function (default: the hottest ones), and the profile (default: a pipe, or perf.data)");
  line.option("-s,--symbol", "SYMBOL", options.symbol, "The same as SYMBOL");
  line.option("-i,--input", "FILE", options.input, "The same as FILE");
  line.option("--functions", "N", options.max_functions,
              "Show at most N functions; 0 for all (default: 5, or all that match SYMBOL)");
  line.option("--hot-lines", "N", options.style.hottest_lines,
              "List the N hottest lines first (default: 10)");
  line.flag(
      "--source-only", [&] { options.style.instructions = false; }, "Leave out the instructions");
  line.flag("--no-source", [&] { options.style.source = false; }, "Leave out the source lines");
  add_source_flags(line, options.annotation.sources);
  line.choice("-M,--syntax", options.annotation.code.syntax,
              {{"att", AssemblySyntax::att}, {"intel", AssemblySyntax::intel}},
              "How to write x86 instructions (default: att)");
  line.option("--objdump", "PROGRAM", options.annotation.code.objdump,
              "Disassemble with this GNU or LLVM objdump");
  add_format_flag(line, options.format);
  add_load_flags(line, options.load);
  line.parse();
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

ChosenFunctions hottest_functions(Loader& loader, const std::string& input) {
  ChosenFunctions chosen{loader.load_profile(input, leaf_read_options(loader))};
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
ChosenFunctions functions_named(Loader& loader, const std::string& input, const std::string& name) {
  const InputSource source = InputSource(input).repeatable();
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

int run_annotate(CommandLine& line, Console& console) {
  AnnotateOptions options;
  parse_annotate_flags(line, options);
  options.annotation.inlines = options.load.filters.inlines.value_or(true);
  // It looks up the inlined calls of the functions that it shows, so loading need not.
  if (options.annotation.inlines) options.load.filters.inlines.reset();
  Loader loader(options.load, console.diagnostics);
  ChosenFunctions found = options.symbol.empty()
                              ? hottest_functions(loader, options.input)
                              : functions_named(loader, options.input, options.symbol);
  const Profile& profile = found.loaded.data;
  std::vector<FunctionSamples>& chosen = found.functions;
  const size_t most =
      options.max_functions.value_or(options.symbol.empty() ? default_annotated_functions : 0);
  if (most != 0 && chosen.size() > most) chosen.resize(most);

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

  const AnnotationTotals totals{profile.events[profile.context_of(RowId{}).event].name,
                                profile.sample_types[profile.sample_type],
                                profile.total(profile.sample_type),
                                profile.sample_counts() != no_id<SampleTypeId>};
  const auto write = options.format == TableFormat::json  ? write_annotation_json
                     : options.format == TableFormat::csv ? write_annotation_csv
                                                          : write_annotation_text;
  write(console.out, annotations, totals, options.style);
  return exit_success;
}

}  // namespace

extern const Command annotate_command{"annotate", "Samples for each instruction and source line",
                                      "proflens annotate parse_line perf.data --source-only",
                                      run_annotate};

}  // namespace proflens
