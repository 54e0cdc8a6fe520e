// What `top`, `tree` and `graph` share.
#pragma once

#include "apps/proflens/record/live_input.h"
#include "cli/shared_flags.h"
#include "views/top/top_text.h"

namespace proflens {

struct TopRequest {
  std::string path;
  LiveRequest live;
  LoadOptions load;
  TopOptions view;
  bool has_node_count = false;
  std::string peek;
  TableFormat format = TableFormat::text;
};

// All but those that name the input.
void add_top_flags(CommandLine& line, TopRequest& request, bool is_table = true);
void add_peek_flag(CommandLine& line, TopRequest& request);
void write_peek(Output& out, TopRequest request, Diagnostics& diagnostics);
ReadOptions top_read_options(const TopRequest& request);
TopHeading top_heading(const TopRequest& request, const AnyProfile& data);
TopView top_view(const AnyProfile& data, const TopOptions& options, Diagnostics& diagnostics);
std::pair<TopView, TopHeading> load_top_view(const TopRequest& request, Loader& loader);

}  // namespace proflens
