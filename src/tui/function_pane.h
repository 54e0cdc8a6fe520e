#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/call_tree/path_explorer.h"
#include "query/pattern.h"
#include "tui/screen.h"

namespace proflens {

struct FunctionChoice {
  bool children = true;  // else by self weight
  CallDirection direction = CallDirection::callees;
  SearchPattern filter;
  std::optional<std::string> module;
};

// The list of functions, each of which opens into a tree of its callers or callees.
class FunctionPane {
 public:
  FunctionPane(const PathWeights& weights, PathExplorer& explorer)
      : weights_(weights), explorer_(explorer) {}

  // After the weights have changed; then list() again.
  void reweigh(unsigned jobs) { by_function_ = weights_.by_function(jobs); }
  // Closes all trees. The cursor stays on its function, if that is still listed.
  void list(const FunctionChoice& choice);
  void press(Key key, int rows);
  // After list(): opens the trees that are open in a pane of another profile, and takes its cursor.
  void take_place_of(const FunctionPane& other);
  // Scrolls to the cursor.
  void fit(ScreenSize size) { place_.bring_into_sight(lines_.size(), size.rows - 1); }
  std::vector<ScreenLine> render(ScreenSize size) const;
  std::optional<FunctionKeyId> chosen() const;

 private:
  struct Line {
    PathBranch branch;  // without members for a listed function
    uint32_t level = 0;
    uint32_t indent = 0;  // grows only where the tree forks, so that deep chains stay in sight
    bool open = false;
    bool barren = false;  // known to have nothing to open
  };
  void open();
  void close();
  size_t parent_of(size_t line) const;
  std::string trail_of(size_t line) const;
  ScreenLine render_line(const Line& line, int columns, int module_width) const;

  const PathWeights& weights_;
  PathExplorer& explorer_;
  IdVector<FunctionKeyId, FunctionWeight> by_function_;
  FunctionChoice choice_;
  std::vector<Line> lines_;
  ListPlace place_;
};

}  // namespace proflens
