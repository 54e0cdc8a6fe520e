#pragma once

#include <span>
#include <string>

#include "io/output.h"
#include "render/table.h"
#include "views/timeline/episodes.h"

namespace proflens {

struct TimelineStyle {
  size_t width = 80;
  size_t max_threads = 12;  // 0 for all
  size_t max_groups = 5;    // the same

  bool operator==(const TimelineStyle&) const = default;
};

// What selects a span, as the value of Option::time.
std::string time_range_text(uint64_t start, uint64_t end);

// A row for each episode, in order of time.
Table episode_table(const Profile& profile, std::span<const EpisodeGroup> groups);
void write_timeline(Output& out, const Profile& profile, std::span<const EpisodeGroup> groups,
                    const TimelineStyle& style);

}  // namespace proflens
