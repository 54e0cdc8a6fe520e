#include "analyze/group_rules_lines.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/error.h"
#include "base/text.h"

namespace proflens {
namespace {

bool holds_no_path_rule(std::string_view line) {
  return line.starts_with('#') || line.find_first_not_of(" \t,;") == std::string_view::npos;
}

}  // namespace

bool is_group_rules_lines(std::string_view text) {
  static const RE2 toml_start(R"(\[.*|[\w."'-]+\s*=.*)");
  bool has_rule = false;
  for (const std::string_view line : split(text, '\n')) {
    if (RE2::FullMatch(trim(line), toml_start)) return false;
    has_rule |= !holds_no_path_rule(trim(line));
  }
  return has_rule;
}

std::vector<GroupRule> parse_group_rules_lines(std::string_view text, const std::string& file) {
  // A field with blanks is quoted or set off by a tab; a path may also have them after a slash.
  static const RE2 by_mark(R"re("?([^\t,;"]+?)"? *[\t,;]\s*"?([^\t,;"]+?)"?[\t,;]*)re");
  static const RE2 by_blank(R"re(("[^"]+"|[^\s,;]+) +("[^"]+"|[^\s"]+|[^\s"]*/[^\t#]*))re");
  const auto unquoted = [](const std::string& field) {
    return field.starts_with('"') ? field.substr(1, field.size() - 2) : field;
  };
  std::vector<GroupRule> rules;
  uint64_t number = 0;
  for (const std::string_view padded : split(text, '\n')) {
    ++number;
    const std::string_view line = trim(padded);
    if (holds_no_path_rule(line)) continue;
    std::string name;
    std::string path;
    if (!RE2::FullMatch(line, by_mark, &name, &path) &&
        !RE2::FullMatch(line, by_blank, &name, &path)) {
      throw Error::at_line(file, number,
                           fmt::format("'{}' is not `name path`, a # comment or TOML", line));
    }
    const bool is_header = rules.empty() && lower_case(path) == "path";
    if (is_header) continue;
    rules.push_back({unquoted(name), RuleField::file, RuleTest::substring, unquoted(path),
                     RuleSpace::any, number});
  }
  if (rules.empty()) throw Error::in_file(file, "there is no `name path` line in the file");
  return rules;
}

}  // namespace proflens
