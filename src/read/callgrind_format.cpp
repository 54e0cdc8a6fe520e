// Callgrind's format, which Cachegrind, Xdebug and pprof write too. "KEY=NAME" lines set the
// current module, file and function; lines of numbers give a position and then a cost for each
// event. After "calls=", the next such line is the inclusive cost of that call.
#include <fmt/core.h>

#include <algorithm>

#include "base/line_reader.h"
#include "base/text.h"
#include "model/measure_text.h"
#include "model/summary_builder.h"
#include "read/call_costs.h"
#include "read/format.h"
#include "read/input_limits.h"
#include "read/text_head.h"

namespace proflens {
namespace {

bool starts_cost_line(char c) { return (c >= '0' && c <= '9') || c == '+' || c == '-' || c == '*'; }

class CallgrindReader {
 public:
  CallgrindReader(Input& input, const ReadContext& context)
      : lines_(input), file_name_(input.name()), context_(context) {}

  Summary read() && {
    while (const auto next = lines_.next()) {
      if (!next->empty() && starts_cost_line(next->front())) {
        read_cost_line(*next);
      } else if (const std::string_view line = trim(*next); !line.empty() && line[0] != '#') {
        read_other_line(line);
      }
    }
    if (awaited_ == Awaited::call_cost)
      throw lines_.error("the file ends before the cost of a call");
    if (events_.empty()) throw lines_.error("there is no \"events:\" line");
    if (ends_with_totals_ && !totals_) {
      throw lines_.error("the file is cut short: Callgrind ends its files with \"totals:\"");
    }
    end_part();
    add_inclusive_costs();
    return std::move(summary_);
  }

 private:
  enum class Awaited : uint8_t { anything, call_cost };
  using Names = HashMap<uint64_t, StringId>;

  void read_other_line(std::string_view line) {
    if (starts_cost_line(line[0])) {
      read_cost_line(line);
      return;
    }
    if (awaited_ == Awaited::call_cost) throw lines_.error("expected the cost of the call above");
    const char* mark = std::ranges::find_if(line, [](char c) { return c == '=' || c == ':'; });
    if (mark == line.end()) throw lines_.error("expected \"KEY: VALUE\", \"KEY=NAME\" or costs");
    const std::string_view key(line.begin(), mark);
    const std::string_view value = trim({mark + 1, line.end()});
    if (*mark == '=') {
      read_position(key, value);
    } else {
      read_header(lower_case(key), value);
    }
  }

  void read_position(std::string_view key, std::string_view value) {
    if (key == "fn") {
      function_ = entry_at(name_in(functions_, value), file_, module_);
    } else if (key == "fl" || key == "fi" || key == "fe") {
      file_ = name_in(files_, value);
    } else if (key == "cfn") {
      callee_name_ = name_in(functions_, value);
    } else if (key == "cfi" || key == "cfl") {
      callee_file_ = name_in(files_, value);
    } else if (key == "calls") {
      if (!callee_name_) throw lines_.error("\"calls=\" has no \"cfn=\" before it");
      awaited_ = Awaited::call_cost;
    } else if (key == "ob") {
      module_ = name_in(modules_, value);
    } else if (key == "cob") {
      callee_module_ = name_in(modules_, value);
    } else if (key == "jfi" || key == "jfn") {
      name_in(key == "jfi" ? files_ : functions_, value);
    } else if (key != "jump" && key != "jcnd") {
      throw lines_.error(fmt::format("unknown key '{}='", key.substr(0, 40)));
    }
  }

  // "NAME", "(7) NAME", or "(7)" for a name that was given before.
  StringId name_in(Names& names, std::string_view value) {
    const size_t close = value.starts_with('(') ? value.find(')') : std::string_view::npos;
    const auto number = close == std::string_view::npos
                            ? std::nullopt
                            : parse_integer<uint64_t>(value.substr(1, close - 1));
    if (number) value = trim(value.substr(close + 1));
    if (number && value.empty()) {
      if (const auto known = names.find(*number); known != names.end()) return known->second;
      throw lines_.error(fmt::format("the name ({}) has not been given", *number));
    }
    if (value.size() > limits::name_bytes) throw lines_.error(name_too_long());
    if (&names == &modules_) value = base_name(value);
    const StringId id =
        summary_.strings.intern(value == "???" && &names != &functions_ ? "" : value);
    if (number) names[*number] = id;
    return id;
  }

  EntryId entry_at(StringId name, StringId file, StringId module) {
    return builder_.entry({.name = name, .file = file, .module = module});
  }

  void read_header(const std::string& key, std::string_view value) {
    if (key == "events") {
      choose_event(value);
    } else if (key == "positions") {
      for (position_count_ = 0; !take_word(value).empty();) ++position_count_;
    } else if (key == "summary") {
      stated_ = chosen_cost(value, 0);
    } else if (key == "totals") {
      totals_ = chosen_cost(value, 0);
    } else if (key == "creator") {
      ends_with_totals_ = value.starts_with("callgrind-");
      is_our_own_ = value == "proflens";
    } else if (key == "event") {
      if (is_our_own_) long_event_name_ = trim(value.substr(value.find(':') + 1));
    } else if (key == "desc") {
      summary_.has_nested_calls |= value == nested_calls_description;
    } else if (key == "version") {
      if (parse_decimal(value).value_or(0) >= 2) throw lines_.error("only version 1 is known");
    } else if (key != "cmd" && key != "pid" && key != "thread" && key != "part") {
      throw lines_.error(fmt::format("unknown key '{}:'", key.substr(0, 40)));
    }
  }

  // pprof writes an event as "cpu(ms)", and we describe ours as "cpu (nanoseconds)".
  static Measure measure_named(std::string_view text) {
    const size_t open = text.rfind('(');
    if (open == std::string_view::npos || open == 0 || !text.ends_with(')')) {
      return {std::string(text), "count"};
    }
    return measure_with_scaled_unit(trim(text.substr(0, open)),
                                    text.substr(open + 1, text.size() - open - 2));
  }

  // Each part of a file names its events again.
  void choose_event(std::string_view names) {
    const bool is_first_part = events_.empty();
    if (!is_first_part) end_part();
    const std::string wanted = is_first_part ? context_.event : summary_.measure.name;
    const std::string listed(names);
    events_.clear();
    for (auto name = take_word(names); !name.empty(); name = take_word(names)) {
      events_.push_back(measure_named(long_event_name_.empty() ? name : long_event_name_));
    }
    const auto chosen = std::ranges::find_if(events_, [&](const Measure& event) {
      return wanted.empty() || lower_case(event.name) == lower_case(wanted);
    });
    if (chosen == events_.end())
      throw lines_.error(fmt::format("no event '{}' among '{}'", wanted, listed));
    column_ = chosen - events_.begin();
    summary_.measure = *chosen;
    if (wanted.empty() && events_.size() > 1) {
      context_.diagnostics.note(
          printable(fmt::format("{}: showing {}; left out: {} (choose with --event)", file_name_,
                                chosen->name, trim(listed.substr(listed.find_first_of(" \t"))))));
    }
  }

  // Costs at the end of a line may be left out. This is the hot loop: most lines are costs.
  Weight chosen_cost(std::string_view line, size_t positions) const {
    if (events_.empty()) throw lines_.error("costs come before the \"events:\" line");
    Weight cost = 0;
    size_t index = 0;
    for (const char* next = line.begin(); next != line.end();) {
      if (is_blank(*next)) {
        ++next;
        continue;
      }
      const char* const start = next;
      if (index < positions && starts_cost_line(*next)) ++next;
      uint64_t value = 0;
      for (; next != line.end() && *next >= '0' && *next <= '9'; ++next)
        value = (value * 10) + (*next - '0');
      constexpr ptrdiff_t safe_digits = 18;
      if ((next != line.end() && !is_blank(*next)) || next - start > safe_digits) {
        next = std::find_if(next, line.end(), is_blank);
        value = unusual_number({start, next}, index < positions);
      }
      if (index++ == positions + column_) cost = static_cast<Weight>(value);
    }
    if (index > positions + events_.size()) throw lines_.error("there are more costs than events");
    return cost;
  }

  Weight unusual_number(std::string_view word, bool is_position) const {
    if (word == "." && !is_position) return 0;
    const std::string_view digits =
        is_position && contains("+-", word.substr(0, 1)) ? word.substr(1) : word;
    const int base = digits.starts_with("0x") ? 16 : 10;
    if (is_position && parse_integer<uint64_t>(digits, base)) return 0;
    if (const auto number = parse_integer<Weight>(digits, base)) return *number;
    throw lines_.error(fmt::format("'{}' is not a whole number in range", word.substr(0, 40)));
  }

  void read_cost_line(std::string_view line) {
    const Weight cost = chosen_cost(line, position_count_);
    if (function_ == no_id<EntryId>) throw lines_.error("costs come before any \"fn=\" line");
    if (std::exchange(awaited_, Awaited::anything) == Awaited::anything) {
      add_weight(summary_.entries[function_].self, cost);
      add_weight(part_cost_, cost);
      return;
    }
    const EntryId callee = entry_at(callee_name_.value_or(StringId{}), callee_file_.value_or(file_),
                                    callee_module_.value_or(module_));
    if (callee != function_) builder_.add_call(function_, callee, cost);
    callee_file_.reset();
    callee_module_.reset();
  }

  void end_part() {
    const Weight stated = stated_.value_or(0) != 0 ? stated_.value_or(0) : totals_.value_or(0);
    add_weight(summary_.total, std::max(stated, part_cost_));
    stated_.reset();
    totals_.reset();
    part_cost_ = 0;
  }

  void add_inclusive_costs() {
    set_inclusive_from_calls(summary_);
    summary_.has_nested_calls |= !is_our_own_;
    if (!summary_.has_nested_calls) return;
    if (const size_t unknown = bound_mutual_recursion(summary_)) {
      context_.diagnostics.note(fmt::format(
          "{}: the file does not tell the inclusive cost of {} of the functions that call one "
          "another; they are ranked by the least that it can be",
          printable(file_name_), unknown));
    }
  }

  LineReader lines_;
  std::string file_name_;
  const ReadContext& context_;
  Summary summary_{.has_self = true};
  SummaryBuilder builder_{summary_};
  Names modules_;
  Names files_;
  Names functions_;

  bool ends_with_totals_ = false;
  bool is_our_own_ = false;
  std::string long_event_name_;
  std::vector<Measure> events_;
  size_t column_ = 0;
  size_t position_count_ = 1;
  std::optional<Weight> stated_;
  std::optional<Weight> totals_;
  Weight part_cost_ = 0;

  StringId module_{};
  StringId file_{};
  EntryId function_ = no_id<EntryId>;
  std::optional<StringId> callee_name_;
  std::optional<StringId> callee_file_;
  std::optional<StringId> callee_module_;
  Awaited awaited_ = Awaited::anything;
};

Match detect_callgrind(Input& input) {
  bool has_events = false;
  for (const std::string_view whole : head_lines(input)) {
    const std::string_view line = trim(whole);
    if (line == "# callgrind format") return Match::certain;
    has_events |= lower_case(line.substr(0, 7)) == "events:";
    if (has_events && line.starts_with("fn=")) return Match::certain;
  }
  return has_events ? Match::possible : Match::no;
}

ProfileOrSummary read_callgrind(Input& input, const ReadContext& context) {
  return CallgrindReader(input, context).read();
}

}  // namespace

extern const Format callgrind_format{"callgrind", detect_callgrind, read_callgrind};

}  // namespace proflens
