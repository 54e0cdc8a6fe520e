// The page of `fleet html`.
#pragma once

#include "page/page.h"
#include "query/call_tree/path_explorer.h"
#include "views/costs/changes.h"
#include "views/costs/daily_costs.h"

namespace proflens {

// The stacks of the profiles with one value of a label.
struct ReviewFlame {
  std::string label;  // "service=web"
  SampleType sample_type;
  std::vector<FlameBox> boxes;  // whose keys are positions in FleetReview::frames
};

struct FleetReview {
  std::string store;
  CostHistory history;
  CostChanges changes;
  std::map<CellKey, DayCosts> days;
  std::vector<std::string> groups;
  std::vector<ReviewFlame> flames;
  std::vector<std::pair<std::string, std::string>> frames;  // names and colours
  PageNotes notes;
};

// `sum` has that label on its samples.
void add_review_flames(FleetReview& review, Profile& sum, const std::string& key, unsigned jobs);
// Under 20 MB: the lightest functions and boxes give way, and the page says so.
std::string fleet_page_text(const FleetReview& review);

}  // namespace proflens
