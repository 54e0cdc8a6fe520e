#include "views/flame/flame_svg.h"

#include <algorithm>

#include "base/text.h"
#include "exec/parallel.h"
#include "model/function_label.h"
#include "render/markup.h"
#include "render/weight_text.h"
#include "views/flame/flame_payload.h"

namespace proflens {

extern const std::string_view flame_svg_script;

namespace {

constexpr int svg_width = 1200;
constexpr int svg_row = 17;
constexpr int svg_line = 17;
constexpr size_t svg_line_letters = 130;  // fit a window of 1024 pixels
constexpr int svg_footer = 10;
constexpr double svg_letter = 7.25;  // of a 12-pixel monospace font
constexpr double svg_frames_width = svg_width * 0.98;

constexpr std::string_view flame_svg_style = R"(
text { font: 12px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; fill: #1b1f24 }
.paper { fill: #fff }
.note { opacity: 0.8 }
#title { font-size: 15px; font-weight: bold }
#reset, #search { fill: #2f6fb7; cursor: pointer }
#frames g { cursor: pointer }
#frames g:hover rect { stroke: #1b1f24; stroke-width: 1; paint-order: normal }
#frames rect { stroke: #fff; stroke-width: 0.6; paint-order: stroke }
#frames text { fill: #111; transform: translate(3px, 12px) }
.above rect, .faded rect { fill-opacity: 0.3 }
#frames:not(.compared) .found rect { fill: #f566e8 }
#frames.compared .found rect { stroke: #d020c0; stroke-width: 2; paint-order: normal }
#frames .current rect, #frames.compared .current rect { stroke: #1b1f24; stroke-width: 2; paint-order: normal }
.hidden { display: none }
@media (prefers-color-scheme: dark) {
  text, #frames .above text, #frames .faded text { fill: #e6e9ed }
  :root { background: #16191d }
  .paper { fill: #16191d }
  #frames rect { stroke: #16191d }
  #frames .current rect, #frames.compared .current rect { stroke: #fff }
  #reset, #search { fill: #77aadd }
})";

std::string svg_amount(Weight weight, const PathSeries& series, std::string_view whole) {
  return fmt::format("{} ({:.2f}% of {})", format_weight(weight, series.sample_type),
                     percent_of(weight, series.total), whole);
}

class FlameBoxWriter {
 public:
  FlameBoxWriter(Output& out, const PathProfile& paths, const FlamePicture& picture)
      : out_(out), paths_(paths), picture_(picture), texts_(paths.function_keys.size()) {
    if (is_comparison()) before_ = PathWeights(paths, 1).by_function();
  }

  void write(const FlameBox& box, size_t y) {
    const Texts& texts = texts_of(box.function_key);
    const FunctionKey& function_key = paths_.function_keys[box.function_key];
    const std::string title =
        texts.title + (is_comparison() ? change_text(box)
                                       : svg_amount(box.weight, paths_.series[0], "the total"));
    const std::string& color =
        is_comparison()
            ? change_colors_[change_color_index(static_cast<double>(box.weight), before_of(box))]
            : picture_.coloring.color(box.function_key, shade_of(function_key.name));
    out_.print(R"(<g data-box="{} {} {}" data-key="{}">)", box.depth, box.offset, box.weight,
               index_of(box.function_key));
    write_parts(box, y, title, color, texts.label);
  }

  // One box for all its children that are too narrow, which would otherwise pass for self weight.
  void write_narrow_children(const FlameBox& parent, size_t y) {
    const FlameBox box{
        .depth = parent.depth + 1, .offset = parent.offset + parent.wide, .weight = parent.narrow};
    out_.print(R"(<g class="rest" data-box="{} {} {}">)", box.depth, box.offset, box.weight);
    const FunctionLabel label{.own = "[narrower boxes]"};
    write_parts(box, y, label.own + '\n' + svg_amount(box.weight, paths_.series[0], "the total"),
                "#b8bec6", label);
  }

 private:
  struct Texts {
    std::string title;
    FunctionLabel label;
  };

  bool is_comparison() const { return paths_.comparison != PathComparison::none; }
  double before_of(const FlameBox& box) const {
    return static_cast<double>(box.base) * base_factor(paths_);
  }

  std::string change_text(const FlameBox& box) const {
    std::string text = fmt::format("after: {}\nbefore: {}\n",
                                   svg_amount(box.weight, paths_.series[0], "its total"),
                                   svg_amount(box.base, paths_.series[1], "its total"));
    if (box.base == 0)
      return text + (before_[box.function_key].inclusive > 0 ? "new on this path" : "new");
    const double growth = (static_cast<double>(box.weight) / before_of(box)) - 1;
    const bool by_share = paths_.comparison == PathComparison::by_share;
    return text +
           fmt::format("{:+.2f}% of its {} before", 100 * growth, by_share ? "share" : "weight");
  }

  void write_parts(const FlameBox& box, size_t y, std::string_view title, std::string_view color,
                   const FunctionLabel& label) {
    const Weight whole = picture_.boxes[0].weight;
    const double x = percent_of(box.offset, whole);
    const double width = percent_of(box.weight, whole);
    const auto room =
        static_cast<size_t>(std::max(0.0, (width / 100 * svg_frames_width) - 6) / svg_letter);
    out_.print(
        R"(<title>{}</title><rect x="{:.4f}%" y="{}" width="{:.4f}%" height="{}" fill="{}"/>)",
        title, x, y, width, svg_row - 1, color);
    out_.print("<text x=\"{:.4f}%\" y=\"{}\">{}</text></g>\n", x, y,
               room == 0 ? "" : markup_text(label.fitted(room)));
  }

  const Texts& texts_of(FunctionKeyId id) {
    Texts& texts = texts_[id];
    if (!texts.title.empty()) return texts;
    const FunctionKey& function_key = paths_.function_keys[id];
    texts.label = function_label(printable(function_key.name));
    texts.title = markup_text(function_key.name) + '\n';
    const std::string& home =
        is_comparison() && !function_key.file.empty() ? function_key.file : function_key.module;
    if (!home.empty()) texts.title += markup_text(home) + '\n';
    return texts;
  }

  Output& out_;
  const PathProfile& paths_;
  const FlamePicture& picture_;
  const std::vector<std::string> change_colors_ = change_colors();
  IdVector<FunctionKeyId, Texts> texts_;
  IdVector<FunctionKeyId, FunctionWeight> before_;
};

std::vector<std::string> wrapped_notes(const std::vector<std::string>& notes) {
  std::vector<std::string> lines;
  for (const std::string& note : notes) {
    lines.emplace_back();
    for (const std::string_view word : split(note, ' ')) {
      if (!lines.back().empty() && lines.back().size() + word.size() > svg_line_letters)
        lines.emplace_back();
      lines.back().append(lines.back().empty() ? "" : " ").append(word);
    }
  }
  return lines;
}

void write_svg_legend(Output& out, const PathProfile& paths, const Coloring& coloring, size_t y) {
  std::vector<std::pair<std::string, std::string>> keys;
  if (paths.comparison == PathComparison::none) {
    for (const Palette& palette : coloring.palettes) {
      if (palette.listed) keys.emplace_back(palette.shades[0], palette.name);
    }
  } else {
    const std::vector<std::string> colors = change_colors();
    keys = {{colors.front(), "halved or less"},
            {colors[colors.size() / 2], "unchanged"},
            {colors.back(), "doubled or more"}};
  }
  out.print(R"(<text x="1%" y="{}">)", y);
  for (const auto& [color, name] : keys) {
    out.print(R"(<tspan fill="{}" font-size="16">&#9632;</tspan> {}&#160; )", color,
              markup_text(name));
  }
  out.write("</text>\n");
}

}  // namespace

void write_flame_svg(Output& out, const PathProfile& paths, const FlamePicture& picture,
                     unsigned jobs) {
  const auto shows_narrow = [&](const FlameBox& box) { return box.narrow >= picture.least; };
  size_t deepest = 0;
  for (const FlameBox& box : picture.boxes) {
    deepest = std::max<size_t>(deepest, box.depth + (shows_narrow(box) ? 1 : 0));
  }
  // Below the title: the notes, the legend, and a line for a search and two for a box.
  const std::vector<std::string> notes = wrapped_notes(picture.notes);
  const auto line_y = [](size_t line) { return 41 + (svg_line * line); };
  const size_t header = line_y(notes.size() + 3) + 10;
  out.print(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}">
<style>{}</style>
<rect class="paper" width="100%" height="100%"/>
<svg id="frames" class="{}" x="1%" width="98%">
)",
            svg_width, header + ((deepest + 1) * svg_row) + svg_footer, flame_svg_style,
            paths.comparison == PathComparison::none ? "" : "compared");
  FlameBoxWriter writer(out, paths, picture);
  const auto row_y = [&](size_t depth) {
    return header + (svg_row * (picture.icicle ? depth : deepest - depth));
  };
  std::string payload;
  parallel_for(jobs, 2, [&](size_t task) {
    if (task == 0) {
      payload = flame_payload(paths, picture);
      return;
    }
    for (const FlameBox& box : picture.boxes) {
      writer.write(box, row_y(box.depth));
      if (shows_narrow(box)) writer.write_narrow_children(box, row_y(box.depth + 1));
    }
  });
  // Last, so that it lies over the boxes when the script keeps it in sight.
  out.print(R"(</svg>
<svg id="header">
<rect class="paper" width="100%" height="{}"/>
<text id="title" x="1%" y="22">{}</text>
<text id="search" class="hidden" x="99%" y="22" text-anchor="end">Search</text>
<text id="reset" class="hidden" x="92%" y="22" text-anchor="end">Reset zoom</text>
<text id="matched" x="1%" y="{}"/>
<text id="details" x="1%" y="{}"/>
<text id="figures" x="1%" y="{}"/>
)",
            header - 2, markup_text(picture.title), line_y(notes.size() + 1),
            line_y(notes.size() + 2), line_y(notes.size() + 3));
  for (size_t line = 0; line < notes.size(); ++line) {
    out.print("<text class=\"note\" x=\"1%\" y=\"{}\">{}</text>\n", line_y(line),
              markup_text(notes[line]));
  }
  write_svg_legend(out, paths, picture.coloring, line_y(notes.size()));
  out.print("</svg>\n<metadata id=\"payload\">{}</metadata>\n", payload);
  // Browsers run no modules in SVG, so the bundle is a plain script.
  out.print("<script><![CDATA[\n{}]]></script>\n</svg>\n", flame_svg_script);
}

}  // namespace proflens
