// The page of one profile, or of a comparison.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/read_options.h"
#include "page/page.h"
#include "page/page_code.h"
#include "query/call_tree/path_profile.h"
#include "views/diff/difference.h"
#include "views/groups/function_groups.h"

namespace proflens {

inline constexpr size_t default_page_bytes = 14'000'000;

struct ProfilePage {
  std::string title;
  PageNotes notes;
  PathProfile paths;
  // With these, the page can say which flags select what its reader has selected.
  std::optional<Option> series_option;
  std::vector<TimeRange> time_ranges;  // that it was made with; none is relative
  std::optional<TimeRange> recording;  // all of it, whatever the filters; none without times
  Table episodes;                      // as `timeline` lists them
  std::vector<PathSample> waits;       // for the lanes, where no series has them; without stacks
  bool has_inlined_frames = false;
  std::optional<FunctionGroups> groups;
  bool color_by_group = false;
  std::vector<PageCode> code;
  const Difference* difference = nullptr;  // its sides are the series: after, then before
};

// Thins samples, then prunes the lightest paths and functions, and says so on the page, until it is
// within `max_bytes`. The result is larger only if it would be without any of them.
std::string profile_page_text(const ProfilePage& page, size_t max_bytes = default_page_bytes);

}  // namespace proflens
