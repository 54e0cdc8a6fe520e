#include "cli/choosing_flags.h"

#include <fmt/format.h>

#include <string>

namespace proflens {

std::vector<GivenOption> choosing_flags(const LoadOptions& load) {
  const Filters& filters = load.filters;
  std::vector<GivenOption> flags;
  const auto add = [&](Option option, const std::string& value) {
    if (!value.empty()) flags.push_back({option, value});
  };
  const auto add_each = [&](Option option, const std::vector<std::string>& values) {
    for (const std::string& value : values) add(option, value);
  };
  const auto add_list = [&](Option option, const auto& values) {
    add(option, fmt::to_string(fmt::join(values, ",")));
  };
  if (load.wall) flags.push_back({Option::wall});
  add(Option::event, load.event);
  add(Option::sample_index, load.sample_index);
  add_each(Option::where, load.selection.where);
  add(Option::since, load.selection.since);
  add(Option::until, load.selection.until);
  add_each(Option::focus, filters.focus);
  add_each(Option::ignore, filters.ignore);
  add_each(Option::hide, filters.hide);
  add_each(Option::show, filters.show);
  add_each(Option::tagfocus, filters.tag_focus);
  add_each(Option::tagignore, filters.tag_ignore);
  add_list(Option::comms, filters.comms);
  add_list(Option::pid, filters.pids);
  add_list(Option::tid, filters.tids);
  add_list(Option::dsos, filters.dsos);
  add_list(Option::symbols, filters.symbols);
  add_list(Option::cpu, filters.cpus);
  add(Option::time, filters.time_text);
  if (filters.inlines == false) flags.push_back({Option::no_inline});
  if (load.short_names) flags.push_back({Option::short_names});
  return flags;
}

}  // namespace proflens
