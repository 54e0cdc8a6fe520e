// Callgrind's format, which Cachegrind, Xdebug and pprof write too. "KEY=NAME" lines set the
// current module, file and function; lines of numbers give a position and then a cost for each
// event. After "calls=", the next such line is the inclusive cost of that call.
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "base/option.h"
#include "base/text.h"
#include "io/line_reader.h"
#include "model/flat_profile.h"
#include "model/sample_type.h"
#include "read/format.h"
#include "read/input_limits.h"
#include "read/named_module.h"
#include "read/text/call_cycles.h"

namespace proflens {
namespace {

bool starts_cost_line(char c) { return (c >= '0' && c <= '9') || c == '+' || c == '-' || c == '*'; }

// pprof writes an event as "cpu(ms)", Xdebug as "Time_(10ns)", and we as "cpu (nanoseconds)".
// Also returns how many units a cost of 1 stands for.
std::pair<SampleType, Weight> sample_type_of_event(std::string_view event) {
  const std::string_view name = without_unit(event);
  if (name.size() == event.size()) return {{std::string(name), "count"}, 1};
  const size_t open = event.rfind('(');
  const std::string_view unit = event.substr(open + 1, event.size() - open - 2);
  const size_t digits = std::min(unit.find_first_not_of("0123456789"), unit.size());
  return {sample_type_with_scaled_unit(name, unit.substr(digits)),
          parse_integer<Weight>(unit.substr(0, digits)).value_or(1)};
}

class CallgrindReader {
 public:
  CallgrindReader(Input& input, const ReadContext& context)
      : lines_(input), file_name_(input.name()), context_(context) {}

  FlatProfile read() && {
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
    if (factors_.empty()) choose_event();
    if (ends_with_totals_ && !totals_) {
      throw lines_.error("the file is cut short: Callgrind ends its files with \"totals:\"");
    }
    end_part();
    add_inclusive_costs();
    return std::move(flat_profile_);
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
    } else if (key == "jfi" || key == "jfn" || key == "frfn") {
      // These matter only where they give a name its number.
      if (contains(value, " ")) name_in(key == "jfi" ? files_ : functions_, value);
    } else if (key != "jump" && key != "jcnd" && key != "bb" && key != "ln" && key != "rec") {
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
      // With --mangle-names=no, Valgrind 3.19 leaves out some names. A file's is dispensable.
      if (&names == &files_) return flat_profile_.strings.intern("");
      throw lines_.error(fmt::format("the name ({}) has not been given", *number));
    }
    if (value.size() > limits::name_bytes) throw lines_.error(name_too_long());
    if (&names == &modules_) value = base_name(value);
    const StringId id =
        flat_profile_.strings.intern(value == "???" && &names != &functions_ ? "" : value);
    if (number) names[*number] = id;
    if (&names == &modules_ && is_kernel_path(value)) kernel_modules_.insert(id);
    return id;
  }

  EntryId entry_at(StringId name, StringId file, StringId module) {
    return builder_.entry({.name = name,
                           .file = file,
                           .module = module,
                           .in_kernel = kernel_modules_.contains(module)});
  }

  void read_header(const std::string& key, std::string_view value) {
    if (key == "events") {
      begin_part(value);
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
      describe_event(value);
    } else if (key == "desc") {
      flat_profile_.has_nested_calls |= value == nested_calls_description;
    } else if (key == "version") {
      if (parse_decimal(value).value_or(0) >= 2) throw lines_.error("only version 1 is known");
    } else if (key != "cmd" && key != "pid" && key != "thread" && key != "part") {
      throw lines_.error(fmt::format("unknown key '{}:'", key.substr(0, 40)));
    }
  }

  // "NAME : DESCRIPTION", or for an inherited event "NAME = Ir + 10 * Dr : DESCRIPTION".
  void describe_event(std::string_view text) {
    const size_t colon = text.find(':');
    if (is_our_own_) long_event_name_ = trim(text.substr(colon + 1));
    text = text.substr(0, colon);
    if (const size_t equals = text.find('='); equals != std::string_view::npos) {
      formulas_[std::string(trim(text.substr(0, equals)))] = text.substr(equals + 1);
    }
  }

  // Each part of a file names its events again.
  void begin_part(std::string_view names) {
    if (!events_.empty()) end_part();
    events_.clear();
    factors_.clear();
    terms_ = 0;
    for (auto name = take_word(names); !name.empty(); name = take_word(names)) {
      events_.emplace_back(long_event_name_.empty() ? name : long_event_name_);
    }
  }

  // Waits for the first cost, since inherited events may be defined below the "events:" line.
  void choose_event() {
    std::vector<std::string> names = events_;
    for (const auto& formula : formulas_) names.push_back(formula.first);
    const std::string wanted = chosen_event_.empty() ? context_.event : chosen_event_;
    const auto chosen = std::ranges::find_if(names, [&](const std::string& name) {
      return wanted.empty() || same_sample_type_name(wanted, name);
    });
    if (chosen == names.end()) {
      throw Error::in_file(file_name_,
                           fmt::format("no event '{}' among '{}'", wanted, fmt::join(names, " ")));
    }
    chosen_event_ = *chosen;
    const auto [sample_type, units_per_cost] = sample_type_of_event(chosen_event_);
    flat_profile_.sample_type = sample_type;
    factors_.resize(events_.size());
    add_factors(chosen_event_, units_per_cost);
    if (wanted.empty() && names.size() > 1) {
      context_.diagnostics.note(printable(
          fmt::format("{}: showing {}; left out: {} (choose with {})", file_name_, sample_type.name,
                      fmt::join(names.begin() + 1, names.end(), " "), Option::event)));
    }
  }

  void add_factors(const std::string& event, Weight factor) {
    if (const auto column = std::ranges::find(events_, event); column != events_.end()) {
      add_weight(factors_[column - events_.begin()], factor);
      return;
    }
    constexpr size_t max_terms = 1000;
    const auto formula = formulas_.find(event);
    if (formula == formulas_.end() || ++terms_ > max_terms) {
      throw Error::in_file(file_name_,
                           fmt::format("the event '{}' is not a sum of the file's events", event));
    }
    static const RE2 product(R"((\d{0,18})\s*\*?\s*(\S+))");
    for (const std::string_view term : split(formula->second, '+')) {
      std::string count;
      std::string name;
      RE2::FullMatch(std::string(trim(term)), product, &count, &name);
      add_factors(name, multiply_weight(factor, parse_integer<Weight>(count).value_or(1)));
    }
  }

  // Costs at the end of a line may be left out. This is the hot loop: most lines are costs.
  Weight chosen_cost(std::string_view line, size_t positions) {
    if (events_.empty()) throw lines_.error("costs come before the \"events:\" line");
    if (factors_.empty()) choose_event();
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
      if (index++ < positions) continue;
      if (index > positions + factors_.size())
        throw lines_.error("there are more costs than events");
      add_weight(cost,
                 multiply_weight(static_cast<Weight>(value), factors_[index - positions - 1]));
    }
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
      add_weight(flat_profile_.entries[function_].self, cost);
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
    add_weight(flat_profile_.total, std::max(stated, part_cost_));
    stated_.reset();
    totals_.reset();
    part_cost_ = 0;
  }

  void add_inclusive_costs() {
    set_inclusive_from_calls(flat_profile_);
    flat_profile_.has_nested_calls |= !is_our_own_;
    if (!flat_profile_.has_nested_calls) return;
    if (const size_t unknown = bound_mutual_recursion(flat_profile_)) {
      context_.diagnostics.note(fmt::format(
          "{}: the file does not tell the inclusive cost of {} of the functions that call one "
          "another; they are ranked by the least that it can be",
          printable(file_name_), unknown));
    }
  }

  LineReader lines_;
  std::string file_name_;
  const ReadContext& context_;
  FlatProfile flat_profile_{.has_self = true};
  FlatProfileBuilder builder_{flat_profile_};
  Names modules_;
  HashSet<StringId> kernel_modules_;
  Names files_;
  Names functions_;

  bool ends_with_totals_ = false;
  bool is_our_own_ = false;
  std::string long_event_name_;
  std::vector<std::string> events_;              // of the columns, as the file spells them
  std::map<std::string, std::string> formulas_;  // of inherited events, by name
  std::string chosen_event_;
  std::vector<Weight> factors_;  // a cost is the sum of each column times its factor
  size_t terms_ = 0;             // bounds formulas that refer to themselves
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

AnyProfile read_callgrind(Input& input, const ReadContext& context) {
  return CallgrindReader(input, context).read();
}

}  // namespace

extern const Format callgrind_format{"callgrind", detect_callgrind, read_callgrind};

}  // namespace proflens
