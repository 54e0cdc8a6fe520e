#include "page/profile_page.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <utility>

#include "model/sample_type.h"
#include "model/short_name.h"
#include "page/path_pruning.h"
#include "render/json.h"
#include "views/flame/flame_colors.h"

namespace proflens {
namespace {

void append_page_number(std::string& bytes, uint64_t number, size_t width) {
  for (size_t byte = 0; byte < width; ++byte) bytes += static_cast<char>(number >> 8 * byte);
}

void append_page_column(std::string& bytes, const std::vector<uint64_t>& numbers) {
  const uint64_t largest = numbers.empty() ? 0 : std::ranges::max(numbers);
  size_t width = 1;
  while (width < 8 && largest >> 8 * width != 0) width *= 2;
  append_page_number(bytes, width, 4);
  append_page_number(bytes, numbers.size(), 4);
  for (const uint64_t number : numbers) {
    append_page_number(
        bytes, width < 8 ? number : std::bit_cast<uint64_t>(static_cast<double>(number)), width);
  }
  bytes.resize((bytes.size() + 7) / 8 * 8);
}

}  // namespace

PageColumns page_columns(const PathProfile& paths, const PageClock& clock) {
  const CallTree& tree = paths.tree;
  PageColumns columns;
  const auto add = [&](const auto& items, auto&& value) {
    std::vector<uint64_t> numbers;
    numbers.reserve(items.size());
    for (const auto& item : items) numbers.push_back(value(item));
    append_page_column(columns.bytes, numbers);
  };
  add(tree.function_key, index_of<FunctionKeyId>);

  std::vector<uint64_t> lengths{1};
  std::vector<uint64_t> shared{0};
  for (size_t leaf = 1; leaf < tree.leaves.size(); ++leaf) {
    const size_t top = index_of(tree.leaves[id_at<LeafId>(leaf - 1)]) + 1;
    const CallNodeId fork = tree.parent[id_at<CallNodeId>(top)];
    const LeafId host = tree.next_leaf[fork];
    const size_t below_fork = index_of(tree.leaves[host]) - index_of(fork);
    shared.push_back(shared[index_of(host)] + lengths[index_of(host)] - below_fork);
    lengths.push_back(index_of(tree.leaves[id_at<LeafId>(leaf)]) + 1 - top);
    columns.depth = std::max(columns.depth, shared.back() + lengths.back());
  }
  shared.push_back(0);
  append_page_column(columns.bytes, lengths);
  append_page_column(columns.bytes, shared);

  for (const PathSeries& series : paths.series) {
    size_t last = 0;
    add(series.samples, [&](const PathSample& sample) {
      const size_t leaf = index_of(tree.next_leaf[sample.path]);
      return leaf - std::exchange(last, leaf);
    });
    add(series.samples, [](const PathSample& sample) { return sample.thread; });
    add(series.samples,
        [&](const PathSample& sample) { return (sample.time - clock.start) / clock.step; });
    add(series.samples, [](const PathSample& sample) { return sample.weight; });
  }
  return columns;
}

extern const std::string_view profile_page_style;
extern const std::string_view profile_page_script;

namespace {

constexpr uint64_t max_page_ticks = 1000;
constexpr size_t max_page_paths = 5'000'000;  // more would be slow to draw, however they compress

// Steps are 1, 2 or 5 times a power of ten, and times multiples of them, so that a range on the
// page holds exactly the samples that --time does.
PageClock page_clock(TimeSpan span, uint64_t max_ticks) {
  for (uint64_t power = page_time_step;; power *= 10) {
    for (const uint64_t step : {power, 2 * power, 5 * power}) {
      const uint64_t ticks = span.last / step - span.first / step + 1;
      if (ticks <= max_ticks) return {span.first - span.first % step, step, ticks};
    }
  }
}

Json page_series_json(const PathSeries& series) {
  const auto unit = find_scaled_unit(series.sample_type.unit);
  std::string_view dimension = "count";
  if (unit) dimension = unit->dimension == Dimension::time ? "time" : "memory";
  const auto call_json = [](const ListedCall& call) -> Json {
    return {{"caller", call.caller}, {"callee", call.callee}, {"weight", call.weight}};
  };
  return {{"name", series.name},
          {"dimension", dimension},
          {"factor", units_per_path_weight(series.sample_type)},
          {"scale", series.scale},
          {"total", series.total},
          {"inclusive", json_array(series.listed_inclusive, std::identity{})},
          {"calls", json_array(series.listed_calls, call_json)}};
}

Json page_code_json(const AnnotatedCode& code) {
  const auto line_json = [](const AnnotatedCodeLine& line) -> Json {
    return {{"source", line.is_source},
            {"place", line.place},
            {"text", line.text},
            {"weight", line.weight}};
  };
  return {{"series", code.series},
          {"routine", code.function_key},
          {"problem", code.problem},
          {"source", json_array(code.source, line_json)},
          {"instructions", json_array(code.instructions, line_json)}};
}

Json page_palette_json(const Palette& palette) {
  return {{"name", palette.name}, {"shades", palette.shades}, {"listed", palette.listed}};
}

// A ProfileData of web/src/types.js.
std::string profile_page_json(const ProfilePage& page, const PathProfile& paths,
                              const PageClock& clock, uint64_t depth,
                              const std::vector<std::string>& notes) {
  const Coloring kinds = color_by_kind(paths);
  const Coloring groups = page.groups ? color_by_group(paths, *page.groups) : Coloring{};
  const auto function_json = [&](FunctionKeyId id) -> Json {
    const FunctionKey& function_key = paths.function_keys[id];
    const std::string label = short_name(function_key.name);
    return {{"name", function_key.name},
            {"short", label == function_key.name ? "" : label},
            {"module", function_key.module},
            {"file", function_key.file},
            {"kind", kinds.of[id]},
            {"group", page.groups ? groups.of[id] : 0},
            {"shade", shade_of(function_key.name)}};
  };
  const Json time{{"startMs", clock.start / 1'000'000},
                  {"stepMs", clock.step / 1'000'000},
                  {"ticks", clock.ticks}};
  constexpr std::array comparisons{"none", "weight", "share"};
  const Json data{{"title", page.title},
                  {"notes", notes},
                  {"comparison", comparisons.at(static_cast<size_t>(paths.comparison))},
                  {"listing", paths.is_listing},
                  {"self", paths.has_self},
                  {"callers", paths.has_callers},
                  {"kinds", json_array(kinds.palettes, page_palette_json)},
                  {"groups", json_array(groups.palettes, page_palette_json)},
                  {"changeColors", change_colors()},
                  {"colorByGroup", page.color_by_group},
                  {"threads", json_array(paths.threads, std::mem_fn(&PathThread::label))},
                  {"time", clock.ticks < 2 ? Json() : time},
                  {"depth", depth},
                  {"series", json_array(paths.series, page_series_json)},
                  {"code", json_array(page.code, page_code_json)},
                  {"tables", json_array(page.tables, page_table_json)}};
  return json_text(data, "routines", paths.function_keys.ids(), function_json);
}

std::string assemble_profile_page(const ProfilePage& page, PathProfile& paths, uint64_t max_ticks,
                                  const std::vector<std::string>& notes) {
  const PageClock clock = page_clock(time_span_of(paths), max_ticks);
  bucket_path_samples(paths, clock.step);
  const PageColumns columns = page_columns(paths, clock);
  return page_text(page.title, profile_page_style, profile_page_script,
                   profile_page_json(page, paths, clock, columns.depth, notes), columns.bytes);
}

}  // namespace

std::string profile_page_text(const ProfilePage& page, size_t max_bytes) {
  size_t kept = page.paths.tree.size();
  std::string text;
  if (kept <= max_page_paths) {
    PathProfile paths = page.paths;
    text = assemble_profile_page(page, paths, max_page_ticks, page.notes);
    if (text.size() <= max_bytes || paths.is_listing) return text;
  }
  // Samples take room too, so once few paths are left the timeline gets coarser as well.
  for (uint64_t ticks = max_page_ticks;; ticks = std::max<uint64_t>(ticks / 2, 20)) {
    const double fit =
        text.empty() ? 1 : std::min(0.5, 0.5 * double(max_bytes) / double(text.size()));
    kept = std::min(max_page_paths / 2, static_cast<size_t>(static_cast<double>(kept) * fit));
    const double share = share_of_heaviest_paths(page.paths, kept);
    PathProfile paths = prune_paths(page.paths, share);
    std::vector<std::string> notes = page.notes;
    notes.insert(
        notes.begin(),
        fmt::format(
            "To keep this page small, call paths of up to {:.2g}% are cut to their last function, "
            "below [pruned]. Totals and self weights are exact, and so is the table's Total for "
            "the whole profile. Other inclusive weights and matches leave out what was cut.",
            100 * share));
    text = assemble_profile_page(page, paths, ticks, notes);
    if (text.size() <= max_bytes || kept == 0) return text;
  }
}

}  // namespace proflens
