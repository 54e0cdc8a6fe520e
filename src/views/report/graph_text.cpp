#include "views/report/graph_text.h"

#include <fmt/format.h>

#include "base/option.h"
#include "base/text.h"

namespace proflens {
namespace {

constexpr size_t graph_margin = 12;
constexpr std::string_view open_bar = "|          ";
constexpr std::string_view closed_bar = "           ";

// With --branch-history: averages over all the branches to and from an address.
std::string branch_note(const BranchTotals& totals) {
  std::string note;
  if (totals.mispredicted > 0) {
    note += fmt::format(" predicted:{:.1f}%",
                        percent_of(totals.arrivals - totals.mispredicted, totals.arrivals));
  }
  if (totals.aborts > 0)
    note += fmt::format(" abort:{:.1f}%", percent_of(totals.aborts, totals.arrivals));
  if (totals.departures > 0 && totals.cycles >= totals.departures)
    note += fmt::format(" cycles:{}", totals.cycles / totals.departures);
  if (totals.loops > 0) note += fmt::format(" iter:{}", totals.iterations / totals.loops);
  if (totals.loop_cycles > 0)
    note += fmt::format(" avg_cycles:{}", totals.loop_cycles / totals.iterations);
  return note.empty() ? "" : " (" + note.substr(1) + ')';
}

class GraphPrinter {
 public:
  GraphPrinter(const ReportInput& input, const ReportStyle& style, const CallGraph& graph)
      : input_(input), options_(input.options.graph), style_(style), graph_(graph) {}

  std::string tree(Weight entry_weight, Weight total) {
    std::string indent(graph_margin, ' ');
    const GraphNode* top = graph_.data();
    if (top->child_count == 1 && top->children()[0].total.period == entry_weight) {
      top = top->children().data();
      print_single_root(*top, indent);
    }
    if (!is_too_deep()) print_branches(*top, is_fractal() ? entry_weight : total, indent);
    if (!text_.empty()) text_ += '\n';
    return std::move(text_);
  }

  std::string chains(std::span<const uint32_t> ends, Weight total) {
    const bool folded = options_.mode == GraphMode::folded;
    const std::string between = folded ? style_.separator.value_or(";") : "\n                ";
    for (const uint32_t end : ends.first(limited(ends.size()))) {
      if (!folded) text_ += closed_bar;
      print_value(folded ? graph_[end].own : graph_[end].total, total);
      std::vector<uint32_t> path;
      for (uint32_t node = end; node != 0; node = graph_[node].parent) path.push_back(node);
      std::string_view before = folded ? std::string_view(" ") : between;
      for (depth_ = 0; !path.empty(); path.pop_back()) {
        const Callchain frames = graph_[path.back()].frames;
        for (size_t at = 0; at < frames.size() && !is_too_deep(); ++at) {
          text_ += std::exchange(before, between);
          print_name(frames[at]);
        }
      }
      text_ += folded ? "\n" : "\n\n";
    }
    return std::move(text_);
  }

 private:
  // A node whose children are being printed.
  struct Level {
    const GraphNode* node;
    Weight base;
    size_t depth;  // at the node's end
    uint32_t printed = 0;
    GraphAmount shown;
  };

  bool is_fractal() const { return options_.mode == GraphMode::fractal; }
  // Once the mark that stands for the rest of a path has been printed.
  bool is_too_deep() const { return depth_ > options_.print_depth; }
  size_t limited(size_t count) const {
    return options_.print_limit == 0 ? count : std::min<size_t>(count, options_.print_limit);
  }

  void print_single_root(const GraphNode& root, std::string& indent) {
    const size_t first = style_.graphs_skip_own_symbol ? 1 : 0;
    for (size_t at = first; at < first + limited(root.frames.size() - first) && !is_too_deep();
         ++at) {
      if (at == first) {
        text_.append(indent).append("|\n").append(indent).append("---");
        indent += "   ";
      } else {
        text_ += indent;
      }
      print_name(root.frames[at]);
      text_ += '\n';
    }
  }

  // Iterates, since a graph can be deeper than the machine's stack allows recursion to be.
  void print_branches(const GraphNode& top, Weight base, std::string& indent) {
    for (std::vector<Level> levels{{&top, base, depth_}}; !levels.empty();) {
      Level& level = levels.back();
      if (level.printed == limited(level.node->child_count)) {
        if (is_fractal()) print_remainder(level, indent);
        levels.pop_back();
        if (!levels.empty()) indent.resize(indent.size() - open_bar.size());
        continue;
      }
      const GraphNode& child = level.node->children()[level.printed++];
      level.shown.add(child.total);
      const bool is_last = level.printed == level.node->child_count &&
                           (!is_fractal() || level.shown.period == level.base);
      text_.append(indent).append(open_bar).append("\n");
      print_branch_start(indent, is_last, child.total, level.base);
      indent += is_last ? closed_bar : open_bar;
      depth_ = level.depth;
      for (size_t at = 0; at < child.frames.size() && !is_too_deep(); ++at) {
        if (at > 0) text_ += indent;
        print_name(child.frames[at]);
        text_ += '\n';
      }
      if (is_too_deep()) {
        indent.resize(indent.size() - open_bar.size());
      } else {
        levels.push_back(
            {&child, is_fractal() ? child.total.period - child.own.period : base, depth_});
      }
    }
  }

  void print_remainder(const Level& level, const std::string& indent) {
    const GraphAmount rest{
        level.base - level.shown.period,
        level.node->total.samples - level.node->own.samples - level.shown.samples};
    if (rest.period == 0 || rest.period == level.base) return;
    if (options_.value == GraphValue::count && rest.samples <= 0) return;
    print_branch_start(indent, true, rest, level.base);
    text_ += "[...]\n";
  }

  void print_branch_start(const std::string& indent, bool is_last, GraphAmount amount,
                          Weight base) {
    text_.append(indent).append(is_last ? " --" : "|--");
    print_value(amount, base);
    text_ += "--";
  }

  void print_value(GraphAmount amount, Weight base) {
    if (options_.value == GraphValue::percent) {
      const double percent = percent_of(amount.period, base);
      append_coloured(text_, fmt::format("{:.2f}%", percent), percent, style_.colour);
    } else {
      text_ +=
          std::to_string(options_.value == GraphValue::period ? amount.period : amount.samples);
    }
  }

  void print_name(FrameId id) {
    constexpr size_t longest_name = 1023;
    const ReportFrame& frame = input_.chains.frames()[id];
    if (!frame.inlined || depth_ == options_.print_depth) ++depth_;
    if (is_too_deep()) {
      text_ += fmt::format("[deeper frames: see {}]", Option::max_stack);
      return;
    }
    if (!frame.resolved()) {
      text_ += frame.address == 0 ? "0" : fmt::format("{:#x}", frame.address);
      return;
    }
    const size_t start = text_.size();
    append_printable(text_, input_.profile.name_of(frame.function));
    if (const std::string_view position = input_.keys.graph_position(id); !position.empty()) {
      text_.append(" ").append(printable(position));
    }
    if (frame.inlined) text_ += " (inlined)";
    const auto& branch_totals = input_.profile.details.branch_totals;
    if (!frame.inlined && index_of(frame.location) < branch_totals.size())
      text_ += branch_note(branch_totals[frame.location]);
    text_.resize(std::min(text_.size(), start + longest_name));
  }

  const ReportInput& input_;
  const GraphOptions& options_;
  const ReportStyle& style_;
  const CallGraph& graph_;
  std::string text_;
  size_t depth_ = 0;  // frames printed on the present path
};

}  // namespace

std::string call_graph_text(const ReportInput& input, const ReportStyle& style,
                            const CallGraphs& graphs, size_t line, Weight entry_weight,
                            Weight total) {
  const CallGraph graph = graphs.graph(line);
  GraphPrinter printer(input, style, graph);
  const GraphMode mode = input.options.graph.mode;
  return mode == GraphMode::flat || mode == GraphMode::folded
             ? printer.chains(graphs.heaviest_ends(graph), total)
             : printer.tree(entry_weight, total);
}

}  // namespace proflens
