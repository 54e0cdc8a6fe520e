#include "apps/proflens/annotate/annotate_flags.h"

#include <filesystem>

#include "apps/proflens/perf/perf_flags.h"
#include "apps/proflens/source_flags.h"
#include "base/text.h"
#include "cli/fetched_input.h"
#include "cli/flag_values.h"
#include "cli/shared_flags.h"
#include "io/http.h"
#include "load/store/store.h"

namespace proflens {
namespace {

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

}  // namespace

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

}  // namespace proflens
