#include <algorithm>
#include <cmath>

#include "apps/proflens/by_label.h"
#include "apps/proflens/visual/visual_input.h"
#include "cli/choosing_flags.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "cli/shared_flags.h"
#include "load/load_many.h"
#include "query/label_split.h"
#include "render/weight_text.h"
#include "views/costs/label_values.h"
#include "views/flame/flame_svg.h"
#include "views/match/compared_summary.h"
#include "views/match/moved_code.h"
#include "views/match/quantity.h"

namespace proflens {
namespace {

struct FlameOptions {
  std::string input;
  std::string output;
  std::string base;
  std::string rules;
  std::string title;
  bool normalize = false;
  bool icicle = false;
  bool reverse = false;
  double percent_limit = 0.02;
  ReadOptions read_options{.addresses = false, .inlines = true};
  LoadOptions load;
};

void parse_flame_flags(CommandLine& line, FlameOptions& options) {
  add_input_flags(line, options.input);
  line.option("-o,--output", "FILE", options.output, "The SVG (default: standard output)");
  line.flag("--icicle", options.icicle, "Put the root at the top");
  line.flag("--reverse", options.reverse, "Start from the functions that were running");
  line.option("--groups,--rules", "RULES", options.rules,
              "Colour by group: system, network or a rules file (default: by kind of module)");
  line.option("--base", "FILE", options.base, "Colour by the change since this profile");
  line.allow_url(options.base);
  line.flag("--normalize", options.normalize, "With --base, compare shares of each total");
  line.option(
      "--percent-limit", "PERCENT",
      [&](const std::string& text) { options.percent_limit = parse_percent(text); },
      "Join boxes narrower than this (default: 0.02)");
  line.option("--split", "comm|pid|tid|LABEL", options.load.filters.split,
              "A root for each thread, or each value of a label or a tracepoint's field");
  line.option("--title", "TEXT", options.title, "The heading (default: the file's name)");
  add_load_flags(line, options.load);
  add_by_label_flag(line, options.load);
  line.parse();
  if (!options.base.empty() && !options.load.grouping.by.empty())
    throw UsageError("give --base or --by, not both");
  if (options.normalize && options.base.empty()) throw UsageError("--normalize needs --base");
  if (!options.base.empty() && !options.rules.empty()) {
    throw UsageError("--base and --groups both choose the colours: give one");
  }
}

// As in `diff`: clones are their function, and a file may be in another checkout.
void align_functions(Profile& after, Profile& before, unsigned jobs) {
  const auto keyed_summary = [&](Profile& profile) {
    apply_key_rules(profile, {});
    return KeyedFrames(profile, {}, Granularity::function).summarize(false, jobs);
  };
  const FlatProfile of_before = keyed_summary(before);
  const FlatProfile of_after = keyed_summary(after);
  const std::vector<CodeMoves> moves = find_moved_code(std::array{&of_before, &of_after}, 1);
  moves[0].apply(before);
  moves[1].apply(after);
}

std::array<Profile, 2> load_sides(Loader& loader, const FlameOptions& options) {
  const std::array<ComparedInput, 2> inputs{{{&loader, options.input}, {&loader, options.base}}};
  std::array<Profile, 2> sides;
  const auto take = [&](size_t side, AnyProfile data) {
    if (const auto* listing = std::get_if<FlatProfile>(&data); listing && !listing->has_self) {
      throw Error::in_file(listing->file, "a flame graph needs self weights, which this " +
                                              listing->format + " input lacks");
    }
    sides[side] = as_profile(std::move(data));
  };
  load_alike(inputs, options.read_options, take);
  align_functions(sides[0], sides[1], options.load.jobs);
  return sides;
}

VisualInput load_with_label_roots(const FlameOptions& options, Diagnostics& diagnostics) {
  const std::string& key = options.load.grouping.by;
  Profile profile = load_by_label(options.input, options.load, options.read_options, diagnostics);
  require_label_values(profile, key, label_values(profile, key));
  add_label_roots(profile, key);
  PathProfile paths = path_profile(profile, options.load.jobs);
  return {std::move(profile), BinaryStore(options.load.paths, diagnostics), std::move(paths)};
}

PathProfile load_flame_paths(FlameOptions& options, Diagnostics& diagnostics, Coloring& coloring) {
  Loader loader(options.load, diagnostics);
  if (!options.base.empty()) {
    options.read_options.lines = true;
    const auto [after, before] = load_sides(loader, options);
    const bool by_share =
        options.normalize || unlike_quantities(shown_sample_type(after), shown_sample_type(before));
    return compared_path_profile({after.events.front().name, {&after}}, {"before", {&before}},
                                 by_share, options.load.jobs);
  }
  std::optional<GroupRules> rules;
  if (!options.rules.empty()) rules = read_group_rules(options.rules);
  options.read_options.lines = rules && rules->needs_files();
  VisualInput input = options.load.grouping.by.empty()
                          ? load_visual_input(loader, options.input, options.read_options)
                          : load_with_label_roots(options, diagnostics);
  coloring = rules ? color_by_group(input.paths, input.groups(*rules)) : color_by_kind(input.paths);
  if (rules) rules->warn_of_unused(diagnostics);
  return std::move(input.paths);
}

std::string flame_subtitle(const FlameOptions& options, const PathProfile& paths, bool pruned,
                           Weight vanished) {
  const PathSeries& series = paths.series[0];
  std::string text =
      fmt::format("{}: {}.", series.name, format_weight(series.total, series.sample_type));
  if (const std::string caveat = drawing_caveat(paths); !caveat.empty()) text += ' ' + caveat;
  if (options.reverse) text += " Reversed.";
  if (!options.base.empty()) {
    text += fmt::format(" Against {}, of which {:.2f}% is on paths that are gone.",
                        base_name(options.base), percent_of(vanished, paths.series[1].total));
  }
  if (pruned)
    text += fmt::format(" Boxes under {}% of the width are left out, or joined in grey.",
                        options.percent_limit);
  return text;
}

// Whoever is sent the picture sees no terminal.
void add_flame_notes(FlamePicture& picture, const FlameOptions& options,
                     const Diagnostics& diagnostics) {
  std::string flags;
  for (const auto& [option, value] : choosing_flags(options.load)) {
    flags += fmt::format(" {}{}{}", option, value.empty() ? "" : " ", value);
  }
  if (!flags.empty()) picture.notes.push_back("Made with" + flags + '.');
  for (const std::string& message : diagnostics.messages()) {
    if (!message.starts_with("warning: ")) continue;
    std::string& line = picture.notes.emplace_back(split(message, '\n')[0]);
    if (line.ends_with(':')) line.pop_back();
  }
}

int run_flame(CommandLine& line, Console& console) {
  FlameOptions options;
  parse_flame_flags(line, options);
  refuse_to_replace({options.input, options.base}, options.output);
  Output out = Output::open(options.output);
  if (out.is_terminal()) throw UsageError("give -o FILE for the SVG, or redirect the output");

  FlamePicture picture{.icicle = options.icicle};
  const PathProfile paths = load_flame_paths(options, console.diagnostics, picture.coloring);
  const PathWeights weights(paths, 0);
  std::optional<PathWeights> base;
  if (!options.base.empty()) base.emplace(paths, 1);
  PathExplorer explorer(weights, base ? &*base : nullptr);
  const PathBranch whole = explorer.whole();
  if (whole.weight == 0) {
    throw Error::in_file(paths.file, paths.is_listing ? "this listing has no self weights to draw"
                                                      : "there are no samples to draw");
  }
  if (const std::string caveat = drawing_caveat(paths); !caveat.empty()) {
    console.diagnostics.note(caveat);
  }

  const double least = static_cast<double>(whole.weight) / 100 * options.percent_limit;
  const FlameShape shape{
      .direction = options.reverse ? CallDirection::callers : CallDirection::callees,
      .least = least < static_cast<double>(whole.weight)
                   ? std::max<Weight>(1, std::llround(std::ceil(least)))
                   : whole.weight,
      .by_name = true};
  picture.boxes = lay_out_flame(explorer, whole, shape);
  picture.least = shape.least;
  picture.pruned =
      std::ranges::any_of(picture.boxes, [](const FlameBox& box) { return box.narrow > 0; });
  picture.title = options.title.empty() ? base_name(paths.file) : options.title;
  picture.notes = {
      flame_subtitle(options, paths, picture.pruned, base ? vanished_weight(weights, *base) : 0)};
  add_flame_notes(picture, options, console.diagnostics);
  write_flame_svg(out, paths, picture, options.load.jobs);
  out.commit();
  return exit_success;
}

}  // namespace

extern const Command flame_command{
    .name = "flame",
    .summary = "A flame graph, as an interactive SVG",
    .examples =
        "# Write a flame graph, to open in a browser\n"
        "proflens flame perf.data -o flame.svg\n"
        "# Colour it by what changed since another profile\n"
        "proflens flame after.data --base before.data -o change.svg\n",
    .run = run_flame};

}  // namespace proflens
