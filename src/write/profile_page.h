#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analyze/routine_code.h"
#include "analyze/routine_groups.h"
#include "write/page.h"

namespace proflens {

inline constexpr uint64_t page_time_step = 1'000'000;  // the finest that a page shows
inline constexpr size_t default_page_bytes = 14'000'000;

struct ProfilePage {
  std::string title;
  PathProfile paths;
  std::optional<RoutineGroups> groups;
  bool color_by_group = false;
  std::vector<RoutineCode> code;
  std::vector<PageTable> tables;
  std::vector<std::string> notes;
};

// Prunes the lightest paths, and says so on the page, until it is within `most_bytes`. The result
// is larger only if the names of the functions alone are.
std::string profile_page_text(const ProfilePage& page, size_t most_bytes = default_page_bytes);

}  // namespace proflens
