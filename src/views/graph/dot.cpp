#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/short_name.h"
#include "views/graph/call_graph.h"

namespace proflens {
namespace {

// For a string in quotes, in which Graphviz acts on backslashes and on HTML's entities.
std::string dot_text(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (character == '"' || character == '\\') escaped += '\\';
    escaped += character;
    if (character == '&') escaped += "amp;";
  }
  return escaped;
}

// Graphviz refuses a string of more than 16 KB.
std::string dot_name(std::string_view name, size_t most_bytes) {
  const std::string cut =
      name.size() > most_bytes ? as_utf8(name.substr(0, most_bytes)) + "..." : std::string(name);
  return dot_text(printable(cut));
}

// A narrow box: a line for the function's scope, and one for each word.
std::string box_name(std::string_view label) {
  constexpr size_t most_bytes = 200;
  constexpr size_t wide = 24;
  std::string name =
      dot_name(contains(label, "::") ? short_name(label) : std::string(label), most_bytes);
  if (name.size() <= wide) return name;
  size_t cut = name.rfind(' ');
  if (cut == std::string::npos) cut = name.rfind("::");
  if (cut == std::string::npos) cut = name.rfind('.');
  return cut == std::string::npos || cut == 0 ? name : name.insert(cut, "\\n");
}

double graph_share(Weight part, Weight whole) {
  return std::clamp(percent_of(part, whole) / 100, -1.0, 1.0);
}

// Grey for little, then ever more red; green for negative weights.
std::string graph_colour(double share, bool is_fill) {
  const double strength = std::sqrt(std::abs(share));
  const double hue = share < 0 ? 0.33 : 0.1 * (1 - strength);
  return fmt::format("{:.3f} {:.3f} {}", hue, strength * (is_fill ? 0.25 : 1),
                     is_fill ? 0.95 : 0.65);
}

void write_legend(Output& out, const TopView& view, const TopHeading& heading,
                  const WeightFormat& text_of) {
  constexpr size_t most_lines = 24;
  constexpr size_t most_bytes = 120;
  Output lines;
  write_top_heading(lines, view, heading, text_of);
  if (view.light_calls > 0) {
    lines.print("Dropped {} edge{} (freq <= {})\n", view.light_calls,
                view.light_calls > 1 ? "s" : "", text_of(view.light_call_limit));
  }
  const std::vector<std::string_view> all = split(trim(lines.text()), '\n');
  std::string label;
  for (const std::string_view line : std::span(all).last(std::min(all.size(), most_lines))) {
    label += dot_name(line, most_bytes) + "\\l";
  }
  out.print(
      "subgraph cluster_legend {{ legend [shape=box fontsize=16 label=\"{}\" tooltip=\" \"] }}\n",
      label);
}

}  // namespace

void write_dot(Output& out, const TopView& view, const TopHeading& heading) {
  constexpr size_t tooltip_bytes = 500;
  const WeightFormat text_of = top_weight_format(view);
  const auto amount = [&](Weight weight) {
    return fmt::format("{} ({})", text_of(weight), trim(format_share(weight, view.total)));
  };
  out.write(
      "digraph profile {\nnode [style=filled fillcolor=\"#f8f8f8\" fontname=\"sans-serif\"]\n");
  out.write("edge [fontname=\"sans-serif\"]\n");
  write_legend(out, view, heading, text_of);
  Weight largest = 0;
  for (const TopRow& row : view.rows) largest = std::max(largest, std::abs(row.flat));
  for (size_t at = 0; at < view.rows.size(); ++at) {
    const TopRow& row = view.rows[at];
    std::string figures;
    if (view.has_flat) figures = "\\n" + (row.flat == 0 ? "0" : amount(row.flat));
    if (row.has_cum && (row.cum != row.flat || !view.has_flat))
      figures += "\\nof " + amount(row.cum);
    const double share = graph_share(row.cum, view.total);
    out.print(
        "N{} [label=\"{}{}\" fontsize={:.0f} shape=box tooltip=\"{} ({})\" color=\"{}\" "
        "fillcolor=\"{}\"]\n",
        at + 1, box_name(row.label), figures,
        8 + std::ceil(16 * std::sqrt(std::abs(graph_share(row.flat, largest)))),
        dot_name(row.label, tooltip_bytes), text_of(row.cum), graph_colour(share, false),
        graph_colour(share, true));
  }
  for (size_t at = 0; at < view.rows.size(); ++at) {
    for (const TopCall& call : view.rows[at].callees) {
      const double share = graph_share(call.weight, view.total);
      out.print(
          "N{} -> N{} [label=\" {}{}\" weight={:.0f} penwidth={:.1f} color=\"{}\" tooltip=\"{} {} "
          "{} ({})\"{}]\n",
          at + 1, call.row + 1, text_of(call.weight), call.inlined ? "\\n (inline)" : "",
          1 + (100 * std::abs(share)), 1 + (5 * std::abs(share)), graph_colour(share, false),
          dot_name(view.rows[at].label, tooltip_bytes), call.is_indirect ? "..." : "->",
          dot_name(view.rows[call.row].label, tooltip_bytes), text_of(call.weight),
          call.is_indirect ? " style=dotted" : "");
    }
  }
  out.write("}\n");
}

}  // namespace proflens
