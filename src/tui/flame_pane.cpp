#include "tui/flame_pane.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/function_label.h"
#include "render/weight_text.h"
#include "views/flame/flame_colors.h"

namespace proflens {

void FlamePane::reset(CallDirection direction) {
  direction_ = direction;
  zooms_.clear();
  zoom_trails_.clear();
  boxes_.clear();
}

bool FlamePane::zoom_out() {
  if (zooms_.size() < 2) return false;
  zooms_.pop_back();
  zoom_trails_.pop_back();
  boxes_.clear();
  return true;
}

std::optional<FunctionKeyId> FlamePane::chosen() const {
  if (boxes_.empty() || boxes_[cursor_].function_key == root_function) return std::nullopt;
  return boxes_[cursor_].function_key;
}

// The nearest box of that depth before or after the cursor, or the cursor if there is none.
size_t FlamePane::neighbour(int step, uint32_t depth) const {
  for (size_t at = cursor_ + step; at < boxes_.size(); at += step) {
    if (boxes_[at].depth == depth) return at;
  }
  return cursor_;
}

FlamePane::Trail FlamePane::trail_to_cursor() const {
  Trail trail;
  for (size_t at = 1; at <= cursor_ && at < boxes_.size(); ++at) {
    trail.resize(boxes_[at].depth);
    trail.back() = boxes_[at].function_key;
  }
  return trail;
}

void FlamePane::zoom_in() {
  Trail trail = trail_to_cursor();
  if (trail.empty()) return;
  PathBranch branch = zooms_.back();
  for (const FunctionKeyId step : trail) {
    auto children = explorer_.expand(branch, direction_, boxes_[cursor_].weight);
    branch = std::move(*std::ranges::find(children, step, &PathBranch::function_key));
  }
  zooms_.push_back(std::move(branch));
  zoom_trails_.push_back(std::move(trail));
  boxes_.clear();
}

// Moves the cursor from the top box along a trail in another profile, as far as it is here too.
bool FlamePane::move_along(const Trail& trail, const PathProfile& of) {
  cursor_ = 0;
  for (const FunctionKeyId step : trail) {
    const uint32_t depth = boxes_[cursor_].depth + 1;
    const auto is_that_or_outside = [&](const FlameBox& box) {
      const FunctionKey& here = weights_.paths().function_keys[box.function_key];
      return box.depth < depth || (box.depth == depth && here.name == of.function_keys[step].name &&
                                   here.module == of.function_keys[step].module);
    };
    const auto found = std::find_if(boxes_.begin() + static_cast<ptrdiff_t>(cursor_) + 1,
                                    boxes_.end(), is_that_or_outside);
    if (found == boxes_.end() || found->depth < depth) return false;
    cursor_ = found - boxes_.begin();
  }
  return true;
}

void FlamePane::take_place_of(const FlamePane& other, ScreenSize size) {
  const auto reach = [&](const Trail& trail) {
    fit({size.rows + static_cast<int>(trail.size()), size.columns});
    return move_along(trail, other.weights_.paths());
  };
  for (const Trail& trail : other.zoom_trails_) {
    if (!reach(trail)) return;
    zoom_in();
  }
  reach(other.trail_to_cursor());
  top_depth_ = other.top_depth_;
}

void FlamePane::press(Key key) {
  if (boxes_.empty()) return;
  const uint32_t depth = boxes_[cursor_].depth;
  const bool has_child = cursor_ + 1 < boxes_.size() && boxes_[cursor_ + 1].depth > depth;
  if ((key == Key::down || key == 'j') && has_child) ++cursor_;
  if ((key == Key::up || key == 'k') && depth > 0) cursor_ = neighbour(-1, depth - 1);
  if (key == Key::left) cursor_ = neighbour(-1, depth);
  if (key == Key::right) cursor_ = neighbour(1, depth);
  if (key == Key::home) cursor_ = 0;
  if (key == Key::enter || key == '+') zoom_in();
  if (key == Key::backspace || key == '-') zoom_out();
}

void FlamePane::fit(ScreenSize size) {
  if (zooms_.empty()) zooms_.push_back(explorer_.whole());
  const auto rows = static_cast<uint32_t>(std::max(1, size.rows - 1));
  const bool is_fresh = boxes_.empty() || columns_ != size.columns;
  if (is_fresh) cursor_ = top_depth_ = 0;
  const FlameBox cursor = is_fresh ? FlameBox{} : boxes_[cursor_];
  top_depth_ =
      std::clamp(top_depth_, cursor.depth - std::min(cursor.depth, rows - 1), cursor.depth);
  if (!is_fresh && top_depth_ + rows <= shape_.max_depth) return;

  columns_ = size.columns;
  const Weight per_column = (zooms_.back().weight - 1) / std::max(1, columns_) + 1;
  shape_ = {direction_, std::max<Weight>(1, per_column), top_depth_ + 2 * rows};
  boxes_ = lay_out_flame(explorer_, zooms_.back(), shape_);
  cursor_ = std::ranges::find_if(boxes_,
                                 [&](const FlameBox& box) {
                                   return box.depth == cursor.depth && box.offset == cursor.offset;
                                 }) -
            boxes_.begin();
}

ScreenLine FlamePane::render_row(uint32_t depth, const FunctionChoice& choice) const {
  const auto column_of = [&](Weight offset) {
    return static_cast<int>(std::lround(percent_of(offset, boxes_[0].weight) * columns_ / 100));
  };
  ScreenLine line;
  int column = 0;
  for (const FlameBox& box : boxes_) {
    if (box.depth != depth) continue;
    const int left = column_of(box.offset);
    const int right = column_of(box.offset + box.weight);
    if (right == left) continue;
    if (left > column) line.push_back({.width = left - column});
    const FunctionKey& function_key = weights_.paths().function_keys[box.function_key];
    auto style = static_cast<CellStyle>(static_cast<int>(CellStyle::program) +
                                        static_cast<int>(function_key.kind));
    if (!choice.filter.found_in(function_key.name) ||
        (choice.module && function_key.module != *choice.module)) {
      style = CellStyle::faint;
    }
    if (&box == &boxes_[cursor_]) style = CellStyle::chosen;
    line.push_back(
        {'|' + function_label(function_key.name).fitted(right - left - 1), style, right - left});
    column = right;
  }
  return line;
}

std::vector<ScreenLine> FlamePane::render(ScreenSize size, const FunctionChoice& choice) const {
  const FlameBox& box = boxes_[cursor_];
  const FunctionKey& function_key = weights_.paths().function_keys[box.function_key];
  const std::string figures =
      fmt::format(" {:.2f}%  {}  ", percent_of(box.weight, weights_.total()),
                  format_weight(box.weight, weights_.series().sample_type));
  std::vector<ScreenLine> screen{
      {{figures + name_within(function_key.name, size.columns - std::ssize(figures))},
       {"  " + function_key.module, CellStyle::faint}}};
  for (uint32_t depth = top_depth_; std::ssize(screen) < size.rows; ++depth) {
    screen.push_back(render_row(depth, choice));
  }
  return screen;
}

}  // namespace proflens
