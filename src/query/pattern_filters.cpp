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
    add(Option::focus, filters.focus, focus_bit);
    add(Option::ignore, filters.ignore, ignore_bit);
    add(Option::hide, filters.hide, hide_bit);
    add(Option::show, filters.show, show_bit);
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
        diagnostics.warn(fmt::format("{} matched no function, file or module", entry.option));
      }
    }
  }

 private:
  struct Entry {
    Option option;
    FilterPattern pattern;
    PatternBits bit;
  };

  void add(Option option, const std::string& expression, PatternBits bit) {
    if (expression.empty()) return;
    patterns_.push_back({option, FilterPattern(expression), bit});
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

}  // namespace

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
  drop_from_stacks(profile, [&](LocationId id) { return judged[id].hidden; });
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
