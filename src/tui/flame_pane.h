#pragma once

#include <optional>
#include <vector>

#include "query/call_tree/path_explorer.h"
#include "tui/function_pane.h"
#include "tui/screen.h"

namespace proflens {

// A flame graph in character cells, root at the top.
class FlamePane {
 public:
  FlamePane(const PathWeights& weights, PathExplorer& explorer)
      : weights_(weights), explorer_(explorer) {}

  // Back to the whole graph, after the weights or the direction have changed.
  void reset(CallDirection direction);
  // False if it was not zoomed in.
  bool zoom_out();
  void press(Key key);
  // After reset(): zooms in as a pane of another profile has, and takes its cursor.
  void take_place_of(const FlamePane& other, ScreenSize size);
  // Lays the boxes out, as render() needs.
  void fit(ScreenSize size);
  // Functions that the choice leaves out are drawn without colour.
  std::vector<ScreenLine> render(ScreenSize size, const FunctionChoice& choice) const;
  std::optional<FunctionKeyId> chosen() const;

 private:
  using Trail = std::vector<FunctionKeyId>;  // from below the top box down to another

  Trail trail_to_cursor() const;
  bool move_along(const Trail& trail, const PathProfile& of);
  void zoom_in();
  size_t neighbour(int step, uint32_t depth) const;
  ScreenLine render_row(uint32_t depth, const FunctionChoice& choice) const;

  const PathWeights& weights_;
  PathExplorer& explorer_;
  CallDirection direction_ = CallDirection::callees;
  std::vector<PathBranch> zooms_;   // the last is drawn; empty until the first drawing
  std::vector<Trail> zoom_trails_;  // to each of those but the first
  std::vector<FlameBox> boxes_;     // empty when they must be laid out again
  FlameShape shape_;
  int columns_ = 0;
  size_t cursor_ = 0;
  uint32_t top_depth_ = 0;
};

}  // namespace proflens
