// The ratio of two events in each function, such as instructions to cycles.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "render/table.h"
#include "views/top/top.h"

namespace proflens {

// The rows of a profile, and the column of them, that make up one side of a ratio.
struct RatioTerm {
  SampleTypeId sample_type{};
  std::vector<EventId> events;
};

struct RatioPair {
  Weight numerator = 0;
  Weight denominator = 0;

  // Nothing if the denominator is zero.
  std::optional<double> value() const;
};

struct RatioRow {
  std::string label;
  RatioPair flat;
  RatioPair cum;
};

struct RatioView {
  RatioPair total;
  bool has_cum = false;
  std::vector<RatioRow> rows;  // by their denominators, heaviest first
};

// A row is dropped if it is under the node fraction in both events.
RatioView ratio_view(const Profile& profile, const std::array<RatioTerm, 2>& terms,
                     const TopOptions& options);
// From one listing, read once for each event.
RatioView ratio_view(const FlatProfile& numerator, const FlatProfile& denominator,
                     const TopOptions& options, Diagnostics& diagnostics);

// `top --ratio`. `names` are those of the numerator and the denominator.
void write_ratio(Output& out, const RatioView& view, const std::array<std::string, 2>& names,
                 TableFormat format);

}  // namespace proflens
