#include "views/top/top_text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "base/text.h"
#include "render/table.h"
#include "render/weight_text.h"

namespace proflens {
namespace {

constexpr std::string_view tree_rule =
    "----------------------------------------------------------+-------------\n";

std::string local_time_text(int64_t nanoseconds) {
  const std::time_t seconds = nanoseconds / 1'000'000'000;
  std::tm parts{};
  localtime_r(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T %Z", &parts)};
}

void write_top_duration(Output& out, const TopView& view, Weight duration,
                        const WeightFormat& text_of) {
  std::string busy;
  const auto unit = find_scaled_unit(view.sample_type.unit);
  if (unit && unit->dimension == Dimension::time && view.total != 0) {
    const double nanoseconds =
        static_cast<double>(view.total) * unit->factor * std::pow(10.0, -view.sample_type.decimals);
    if (nanoseconds < 0x1p63) busy = "(" + format_share(std::llround(nanoseconds), duration) + ")";
  }
  out.print("Duration: {}, Total samples = {} {}\n",
            format_weight(duration, {.unit = "nanoseconds"}), text_of(view.total), busy);
}

// A figure that the input does not have is a dash.
void write_top_figures(Output& out, const TopView& view, const TopRow& row,
                       const WeightFormat& text_of) {
  if (view.has_flat) {
    out.print("{:>10} {} {} ", text_of(row.flat), format_share(row.flat, view.total),
              format_share(row.flat_so_far, view.total));
  } else {
    out.write("         -      -      - ");
  }
  if (row.has_cum) {
    out.print("{:>10} {}", text_of(row.cum), format_share(row.cum, view.total));
  } else {
    out.write("         -      -");
  }
}

void write_tree_calls(Output& out, const TopView& view, const TopRow& row,
                      const std::vector<TopCall>& calls, const WeightFormat& text_of) {
  for (const TopCall& call : calls) {
    out.print("{:>50} {} |   {}{}\n", text_of(call.weight),
              row.has_cum ? format_share(call.weight, row.cum) : "     -",
              printable(view.rows[call.row].label), call.inlined ? " (inline)" : "");
  }
}

// Those with a thousandth of the time that was not idle.
std::vector<size_t> reasons_worth_a_column(const TopView& view) {
  std::vector<size_t> reasons;
  for (size_t reason = 0; view.has_waits && reason < wait_reason_names.size(); ++reason) {
    Weight sum = 0;
    for (const TopRow& row : view.rows) add_weight(sum, row.waits.by_reason[reason]);
    if (sum > (view.total - view.idle) / 1000) reasons.push_back(reason);
  }
  return reasons;
}

void write_wakers(Output& out, const TopView& view, const WeightFormat& text_of) {
  constexpr size_t max_listed = 10;
  std::vector<std::pair<const TopRow*, const TopWaker*>> all;
  for (const TopRow& row : view.rows) {
    for (const TopWaker& waker : row.waits.wakers) all.emplace_back(&row, &waker);
  }
  if (all.empty()) return;
  std::ranges::stable_sort(all, std::greater{},
                           [](const auto& each) { return each.second->weight; });
  out.print(
      "\nWhat ended the waits{}:\n",
      all.size() > max_listed ? fmt::format(", the first {} of {}", max_listed, all.size()) : "");
  for (const auto& [row, waker] : std::span(all).first(std::min(all.size(), max_listed))) {
    out.print("{:>10}  {} ({}), woken by {}{}{}\n", text_of(waker->weight), printable(row->label),
              name_of(waker->reason), printable(waker->thread),
              waker->function.empty() ? "" : " in ", printable(waker->function));
  }
}

}  // namespace

WeightFormat top_weight_format(const TopView& view) {
  Weight smallest = 0;
  for (const TopRow& row : view.rows) {
    const Weight size = std::abs(row.flat != 0 ? row.flat : row.cum);
    if (smallest == 0 || size < smallest) smallest = size;
  }
  return {view.sample_type, smallest, view.total - view.idle};
}

void write_top_heading(Output& out, const TopView& view, const TopHeading& heading,
                       const WeightFormat& text_of) {
  if (!heading.program.empty()) out.print("File: {}\n", printable(heading.program));
  if (!heading.build_id.empty()) out.print("Build ID: {}\n", printable(heading.build_id));
  for (const std::string& comment : heading.comments) {
    if (!comment.starts_with('#')) out.print("{}\n", printable(comment));
  }
  if (!view.sample_type.name.empty()) out.print("Type: {}\n", printable(view.sample_type.name));
  if (heading.wall_clock_ns != 0) out.print("Time: {}\n", local_time_text(heading.wall_clock_ns));
  if (heading.duration_ns != 0) {
    write_top_duration(out, view, static_cast<Weight>(heading.duration_ns), text_of);
  }
  if (!heading.filters.empty()) out.write("Active filters:\n");
  for (const std::string& filter : heading.filters) out.print("   {}\n", printable(filter));
  if (view.has_flat) {
    out.print("Showing nodes accounting for {}, {} of {} total\n", text_of(view.shown()),
              trim(format_share(view.shown(), view.total)), text_of(view.total));
  } else {
    out.print("Showing nodes of {} total; the input has no flat weights\n", text_of(view.total));
  }
  if (view.idle != 0) {
    out.print("Ranked without the {} in which {} threads of pools were idle\n", text_of(view.idle),
              view.idle_threads);
  }
  if (view.light_rows > 0) {
    out.print("Dropped {} node{} (cum <= {})\n", view.light_rows, view.light_rows > 1 ? "s" : "",
              text_of(view.light_limit));
  }
  if (view.rows.size() < view.heavy_rows) {
    out.print("Showing top {} nodes out of {}\n", view.rows.size(), view.heavy_rows);
  }
}

std::string inlining_word(Inlining inlining) {
  if (inlining == Inlining::never) return "";
  return inlining == Inlining::always ? "inline" : "partial-inline";
}

Table top_table(const TopView& view) {
  return labelled_table(view.rows, [&](const TopRow& row) -> LabelledRow {
    const auto share = [&](Weight part) { return Percent{percent_of(part, view.total)}; };
    LabelledRow cells{{"name", "", row.label},
                      {"flat", "", cell_if(view.has_flat, weight_cell(row.flat, view.sample_type))},
                      {"flat_percent", "", cell_if(view.has_flat, share(row.flat))},
                      {"sum_percent", "", cell_if(view.has_flat, share(row.flat_so_far))},
                      {"cum", "", cell_if(row.has_cum, weight_cell(row.cum, view.sample_type))},
                      {"cum_percent", "", cell_if(row.has_cum, share(row.cum))},
                      {"unit", "", view.sample_type.unit},
                      {"inline", "", inlining_word(row.inlining)}};
    if (!view.has_waits) return cells;
    for (size_t reason = 0; reason < wait_reason_names.size(); ++reason) {
      cells.push_back({wait_reason_names[reason], "",
                       weight_cell(row.waits.by_reason[reason], view.sample_type)});
    }
    const TopWaker waker = row.waits.wakers.empty() ? TopWaker{} : row.waits.wakers.front();
    cells.push_back({"idle", "", weight_cell(row.waits.idle, view.sample_type)});
    cells.push_back({"woken_by", "", cell_if(!waker.thread.empty(), waker.thread)});
    cells.push_back({"woken_in", "", cell_if(!waker.function.empty(), waker.function)});
    return cells;
  });
}

Table tree_table(const TopView& view) {
  Table table{{{"name"}, {"relation"}, {"other"}, {"weight"}, {"percent"}, {"unit"}, {"inline"}}};
  for (const TopRow& row : view.rows) {
    if (!row.is_listed) continue;
    const auto add = [&](const char* relation, const std::string& other, Weight weight,
                         Weight whole, Inlining inlining) {
      table.rows.push_back({row.label, relation, other, weight_cell(weight, view.sample_type),
                            cell_if(whole != 0, Percent{percent_of(weight, whole)}),
                            view.sample_type.unit, inlining_word(inlining)});
    };
    const auto add_calls = [&](const char* relation, const std::vector<TopCall>& calls) {
      for (const TopCall& call : calls) {
        add(relation, view.rows[call.row].label, call.weight, row.has_cum ? row.cum : 0,
            call.inlined ? Inlining::always : Inlining::never);
      }
    };
    if (view.has_flat) add("flat", "", row.flat, view.total, row.inlining);
    if (row.has_cum) add("cum", "", row.cum, view.total, row.inlining);
    add_calls("caller", row.callers);
    add_calls("callee", row.callees);
  }
  return table;
}

TopHeading top_heading(const Profile& profile) {
  TopHeading heading{.comments = profile.metadata.comments,
                     .wall_clock_ns = profile.metadata.wall_clock_ns,
                     .duration_ns = profile.metadata.duration_ns};
  if (profile.metadata.early_ends.count > 0)
    heading.comments.push_back(profile.metadata.early_ends.text());
  // Only these formats promise that the first mapping is the program's.
  const bool lists_program =
      profile.metadata.format == "pprof" || profile.metadata.format == "gperftools";
  if (lists_program && profile.mappings.size() > 1) {
    const Module& module = profile.modules[profile.mappings[id_at<MappingId>(1)].module];
    heading.program = base_name(module.path);
    heading.build_id = module.build_id;
  }
  return heading;
}

void write_top(Output& out, const TopView& view, const TopHeading& heading, TableFormat format) {
  if (format != TableFormat::text) {
    write_table(out, top_table(view), format);
    return;
  }
  const WeightFormat text_of = top_weight_format(view);
  write_top_heading(out, view, heading, text_of);
  const std::vector<size_t> reasons = reasons_worth_a_column(view);
  out.write("      flat  flat%   sum%        cum   cum%");
  for (const size_t reason : reasons) out.print(" {:>10}", wait_reason_names[reason]);
  out.write("\n");
  for (const TopRow& row : view.rows) {
    write_top_figures(out, view, row, text_of);
    for (const size_t reason : reasons) {
      const Weight weight = row.waits.by_reason[reason];
      out.print(" {:>10}", weight == 0 ? "." : text_of(weight));
    }
    out.print("  {}", printable(row.label));
    if (row.inlining != Inlining::never) out.print(" ({})", inlining_word(row.inlining));
    out.write(row.waits.idle > row.flat / 2 && row.waits.idle != 0 ? " (idle)\n" : "\n");
  }
  write_wakers(out, view, text_of);
}

void write_tree(Output& out, const TopView& view, const TopHeading& heading, TableFormat format) {
  if (format != TableFormat::text) {
    write_table(out, tree_table(view), format);
    return;
  }
  const WeightFormat text_of = top_weight_format(view);
  write_top_heading(out, view, heading, text_of);
  out.write(tree_rule);
  out.write("      flat  flat%   sum%        cum   cum%   calls calls% + context \t \t \n");
  for (const TopRow& row : view.rows) {
    if (!row.is_listed) continue;
    out.write(tree_rule);
    write_tree_calls(out, view, row, row.callers, text_of);
    write_top_figures(out, view, row, text_of);
    out.print("                | {}\n", printable(row.label));
    write_tree_calls(out, view, row, row.callees, text_of);
  }
  if (!view.rows.empty()) out.write(tree_rule);
}

}  // namespace proflens
