#include "read/text/cost_file.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "io/delimited_table.h"
#include "io/local_number.h"

namespace proflens {
namespace {

struct CostLine {
  uint64_t number;
  std::string cost;  // empty unless the line has exactly one
  bool has_semicolons;
};

struct CostLines {
  HashMap<std::string, std::vector<CostLine>> by_name;
  DecimalMarkEvidence evidence;
};

bool is_cost(std::string_view field) { return parse_local_number(field, '.').has_value(); }

// Where only blanks set off the cost, the name may have them too.
std::vector<std::string_view> cost_fields(const ListReader& list) {
  if (!list.is_split_at_blanks() || list.fields().size() < 3) return list.fields();
  return {trim(list.line().substr(0, list.line().rfind(' '))), list.fields().back()};
}

// Each field may be a name, whose cost is then the only number among the others. So the columns
// may come in any order, and a title or header is a line that no benchmark asks for.
CostLines read_cost_lines(Input& input) {
  ListReader list(input, "\t;,=");  // a comma comes late, since it may be a decimal mark
  CostLines lines;
  while (list.next_row()) {
    const auto fields = cost_fields(list);
    size_t numbers = 0;
    std::string_view cost;
    for (const std::string_view field : fields) {
      if (!is_cost(field)) continue;
      ++numbers;
      cost = field;
    }
    // A benchmark may itself be named by a number, if it comes first.
    const bool is_numbered = numbers == 2 && fields.size() == 2;
    if (numbers > 1 && !is_numbered) cost = {};
    lines.evidence.add(cost);
    for (const std::string_view& field : fields) {
      if (is_cost(field) && (!is_numbered || &field != fields.data())) continue;
      lines.by_name[std::string(field)].push_back(
          {list.lines().line_number(), std::string(cost), contains(list.line(), ";")});
    }
  }
  return lines;
}

// A script's 1.250 is a decimal. Beside semicolons, which come with the decimal comma, it need not
// be.
std::optional<double> parse_cost(const CostLine& line, std::optional<char> file_mark) {
  if (!file_mark && !line.has_semicolons && !contains(line.cost, ",")) file_mark = '.';
  return parse_local_number(line.cost, file_mark);
}

}  // namespace

std::vector<double> read_costs(const std::string& path,
                               const std::vector<std::string>& benchmarks) {
  Input input = Input::open(path);
  const auto [known, evidence] = read_cost_lines(input);
  std::vector<double> costs;
  for (const std::string& benchmark : benchmarks) {
    auto found = known.find(benchmark);
    for (std::string_view name = base_name(benchmark); found == known.end();) {
      found = known.find(name);
      if (found != known.end()) break;
      if (!contains(name, ".")) throw Error::in_file(input.name(), "no cost for " + benchmark);
      name = name.substr(0, name.rfind('.'));
    }
    const auto& [name, lines] = *found;
    const uint64_t number = lines.back().number;
    if (lines.size() > 1) {
      throw Error::at_line(input.name(), number, fmt::format("'{}' already has a cost", name));
    }
    const std::optional<double> cost = parse_cost(lines.back(), evidence.mark());
    if (!cost && has_doubtful_mark(lines.back().cost)) {
      throw Error::at_line(input.name(), number,
                           fmt::format("'{}' may be a decimal or in thousands; write it with no "
                                       "thousands separator, or with a fourth decimal",
                                       lines.back().cost));
    }
    if (!cost || *cost <= 0) {
      throw Error::at_line(input.name(), number,
                           fmt::format("'{}' needs exactly one number above 0, such as 1.5", name));
    }
    costs.push_back(*cost);
  }
  return costs;
}

}  // namespace proflens
