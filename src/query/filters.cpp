// Each pattern is tried once on each distinct name, and each stack is then judged by a table of
// its locations.
#include "query/filters.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <optional>

#include "base/hash.h"
#include "query/label_filter.h"
#include "query/pattern.h"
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
void keep_contexts(Profile& profile, std::string_view flag, RemovedWeight removed,
                   Diagnostics& diagnostics, const Predicate& accepts) {
  IdVector<ContextId, uint8_t> stays;
  for (const Context& context : profile.contexts) stays.add(accepts(context) ? 1 : 0);
  const bool had_rows = !profile.rows.empty();
  keep_rows(profile, removed, [&](RowId row) { return stays[profile.rows[row].context] != 0; });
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
  const RemovedWeight removed =
      field == &Context::cpu ? RemovedWeight::leaves_totals : RemovedWeight::stays_in_totals;
  keep_contexts(profile, flag, removed, diagnostics, [&](const Context& context) {
    return std::ranges::find(wanted, context.*field) != wanted.end();
  });
}

void keep_comms(Profile& profile, const std::vector<std::string>& comms, Diagnostics& diagnostics) {
  if (comms.empty()) return;
  const std::vector<std::string> names = expand_comms(profile, comms);
  keep_contexts(profile, "--comms", RemovedWeight::stays_in_totals, diagnostics,
                [&](const Context& context) {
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
  keep_contexts(profile, flag, RemovedWeight::stays_in_totals, diagnostics,
                [&](const Context& context) { return (matches[context.labels] != 0) == wanted; });
}

// The patterns that something matches, one bit each.
using PatternBits = uint8_t;
constexpr PatternBits focus_bit = 1;
constexpr PatternBits ignore_bit = 2;
constexpr PatternBits hide_bit = 4;
constexpr PatternBits show_bit = 8;

class FramePatterns {
 public:
  FramePatterns(const Filters& filters, const StringPool& strings)
      : strings_(strings), known_(strings.size()) {
    add("--focus", filters.focus, focus_bit);
    add("--ignore", filters.ignore, ignore_bit);
    add("--hide", filters.hide, hide_bit);
    add("--show", filters.show, show_bit);
  }

  PatternBits match(std::string_view text) {
    PatternBits bits = 0;
    for (const Entry& entry : patterns_) {
      if (!text.empty() && entry.pattern.found_in(text)) bits |= entry.bit;
    }
    matched_ |= bits;
    return bits;
  }
  PatternBits match(StringId text) {
    if (!known_[text]) known_[text] = match(strings_[text]);
    return *known_[text];
  }

  bool keeps_sample(PatternBits bits) const { return passes(bits, focus_bit, ignore_bit); }
  bool keeps_frame(PatternBits bits) const { return passes(bits, show_bit, hide_bit); }

  void warn_of_unmatched(Diagnostics& diagnostics) const {
    for (const Entry& entry : patterns_) {
      if ((matched_ & entry.bit) == 0) {
        diagnostics.warn(fmt::format("{} matched no function, file or module", entry.flag));
      }
    }
  }

 private:
  struct Entry {
    std::string_view flag;
    FilterPattern pattern;
    PatternBits bit;
  };

  void add(std::string_view flag, const std::string& expression, PatternBits bit) {
    if (expression.empty()) return;
    patterns_.push_back({flag, FilterPattern(expression), bit});
    given_ |= bit;
  }
  bool passes(PatternBits bits, PatternBits required, PatternBits forbidden) const {
    return (bits & required) == (given_ & required) && (bits & forbidden) == 0;
  }

  const StringPool& strings_;
  IdVector<StringId, std::optional<PatternBits>> known_;
  std::vector<Entry> patterns_;
  PatternBits given_ = 0;
  PatternBits matched_ = 0;
};

struct JudgedLocation {
  PatternBits bits = 0;
  bool hidden = false;
};

// Also takes the hidden frames out of locations that keep some.
IdVector<LocationId, JudgedLocation> judge_locations(Profile& profile, FramePatterns& patterns) {
  IdVector<ModuleId, PatternBits> module_bits;
  for (const Module& module : profile.modules) {
    const bool is_known = module.kind != ModuleKind::unknown;
    module_bits.add(is_known ? patterns.match(module.path.empty() ? module.name : module.path) : 0);
  }
  IdVector<LocationId, JudgedLocation> judged(profile.locations.size());
  std::vector<Frame> kept;
  for (const LocationId id : profile.locations.ids()) {
    kept.clear();
    for (const Frame& frame : profile.frames_of(id)) {
      const Function& function = profile.functions[frame.function];
      const PatternBits bits = module_bits[profile.mapping_of(id).module] |
                               module_bits[function.module] | patterns.match(function.name) |
                               patterns.match(function.file) | patterns.match(frame.file);
      judged[id].bits |= bits;
      if (patterns.keeps_frame(bits)) kept.push_back(frame);
    }
    judged[id].hidden = kept.empty();
    if (!kept.empty() && kept.size() < profile.frames_of(id).size()) profile.set_frames(id, kept);
  }
  return judged;
}

void drop_hidden_locations(Profile& profile, const IdVector<LocationId, JudgedLocation>& judged) {
  StackTable stacks;
  IdVector<StackId, StackId> renumbered(profile.stacks.size(), no_id<StackId>);
  std::vector<LocationId> kept;
  for (Row& row : profile.rows) {
    if (renumbered[row.stack] == no_id<StackId>) {
      kept.clear();
      std::ranges::copy_if(profile.stacks[row.stack], std::back_inserter(kept),
                           [&](LocationId id) { return !judged[id].hidden; });
      renumbered[row.stack] = stacks.intern(kept);
    }
    row.stack = renumbered[row.stack];
  }
  profile.stacks = std::move(stacks);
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
  add("--cpu", filters.cpus);
  add("--time", filters.time_ranges);
  return flags;
}

ReadOptions widen_read_options(ReadOptions read_options, const Filters& filters) {
  if (filters.has_patterns()) read_options.stacks = read_options.lines = true;
  read_options.labels |= !filters.tag_focus.empty() || !filters.tag_ignore.empty();
  read_options.threads |= !filters.comms.empty() || !filters.pids.empty() || !filters.tids.empty();
  read_options.cpus |= !filters.cpus.empty() || !read_options.only_cpus.empty();
  if (!filters.time_ranges.empty()) read_options.time_ranges = filters.time_ranges;
  return read_options;
}

void require_narrowing_fields(const Profile& profile, const ReadOptions& read_options) {
  if (!read_options.time_ranges.empty() && !profile.metadata.has_times) {
    refuse_filter(profile.metadata.file, profile.metadata.format, "--time", "times of samples");
  }
  if (!read_options.only_cpus.empty())
    require_context_field(profile, &Context::cpu, "--cpu", "CPU numbers");
}

void require_thread_fields(const Profile& profile, const Filters& filters) {
  if (!filters.pids.empty()) require_context_field(profile, &Context::pid, "--pid", "process ids");
  if (!filters.tids.empty()) require_context_field(profile, &Context::tid, "--tid", "thread ids");
  if (!filters.comms.empty())
    require_context_field(profile, &Context::comm, "--comms", "thread names");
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
  if (!filters.cpus.empty()) require_context_field(profile, &Context::cpu, "--cpu", "CPU numbers");
  require_thread_fields(profile, filters);
  keep_numbered(profile, &Context::cpu, filters.cpus, "--cpu", diagnostics);
  keep_numbered(profile, &Context::pid, filters.pids, "--pid", diagnostics);
  keep_numbered(profile, &Context::tid, filters.tids, "--tid", diagnostics);
  keep_comms(profile, filters.comms, diagnostics);
  for (const auto& tag : filters.tag_focus) keep_labelled(profile, tag, true, diagnostics);
  for (const auto& tag : filters.tag_ignore) keep_labelled(profile, tag, false, diagnostics);
  if (filters.has_patterns()) filter_frames(profile, filters, diagnostics);
}

void apply_filters(FlatProfile& flat_profile, const Filters& filters, Diagnostics& diagnostics) {
  // A listing of self weights alone is as good as stacks of depth one.
  const bool is_flat = !flat_profile.has_inclusive && !flat_profile.has_calls;
  Filters refused = filters;
  if (is_flat) refused.focus = refused.ignore = refused.hide = refused.show = "";
  for (const std::string& flag : active_filter_flags(refused)) {
    refuse_filter(flat_profile.file, flat_profile.format, flag, "single samples");
  }
  if (filters.has_patterns()) filter_flat_entries(flat_profile, filters, diagnostics);
}

void filter_frames(Profile& profile, const Filters& filters, Diagnostics& diagnostics) {
  FramePatterns patterns(filters, profile.strings);
  const auto judged = judge_locations(profile, patterns);
  patterns.warn_of_unmatched(diagnostics);

  IdVector<StackId, uint8_t> stays(profile.stacks.size());
  for (const StackId stack : profile.stacks.ids()) {
    PatternBits bits = 0;
    bool all_hidden = true;
    for (const LocationId id : profile.stacks[stack]) {
      bits |= judged[id].bits;
      all_hidden &= judged[id].hidden;
    }
    stays[stack] = !all_hidden && patterns.keeps_sample(bits) ? 1 : 0;
  }
  keep_rows(profile, RemovedWeight::stays_in_totals,
            [&](RowId row) { return stays[profile.rows[row].stack] != 0; });
  if (std::ranges::any_of(judged, &JudgedLocation::hidden)) drop_hidden_locations(profile, judged);
}

void filter_flat_entries(FlatProfile& flat_profile, const Filters& filters,
                         Diagnostics& diagnostics) {
  FramePatterns patterns(filters, flat_profile.strings);
  std::erase_if(flat_profile.entries, [&](const FlatEntry& entry) {
    const PatternBits bits =
        patterns.match(entry.name) | patterns.match(entry.file) | patterns.match(entry.module);
    return !patterns.keeps_sample(bits) || !patterns.keeps_frame(bits);
  });
  patterns.warn_of_unmatched(diagnostics);
}

}  // namespace proflens
