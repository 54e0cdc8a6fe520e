#pragma once

#include <string>

#include "analyze/top.h"
#include "write/table.h"

namespace proflens {

// `top` and `tree` for CSV and JSON.
Table top_table(const TopView& view);
Table tree_table(const TopView& view);

// pprof's word; empty for a row that is never inlined.
std::string inlining_word(Inlining inlining);

}  // namespace proflens
