// Each pattern is tried once on each distinct name, and each stack is then judged by a table of
// its locations.
#include "query/pattern_filters.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "query/pattern.h"
#include "query/rows.h"

namespace proflens {
namespace {

// The patterns of a pair that something matches, one bit each.
using PatternBits = uint8_t;
constexpr PatternBits required_bit = 1;
constexpr PatternBits forbidden_bit = 2;

// One pattern that must match and one that must not. Either may be missing.
class PatternPair {
 public:
  static PatternPair for_samples(const Filters& filters, const StringPool& strings) {
    PatternPair pair(strings);
    pair.add(Option::focus, filters.focus, required_bit);
    pair.add(Option::ignore, filters.ignore, forbidden_bit);
    return pair;
  }
  static PatternPair for_frames(const Filters& filters, const StringPool& strings) {
    PatternPair pair(strings);
    pair.add(Option::hide, filters.hide, forbidden_bit);
    pair.add(Option::show, filters.show, required_bit);
    return pair;
  }

  PatternBits match(std::string_view text) {
    PatternBits bits = 0;
    const auto is_found = [&](const FilterPattern& pattern) { return pattern.found_in(text); };
    for (const Entry& entry : patterns_) {
      if (!text.empty() && std::ranges::any_of(entry.alternatives, is_found)) bits |= entry.bit;
    }
    matched_ |= bits;
    return bits;
  }
  PatternBits match(StringId text) {
    if (!known_[text]) known_[text] = match(strings_[text]);
    return *known_[text];
  }

  bool passes(PatternBits bits) const { return bits == (given_ & required_bit); }

  void warn_of_unmatched(Diagnostics& diagnostics) const {
    for (const Entry& entry : patterns_) {
      if ((matched_ & entry.bit) == 0) {
        diagnostics.warn(fmt::format("{} matched no function, file or module", entry.option));
      }
    }
  }

 private:
  struct Entry {
    Option option;
    std::vector<FilterPattern> alternatives;
    PatternBits bit;
  };

  explicit PatternPair(const StringPool& strings) : strings_(strings), known_(strings.size()) {}

  void add(Option option, const std::vector<std::string>& expressions, PatternBits bit) {
    if (expressions.empty()) return;
    patterns_.push_back(
        {option, std::vector<FilterPattern>(expressions.begin(), expressions.end()), bit});
    given_ |= bit;
  }

  const StringPool& strings_;
  IdVector<StringId, std::optional<PatternBits>> known_;
  std::vector<Entry> patterns_;
  PatternBits given_ = 0;
  PatternBits matched_ = 0;
};

class FrameMatcher {
 public:
  FrameMatcher(const Profile& profile, PatternPair& patterns)
      : profile_(profile), patterns_(patterns) {
    for (const Module& module : profile.modules) {
      const bool is_known = module.kind != ModuleKind::unknown;
      modules_.add(is_known ? patterns.match(without_deleted_mark(
                                  module.path.empty() ? module.name : module.path))
                            : 0);
    }
  }

  PatternBits match(LocationId location, const Frame& frame) {
    const Function& function = profile_.functions[frame.function];
    return modules_[profile_.mapping_of(location).module] | modules_[function.module] |
           patterns_.match(function.name) | patterns_.match(function.file) |
           patterns_.match(frame.file);
  }

 private:
  const Profile& profile_;
  PatternPair& patterns_;
  IdVector<ModuleId, PatternBits> modules_;
};

template <class Predicate>
void keep_stacks(Profile& profile, const Predicate& accepts) {
  IdVector<StackId, uint8_t> stays;
  for (const StackId id : profile.stacks.ids()) stays.add(accepts(profile.stacks[id]) ? 1 : 0);
  keep_rows(profile, RemovedWeight::stays_in_totals,
            [&](RowId row) { return stays[profile.rows[row].stack] != 0; });
}

}  // namespace

void focus_samples(Profile& profile, const Filters& filters, Diagnostics& diagnostics) {
  PatternPair patterns = PatternPair::for_samples(filters, profile.strings);
  FrameMatcher matcher(profile, patterns);
  IdVector<LocationId, PatternBits> matches(profile.locations.size());
  for (const LocationId id : profile.locations.ids()) {
    for (const Frame& frame : profile.frames_of(id)) matches[id] |= matcher.match(id, frame);
  }
  patterns.warn_of_unmatched(diagnostics);
  keep_stacks(profile, [&](Stack stack) {
    PatternBits bits = 0;
    for (const LocationId id : stack) bits |= matches[id];
    return !stack.empty() && patterns.passes(bits);
  });
}

void hide_frames(Profile& profile, const Filters& filters, Diagnostics& diagnostics) {
  PatternPair patterns = PatternPair::for_frames(filters, profile.strings);
  FrameMatcher matcher(profile, patterns);
  IdVector<LocationId, uint8_t> hidden;
  std::vector<Frame> kept;
  for (const LocationId id : profile.locations.ids()) {
    kept.clear();
    for (const Frame& frame : profile.frames_of(id)) {
      if (patterns.passes(matcher.match(id, frame))) kept.push_back(frame);
    }
    hidden.add(kept.empty() ? 1 : 0);
    if (!kept.empty() && kept.size() < profile.frames_of(id).size()) profile.set_frames(id, kept);
  }
  patterns.warn_of_unmatched(diagnostics);
  const auto is_hidden = [&](LocationId id) { return hidden[id] != 0; };
  keep_stacks(profile, [&](Stack stack) { return !std::ranges::all_of(stack, is_hidden); });
  drop_from_stacks(profile, is_hidden);
}

void filter_flat_entries(FlatProfile& flat_profile, const Filters& filters,
                         Diagnostics& diagnostics) {
  PatternPair of_samples = PatternPair::for_samples(filters, flat_profile.strings);
  PatternPair of_frames = PatternPair::for_frames(filters, flat_profile.strings);
  std::erase_if(flat_profile.entries, [&](const FlatEntry& entry) {
    const auto passes = [&](PatternPair& patterns) {
      return patterns.passes(patterns.match(entry.name) | patterns.match(entry.file) |
                             patterns.match(entry.module));
    };
    // Both see every entry, for their warnings.
    const bool is_focused = passes(of_samples);
    return !passes(of_frames) || !is_focused;
  });
  of_samples.warn_of_unmatched(diagnostics);
  of_frames.warn_of_unmatched(diagnostics);
}

}  // namespace proflens
