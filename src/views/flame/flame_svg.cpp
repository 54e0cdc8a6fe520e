#include "views/flame/flame_svg.h"

#include <algorithm>

#include "model/short_name.h"
#include "render/markup.h"
#include "render/weight_text.h"
#include "views/flame/flame_label.h"

namespace proflens {

extern const std::string_view flame_svg_script;

namespace {

constexpr int svg_width = 1200;
constexpr int svg_row = 17;
constexpr int svg_header = 90;
constexpr int svg_footer = 10;
constexpr double svg_letter = 7.25;  // of a 12-pixel monospace font
constexpr double svg_frames_width = svg_width * 0.98;

constexpr std::string_view flame_svg_style = R"(
text { font: 12px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; fill: #1b1f24 }
.paper { fill: #fff }
#subtitle, #details { opacity: 0.75 }
#title { font-size: 15px; font-weight: bold }
#reset, #search { fill: #2f6fb7; cursor: pointer }
#frames g { cursor: pointer }
#frames g:hover rect { stroke: #1b1f24; stroke-width: 1; paint-order: normal }
#frames rect { stroke: #fff; stroke-width: 0.6; paint-order: stroke }
#frames text { fill: #111; transform: translate(3px, 12px) }
.above rect, .faded rect { fill-opacity: 0.3 }
.hidden { display: none }
@media (prefers-color-scheme: dark) {
  text, #frames .above text, #frames .faded text { fill: #e6e9ed }
  :root { background: #16191d }
  .paper { fill: #16191d }
  #frames rect { stroke: #16191d }
  #reset, #search { fill: #77aadd }
})";

std::string svg_amount(Weight weight, const PathSeries& series) {
  return fmt::format("{} ({:.2f}%)", format_weight(weight, series.sample_type),
                     percent_of(weight, series.total));
}

std::string svg_label(std::string_view name, double pixels) {
  const auto room = static_cast<size_t>(std::max(0.0, pixels - 6) / svg_letter);
  if (room < 3 && name.size() > room) return "";
  const std::wstring label = printable_wide(without_spare_scopes(name, room));
  return markup_text(label.size() <= room ? label : label.substr(0, room - 1) + L'\u2026');
}

class FlameBoxWriter {
 public:
  FlameBoxWriter(const PathProfile& paths, const FlamePicture& picture)
      : paths_(paths), picture_(picture), texts_(paths.function_keys.size()) {}

  void write(Output& out, const FlameBox& box, size_t y) {
    const Texts& texts = texts_of(box.function_key);
    std::string amounts = svg_amount(box.weight, paths_.series[0]);
    std::string_view color;
    if (paths_.comparison == PathComparison::none) {
      color = picture_.coloring.color(box.function_key,
                                      shade_of(paths_.function_keys[box.function_key].name));
    } else {
      const auto after = static_cast<double>(box.weight);
      const double before = static_cast<double>(box.base) * base_factor(paths_);
      color = change_colors_[change_color_index(after, before)];
      amounts += "\nbefore: " + svg_amount(box.base, paths_.series[1]);
      amounts +=
          before == 0 ? "\nnew" : fmt::format("\nchange: {:+.2f}%", 100 * (after / before - 1));
    }
    const Weight whole = picture_.boxes[0].weight;
    const double x = percent_of(box.offset, whole);
    const double width = percent_of(box.weight, whole);
    out.print(R"(<g data-box="{} {} {}"{}><title>{}{}</title>)", box.depth, box.offset, box.weight,
              texts.attribute, texts.title, amounts);
    out.print(R"(<rect x="{:.4f}%" y="{}" width="{:.4f}%" height="{}" fill="{}"/>)", x, y, width,
              svg_row - 1, color);
    out.print("<text x=\"{:.4f}%\" y=\"{}\">{}</text></g>\n", x, y,
              svg_label(texts.label, width / 100 * svg_frames_width));
  }

 private:
  struct Texts {
    std::string title;
    std::string attribute;
    std::string label;
  };

  const Texts& texts_of(FunctionKeyId id) {
    Texts& texts = texts_[id];
    if (!texts.title.empty()) return texts;
    const FunctionKey& function_key = paths_.function_keys[id];
    const std::string& label = texts.label = short_name(function_key.name);
    texts.title = markup_text(function_key.name) + '\n';
    if (!function_key.module.empty()) texts.title += markup_text(function_key.module) + '\n';
    if (label != function_key.name) texts.attribute = " data-label=\"" + markup_text(label) + '"';
    return texts;
  }

  const PathProfile& paths_;
  const FlamePicture& picture_;
  const std::vector<std::string> change_colors_ = change_colors();
  IdVector<FunctionKeyId, Texts> texts_;
};

void write_svg_legend(Output& out, const PathProfile& paths, const Coloring& coloring) {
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
  out.write("<text x=\"1%\" y=\"60\">");
  for (const auto& [color, name] : keys) {
    out.print(R"(<tspan fill="{}" font-size="16">&#9632;</tspan> {}&#160; )", color,
              markup_text(name));
  }
  out.write("</text>\n");
}

}  // namespace

void write_flame_svg(Output& out, const PathProfile& paths, const FlamePicture& picture) {
  const size_t deepest = std::ranges::max(picture.boxes, {}, &FlameBox::depth).depth;
  out.print(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}">
<style>{}</style>
<rect class="paper" width="100%" height="100%"/>
<svg id="frames" x="1%" width="98%" data-total="{}" data-pruned="{}">
)",
            svg_width, svg_header + (deepest + 1) * svg_row + svg_footer, flame_svg_style,
            paths.series[0].total, picture.pruned);
  FlameBoxWriter writer(paths, picture);
  for (const FlameBox& box : picture.boxes) {
    const size_t row = picture.icicle ? box.depth : deepest - box.depth;
    writer.write(out, box, svg_header + svg_row * row);
  }
  // Last, so that it lies over the boxes when the script keeps it in sight.
  out.print(R"(</svg>
<svg id="header">
<rect class="paper" width="100%" height="{}"/>
<text id="title" x="1%" y="22">{}</text>
<text id="subtitle" x="1%" y="41">{}</text>
<text id="search" class="hidden" x="99%" y="22" text-anchor="end">Search</text>
<text id="matched" x="99%" y="60" text-anchor="end"/>
<text id="reset" class="hidden" x="92%" y="22" text-anchor="end">Reset zoom</text>
<text id="details" x="1%" y="80"/>
)",
            svg_header - 2, markup_text(picture.title), markup_text(picture.subtitle));
  write_svg_legend(out, paths, picture.coloring);
  // Browsers run no modules in SVG, so the bundle is a plain script.
  out.print("</svg>\n<script><![CDATA[\n{}]]></script>\n</svg>\n", flame_svg_script);
}

}  // namespace proflens
