#include "views/flame/flame_colors.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/text.h"

namespace proflens {
namespace {

constexpr uint32_t hue_blue = 0x77aadd;
constexpr uint32_t hue_orange = 0xee8866;
constexpr uint32_t hue_yellow = 0xeedd88;
constexpr uint32_t hue_mint = 0x44bb99;
constexpr uint32_t hue_cyan = 0x99ddff;
constexpr uint32_t hue_pear = 0xbbcc33;
constexpr uint32_t hue_grey = 0xdddddd;
constexpr std::array<uint32_t, 8> group_hues{hue_orange, hue_blue, hue_yellow, hue_mint,
                                             0xffaabb,   hue_cyan, hue_pear,   0xaaaa00};
constexpr int change_steps = 6;  // on either side of unchanged

std::string blend_hues(uint32_t from, uint32_t to, double share) {
  std::string color = "#";
  for (const int shift : {16, 8, 0}) {
    color += fmt::format("{:02x}",
                         std::lround(std::lerp(from >> shift & 255, to >> shift & 255, share)));
  }
  return color;
}

Palette palette_of_hue(std::string name, uint32_t hue) {
  const auto paler = [hue](double share) { return blend_hues(hue, 0xffffff, share); };
  return {std::move(name), {paler(0), paler(0.2), paler(0.1), paler(0.3)}};
}

}  // namespace

size_t shade_of(std::string_view function_name) { return Hash{}(function_name) % shade_count; }

Coloring color_by_kind(const PathProfile& paths) {
  // In the order of FrameKind.
  Coloring coloring{{palette_of_hue("program", hue_orange), palette_of_hue("library", hue_yellow),
                     palette_of_hue("kernel", hue_blue), palette_of_hue("JIT", hue_mint),
                     palette_of_hue("interpreted", hue_pear), palette_of_hue("inlined", hue_cyan),
                     palette_of_hue("unknown", hue_grey)}};
  for (const FunctionKeyId id : paths.function_keys.ids()) {
    const FrameKind kind = paths.function_keys[id].kind;
    coloring.of.add(static_cast<uint32_t>(kind));
    if (id != root_function) coloring.palettes[coloring.of[id]].listed = true;
  }
  return coloring;
}

Coloring color_by_group(const PathProfile& paths, const FunctionGroups& groups) {
  Coloring coloring{.of = groups.of};
  const size_t unmatched = groups.names.size() - 1;
  coloring.of.resize(paths.function_keys.size(), static_cast<uint32_t>(unmatched));
  for (size_t group = 0; group < groups.names.size(); ++group) {
    const bool has_hue = group < std::min(unmatched, group_hues.size());
    coloring.palettes.push_back(
        palette_of_hue(groups.names[group], has_hue ? group_hues[group] : hue_grey));
    coloring.palettes.back().listed = has_hue || group == unmatched;
  }
  return coloring;
}

std::vector<std::string> change_colors() {
  std::vector<std::string> colors;
  for (int step = -change_steps; step <= change_steps; ++step) {
    const double strength = std::abs(step) / double{change_steps};
    colors.push_back(blend_hues(0xe8e8e8, step < 0 ? 0x5599dd : 0xf07040, strength));
  }
  return colors;
}

size_t change_color_index(double after, double before) {
  const double change = after == before ? 0 : 2 * (after - before) / std::max(after, before);
  return change_steps + std::lround(std::clamp(change, -1.0, 1.0) * change_steps);
}

}  // namespace proflens
