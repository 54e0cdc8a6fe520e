// What `top` and `tree` share.
#pragma once

#include "cli/shared_flags.h"
#include "views/top/top_text.h"

namespace proflens {

struct TopRequest {
  std::string path;
  LoadOptions load;
  TopOptions view;
  TableFormat format = TableFormat::text;
};

void add_top_flags(CommandLine& line, TopRequest& request);
ReadOptions top_read_options(const TopRequest& request);
std::pair<TopView, TopHeading> load_top_view(const TopRequest& request, Diagnostics& diagnostics);

}  // namespace proflens
