#include "cli/shared_flags.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "cli/flag_values.h"
#include "exec/executor.h"
#include "io/line_reader.h"
#include "query/label_filter.h"
#include "query/pattern.h"
#include "query/ranges.h"

namespace proflens {
namespace {

constexpr unsigned max_jobs = 1024;

CommandLine::Handler set_path(std::string& target) {
  return [&target](const std::string& path) { target = required_path(path); };
}

CommandLine::Handler append_folder(std::vector<std::string>& target) {
  return [&target](const std::string& path) { target.push_back(required_folder(path)); };
}

// A repeated flag adds an alternative.
CommandLine::Handler add_filter_pattern(std::vector<std::string>& target) {
  return [&target](const std::string& expression) {
    const FilterPattern checked(required_text(expression));
    target.push_back(expression);
  };
}

CommandLine::Handler add_label_condition(std::vector<std::string>& target) {
  return [&target](const std::string& condition) {
    check_label_condition(required_text(condition));
    target.push_back(condition);
  };
}

CommandLine::Handler add_task_ids(std::vector<int32_t>& target) {
  return [&target](const std::string& list) {
    for (const int32_t id : parse_integers<int32_t>(list)) target.push_back(id);
  };
}

// At commas, but for those in a C++ name's parameters and template arguments.
std::vector<std::string_view> split_names(std::string_view text) {
  std::vector<std::string_view> names;
  for (const std::string_view part : split(text, ',')) {
    const auto is_open = [](std::string_view name) {
      const auto count = [&](char bracket) { return std::ranges::count(name, bracket); };
      return count('(') > count(')') || count('[') > count(']') ||
             (count('<') > count('>') && !contains(name, "operator<"));
    };
    if (!names.empty() && is_open(names.back())) {
      names.back() = {names.back().begin(), part.end()};
    } else {
      names.push_back(part);
    }
  }
  return names;
}

// As in perf, "file://PATH" stands for the lines of that file.
std::vector<std::string> parse_name_list(std::string_view text) {
  constexpr std::string_view from_file = "file://";
  std::vector<std::string> names;
  for (const std::string_view word : split_names(text)) {
    if (!word.starts_with(from_file)) {
      names.emplace_back(word);
      continue;
    }
    Input input = Input::open(std::string(word.substr(from_file.size())));
    const size_t earlier = names.size();
    for (LineReader lines(input); const auto name = lines.next();) {
      if (!trim(*name).empty()) names.emplace_back(trim(*name));
    }
    // An empty list would filter nothing.
    if (names.size() == earlier) throw Error::in_file(input.name(), "there is no name in the file");
  }
  return names;
}

void add_sample_flags(CommandLine& line, Filters& filters) {
  line.repeatable("-c,--comms", "NAME,...", add_names(filters.comms),
                  "Only threads of these names or globs");
  line.repeatable("--pid", "PID,...", add_task_ids(filters.pids), "Only these processes");
  line.repeatable("--tid", "TID,...", add_task_ids(filters.tids), "Only these threads");
  line.repeatable("-d,--dsos", "NAME,...", add_names(filters.dsos),
                  "Only samples in these binaries");
  line.repeatable("-S,--symbols", "NAME,...", add_names(filters.symbols),
                  "Only samples in these functions");
  line.repeatable(
      "-C,--cpu", "LIST",
      [&filters](const std::string& list) {
        for (const int32_t cpu : parse_cpu_list(list)) filters.cpus.push_back(cpu);
      },
      "Only these CPUs: 0,2-5");
  line.repeatable(
      "--time", "RANGE",
      [&filters](const std::string& text) {
        for (const auto& range : parse_time_ranges(text)) filters.time_ranges.push_back(range);
        filters.time_text += (filters.time_text.empty() ? "" : " ") + text;
      },
      "Only this time: START,STOP in seconds, 10%/2 or 0%-10%");
}

}  // namespace

CommandLine::Handler add_names(std::vector<std::string>& target) {
  return [&target](const std::string& list) {
    for (std::string& name : parse_name_list(required_text(list)))
      target.push_back(std::move(name));
  };
}

std::string default_input() {
  struct stat status{};
  return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}

void add_input_flags(CommandLine& line, std::string& path) {
  const auto by_flag = std::make_shared<std::string>();
  line.positional("FILE", path,
                  "The profile, or its URL; - for standard input (default: a pipe, or perf.data)");
  line.allow_url(path);
  line.option("-i,--input", "FILE", *by_flag, "The same as FILE");
  line.after_parse([&path, by_flag] {
    if (!path.empty() && !by_flag->empty()) throw UsageError("give FILE or -i FILE, not both");
    if (path.empty()) path = by_flag->empty() ? default_input() : *by_flag;
  });
}

void add_many_input_flags(CommandLine& line, std::vector<std::string>& paths) {
  line.positional(
      "FILE", paths,
      "The profiles, or their URLs; - for standard input (default: a pipe, or perf.data)");
  line.allow_url(paths);
  const auto by_flag = std::make_shared<std::vector<std::string>>();
  line.option("-i,--input", "FILE", *by_flag, "The same as FILE; may repeat");
  line.after_parse([&paths, by_flag] {
    paths.insert(paths.begin(), by_flag->begin(), by_flag->end());
    if (paths.empty()) paths = {default_input()};
  });
}

void add_load_flags(CommandLine& line, LoadOptions& options) {
  add_filter_flags(line, options);
  add_store_flags(line, options.selection);
  line.flag("--wall", options.wall,
            "Weigh by elapsed time, waiting included; needs recorded context switches, or JFR");
  add_reading_flags(line, options);
}

void add_jobs_flag(CommandLine& line, unsigned& jobs) {
  jobs = available_cores();
  line.option("-j,--jobs", "N", jobs, "Threads to use (default: one per core)");
  line.after_parse([&jobs] {
    if (jobs == 0 || jobs > max_jobs) {
      throw UsageError("--jobs must be from 1 to " + std::to_string(max_jobs));
    }
  });
}

void add_confidence_flag(CommandLine& line, double& confidence, const std::string& help) {
  const auto store = [&confidence](const std::string& text) {
    confidence = parse_share(text);
    if (confidence < 0.5 || confidence > 0.999999)
      throw UsageError("it is a percentage from 50 to 99.9999");
  };
  line.option("--confidence", "PERCENT", store, help);
}

void add_charge_callers_flag(CommandLine& line, bool& charges_callers) {
  line.flag("--charge-callers", charges_callers,
            "What no rule matches counts for the nearest caller that one does");
}

void add_reading_flags(CommandLine& line, LoadOptions& options) {
  line.section("Reading");
  add_jobs_flag(line, options.jobs);
  line.option("--input-format", "NAME", options.input_format, "Skip detecting the format");

  SearchPaths& paths = options.paths;
  line.section("Symbols");
  line.repeatable("--symfs", "DIR", append_folder(paths.roots),
                  "Look for binaries and JIT maps under DIR instead of /; may repeat");
  line.repeatable("--debug-dir", "DIR", append_folder(paths.debug_dirs),
                  "Search DIR for binaries and debug files by build id; may repeat");
  line.option("--buildid-dir", "DIR", paths.build_id_cache,
              "perf's build-id cache (default: ~/.debug)");
  line.option("-k,--vmlinux", "FILE", set_path(paths.vmlinux), "The recorded kernel's image");
  line.option("--kallsyms", "FILE", set_path(paths.kallsyms), "The recorded kernel's kallsyms");
  line.option("--binary", "FILE", set_path(paths.binary),
              "The profiled program, when the profile does not name it or it has moved");
  line.option("--map", "FILE", set_path(paths.map), "Or that program's System.map or nm listing");
  add_text_base_flag(line, "--text-base", paths.text_base);
  line.flag("--trust-local-files", paths.trust_local_files,
            "Without build ids, use this machine's binaries even if they may be other ones");
  const auto allow_downloads = [&paths] {
    const char* servers = std::getenv("DEBUGINFOD_URLS");
    if (servers == nullptr || trim(servers).empty()) {
      throw UsageError("--debuginfod needs the addresses of servers in DEBUGINFOD_URLS");
    }
    paths.debuginfod = true;
  };
  line.flag("--debuginfod", allow_downloads,
            "Download missing files from the servers of DEBUGINFOD_URLS");
  line.section("Options");
}

void add_text_base_flag(CommandLine& line, const std::string& name, std::optional<uint64_t>& base) {
  const auto store = [&base](const std::string& text) {
    base = parse_integer<uint64_t>(text, 16);
    if (!base) throw UsageError("'" + text + "' is not a hex address");
  };
  line.option(name, "ADDRESS", store, "Where the text began, in hex, for a histogram or trace");
}

void add_format_flag(CommandLine& line, TableFormat& format) {
  line.choice("--format", format,
              {{"text", TableFormat::text}, {"csv", TableFormat::csv}, {"json", TableFormat::json}},
              "How to print the result");
}

void add_format_flag(CommandLine& line, ReportFormat& format) {
  line.choice("--format", format,
              {{"text", ReportFormat::text},
               {"markdown", ReportFormat::markdown},
               {"csv", ReportFormat::csv},
               {"json", ReportFormat::json}},
              "How to print the result");
}

void add_filter_flags(CommandLine& line, LoadOptions& options) {
  Filters& filters = options.filters;
  line.section("Filters");
  line.option("--event", "NAME", options.event, "The event to show (default: the first)");
  line.option("--sample-index,--sample_index", "NAME|N", options.sample_index,
              "The sample type to show, such as alloc_space or samples");
  line.repeatable("--focus", "REGEX", add_filter_pattern(filters.focus),
                  "Only samples with a matching function, file or module in their stack");
  line.repeatable("--ignore", "REGEX", add_filter_pattern(filters.ignore),
                  "Leave out such samples");
  line.repeatable("--hide", "REGEX", add_filter_pattern(filters.hide),
                  "Leave out matching frames; their callers get their weight");
  line.repeatable("--show", "REGEX", add_filter_pattern(filters.show),
                  "Leave out all other frames");
  line.repeatable("--tagfocus", "[KEY=]VALUE", add_label_condition(filters.tag_focus),
                  "Only samples with a label that matches a regex, or a range such as 4kb:1mb");
  line.repeatable("--tagignore", "[KEY=]VALUE", add_label_condition(filters.tag_ignore),
                  "Leave out such samples");
  add_sample_flags(line, filters);
  line.flag("--inline", [&filters] { filters.inlines = true; }, "Show inlined calls as frames");
  line.flag(
      "--no-inline,--noinlines", [&filters] { filters.inlines = false; },
      "Count inlined code in the function that holds it");
  line.flag("--short-names", options.short_names, "Fold template arguments and parameters");
}

void add_store_flags(CommandLine& line, StoreSelection& selection, const std::string& prefix) {
  line.repeatable(
      "--" + prefix + "where", "LABEL=VALUE",
      [&selection](const std::string& text) { selection.where.push_back(required_text(text)); },
      "Only a store's profiles with this label, one of A,B, or with != none; may repeat");
  line.option(
      "--" + prefix + "since", "TIME",
      [&selection](const std::string& text) { selection.since = required_text(text); },
      "Only those recorded from then on: 7d, 2026-01-31 or 2026-01-31T14:30 (UTC, or add +02:00)");
  line.option(
      "--" + prefix + "until", "TIME",
      [&selection](const std::string& text) { selection.until = required_text(text); },
      "Only those recorded up to the end of that day, minute or second");
}

void override_selection(StoreSelection& selection, const StoreSelection& own) {
  const auto label_of = [](std::string_view text) { return trim(text.substr(0, text.find('='))); };
  std::erase_if(selection.where, [&](const std::string& shared) {
    return std::ranges::count(own.where, label_of(shared), label_of) > 0;
  });
  selection.where.insert(selection.where.end(), own.where.begin(), own.where.end());
  if (!own.since.empty()) selection.since = own.since;
  if (!own.until.empty()) selection.until = own.until;
}

}  // namespace proflens
