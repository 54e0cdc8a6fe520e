#include "tui/function_pane.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/hash.h"
#include "model/function_label.h"

namespace proflens {
namespace {

constexpr int percent_columns = 9;

ScreenSpan percent_span(Weight weight, Weight total) {
  const double percent = percent_of(weight, total);
  return {fmt::format("{:8.2f}%", percent), style_of_percent(percent)};
}

}  // namespace

void FunctionPane::list(const FunctionChoice& choice) {
  const FunctionKeyId kept = lines_.empty() || place_.cursor == 0 ? root_function : *chosen();
  choice_ = choice;
  std::vector<FunctionKeyId> listed;
  const auto order = [&](FunctionKeyId id) {
    const auto [self, inclusive] = by_function_[id];
    return std::tuple(choice.children ? -inclusive : 0, -self, id);
  };
  for (const FunctionKeyId id : by_function_.ids()) {
    const FunctionKey& function_key = weights_.paths().function_keys[id];
    const bool has_weight =
        by_function_[id].self > 0 || (choice.children && by_function_[id].inclusive > 0);
    if (id != root_function && has_weight &&
        (!choice.module || function_key.module == *choice.module) &&
        choice.filter.found_in(function_key.name)) {
      listed.push_back(id);
    }
  }
  std::ranges::sort(listed, {}, order);
  lines_.clear();
  place_ = {};
  for (const FunctionKeyId id : listed) {
    if (id == kept) place_.cursor = lines_.size();
    lines_.push_back({{id}});
  }
}

std::optional<FunctionKeyId> FunctionPane::chosen() const {
  if (lines_.empty()) return std::nullopt;
  return lines_[place_.cursor].branch.function_key;
}

void FunctionPane::open() {
  Line& line = lines_[place_.cursor];
  const FunctionKeyId function_key = line.branch.function_key;
  std::vector<PathBranch> branches;
  if (line.level > 0) {
    branches = explorer_.expand(line.branch, choice_.direction);
  } else if (weights_.paths().is_listing) {
    branches = explorer_.listed_neighbours(function_key, choice_.direction);
  } else if (!choice_.children && choice_.direction == CallDirection::callers) {
    branches = explorer_.expand(explorer_.stacks_ending_in(function_key), choice_.direction);
  } else {
    branches = explorer_.expand(explorer_.stacks_with(function_key), choice_.direction);
  }
  line.barren = branches.empty();
  line.open = !line.barren;
  const uint32_t indent = line.indent + (line.level == 0 || branches.size() > 1 ? 1 : 0);
  std::vector<Line> below;
  below.reserve(branches.size());
  for (PathBranch& branch : branches) below.push_back({std::move(branch), line.level + 1, indent});
  lines_.insert(lines_.begin() + static_cast<ptrdiff_t>(place_.cursor) + 1,
                std::move_iterator(below.begin()), std::move_iterator(below.end()));
}

void FunctionPane::close() {
  const auto line = lines_.begin() + static_cast<ptrdiff_t>(place_.cursor);
  line->open = false;
  const auto is_outside = [&](const Line& other) { return other.level <= line->level; };
  lines_.erase(line + 1, std::find_if(line + 1, lines_.end(), is_outside));
}

size_t FunctionPane::parent_of(size_t line) const {
  const uint32_t level = lines_[line].level;
  while (level > 0 && lines_[line].level >= level) --line;
  return line;
}

// The names from a line up to the listed function that it is under.
std::string FunctionPane::trail_of(size_t line) const {
  std::string trail;
  for (;; line = parent_of(line)) {
    const FunctionKey& key = weights_.paths().function_keys[lines_[line].branch.function_key];
    trail += key.name + '\0' + key.module + '\0';
    if (lines_[line].level == 0) return trail;
  }
}

void FunctionPane::take_place_of(const FunctionPane& other) {
  if (other.lines_.empty()) return;
  HashSet<std::string> open_trails;
  for (size_t line = 0; line < other.lines_.size(); ++line) {
    if (other.lines_[line].open) open_trails.insert(other.trail_of(line));
  }
  const std::string cursor_trail = other.trail_of(other.place_.cursor);
  ListPlace place = other.place_;
  for (place_.cursor = 0; place_.cursor < lines_.size(); ++place_.cursor) {
    const std::string trail = trail_of(place_.cursor);
    if (open_trails.contains(trail)) open();
    // At the very top it stays there, so that the heaviest functions remain in sight.
    if (trail == cursor_trail && other.place_.cursor > 0) place.cursor = place_.cursor;
  }
  place_ = place;
}

void FunctionPane::press(Key key, int rows) {
  if (lines_.empty()) return;
  const bool is_open = lines_[place_.cursor].open;
  const bool toggles = key == Key::enter || key == '+';
  if (is_open && (toggles || key == Key::left || key == '-')) {
    close();
  } else if (toggles) {
    open();
  } else if (key == Key::right) {
    if (!is_open) open();
    if (lines_[place_.cursor].open) ++place_.cursor;
  } else if (key == Key::left) {
    place_.cursor = parent_of(place_.cursor);
  } else {
    place_.move(key, lines_.size(), rows - 1);
  }
}

ScreenLine FunctionPane::render_line(const Line& line, int columns, int module_width) const {
  const PathProfile& paths = weights_.paths();
  const FunctionKeyId id = line.branch.function_key;
  const FunctionKey& function_key = paths.function_keys[id];
  std::string mark = line.open ? "-" : "+";
  const bool is_listed_end =
      paths.is_listing && (line.level > 0 || weights_.series().listed_calls.empty());
  if (line.barren || !paths.has_callers || is_listed_end) mark = " ";
  // Below deep calls, a name runs off the screen rather than vanish.
  const auto name_after = [&](ptrdiff_t taken) -> ScreenSpan {
    constexpr ptrdiff_t least_room = 12;
    return {"  " + name_within(function_key.name, std::max(least_room, columns - taken - 3))};
  };
  if (line.level > 0) {
    return {{std::string(2 * line.indent, ' ') + mark},
            percent_span(line.branch.weight, weights_.total()),
            name_after((2 * ptrdiff_t{line.indent}) + percent_columns),
            {"  " + function_key.module, CellStyle::faint}};
  }
  ScreenLine spans{{mark}};
  if (choice_.children) spans.push_back(percent_span(by_function_[id].inclusive, weights_.total()));
  if (paths.has_self) spans.push_back(percent_span(by_function_[id].self, weights_.total()));
  const ptrdiff_t taken = ((std::ssize(spans) - 1) * percent_columns) + module_width;
  if (module_width > 0)
    spans.push_back({"  " + function_key.module, CellStyle::faint, module_width});
  spans.push_back(name_after(taken));
  return spans;
}

std::vector<ScreenLine> FunctionPane::render(ScreenSize size) const {
  size_t longest = 0;
  for (const FunctionKey& function_key : weights_.paths().function_keys) {
    longest = std::max(longest, function_key.module.size());
  }
  const int module_width =
      longest == 0 ? 0
                   : std::min(size.columns / 4, static_cast<int>(std::max<size_t>(longest, 6)) + 2);
  ScreenLine heading{{" "}};
  if (choice_.children) heading.push_back({fmt::format("{:>{}}", "Children", percent_columns)});
  if (weights_.paths().has_self)
    heading.push_back({fmt::format("{:>{}}", "Self", percent_columns)});
  if (module_width > 0) heading.push_back({"  Module", CellStyle::plain, module_width});
  heading.push_back({"  Function"});

  std::vector<ScreenLine> screen{heading};
  if (lines_.empty()) screen.push_back({{"  No function matches."}});
  if (const std::string& problem = choice_.filter.problem(); lines_.empty() && !problem.empty()) {
    screen.push_back({{"  The filter is no regular expression: " + problem}});
  }
  for (size_t at = place_.top; at < lines_.size() && std::ssize(screen) < size.rows; ++at) {
    screen.push_back(render_line(lines_[at], size.columns, module_width));
    if (at == place_.cursor) highlight(screen.back(), size.columns);
  }
  return screen;
}

}  // namespace proflens
