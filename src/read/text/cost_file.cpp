#include "read/text/cost_file.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "io/delimited_table.h"

namespace proflens {
namespace {

struct CostLine {
  uint64_t number;
  std::optional<double> cost;
};

// Where only blanks set off the cost, the name may have them too.
std::vector<std::string_view> cost_fields(const ListReader& list) {
  if (!list.is_split_at_blanks() || list.fields().size() < 3) return list.fields();
  return {trim(list.line().substr(0, list.line().rfind(' '))), list.fields().back()};
}

// Each field may be a name, whose cost is then the only number among the others. So the columns
// may come in any order, and a title or header is a line that no benchmark asks for.
HashMap<std::string, std::vector<CostLine>> read_cost_lines(Input& input) {
  ListReader list(input, "\t;,=");  // a comma comes late, since it may be a decimal mark
  HashMap<std::string, std::vector<CostLine>> named;
  while (list.next_row()) {
    const auto fields = cost_fields(list);
    size_t numbers = 0;
    std::optional<double> number;
    for (const std::string_view field : fields) {
      if (const auto parsed = parse_decimal(field)) {
        ++numbers;
        number = parsed;
      }
    }
    // A benchmark may itself be named by a number, if it comes first.
    const bool is_numbered = numbers == 2 && fields.size() == 2;
    for (const std::string_view& field : fields) {
      if (parse_decimal(field) && (!is_numbered || &field != fields.data())) continue;
      named[std::string(field)].push_back(
          {list.lines().line_number(), numbers == 1 || is_numbered ? number : std::nullopt});
    }
  }
  return named;
}

}  // namespace

std::vector<double> read_costs(const std::string& path,
                               const std::vector<std::string>& benchmarks) {
  Input input = Input::open(path);
  const auto known = read_cost_lines(input);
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
    const auto& [number, cost] = lines.back();
    if (lines.size() > 1) {
      throw Error::at_line(input.name(), number, fmt::format("'{}' already has a cost", name));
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
