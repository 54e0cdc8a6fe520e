#include "views/groups/groups_text.h"

#include <algorithm>

#include "base/text.h"
#include "render/weight_text.h"

namespace proflens {
namespace {

struct GroupsLine {
  std::string kind;  // group, function, unlisted, inclusive or unmatched
  std::string group;
  std::string name;
  std::string module;
  // One for each input.
  std::vector<std::optional<Weight>> self;
  std::vector<std::optional<Weight>> inclusive;
};

using GroupsLines = std::vector<GroupsLine>;

void add_name_lines(GroupsLines& lines, const char* kind, const std::string& group,
                    const std::vector<AlignedName>& names) {
  for (const AlignedName& name : names) {
    lines.push_back({kind, group, name.name, name.module, {name.self.begin(), name.self.end()}});
  }
}

GroupsLines group_lines(std::span<const GroupWeights> inputs, const GroupRules& rules,
                        const GroupsLayout& layout) {
  GroupsLines lines;
  for (const GroupId id : rank_groups(inputs)) {
    GroupsLine& line = lines.emplace_back(GroupsLine{"group", rules.names()[id]});
    for (const GroupWeights& input : inputs) {
      line.self.emplace_back(input.groups[id].self);
      line.inclusive.emplace_back();
      if (input.has_inclusive) line.inclusive.back() = input.groups[id].inclusive;
    }
    if (!layout.expand) continue;
    add_name_lines(
        lines, "function", rules.names()[id],
        align_members(inputs, id, layout.max_members == 0 ? SIZE_MAX : layout.max_members));
  }
  if (std::ranges::any_of(inputs, [](const GroupWeights& input) { return input.unlisted != 0; })) {
    GroupsLine& line = lines.emplace_back(GroupsLine{"unlisted"});
    for (const GroupWeights& input : inputs) line.self.emplace_back(input.unlisted);
  }
  return lines;
}

// With a column for each input, inclusive weights need lines of their own.
GroupsLines inclusive_lines(std::span<const GroupWeights> inputs, const GroupsLines& groups) {
  GroupsLines lines;
  if (inputs.size() == 1 || std::ranges::none_of(inputs, &GroupWeights::has_inclusive))
    return lines;
  for (const GroupsLine& line : groups) {
    if (line.kind == "group") lines.push_back({"inclusive", line.group, "", "", line.inclusive});
  }
  return lines;
}

std::string groups_line_label(const GroupsLine& line) {
  if (line.kind == "unlisted") return "(filtered out or not listed)";
  if (line.kind == "unmatched") return line.name;
  if (line.kind != "function") return line.group;
  const bool names_module = line.module.empty() || line.name.starts_with('[');
  return "  " + line.name + (names_module ? "" : "  (" + line.module + ")");
}

std::vector<Column> input_columns(std::span<const GroupWeights> inputs) {
  std::vector<Column> columns;
  const auto whole = [](const GroupWeights& input) { return std::string_view(input.file); };
  const auto base = [](const GroupWeights& input) { return base_name(input.file); };
  for (const GroupWeights& input : inputs) {
    const auto distinct = [&](const auto& name_of) {
      const bool repeats = std::ranges::count(inputs, name_of(input), name_of) > 1;
      return std::string(name_of(input)) + (repeats ? fmt::format("#{}", columns.size() + 1) : "");
    };
    columns.push_back({distinct(whole), distinct(base)});
  }
  return columns;
}

Cell group_share(std::optional<Weight> weight, const GroupWeights& input) {
  return weight ? Percent{percent_of(*weight, input.total)} : Cell{};
}

void add_input_shares(std::vector<Cell>& row, const GroupsLine& line,
                      std::span<const GroupWeights> inputs) {
  for (size_t at = 0; at < inputs.size(); ++at)
    row.push_back(group_share(line.self[at], inputs[at]));
}

std::optional<Weight> first_inclusive(const GroupsLine& line) {
  return line.inclusive.empty() ? std::nullopt : line.inclusive.front();
}

void write_groups_section(Output& out, const GroupsLines& lines, const std::string& heading,
                          std::span<const GroupWeights> inputs) {
  if (inputs.size() > 1) {
    Table table{input_columns(inputs)};
    table.columns.push_back({"", heading});
    for (const GroupsLine& line : lines) {
      add_input_shares(table.rows.emplace_back(), line, inputs);
      table.rows.back().emplace_back(groups_line_label(line));
    }
    write_table(out, table, TableFormat::text);
    return;
  }
  const GroupWeights& input = inputs.front();
  const bool with_inclusive = !lines.empty() && first_inclusive(lines.front());
  Weight smallest = 0;
  for (const GroupsLine& line : lines) {
    const Weight size = std::abs(line.self.front().value_or(0));
    if (size != 0 && (smallest == 0 || size < smallest)) smallest = size;
  }
  const WeightFormat text_of(input.sample_type, smallest, input.total);
  const auto figures = [&](std::optional<Weight> weight) {
    if (!weight) return std::string();
    return fmt::format("{} {:6.2f}%", text_of(*weight), percent_of(*weight, input.total));
  };
  out.print("{:>20}{}  {}\n", "self", with_inclusive ? fmt::format("{:>22}", "inclusive") : "",
            heading);
  for (const GroupsLine& line : lines) {
    out.print("{:>20}", figures(line.self.front()));
    if (with_inclusive) out.print("  {:>20}", figures(first_inclusive(line)));
    out.print("  {}\n", printable(groups_line_label(line)));
  }
}

Table groups_table(const GroupsLines& lines, std::span<const GroupWeights> inputs) {
  Table table{{{"kind"}, {"group"}, {"name"}, {"module"}}};
  const std::vector<Column> figures =
      inputs.size() > 1
          ? input_columns(inputs)
          : std::vector<Column>{
                {"self"}, {"self_percent"}, {"inclusive"}, {"inclusive_percent"}, {"unit"}};
  table.columns.insert(table.columns.end(), figures.begin(), figures.end());
  for (const GroupsLine& line : lines) {
    std::vector<Cell>& row = table.rows.emplace_back();
    row = {line.kind, line.group, line.name, line.module};
    if (inputs.size() > 1) {
      add_input_shares(row, line, inputs);
      continue;
    }
    for (const auto& weight : {line.self.front(), first_inclusive(line)}) {
      row.push_back(weight ? weight_cell(*weight, inputs.front().sample_type) : Cell{});
      row.push_back(group_share(weight, inputs.front()));
    }
    row.emplace_back(inputs.front().sample_type.unit);
  }
  return table;
}

}  // namespace

void write_groups(Output& out, std::span<const GroupWeights> inputs, const GroupRules& rules,
                  const GroupsLayout& layout) {
  GroupsLines groups = group_lines(inputs, rules, layout);
  const GroupsLines inclusive = inclusive_lines(inputs, groups);
  const std::string& fallback = rules.names()[rules.fallback()];
  GroupsLines unmatched;
  add_name_lines(unmatched, "unmatched", fallback, align_unmatched(inputs, layout.max_unmatched));
  if (layout.format != TableFormat::text) {
    groups.insert(groups.end(), inclusive.begin(), inclusive.end());
    groups.insert(groups.end(), unmatched.begin(), unmatched.end());
    write_table(out, groups_table(groups, inputs), layout.format);
    return;
  }
  for (const GroupWeights& input : inputs) {
    out.print("{}: {} {}\n", printable(input.file), format_weight(input.total, input.sample_type),
              printable(input.sample_type.name));
  }
  out.write("\n");
  write_groups_section(out, groups, inputs.size() > 1 ? "group (self)" : "group", inputs);
  if (!inclusive.empty()) {
    out.write("\n");
    write_groups_section(out, inclusive, "group (inclusive)", inputs);
  }
  if (!unmatched.empty()) {
    out.print("\nThe heaviest names that no rule matches, counted as {}:\n", printable(fallback));
    write_groups_section(out, unmatched, "name", inputs);
  }
}

}  // namespace proflens
