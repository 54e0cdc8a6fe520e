#include "read/cost_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "read/delimited_table.h"

namespace proflens {
namespace {

// The name and the cost. A comma is the last resort, since it may be a decimal mark.
std::vector<std::string_view> cost_fields(std::string_view line, FieldSplitter& splitter) {
  for (const char separator : {'\t', ';', ',', '='}) {
    if (!splitter.split(line, separator)) continue;
    std::vector<std::string_view> fields(splitter.fields().begin(), splitter.fields().end());
    std::erase(fields, "");
    if (fields.size() < splitter.fields().size() || fields.size() > 1) return fields;
  }
  const size_t blank = line.find_last_of(" \t");
  if (blank == std::string_view::npos) return {line};
  return {trim(line.substr(0, blank)), line.substr(blank + 1)};
}

HashMap<std::string, double> read_cost_lines(Input& input) {
  LineReader lines(input);
  FieldSplitter splitter;
  HashMap<std::string, double> costs;
  while (const auto text = lines.next()) {
    const std::string_view line = trim(*text);
    const auto fields = cost_fields(line, splitter);
    if (line.empty() || line.starts_with('#') || fields.empty()) continue;
    const auto cost = fields.size() == 2 ? parse_decimal(fields[1]) : std::nullopt;
    // A title or a header.
    if (!cost && costs.empty() && fields.back().find_first_of("0123456789") != 0) continue;
    if (!cost || *cost <= 0) {
      throw lines.error(
          fmt::format("'{}' is not a name and a cost above 0, such as 'a 1.5'", line));
    }
    if (!costs.emplace(fields[0], *cost).second) {
      throw lines.error(fmt::format("'{}' already has a cost", fields[0]));
    }
  }
  return costs;
}

}  // namespace

std::vector<double> read_costs(const std::string& path,
                               const std::vector<std::string>& benchmarks) {
  Input input = Input::open(path);
  const HashMap<std::string, double> known = read_cost_lines(input);
  std::vector<double> costs;
  for (const std::string& benchmark : benchmarks) {
    auto found = known.find(benchmark);
    for (std::string_view name = base_name(benchmark); found == known.end();) {
      found = known.find(name);
      if (found != known.end()) break;
      if (!contains(name, ".")) throw Error::in_file(input.name(), "no cost for " + benchmark);
      name = name.substr(0, name.rfind('.'));
    }
    costs.push_back(found->second);
  }
  return costs;
}

}  // namespace proflens
