#include "query/filters.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <optional>

#include "base/hash.h"
#include "base/text.h"
#include "query/label_filter.h"
#include "query/pattern_filters.h"
#include "query/rows.h"

namespace proflens {
namespace {

[[noreturn]] void refuse_filter(const std::string& file, const std::string& format,
                                std::string_view flag, std::string_view lacking) {
  throw Error::in_file(
      file, fmt::format("{} needs {}, which this {} input lacks", flag, lacking, format));
}

// Tests each context once. `accepts` says whether its rows stay.
template <class Predicate>
void keep_contexts(Profile& profile, std::string_view flag, Diagnostics& diagnostics,
                   const Predicate& accepts) {
  IdVector<ContextId, uint8_t> stays;
  for (const Context& context : profile.contexts) stays.add(accepts(context) ? 1 : 0);
  const bool had_rows = !profile.rows.empty();
  keep_rows(profile, RemovedWeight::stays_in_totals,
            [&](RowId row) { return stays[profile.rows[row].context] != 0; });
  if (had_rows && profile.rows.empty()) diagnostics.warn(fmt::format("{} left no samples", flag));
}

template <class Value>
void require_context_field(const Profile& profile, Value Context::* field, std::string_view flag,
                           std::string_view what) {
  const auto is_known = [&](const Context& context) { return context.*field != Context{}.*field; };
  if (!profile.contexts.empty() && std::ranges::none_of(profile.contexts, is_known)) {
    refuse_filter(profile.metadata.file, profile.metadata.format, flag, what);
  }
}

void keep_numbered(Profile& profile, int32_t Context::* field, const std::vector<int32_t>& wanted,
                   std::string_view flag, Diagnostics& diagnostics) {
  if (wanted.empty()) return;
  keep_contexts(profile, flag, diagnostics, [&](const Context& context) {
    return std::ranges::find(wanted, context.*field) != wanted.end();
  });
}

void keep_comms(Profile& profile, const std::vector<std::string>& comms, Diagnostics& diagnostics) {
  if (comms.empty()) return;
  const std::vector<std::string> names = expand_comms(profile, comms);
  keep_contexts(profile, "--comms", diagnostics, [&](const Context& context) {
    return std::ranges::binary_search(names, profile.strings[context.comm]);
  });
}

void keep_labelled(Profile& profile, const std::string& condition, bool wanted,
                   Diagnostics& diagnostics) {
  const std::string_view flag = wanted ? "--tagfocus" : "--tagignore";
  const IdVector<LabelSetId, uint8_t> matches = match_label_sets(profile, condition);
  if (!wanted && std::ranges::count(matches, 1) == 0) {
    diagnostics.warn(fmt::format("{} matched no samples", flag));
  }
  keep_contexts(profile, flag, diagnostics,
                [&](const Context& context) { return (matches[context.labels] != 0) == wanted; });
}

bool is_allowed(const std::vector<std::string>& list, std::string_view name) {
  return list.empty() || std::ranges::find(list, name) != list.end();
}

std::optional<uint64_t> offset_named(const std::string& symbol) {
  return symbol.starts_with("0x") ? parse_integer<uint64_t>(symbol, 16) : std::nullopt;
}

// `accepts` is asked once for each location, with the function that holds it.
template <class Predicate>
void keep_sampled(Profile& profile, std::string_view flag, Diagnostics& diagnostics,
                  const Predicate& accepts) {
  IdVector<LocationId, uint8_t> stays;
  for (const LocationId id : profile.locations.ids()) {
    stays.add(accepts(id, profile.functions[profile.frames_of(id).back().function]) ? 1 : 0);
  }
  const bool had_rows = !profile.rows.empty();
  keep_rows(profile, RemovedWeight::stays_in_totals, [&](RowId row) {
    const Stack stack = profile.stack_of(row);
    return !stack.empty() && stays[stack.front()] != 0;
  });
  if (had_rows && profile.rows.empty()) diagnostics.warn(fmt::format("{} left no samples", flag));
}

void keep_dsos(Profile& profile, const std::vector<std::string>& dsos, Diagnostics& diagnostics) {
  if (dsos.empty()) return;
  if (!profile.metadata.perf && profile.modules.size() == 1 && !profile.rows.empty()) {
    refuse_filter(profile.metadata.file, profile.metadata.format, "--dsos", "modules");
  }
  keep_sampled(profile, "--dsos", diagnostics, [&](LocationId, const Function& function) {
    const Module& module = profile.modules[function.module];
    return is_allowed(dsos, module.name) || is_allowed(dsos, module.path);
  });
}

void keep_symbols(Profile& profile, const std::vector<std::string>& symbols,
                  Diagnostics& diagnostics) {
  if (symbols.empty()) return;
  keep_sampled(profile, "--symbols", diagnostics, [&](LocationId id, const Function& function) {
    if (function.resolved) return is_allowed(symbols, profile.strings[function.name]);
    const uint64_t offset = profile.mapping_of(id).offset_of(profile.locations[id].address);
    return std::ranges::any_of(
        symbols, [&](const std::string& symbol) { return offset_named(symbol) == offset; });
  });
}

void keep_listed(FlatProfile& listing, const Filters& filters) {
  const auto has_module = [](const FlatEntry& entry) { return entry.module != StringId{}; };
  if (!filters.dsos.empty() && std::ranges::none_of(listing.entries, has_module)) {
    refuse_filter(listing.file, listing.format, "--dsos", "modules");
  }
  std::erase_if(listing.entries, [&](const FlatEntry& entry) {
    const std::string_view module = listing.strings[entry.module];
    return !(is_allowed(filters.dsos, module) || is_allowed(filters.dsos, base_name(module))) ||
           !is_allowed(filters.symbols, listing.strings[entry.name]);
  });
}

}  // namespace

std::vector<std::string> active_filter_flags(const Filters& filters) {
  std::vector<std::string> flags;
  const auto add = [&](const char* flag, const auto& value) {
    if (!value.empty()) flags.emplace_back(flag);
  };
  add("--focus", filters.focus);
  add("--ignore", filters.ignore);
  add("--hide", filters.hide);
  add("--show", filters.show);
  add("--tagfocus", filters.tag_focus);
  add("--tagignore", filters.tag_ignore);
  add("--comms", filters.comms);
  add("--pid", filters.pids);
  add("--tid", filters.tids);
  add("--dsos", filters.dsos);
  add("--symbols", filters.symbols);
  add("--cpu", filters.cpus);
  add("--time", filters.time_ranges);
  return flags;
}

ReadOptions widen_read_options(ReadOptions read_options, const Filters& filters) {
  if (filters.has_patterns()) read_options.stacks = read_options.lines = true;
  read_options.labels |= !filters.tag_focus.empty() || !filters.tag_ignore.empty();
  read_options.threads |= !filters.comms.empty() || !filters.pids.empty() || !filters.tids.empty();
  if (!filters.pids.empty() || !filters.tids.empty()) read_options.merge_same_named = false;
  read_options.addresses |= std::ranges::any_of(
      filters.symbols, [](const std::string& symbol) { return offset_named(symbol).has_value(); });
  read_options.cpus |= !filters.cpus.empty();
  read_options.only_cpus = filters.cpus;
  read_options.time_ranges = filters.time_ranges;
  return read_options;
}

void require_narrowing_fields(const Profile& profile, const ReadOptions& read_options) {
  if (!read_options.time_ranges.empty() && !profile.metadata.has_times) {
    refuse_filter(profile.metadata.file, profile.metadata.format, "--time", "times of samples");
  }
  if (!read_options.only_cpus.empty())
    require_context_field(profile, &Context::cpu, "--cpu", "CPU numbers");
}

std::vector<std::string> expand_comms(const Profile& profile,
                                      const std::vector<std::string>& comms) {
  if (comms.empty()) return {};
  HashSet<StringId> present;
  for (const Context& context : profile.contexts) present.insert(context.comm);
  std::vector<std::string> names;
  for (const std::string& wanted : comms) {
    const size_t before = names.size();
    for (const StringId comm : present) {
      std::string name(profile.strings[comm]);
      if (name == wanted || fnmatch(wanted.c_str(), name.c_str(), 0) == 0)
        names.push_back(std::move(name));
    }
    if (names.size() == before) names.push_back(wanted);
  }
  std::ranges::sort(names);
  return names;
}

void apply_filters(Profile& profile, const Filters& filters, Diagnostics& diagnostics) {
  if (!filters.time_ranges.empty() && profile.rows.empty()) {
    diagnostics.warn("--time left no samples");
  }
  if (!filters.cpus.empty() && profile.rows.empty()) diagnostics.warn("--cpu left no samples");
  if (!filters.pids.empty()) require_context_field(profile, &Context::pid, "--pid", "process ids");
  if (!filters.tids.empty()) require_context_field(profile, &Context::tid, "--tid", "thread ids");
  if (!filters.comms.empty()) {
    require_context_field(profile, &Context::comm, "--comms", "thread names");
  }
  keep_numbered(profile, &Context::pid, filters.pids, "--pid", diagnostics);
  keep_numbered(profile, &Context::tid, filters.tids, "--tid", diagnostics);
  keep_comms(profile, filters.comms, diagnostics);
  for (const auto& tag : filters.tag_focus) keep_labelled(profile, tag, true, diagnostics);
  for (const auto& tag : filters.tag_ignore) keep_labelled(profile, tag, false, diagnostics);
  if (filters.has_patterns()) filter_frames(profile, filters, diagnostics);
  keep_dsos(profile, filters.dsos, diagnostics);
  keep_symbols(profile, filters.symbols, diagnostics);
}

void apply_filters(FlatProfile& flat_profile, const Filters& filters, Diagnostics& diagnostics) {
  // A listing of self weights alone is as good as stacks of depth one.
  const bool is_flat = !flat_profile.has_inclusive && !flat_profile.has_calls;
  Filters refused = filters;
  if (is_flat) {
    refused.focus = refused.ignore = refused.hide = refused.show = "";
    refused.dsos = refused.symbols = {};
  }
  for (const std::string& flag : active_filter_flags(refused)) {
    refuse_filter(flat_profile.file, flat_profile.format, flag, "single samples");
  }
  if (filters.inlines == false) {
    refuse_filter(flat_profile.file, flat_profile.format, "--no-inline", "stacks");
  }
  keep_listed(flat_profile, filters);
  if (filters.has_patterns()) filter_flat_entries(flat_profile, filters, diagnostics);
}

}  // namespace proflens
