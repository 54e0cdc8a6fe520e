#include "apps/proflens/compare/diff_inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "apps/proflens/compare/match_flags.h"
#include "apps/proflens/visual/visual_input.h"
#include "cli/shared_flags.h"
#include "load/load_many.h"
#include "load/store/store.h"
#include "load/store/store_input.h"
#include "query/label_split.h"
#include "query/rows.h"
#include "read/format.h"
#include "views/diff/growth_site.h"
#include "views/match/moved_code.h"

namespace proflens {
namespace {

constexpr size_t max_runs_read_again = 12;  // of each side

LoadOptions options_for_side(LoadOptions options, const DiffSide& side, const DiffSide& other) {
  // The shared flags may be meant for the other side alone.
  if (!is_store(side.paths[0]) && is_store(other.paths[0])) options.selection = {};
  override_selection(options.selection, side.selection);
  return options;
}

Profile drawable_copy(const AnyProfile& data, const KeyRules& keys, Diagnostics& diagnostics) {
  if (const auto* listing = std::get_if<FlatProfile>(&data); listing && !listing->has_self) {
    diagnostics.note(listing->file + " has no self weights, so the page's graph leaves it out");
  }
  Profile profile = as_profile(data);
  apply_key_rules(profile, keys);
  return profile;
}

// A file's repeats would pass for runs that agree perfectly.
DiffSide without_repeats(const DiffSide& side, Diagnostics& diagnostics) {
  DiffSide distinct{.selection = side.selection};
  HashSet<std::string> seen;
  for (size_t at = 0; at < side.paths.size(); ++at) {
    const std::string& path = side.paths[at];
    if (!seen.insert(is_regular_file(path) ? std::filesystem::canonical(path).string() : path)
             .second) {
      diagnostics.warn(path + " is given more than once on one side, and counts as one run");
      continue;
    }
    distinct.paths.push_back(path);
    if (at < side.work.size()) distinct.work.push_back(side.work[at]);
  }
  return distinct;
}

class SideLoader {
 public:
  SideLoader(const DiffRequest& request, const DiffSide& side, const DiffSide& other, bool to_draw,
             Diagnostics& diagnostics)
      : request_(request),
        side_(without_repeats(side, diagnostics)),
        to_draw_(to_draw),
        diagnostics_(diagnostics),
        loader_(options_for_side(request.load, side, other), diagnostics),
        by_path_(side_.paths.size()) {}

  // Each of their profiles is a run. Returns whether any has inlined frames.
  bool load_stores(const ReadOptions& read_options) {
    bool has_inlines = false;
    for (size_t path = 0; path < side_.paths.size(); ++path) {
      if (!is_store(side_.paths[path])) continue;
      for_each_stored_profile(loader_, side_.paths[path], read_options, [&](Profile profile) {
        has_inlines |= profile.has_inlined_frames();
        stored_.push_back(profile.metadata.file);
        add(path, std::move(profile));
      });
    }
    return has_inlines;
  }

  void refuse_profiles_shared_with(const SideLoader& other) const {
    const HashSet<std::string_view> others(other.stored_.begin(), other.stored_.end());
    const auto is_shared = [&](const std::string& name) { return others.contains(name); };
    const auto first = std::ranges::find_if(stored_, is_shared);
    if (first == stored_.end()) return;
    throw UsageError(fmt::format(
        "both sides have {} of the store's profiles, such as {}; part them with --before-where and "
        "--after-where, or with --before-until DAY and --after-since the next",
        std::ranges::count_if(stored_, is_shared), *first));
  }

  // Appends the inputs that are not stores, and for each what takes it once it is loaded.
  void list_files(std::vector<ComparedInput>& files,
                  std::vector<std::function<void(AnyProfile)>>& takers) {
    for (size_t path = 0; path < side_.paths.size(); ++path) {
      if (is_store(side_.paths[path])) continue;
      files.push_back({&loader_, side_.paths[path]});
      takers.emplace_back([this, path](AnyProfile data) { add(path, std::move(data)); });
    }
  }

  LoadedSide finish() && {
    LoadedSide all;
    for (LoadedSide& part : by_path_) {
      std::ranges::move(part.runs, std::back_inserter(all.runs));
      std::ranges::move(part.profiles, std::back_inserter(all.profiles));
    }
    return all;
  }

 private:
  void add(size_t path, AnyProfile data) {
    LoadedSide& loaded = by_path_[path];
    if (to_draw_) {
      leave_out_idle_time(data, request_.load, diagnostics_);
      loaded.profiles.push_back(drawable_copy(data, request_.reduction.keys, diagnostics_));
    }
    ProfiledRun& run =
        loaded.runs.emplace_back(reduce_input(std::move(data), request_, diagnostics_));
    if (!side_.work.empty()) run.work = side_.work[std::min(path, side_.work.size() - 1)];
  }

  const DiffRequest& request_;
  DiffSide side_;
  bool to_draw_;
  Diagnostics& diagnostics_;
  Loader loader_;
  std::vector<LoadedSide> by_path_;
  std::vector<std::string> stored_;
};

}  // namespace

ReadOptions diff_read_options(const RunReduction& how) {
  const bool needs_files = how.groups ? how.groups->needs_files()
                                      : how.by == DiffKey::function && !how.keys.ignore_files;
  const bool by_line = how.by == DiffKey::line;
  return {.addresses = by_line, .lines = needs_files || by_line};
}

ProfiledRun reduce_input(AnyProfile data, const DiffRequest& request, Diagnostics& diagnostics) {
  leave_out_idle_time(data, request.load, diagnostics);
  const auto* listing = std::get_if<FlatProfile>(&data);
  const bool is_typed =
      is_typed_format(listing ? listing->format : std::get<Profile>(data).metadata.format);
  ProfiledRun run = std::visit(
      [&](auto& input) { return reduce_run(std::move(input), request.reduction, diagnostics); },
      data);
  run.is_typed = is_typed;
  return run;
}

void match_moved_code(std::array<LoadedSide, 2>& sides, Diagnostics& diagnostics) {
  std::vector<const FlatProfile*> weights;
  for (const LoadedSide& side : sides) {
    for (const ProfiledRun& run : side.runs) weights.push_back(&run.weights);
  }
  const std::vector<CodeMoves> all_moves = find_moved_code(weights, sides[0].runs.size());
  auto moves = all_moves.begin();
  for (LoadedSide& side : sides) {
    for (size_t run = 0; run < side.runs.size(); ++run, ++moves) {
      moves->apply(side.runs[run].weights);
      if (side.runs[run].samples) moves->apply(*side.runs[run].samples);
      if (!side.profiles.empty()) moves->apply(side.profiles[run]);
    }
  }
  std::map<std::string_view, std::string_view> files;
  for (const CodeMoves& run : all_moves) files.insert(run.files.begin(), run.files.end());
  if (!files.empty()) {
    diagnostics.note(fmt::format("matched {} source file(s) in other folders, such as {} with {}",
                                 files.size(), printable(files.begin()->first),
                                 printable(files.begin()->second)));
  }
  if (!all_moves.front().names.empty()) {
    diagnostics.note("anonymous functions that moved to other lines go by their lines after");
  }
}

std::array<LoadedSide, 2> load_diff_sides(const std::array<DiffSide, 2>& sides,
                                          const DiffRequest& request, bool to_draw,
                                          Diagnostics& diagnostics) {
  std::vector<std::string> paths = sides[0].paths;
  paths.insert(paths.end(), sides[1].paths.begin(), sides[1].paths.end());
  refuse_repeated_standard_input(paths);
  SideLoader before(request, sides[0], sides[1], to_draw, diagnostics);
  SideLoader after(request, sides[1], sides[0], to_draw, diagnostics);

  ReadOptions read_options = diff_read_options(request.reduction);
  const bool before_has_inlines = before.load_stores(read_options);
  const bool after_has_inlines = after.load_stores(read_options);
  before.refuse_profiles_shared_with(after);
  read_options.inlines |= before_has_inlines || after_has_inlines;

  std::vector<ComparedInput> files;
  std::vector<std::function<void(AnyProfile)>> takers;
  before.list_files(files, takers);
  after.list_files(files, takers);
  load_alike(files, read_options,
             [&](size_t index, AnyProfile data) { takers[index](std::move(data)); });

  std::array loaded{std::move(before).finish(), std::move(after).finish()};
  match_moved_code(loaded, diagnostics);
  return loaded;
}

void find_growth_sites(const std::array<DiffSide, 2>& sides, const DiffRequest& request,
                       Difference& difference) {
  GrowthFinder finder(difference, request.reduction.keys);
  if (!finder.is_needed() || request.style.format == ReportFormat::csv) return;
  Diagnostics repeated;  // the first reading told all
  // A store gives the sum of its profiles, in which each service should weigh as in the difference.
  LoadOptions load = request.load;
  if (!difference.options.stratum_noun.empty()) {
    load.grouping = {.by = difference.options.stratum_noun,
                     .in_cores = difference.options.work_is_seconds,
                     .is_optional = true};
  }
  std::array loaders{Loader(options_for_side(load, sides[0], sides[1]), repeated),
                     Loader(options_for_side(load, sides[1], sides[0]), repeated)};
  std::vector<ComparedInput> inputs;
  for (size_t side = 0; side < 2; ++side) {
    size_t taken = 0;
    for (const std::string& path : sides[side].paths) {
      const bool is_odd = std::ranges::count(difference.odd_runs, path, &OddRun::file) > 0;
      const bool is_repeatable = path != "-" && path != "/dev/stdin" &&
                                 (is_regular_file(path) || std::filesystem::is_directory(path));
      if (!is_odd && is_repeatable && taken++ < max_runs_read_again)
        inputs.push_back({&loaders[side], path});
    }
  }
  const ReadOptions with_lines{.caller_addresses = difference.weight == WeightKind::inclusive,
                               .lines = true};
  load_alike(inputs, with_lines, [&](size_t index, AnyProfile data) {
    auto* profile = std::get_if<Profile>(&data);
    if (profile == nullptr) return;
    const size_t side = inputs[index].loader - loaders.data();
    if (!sides[side].left_out.empty()) {
      keep_rows(*profile, RemovedWeight::leaves_totals, [&](RowId row) {
        return !sides[side].left_out.contains(
            label_value(*profile, profile->context_of(row), load.grouping.by));
      });
    }
    finder.add(side, std::move(*profile));
  });
  difference.sites = finder.sites();
}

}  // namespace proflens
