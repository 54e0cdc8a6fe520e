// Hues are Paul Tol's "light" scheme, which stays distinct with colour blindness and takes black
// labels. Changes run from its blue to its orange.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "views/groups/function_groups.h"

namespace proflens {

constexpr size_t shade_count = 4;

// By the name alone, so that a function looks the same in every picture.
size_t shade_of(std::string_view function_name);

struct Palette {
  std::string name;
  std::array<std::string, shade_count> shades;  // "#rrggbb"; several, so that neighbours differ
  bool listed = false;                          // worth a place in a legend
};

struct Coloring {
  std::vector<Palette> palettes;
  IdVector<FunctionKeyId, uint32_t> of;

  const std::string& color(FunctionKeyId function_key, size_t shade) const {
    return palettes[of[function_key]].shades[shade];
  }
};

Coloring color_by_kind(const PathProfile& paths);
// The heaviest groups get a hue each, and the others grey.
Coloring color_by_group(const PathProfile& paths, const FunctionGroups& groups);

// From halved or less, through unchanged, to doubled or more.
std::vector<std::string> change_colors();
size_t change_color_index(double after, double before);

}  // namespace proflens
