#include "cli/compare/diff_inputs.h"

#include <algorithm>

#include "cli/store_flags.h"
#include "cli/visual_input.h"
#include "load/load_alike.h"
#include "load/store/marker.h"

namespace proflens {
namespace {

LoadOptions options_for_side(LoadOptions options, const DiffSide& side, const DiffSide& other) {
  // The shared flags may be meant for the other side alone.
  if (!is_store(side.paths[0]) && is_store(other.paths[0])) options.selection = {};
  override_selection(options.selection, side.selection);
  return options;
}

Needs diff_needs(const DiffInputs& inputs) {
  const RunReduction& how = inputs.reduction;
  const bool needs_files = how.groups ? how.groups->needs_files()
                                      : how.by == DiffKey::function && !inputs.keys.ignore_files;
  const bool by_line = how.by == DiffKey::line;
  return {.addresses = by_line, .lines = needs_files || by_line, .inlines = inputs.inlines};
}

Profile drawable_copy(const ProfileOrSummary& data, Diagnostics& diagnostics) {
  if (const auto* listing = std::get_if<Summary>(&data); listing && !listing->has_self) {
    diagnostics.note(listing->file + " has no self weights, so the page's graph leaves it out");
  }
  return as_profile(data);
}

void divide_by_work(std::vector<ProfiledRun>& runs, const std::vector<double>& work) {
  for (size_t run = 0; run < runs.size() && !work.empty(); ++run) {
    runs[run].work = work[std::min(run, work.size() - 1)];
  }
}

}  // namespace

std::array<LoadedSide, 2> load_diff_sides(const DiffInputs& inputs, bool to_draw,
                                          Diagnostics& diagnostics) {
  Loader before(options_for_side(inputs.load, inputs.before, inputs.after), diagnostics);
  Loader after(options_for_side(inputs.load, inputs.after, inputs.before), diagnostics);
  const size_t runs_before = inputs.before.paths.size();
  std::vector<std::string> paths = inputs.before.paths;
  paths.insert(paths.end(), inputs.after.paths.begin(), inputs.after.paths.end());
  refuse_repeated_standard_input(paths);
  std::vector<ComparedInput> all;
  all.reserve(paths.size());
  for (const std::string& path : paths)
    all.push_back({all.size() < runs_before ? &before : &after, path});

  std::array<LoadedSide, 2> sides;
  sides[0].runs.resize(runs_before);
  sides[1].runs.resize(inputs.after.paths.size());
  for (LoadedSide& side : sides) side.profiles.resize(to_draw ? side.runs.size() : 0);
  load_alike(all, diff_needs(inputs), [&](size_t index, ProfileOrSummary data) {
    LoadedSide& side = sides[index < runs_before ? 0 : 1];
    const size_t run = index < runs_before ? index : index - runs_before;
    std::visit([&](auto& loaded) { apply_key_rules(loaded, inputs.keys); }, data);
    if (to_draw) side.profiles[run] = drawable_copy(data, diagnostics);
    const auto reduce = [&](auto& loaded) {
      return reduce_run(std::move(loaded), inputs.reduction, diagnostics);
    };
    side.runs[run] = std::visit(reduce, data);
  });
  divide_by_work(sides[0].runs, inputs.before.work);
  divide_by_work(sides[1].runs, inputs.after.work);
  return sides;
}

}  // namespace proflens
