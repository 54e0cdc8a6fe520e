#include "query/filters.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "base/hash.h"
#include "base/option.h"
#include "base/text.h"
#include "query/inlined_frames.h"
#include "query/label_filter.h"
#include "query/label_split.h"
#include "query/own_code.h"
#include "query/pattern_filters.h"
#include "query/rows.h"
#include "query/thread_split.h"

namespace proflens {
namespace {

[[noreturn]] void refuse_filter(const std::string& file, const std::string& format, Option option,
                                std::string_view lacking) {
  throw Error::in_file(
      file, fmt::format("{} needs {}, which this {} input lacks", option, lacking, format));
}

void warn_if_emptied(const Profile& profile, Option option, Diagnostics& diagnostics) {
  if (profile.rows.empty()) diagnostics.warn(fmt::format("{} left no samples", option));
}

void keep_or_warn(Profile& profile, Option option, Diagnostics& diagnostics,
                  const std::function<bool(RowId)>& keep) {
  if (profile.rows.empty()) return;
  keep_rows(profile, RemovedWeight::stays_in_totals, keep);
  warn_if_emptied(profile, option, diagnostics);
}

// Tests each context once. `accepts` says whether its rows stay.
template <class Predicate>
void keep_contexts(Profile& profile, Option option, Diagnostics& diagnostics,
                   const Predicate& accepts) {
  IdVector<ContextId, uint8_t> stays;
  for (const Context& context : profile.contexts) stays.add(accepts(context) ? 1 : 0);
  keep_or_warn(profile, option, diagnostics,
               [&](RowId row) { return stays[profile.rows[row].context] != 0; });
}

template <class Value>
void require_context_field(const Profile& profile, Value Context::* field, Option option,
                           std::string_view what) {
  const auto is_known = [&](const Context& context) { return context.*field != Context{}.*field; };
  if (!profile.contexts.empty() && std::ranges::none_of(profile.contexts, is_known)) {
    refuse_filter(profile.metadata.file, profile.metadata.format, option, what);
  }
}

void keep_numbered(Profile& profile, int32_t Context::* field, const std::vector<int32_t>& wanted,
                   Option option, Diagnostics& diagnostics) {
  if (wanted.empty()) return;
  keep_contexts(profile, option, diagnostics, [&](const Context& context) {
    return std::ranges::find(wanted, context.*field) != wanted.end();
  });
}

void keep_comms(Profile& profile, const std::vector<std::string>& comms, Diagnostics& diagnostics) {
  if (comms.empty()) return;
  const std::vector<std::string> names = expand_comms(profile, comms);
  keep_contexts(profile, Option::comms, diagnostics, [&](const Context& context) {
    return std::ranges::binary_search(names, profile.strings[context.comm]);
  });
}

void keep_labelled(Profile& profile, const std::string& condition, bool wanted,
                   Diagnostics& diagnostics) {
  const Option option = wanted ? Option::tagfocus : Option::tagignore;
  const IdVector<LabelSetId, uint8_t> matches = match_label_sets(profile, condition);
  if (!wanted && std::ranges::count(matches, 1) == 0) {
    diagnostics.warn(fmt::format("{} matched no samples", option));
  }
  keep_contexts(profile, option, diagnostics,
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
void keep_sampled(Profile& profile, Option option, Diagnostics& diagnostics,
                  const Predicate& accepts) {
  IdVector<LocationId, uint8_t> stays;
  for (const LocationId id : profile.locations.ids()) {
    stays.add(accepts(id, profile.functions[profile.frames_of(id).back().function]) ? 1 : 0);
  }
  keep_or_warn(profile, option, diagnostics, [&](RowId row) {
    const Stack stack = profile.stack_of(row);
    return !stack.empty() && stays[holder_of_leaf(profile, stack)] != 0;
  });
}

void keep_dsos(Profile& profile, const std::vector<std::string>& dsos, Diagnostics& diagnostics) {
  if (dsos.empty()) return;
  if (!profile.metadata.perf && profile.modules.size() == 1 && !profile.rows.empty()) {
    refuse_filter(profile.metadata.file, profile.metadata.format, Option::dsos, "modules");
  }
  keep_sampled(profile, Option::dsos, diagnostics, [&](LocationId, const Function& function) {
    const Module& module = profile.modules[function.module];
    return std::ranges::any_of(dsos, [&](std::string_view wanted) {
      return wanted == module.name || wanted == without_deleted_mark(module.name) ||
             wanted == module.path || wanted == without_deleted_mark(module.path);
    });
  });
}

void keep_symbols(Profile& profile, const std::vector<std::string>& symbols,
                  Diagnostics& diagnostics) {
  if (symbols.empty()) return;
  keep_sampled(profile, Option::symbols, diagnostics, [&](LocationId id, const Function& function) {
    if (is_allowed(symbols, profile.strings[function.name])) return true;
    if (function.resolved) {
      return function.system_name != StringId{} &&
             is_allowed(symbols, profile.strings[function.system_name]);
    }
    const uint64_t offset = profile.mapping_of(id).offset_of(profile.locations[id].address);
    return std::ranges::any_of(
        symbols, [&](const std::string& symbol) { return offset_named(symbol) == offset; });
  });
}

void keep_listed(FlatProfile& listing, const Filters& filters) {
  const auto has_module = [](const FlatEntry& entry) { return entry.module != StringId{}; };
  if (!filters.dsos.empty() && std::ranges::none_of(listing.entries, has_module)) {
    refuse_filter(listing.file, listing.format, Option::dsos, "modules");
  }
  std::erase_if(listing.entries, [&](const FlatEntry& entry) {
    const std::string_view module = listing.strings[entry.module];
    return !(is_allowed(filters.dsos, module) || is_allowed(filters.dsos, base_name(module))) ||
           !is_allowed(filters.symbols, listing.strings[entry.name]);
  });
}

}  // namespace

std::vector<Option> active_filters(const Filters& filters) {
  std::vector<Option> options;
  const auto add = [&](Option option, const auto& value) {
    if (!value.empty()) options.push_back(option);
  };
  add(Option::focus, filters.focus);
  add(Option::ignore, filters.ignore);
  add(Option::hide, filters.hide);
  add(Option::show, filters.show);
  add(Option::tagfocus, filters.tag_focus);
  add(Option::tagignore, filters.tag_ignore);
  add(Option::comms, filters.comms);
  add(Option::pid, filters.pids);
  add(Option::tid, filters.tids);
  add(Option::dsos, filters.dsos);
  add(Option::symbols, filters.symbols);
  add(Option::cpu, filters.cpus);
  add(Option::time, filters.time_ranges);
  return options;
}

ReadOptions widen_read_options(ReadOptions read_options, const Filters& filters) {
  if (filters.has_patterns()) read_options.stacks = read_options.lines = true;
  read_options.labels |= !filters.tag_focus.empty() || !filters.tag_ignore.empty();
  read_options.threads |= !filters.comms.empty() || !filters.pids.empty() || !filters.tids.empty();
  if (!filters.pids.empty() || !filters.tids.empty()) read_options.merge_same_named = false;
  read_options.addresses |= std::ranges::any_of(
      filters.symbols, [](const std::string& symbol) { return offset_named(symbol).has_value(); });
  if (!filters.split.empty())
    (thread_split_named(filters.split) ? read_options.threads : read_options.labels) = true;
  read_options.cpus |= !filters.cpus.empty();
  read_options.only_cpus = filters.cpus;
  read_options.time_ranges = filters.time_ranges;
  return read_options;
}

void require_narrowing_fields(const Profile& profile, const ReadOptions& read_options) {
  if (!read_options.time_ranges.empty() && !profile.metadata.has_times) {
    refuse_filter(profile.metadata.file, profile.metadata.format, Option::time, "times of samples");
  }
  if (!read_options.only_cpus.empty())
    require_context_field(profile, &Context::cpu, Option::cpu, "CPU numbers");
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

void apply_filters(Profile& profile, const Filters& filters,
                   std::span<const LocationId> expanded_for_patterns, Diagnostics& diagnostics) {
  if (!filters.time_ranges.empty()) warn_if_emptied(profile, Option::time, diagnostics);
  if (!filters.cpus.empty()) warn_if_emptied(profile, Option::cpu, diagnostics);
  if (!filters.pids.empty() && !profile.metadata.has_thread_ids)
    require_context_field(profile, &Context::pid, Option::pid, "process ids");
  if (!filters.tids.empty() && !profile.metadata.has_thread_ids)
    require_context_field(profile, &Context::tid, Option::tid, "thread ids");
  if (!filters.comms.empty()) {
    require_context_field(profile, &Context::comm, Option::comms, "thread names");
  }
  keep_numbered(profile, &Context::pid, filters.pids, Option::pid, diagnostics);
  keep_numbered(profile, &Context::tid, filters.tids, Option::tid, diagnostics);
  keep_comms(profile, filters.comms, diagnostics);
  for (const auto& tag : filters.tag_focus) keep_labelled(profile, tag, true, diagnostics);
  for (const auto& tag : filters.tag_ignore) keep_labelled(profile, tag, false, diagnostics);
  if (filters.has_sample_patterns()) focus_samples(profile, filters, diagnostics);
  fold_inlined_frames(profile, expanded_for_patterns);
  if (filters.inlines == false) drop_inlined_frames(profile);
  if (filters.waits_in_own_code) charge_waits_to_own_code(profile);
  if (filters.has_frame_patterns()) hide_frames(profile, filters, diagnostics);
  keep_dsos(profile, filters.dsos, diagnostics);
  keep_symbols(profile, filters.symbols, diagnostics);
  if (const auto by_thread = thread_split_named(filters.split)) {
    split_by_root_frames(profile, *by_thread);
  } else if (!filters.split.empty()) {
    split_by_label(profile, filters.split);
  }
}

void apply_filters(FlatProfile& flat_profile, const Filters& filters, Diagnostics& diagnostics) {
  // A listing of self weights alone is as good as stacks of depth one.
  const bool is_flat = !flat_profile.has_inclusive && !flat_profile.has_calls;
  Filters refused = filters;
  if (is_flat) {
    refused.focus = refused.ignore = refused.hide = refused.show = {};
    refused.dsos = refused.symbols = {};
  }
  for (const Option option : active_filters(refused)) {
    refuse_filter(flat_profile.file, flat_profile.format, option, "single samples");
  }
  if (filters.inlines == false) {
    refuse_filter(flat_profile.file, flat_profile.format, Option::no_inline, "stacks");
  }
  if (!filters.split.empty())
    refuse_filter(flat_profile.file, flat_profile.format, Option::split, "single samples");
  keep_listed(flat_profile, filters);
  if (filters.has_patterns()) filter_flat_entries(flat_profile, filters, diagnostics);
}

}  // namespace proflens
