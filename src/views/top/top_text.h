// `top` and `tree` in pprof's layout, or in the format that is asked for.
#pragma once

#include <string>
#include <vector>

#include "render/table.h"
#include "render/weight_text.h"
#include "views/top/top.h"

namespace proflens {

// `top` and `tree` for CSV and JSON.
Table top_table(const TopView& view);
Table tree_table(const TopView& view);

// pprof's word; empty for a row that is never inlined.
std::string inlining_word(Inlining inlining);

// What the lines above the rows say about the input.
struct TopHeading {
  std::string program;
  std::string build_id;
  std::vector<std::string> comments;
  int64_t wall_clock_ns = 0;
  uint64_t duration_ns = 0;
  std::vector<std::string> filters;  // "focus=main"
};

TopHeading top_heading(const Profile& profile);

// For a view that puts those lines elsewhere.
WeightFormat top_weight_format(const TopView& view);
void write_top_heading(Output& out, const TopView& view, const TopHeading& heading,
                       const WeightFormat& text_of);

void write_top(Output& out, const TopView& view, const TopHeading& heading, TableFormat format);
void write_tree(Output& out, const TopView& view, const TopHeading& heading, TableFormat format);

}  // namespace proflens
