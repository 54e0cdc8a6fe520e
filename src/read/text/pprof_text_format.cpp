// What `pprof -top` and `-tree` print. Figures are rounded and rows are dropped, so the
// rows need not add up to the total.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "io/line_reader.h"
#include "model/flat_profile.h"
#include "model/sample_type.h"
#include "read/format.h"
#include "read/input_limits.h"
#include "read/text/node_label.h"

namespace proflens {
namespace pprof {
namespace {

// Removes the names of the five columns, if the line starts with them.
bool take_column_names(std::string_view& line) {
  for (const std::string_view name : {"flat", "flat%", "sum%", "cum", "cum%"}) {
    if (lower_case(take_word(line)) != name) return false;
  }
  return true;
}

struct Figure {
  Weight weight = 0;
  std::string_view unit;  // "nanoseconds", "bytes", or the figure's own suffix
};

std::optional<ScaledUnit> listing_unit(std::string_view suffix) {
  constexpr double minute = 60e9;
  constexpr double day = 24 * 60 * minute;
  constexpr std::array<ScaledUnit, 9> common_and_old{{{Dimension::time, "s", 1e9},
                                                      {Dimension::time, "ms", 1e6},
                                                      {Dimension::memory, "MB", 0x1p20},
                                                      {Dimension::time, "µs", 1e3},
                                                      {Dimension::time, "μs", 1e3},
                                                      {Dimension::time, "mins", minute},
                                                      {Dimension::time, "days", day},
                                                      {Dimension::time, "wks", 7 * day},
                                                      {Dimension::time, "yrs", 365 * day}}};
  for (const ScaledUnit& unit : common_and_old) {
    if (unit.symbol == suffix) return unit;
  }
  return find_scaled_unit(suffix);
}

std::optional<Figure> parse_figure(std::string_view word) {
  const auto in_number = [](char c) { return (c >= '0' && c <= '9') || c == '.' || c == '-'; };
  const std::string_view number(word.begin(), std::ranges::find_if_not(word, in_number));
  const std::string_view suffix = word.substr(number.size());
  const auto unit = listing_unit(suffix);
  if (!unit) {
    const auto whole = parse_integer<Weight>(number);
    if (!whole || contains(suffix, ",") || contains(suffix, "%")) return std::nullopt;
    return Figure{*whole, suffix};
  }
  const auto value = parse_decimal(number);
  if (!value || std::abs(*value * unit->factor) >= 0x1p63) return std::nullopt;
  return Figure{std::llround(*value * unit->factor),
                unit->dimension == Dimension::time ? "nanoseconds" : "bytes"};
}

class ListingReader {
 public:
  explicit ListingReader(Input& input) : lines_(input) {}

  FlatProfile read() && {
    read_header();
    while (const auto next = lines_.next()) {
      const std::string_view line = trim(*next);
      if (line.empty() || line.starts_with("(pprof)")) continue;
      if (flat_profile_.has_calls) {
        read_tree_line(line);
      } else {
        read_function(line);
      }
    }
    end_block();
    // A call is listed under its caller and above its callee, unless one of them was cut off.
    std::erase_if(from_caller_lines_, [&](const FlatCall& call) {
      return builder_.has_call(call.caller, call.callee);
    });
    for (const auto& [caller, callee, weight] : from_caller_lines_) {
      builder_.add_call(caller, callee, weight);
    }
    return std::move(flat_profile_);
  }

 private:
  void read_header() {
    bool has_total = false;
    while (const auto next = lines_.next()) {
      std::string_view line = trim(*next);
      const std::string lowered = lower_case(line);
      if (lowered.starts_with("type:")) {
        flat_profile_.sample_type.name = trim(line.substr(line.find(':') + 1));
      } else if (read_total(line)) {
        has_total = true;
      } else if (take_column_names(line)) {
        if (!has_total)
          throw lines_.error("no line above this one gives the total (\"... of 12s total\")");
        flat_profile_.has_calls = contains(lowered, "calls");
        return;
      }
    }
    throw lines_.error("the column names \"flat flat% sum% cum cum%\" are missing");
  }

  // "Showing nodes accounting for A, P% of TOTAL total", or "A of TOTAL total (P%)".
  bool read_total(std::string_view line) {
    std::array<std::string_view, 3> words;
    while (lower_case(words[0]) != "of" || lower_case(words[2]) != "total") {
      words = {words[1], words[2], take_word(line)};
      if (words[2].empty()) return false;
    }
    const auto total = parse_figure(words[1]);
    if (!total) return false;
    flat_profile_.total = total->weight;
    unit_ = total->unit;
    SampleType& sample_type = flat_profile_.sample_type;
    sample_type.unit = unit_.empty() ? "count" : unit_;
    if (sample_type.name.empty()) {
      sample_type.name = unit_ == "bytes" ? "space" : "samples";
      if (unit_ == "nanoseconds") sample_type.name = "cpu";
    }
    return true;
  }

  Weight take_weight(std::string_view& line) {
    const std::string_view word = take_word(line);
    const auto figure = parse_figure(word);
    if (!figure) throw lines_.error(fmt::format("expected a weight, not '{}'", word.substr(0, 40)));
    if (figure->weight != 0 && figure->unit != unit_) {
      throw lines_.error(fmt::format("'{}' is not in the unit of the total", word.substr(0, 40)));
    }
    return figure->weight;
  }

  void skip_percentage(std::string_view& line) {
    if (!take_word(line).ends_with('%')) throw lines_.error("expected a percentage after a weight");
  }

  EntryId entry_after_figures(std::string_view rest) {
    if (flat_profile_.has_calls && take_word(rest) != "|")
      throw lines_.error("expected '|' before the name");
    if (rest.size() > limits::name_bytes) throw lines_.error(name_too_long());
    const NodeLabel label = split_node_label(rest);
    if (label.name.empty()) throw lines_.error("the name is missing");
    return builder_.entry({.name = flat_profile_.strings.intern(label.name),
                           .file = flat_profile_.strings.intern(label.file),
                           .line = label.line,
                           .address = label.address});
  }

  EntryId read_function(std::string_view line) {
    const Weight self = take_weight(line);
    skip_percentage(line);
    skip_percentage(line);
    const Weight inclusive = take_weight(line);
    skip_percentage(line);
    const EntryId id = entry_after_figures(line);
    add_weight(flat_profile_.entries[id].self, self);
    add_weight(flat_profile_.entries[id].inclusive, inclusive);
    return id;
  }

  void read_tree_line(std::string_view line) {
    if (line.starts_with("--") && line.ends_with("--")) {
      end_block();
      return;
    }
    std::string_view rest = line;
    take_word(rest);
    take_word(rest);
    if (take_word(rest) != "|") {
      const bool follows_another = function_ != no_id<EntryId>;
      function_ = read_function(line);
      if (follows_another) throw lines_.error("expected a rule of dashes between two functions");
      for (FlatCall& call : callers_)
        from_caller_lines_.push_back({call.caller, function_, call.weight});
      callers_.clear();
      return;
    }
    const Weight weight = take_weight(line);
    skip_percentage(line);
    const EntryId other = entry_after_figures(line);
    if (function_ == no_id<EntryId>) {
      callers_.push_back({.caller = other, .weight = weight});
    } else {
      builder_.add_call(function_, other, weight);
    }
  }

  void end_block() {
    if (!callers_.empty()) throw lines_.error("the callers above this line have no function");
    function_ = no_id<EntryId>;
  }

  LineReader lines_;
  FlatProfile flat_profile_{.has_self = true, .has_inclusive = true};
  FlatProfileBuilder builder_{flat_profile_};
  std::string unit_;
  EntryId function_ = no_id<EntryId>;  // of this block, once it has been read
  std::vector<FlatCall> callers_;      // the lines above it
  std::vector<FlatCall> from_caller_lines_;
};

Match detect_listing(Input& input) {
  for (std::string_view line : head_lines(input)) {
    if (take_column_names(line)) return Match::certain;
  }
  return Match::no;
}

AnyProfile read_listing(Input& input, const ReadContext& /*context*/) {
  return ListingReader(input).read();
}

}  // namespace
}  // namespace pprof

extern const Format pprof_text_format{"pprof-text", pprof::detect_listing, pprof::read_listing};

}  // namespace proflens
