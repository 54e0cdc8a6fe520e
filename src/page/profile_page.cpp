// The JSON here is a ProfileData of web/src/state/types.js.
#include "page/profile_page.h"

#include <algorithm>
#include <array>
#include <functional>

#include "base/hash.h"
#include "model/sample_type.h"
#include "page/page_columns.h"
#include "page/path_pruning.h"
#include "render/json.h"
#include "render/payload.h"
#include "views/diff/text/diff_records.h"
#include "views/flame/flame_colors.h"

namespace proflens {

extern const std::string_view profile_page_style;
extern const std::string_view profile_page_script;

namespace {

constexpr uint64_t max_page_ticks = 1000;
constexpr uint64_t min_page_ticks = 20;
constexpr size_t max_page_paths = 5'000'000;    // more would be slow to draw, however they compress
constexpr size_t max_page_samples = 1'500'000;  // the same

Json series_json(const PathSeries& series) {
  const auto call_json = [](const ListedCall& call) -> Json {
    return {{"caller", call.caller}, {"callee", call.callee}, {"weight", call.weight}};
  };
  return {{"name", series.name},
          {"unit", page_unit_json(series.sample_type)},
          {"total", series.total},
          {"inclusive", json_array(series.listed_inclusive, std::identity{})},
          {"groupInclusive", Json::array()},
          {"calls", json_array(series.listed_calls, call_json)}};
}

Json palette_json(const Palette& palette) {
  return {{"name", palette.name}, {"shades", palette.shades}, {"listed", palette.listed}};
}

Json thread_json(const PathThread& thread) {
  return {
      {"label", thread.label()}, {"name", thread.name}, {"tid", thread.tid}, {"pid", thread.pid}};
}

// Nanoseconds are text, since a double does not hold them all.
Json time_json(const PageClock& clock, const std::vector<TimeRange>& ranges) {
  if (clock.ticks < 2) return nullptr;
  const auto range_json = [](const TimeRange& range) -> Json {
    return {{"first", std::to_string(range.first)}, {"last", std::to_string(range.last)}};
  };
  return {{"startMs", clock.start / 1'000'000},
          {"stepMs", clock.step / 1'000'000},
          {"ticks", clock.ticks},
          {"grain", clock.grain},
          {"madeWith", json_array(ranges, range_json)}};
}

Json change_json(const Change& change) {
  return {{"before", change.before},
          {"after", change.after},
          {"margin", change.has_margin() ? Json(change.margin) : Json()}};
}

Json change_row_json(const Difference& difference, const DiffRow& row) {
  const auto figures = [&](WeightKind kind, bool is_known) -> Json {
    if (!is_known || !row.knows(kind)) return nullptr;
    return change_json(difference.has_absolute ? row.of(kind).absolute : row.of(kind).share);
  };
  std::vector<std::string_view> marks;
  if (row.fails_gate) marks.emplace_back("fails");
  if (difference.is_significant(row)) marks.emplace_back("significant");
  if (row.has_moved) marks.emplace_back("moved");
  if (row.presence != Presence::both) {
    marks.emplace_back(row.presence == Presence::appeared ? "new" : "gone");
  }
  const bool is_function =
      difference.options.by == DiffKey::function || difference.options.by == DiffKey::line;
  return {{"name", row.name},
          {"label", is_function ? label_parts(row.name) : std::vector<std::string>()},
          {"module", row.module},
          {"file", row.file},
          {"line", row.line},
          {"self", figures(WeightKind::self, difference.has_self)},
          {"inclusive", figures(WeightKind::inclusive, difference.has_inclusive)},
          {"marks", marks}};
}

Json comparison_json(const Difference& difference) {
  const Json shares{{"dimension", "share"}, {"factor", 1}};
  const Change total = difference.has_absolute ? difference.total : Change{1, 1};
  const std::vector<double>& scales = difference.run_scales;
  const auto first_after = scales.begin() + static_cast<ptrdiff_t>(difference.runs_before);
  const std::array<std::vector<double>, 2> of_series{std::vector(first_after, scales.end()),
                                                     std::vector(scales.begin(), first_after)};
  const auto row_json = [&](const DiffRow& row) { return change_row_json(difference, row); };
  return {{"by", diff_key_names.at(static_cast<size_t>(difference.options.by))},
          {"weight", name_of(difference.weight)},
          {"unit", difference.has_absolute ? page_unit_json(difference.sample_type) : shares},
          {"measure", difference.sample_type.name + std::string(difference.per())},
          {"total", change_json(total)},
          {"isSignificant", total.is_significant()},
          {"runScales", of_series},
          {"rows", json_array(difference.rows, row_json)}};
}

// Of all that the numbers in a link to the page refer to.
std::string page_fingerprint(const PathProfile& paths, const PageClock& clock, size_t code_count) {
  std::array<uint64_t, 4> state{code_count, clock.start, clock.step, clock.ticks};
  const auto add = [&](std::string_view text) { state = {Hash{}(state), Hash{}(text)}; };
  for (const FunctionKey& function_key : paths.function_keys) add(function_key.name);
  for (const PathThread& thread : paths.threads) add(thread.label());
  for (const PathSeries& series : paths.series)
    add(fmt::format("{} {}", series.name, series.total));
  return fmt::format("{:08x}", static_cast<uint32_t>(Hash{}(state)));
}

std::string pruning_caveat(const PrunedPaths& pruned) {
  std::string text = fmt::format(
      "To keep this page small, call paths of up to {:.2g}% of the total are cut to their last "
      "function, below [pruned]",
      pruned.path_share);
  if (pruned.function_share) {
    text += fmt::format(", and functions of up to {:.2g}% are joined", *pruned.function_share);
  }
  return text + ". A figure after ≥ lacks what was cut.";
}

std::string thinning_caveat(const PageClock& clock) {
  return fmt::format(
      "To keep this page small, its samples are thinned: those of one thread and stack are added "
      "up in steps of {:g} ms. Totals stay exact.",
      static_cast<double>(clock.grain) / 1e6);
}

// `pruned` is null for the whole profile.
std::string assemble_profile_page(const ProfilePage& page, const PrunedPaths* pruned,
                                  const PageClock& clock, const PageColumns& columns) {
  const PathProfile& paths = pruned != nullptr ? pruned->paths : page.paths;
  const std::optional<FunctionGroups>& groups = pruned != nullptr ? pruned->groups : page.groups;
  const Coloring kinds = color_by_kind(paths);
  const auto routine_of = [&](FunctionKeyId id) {
    if (pruned != nullptr) id = pruned->key_of_old[id];
    return index_of(id == no_id<FunctionKeyId> ? root_function : id);
  };
  const auto code_json = [&](const PageCode& code) { return page_code_json(code, routine_of); };
  const auto function_json = [&](FunctionKeyId id) -> Json {
    const FunctionKey& function_key = paths.function_keys[id];
    return {{"name", function_key.name},
            {"label", label_parts(function_key.name)},
            {"module", function_key.module},
            {"file", function_key.file},
            {"kind", kinds.of[id]},
            {"group", groups ? groups->of[id] : 0},
            {"shade", shade_of(function_key.name)}};
  };
  Json data{{"title", page.title},
            {"fingerprint", page_fingerprint(paths, clock, page.code.size())},
            {"notes", page_notes_json(page.notes)},
            {"comparison", page.difference != nullptr ? comparison_json(*page.difference) : Json()},
            {"listing", paths.is_listing},
            {"self", paths.has_self},
            {"callers", paths.has_callers},
            {"inlines", page.has_inlined_frames},
            {"pruned", pruned != nullptr},
            {"kinds", json_array(kinds.palettes, palette_json)},
            {"groups",
             json_array(groups ? color_by_group(paths, *groups).palettes : std::vector<Palette>(),
                        palette_json)},
            {"changeColors", change_colors()},
            {"colorByGroup", page.color_by_group},
            {"threads", json_array(paths.threads, thread_json)},
            {"time", time_json(clock, page.time_ranges)},
            {"waitReasons", wait_reason_names},
            {"episodes", page_table_json(page.episodes)["rows"]},
            {"depth", columns.depth},
            {"seriesFlag", page.series_option ? spelling_of(*page.series_option) : ""},
            {"series", json_array(paths.series, series_json)},
            {"code", json_array(page.code, code_json)}};
  if (clock.ticks > 1 && clock.grain > 1)
    data["notes"]["caveats"].push_back(thinning_caveat(clock));
  if (pruned != nullptr) {
    data["notes"]["caveats"].push_back(pruning_caveat(*pruned));
    for (size_t series = 0; series < pruned->group_inclusive.size(); ++series) {
      data["series"][series]["groupInclusive"] = pruned->group_inclusive[series];
    }
  }
  return page_text(page.title, profile_page_style, profile_page_script,
                   json_text(data, "routines", paths.function_keys.ids(), function_json),
                   columns.bytes);
}

// With all paths, and the finest grain that fits; failing that, the coarsest.
std::string unpruned_page_text(const ProfilePage& page, size_t max_bytes) {
  PageClock clock = page_clock(page, max_page_ticks);
  std::vector<uint64_t> grains{1};
  if (clock.ticks > 1) grains = {1, clock.step / 100, clock.step / 10, clock.step};
  std::string text;
  for (const uint64_t grain : grains) {
    clock.grain = grain;
    const PageColumns columns = page_columns(page.paths, page.waits, clock);
    if (columns.samples > max_page_samples && grain != grains.back()) continue;
    text = assemble_profile_page(page, nullptr, clock, columns);
    if (text.size() <= max_bytes) break;
  }
  return text;
}

}  // namespace

// Each round keeps at most six tenths of the paths of the one before, and few are needed.
std::string profile_page_text(const ProfilePage& page, size_t max_bytes) {
  size_t kept = page.paths.tree.size();
  std::string text;
  if (kept <= max_page_paths) {
    text = unpruned_page_text(page, max_bytes);
    if (text.size() <= max_bytes || page.paths.is_listing) return text;
  }
  const PathPruner pruner(page.paths, page.groups ? &*page.groups : nullptr);
  const auto pruned_text = [&](size_t count, uint64_t max_ticks) {
    const PrunedPaths pruned = pruner.prune(count);
    PageClock clock = page_clock(page, max_ticks);
    clock.grain = clock.step;
    return assemble_profile_page(page, &pruned, clock,
                                 page_columns(pruned.paths, page.waits, clock));
  };
  std::string smallest = pruned_text(0, min_page_ticks);
  // Samples take room too, so the timeline gets coarser as well.
  for (uint64_t ticks = max_page_ticks; kept > 0 && smallest.size() < max_bytes;
       ticks = std::max(ticks / 2, min_page_ticks)) {
    const double fit = text.empty() ? 1
                                    : static_cast<double>(max_bytes - smallest.size()) /
                                          static_cast<double>(text.size() - smallest.size());
    kept = static_cast<size_t>(static_cast<double>(std::min(kept, max_page_paths)) * 0.6 * fit);
    text = pruned_text(kept, ticks);
    if (text.size() <= max_bytes) return text;
  }
  return smallest;
}

}  // namespace proflens
