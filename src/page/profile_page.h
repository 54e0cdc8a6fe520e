// The numbers of a profile's page, as arrays that a script can use without decoding them.
// A column is the width of its numbers and their count, in 32 bits each, then the numbers: unsigned
// integers of 1, 2 or 4 bytes, or else doubles. All is little-endian and padded to 8 bytes.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "page/page.h"
#include "query/call_tree/path_profile.h"
#include "views/annotate/annotated_code.h"
#include "views/groups/function_groups.h"

namespace proflens {

struct PageClock {
  uint64_t start = 0;
  uint64_t step = 1;
  uint64_t ticks = 1;
};

struct PageColumns {
  std::string bytes;   // in the order in which web/src/tree.js reads them
  uint64_t depth = 1;  // of the deepest path, with the root
};

// The samples must be in the order of their paths.
PageColumns page_columns(const PathProfile& paths, const PageClock& clock);

inline constexpr uint64_t page_time_step = 1'000'000;  // the finest that a page shows
inline constexpr size_t default_page_bytes = 14'000'000;

struct ProfilePage {
  std::string title;
  PathProfile paths;
  std::optional<FunctionGroups> groups;
  bool color_by_group = false;
  std::vector<AnnotatedCode> code;
  std::vector<PageTable> tables;
  std::vector<std::string> notes;
};

// Prunes the lightest paths, and says so on the page, until it is within `max_bytes`. The result
// is larger only if the names of the functions alone are.
std::string profile_page_text(const ProfilePage& page, size_t max_bytes = default_page_bytes);

}  // namespace proflens
