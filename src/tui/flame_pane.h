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
  // Functions that the choice leaves out are drawn without colour.
  std::vector<ScreenLine> render(ScreenSize size, const FunctionChoice& choice);
  std::optional<FunctionKeyId> chosen() const;

 private:
  void lay_out(ScreenSize size);
  void zoom_in();
  size_t neighbour(int step, uint32_t depth) const;
  ScreenLine render_row(uint32_t depth, const FunctionChoice& choice) const;

  const PathWeights& weights_;
  PathExplorer& explorer_;
  CallDirection direction_ = CallDirection::callees;
  std::vector<PathBranch> zooms_;  // the last is drawn; empty until the first drawing
  std::vector<FlameBox> boxes_;    // empty when they must be laid out again
  FlameShape shape_;
  int columns_ = 0;
  size_t cursor_ = 0;
  uint32_t top_depth_ = 0;
};

}  // namespace proflens
