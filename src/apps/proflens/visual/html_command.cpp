#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "apps/proflens/source_flags.h"
#include "apps/proflens/visual/visual_input.h"
#include "base/hash.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "cli/shared_flags.h"
#include "io/process.h"
#include "load/timed_input.h"
#include "page/profile_page.h"
#include "views/timeline/timeline_text.h"

namespace proflens {
namespace {

struct HtmlOptions {
  std::string input;
  std::string output;
  std::string rules;
  std::string title;
  bool open = false;
  // No code unless it is asked for, since a page is made to be sent to others.
  std::optional<size_t> annotated;
  double megabytes = default_page_bytes / 1e6;
  ReadOptions read_options{.threads = true,
                           .samples = true,
                           .caller_addresses = false,
                           .inlines = true,
                           .all_events = true};
  AnnotationOptions annotation;
  LoadOptions load;
};

void parse_html_flags(CommandLine& line, HtmlOptions& options) {
  add_input_flags(line, options.input);
  line.option("-o,--output", "FILE", options.output, "The page (default: standard output)");
  line.flag("--open", options.open, "Show it with $BROWSER, or else xdg-open");
  line.option("--groups,--rules", "RULES", options.rules,
              "Chart and colour by these rules: network or a file (default: chart by system)");
  line.option("--annotate", "N", options.annotated,
              "Include source and instructions of the N hottest functions (default: none)");
  line.option("--max-size", "MB", options.megabytes,
              "Thin samples and prune call paths to stay within this (default: 14)");
  line.option("--title", "TEXT", options.title, "The heading (default: the file's name)");
  add_source_flags(line, options.annotation.sources);
  add_load_flags(line, options.load);
  line.parse();
  if (options.megabytes <= 0 || options.megabytes > 500) {
    throw UsageError("--max-size must be above 0 and at most 500");
  }
  const SourcePaths& sources = options.annotation.sources;
  if (options.annotated.value_or(0) == 0 && (!sources.remaps.empty() || !sources.folders.empty())) {
    throw UsageError("--remap-source and --source-dir need --annotate N");
  }
  if (options.open && (options.output.empty() || options.output == "-")) {
    throw UsageError("--open needs -o FILE");
  }
}

// What the page needs to know to show the flags that select what its reader has.
void tell_how_to_select(ProfilePage& page, const Profile& profile, const LoadOptions& load) {
  if (profile.events.size() > 1) {
    page.series_option = Option::event;
  } else if (page.paths.series.size() > 1) {
    // Where a format has no events, --event names a sample type, and the other flag contradicts it.
    const bool named_by_event = !load.event.empty() && load.sample_index.empty() &&
                                profile.events.front().name == page.paths.series[0].name;
    page.series_option = named_by_event ? Option::event : Option::sample_index;
  }
  page.time_ranges = load.filters.time_ranges;
  for (TimeRange& range : page.time_ranges) {
    if (range.relative)
      range.place_within(profile.metadata.first_time, profile.metadata.duration_ns);
  }
}

void add_code(ProfilePage& page, Profile& profile, BinaryStore& binaries,
              const HtmlOptions& options, Diagnostics& diagnostics) {
  const auto has_binary = [](const Module& module) { return !module.symbol_file.empty(); };
  if (options.annotated.value_or(0) > 0) {
    page.code = hottest_code(profile, page.paths, binaries, options.annotation,
                             options.annotated.value_or(0), options.load.jobs);
  } else if (!options.annotated && std::ranges::any_of(profile.modules, has_binary)) {
    diagnostics.note(
        "the page has no source or instructions; `proflens html --annotate 20` includes "
        "those of the 20 hottest functions");
  }
}

std::vector<PathSample> waits_of_threads(const Profile& timed,
                                         const std::vector<PathThread>& threads) {
  HashMap<uint32_t, uint32_t> thread_of_tid;
  for (uint32_t thread = 0; thread < threads.size(); ++thread)
    thread_of_tid.try_emplace(static_cast<uint32_t>(threads[thread].tid), thread);
  const Waits waits(timed);
  std::vector<PathSample> found;
  for (const TimedSample& sample : timed.samples) {
    const auto thread = thread_of_tid.find(static_cast<uint32_t>(timed.threads[sample.thread].tid));
    if (!waits.is_wait(sample.row) || thread == thread_of_tid.end()) continue;
    found.push_back(
        {root_node, thread->second, sample.time, sample.weight, true, waits.of(sample.row).reason});
  }
  return found;
}

// The input is read again as `timeline` reads it, with its own event and frames, so that the two
// find the same episodes.
void add_episodes_and_waits(ProfilePage& page, const InputSource& source, const LoadOptions& load,
                            Diagnostics& diagnostics) {
  try {
    Diagnostics repeated;
    const Profile timed = load_timed_profile(source, load, episode_read_options(), repeated);
    page.episodes = episode_table(timed, find_episodes(timed, load.jobs));
    if (!load.wall) page.waits = waits_of_threads(timed, page.paths.threads);
  } catch (const Error& error) {
    diagnostics.warn(fmt::format("the page has no episodes: {}", error.what()));
  }
}

ProfilePage load_profile_page(HtmlOptions& options, Diagnostics& diagnostics) {
  const GroupRules rules = read_group_rules(options.rules.empty() ? "system" : options.rules);
  options.read_options.lines = rules.needs_files();
  options.annotation.inlines = options.load.filters.inlines.value_or(true);
  Loader loader(options.load, diagnostics);
  const InputSource named(options.input);
  const InputSource source = is_store(options.input) ? named : named.repeatable();
  VisualInput input = load_visual_input(loader, source, options.read_options);
  ProfilePage page{.groups = input.groups(rules), .color_by_group = !options.rules.empty()};
  rules.warn_of_unused(diagnostics);
  page.paths = std::move(input.paths);
  page.title = options.title.empty() ? base_name(page.paths.file) : options.title;
  if (auto* profile = std::get_if<Profile>(&input.data)) {
    page.has_inlined_frames = profile->has_inlined_frames();
    tell_how_to_select(page, *profile, options.load);
    add_code(page, *profile, input.binaries, options, diagnostics);
    if (const ProfileMetadata& metadata = profile->metadata; metadata.has_times) {
      page.recording = {metadata.first_time, metadata.first_time + metadata.duration_ns};
      input.data = Profile();  // to make room for the second reading
      add_episodes_and_waits(page, source, options.load, diagnostics);
    }
  }
  page.notes = page_notes(options.load, diagnostics);
  page.notes.caveats = {drawing_caveat(page.paths)};
  return page;
}

void open_in_browser(const std::string& path) {
  const char* setting = std::getenv("BROWSER");
  const std::string browser(setting == nullptr || *setting == '\0' ? "xdg-open"
                                                                   : split(setting, ':')[0]);
  // An absolute path cannot pass for an option.
  if (Process({browser, std::filesystem::absolute(path)}).wait() != 0) {
    throw Error::in_file(browser, "could not show " + path);
  }
}

int run_html(CommandLine& line, Console& console) {
  HtmlOptions options;
  parse_html_flags(line, options);
  refuse_to_replace({options.input}, options.output);
  Output out = Output::open(options.output);
  if (out.is_terminal()) throw UsageError("give -o FILE for the page, or redirect the output");

  const auto max_bytes = static_cast<size_t>(options.megabytes * 1e6);
  const std::string text =
      profile_page_text(load_profile_page(options, console.diagnostics), max_bytes);
  if (text.size() > max_bytes) {
    console.diagnostics.warn(fmt::format(
        "with no call path left to prune the page has {:.2f} MB; try {}",
        static_cast<double>(text.size()) / 1e6,
        options.annotated.value_or(0) > 0 ? "a lower --annotate" : "a higher --max-size"));
  }
  out.write(text);
  out.commit();
  if (options.open) open_in_browser(options.output);
  return exit_success;
}

}  // namespace

extern const Command html_command{
    .name = "html",
    .summary = "One self-contained page to explore a profile",
    .examples =
        "# Write the page, and open it in a browser\n"
        "proflens html perf.data -o profile.html --open\n"
        "# Include the source and instructions of the ten hottest functions\n"
        "proflens html perf.data --annotate 10 -o profile.html\n",
    .run = run_html};

}  // namespace proflens
