#pragma once

#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/hash.h"
#include "io/line_reader.h"
#include "model/profile_builder.h"
#include "read/format.h"
#include "read/text/script/load_addresses.h"

namespace proflens::script_text {

// Turns frame lines into locations. A line is taken apart only the first time that it is seen.
class FrameTable {
 public:
  // `lines` gives errors their place.
  FrameTable(Profile& profile, ProfileBuilder& builder, const LineReader& lines,
             const ReadContext& context)
      : profile_(profile),
        builder_(builder),
        lines_(lines),
        parameters_(context.read_options.parameters) {
    if (context.read_options.addresses) load_addresses_.emplace(context.binaries);
  }

  LocationId location_of(std::string_view line) {
    const auto known = by_line_.find(line);
    return known != by_line_.end() ? known->second : add_line(line);
  }
  // For -F srcline, which prints "FILE:LINE" or "MODULE[ADDRESS]" below each frame.
  static bool is_source_line(std::string_view line);
  LocationId with_source_line(LocationId id, std::string_view line);
  // perf prints an inlined call as a frame of its own, before that of its caller.
  void join_inlined(std::vector<LocationId>& stack);

 private:
  LocationId add_line(std::string_view line);
  LocationId add_location(const Location& location, const Frame& frame, bool inlined);
  LocationId joined(std::span<const LocationId> run);

  Profile& profile_;
  ProfileBuilder& builder_;
  const LineReader& lines_;
  bool parameters_;
  std::optional<LoadAddresses> load_addresses_;  // for a view of addresses
  bool has_modules_ = false;
  Arena texts_;
  HashMap<std::string_view, LocationId> by_line_;
  HashSet<LocationId> inlined_;
  std::vector<Frame> frames_;
};

}  // namespace proflens::script_text
