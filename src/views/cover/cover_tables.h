#pragma once

#include <array>

#include "render/table.h"
#include "views/cover/cover_advice.h"

namespace proflens {

enum class CoverTable : uint8_t {
  benchmarks,
  sets,
  groups,
  benchmark_groups,
  gaps,
  covered,
  uncovered,
  near_misses,
  curve,
  selection,
  mix,
  labels,
  missed,
  functions,  // needs MatchOptions::keep_outsiders
};

// In the order of CoverTable.
inline constexpr std::array<std::string_view, 14> cover_table_names{
    "benchmarks", "sets",        "groups", "benchmark_groups", "gaps", "covered",
    "uncovered",  "near_misses", "curve",  "selection",        "mix",  "labels",
    "missed",     "functions"};

inline constexpr std::array<std::string_view, 2> cover_sides{"fleet", "benchmark"};

std::string blend_title(const Blend& blend);

// Has no rows where the table does not apply.
Table cover_table(const Coverage& coverage, const FleetMatcher& matcher, const CoverAdvice& advice,
                  CoverTable which);

}  // namespace proflens
