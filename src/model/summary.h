#pragma once

#include <string>
#include <vector>

#include "base/string_pool.h"
#include "base/weight.h"
#include "model/measure.h"

namespace proflens {

enum class EntryId : uint32_t {};

// A function, or at another granularity a file, line or address.
struct SummaryEntry {
  StringId name{};
  StringId file{};
  StringId module{};
  uint32_t line = 0;
  uint64_t address = 0;
  bool in_kernel = false;
  bool knows_inclusive = true;  // else `inclusive` is only the least that it can be
  Weight self = 0;
  Weight inclusive = 0;        // recursion counts once
  StringId program{};          // that ran the module, where a listing names both
  double stated_fraction = 0;  // a fleet table's own figure for the inclusive share, else 0
  // As the input has them, where `name` and `file` have been made keys to compare by.
  StringId listed_name{};
  StringId listed_file{};
};

struct SummaryCall {
  EntryId caller{};
  EntryId callee{};
  Weight weight = 0;
};

// How our callgrind files say `has_nested_calls`.
constexpr std::string_view nested_calls_description = "Recursion: counted in each nested call";

// What is left of a profile without its stacks, and all that a listing or a fleet table has.
struct Summary {
  std::string file;
  std::string format;
  Measure measure;
  Weight total = 0;           // stored, since listings are often cut short
  bool is_cut_short = false;  // as in Origin; `total` is then too small as well
  bool has_self = false;
  bool has_inclusive = false;
  bool has_calls = false;
  bool has_nested_calls = false;  // a call's weight counts again for each call that it is inside
  StringPool strings;
  IdVector<EntryId, SummaryEntry> entries;
  std::vector<SummaryCall> calls;
  int64_t period = 1;  // the events that a weight of 1 stands for, where weights count samples
};

}  // namespace proflens
