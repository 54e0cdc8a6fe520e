// Reads rules from TOML. A key that is not known is an error, since a typo would otherwise only
// show as time in the wrong group.
#include <fmt/format.h>

#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 8
// Some of its assertions are false for a bad key, which it goes on to refuse. With NDEBUG they
// would be promises to the compiler.
#define TOML_ASSERT(condition) static_assert(true)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include <algorithm>
#include <array>

#include "analyze/group_rules.h"
#include "analyze/group_rules_lines.h"
#include "base/input.h"
#include "base/line_reader.h"
#include "base/text.h"

namespace proflens {

extern const std::string_view network_rules_text;
extern const std::string_view system_rules_text;

namespace {

template <class T, size_t Size>
using RuleWords = std::array<std::pair<std::string_view, T>, Size>;

constexpr RuleWords<RuleField, 4> rule_field_words{{{"name", RuleField::name},
                                                    {"symbol", RuleField::symbol},
                                                    {"module", RuleField::module},
                                                    {"file", RuleField::file}}};
constexpr RuleWords<RuleSpace, 2> rule_space_words{
    {{"kernel", RuleSpace::kernel}, {"user", RuleSpace::user}}};
constexpr RuleWords<RuleTest, 4> rule_test_words{{{"exact", RuleTest::exact},
                                                  {"regex", RuleTest::regex},
                                                  {"prefix", RuleTest::prefix},
                                                  {"contains", RuleTest::substring}}};

std::optional<std::string_view> built_in_rules(std::string_view name) {
  if (name == "network") return network_rules_text;
  if (name == "system") return system_rules_text;
  return std::nullopt;
}

struct RuleSet {
  std::vector<GroupRule> rules;
  std::vector<std::string> order;
  std::string fallback = "other";
};

class RulesParser {
 public:
  explicit RulesParser(std::string file) : file_(std::move(file)) {}

  RuleSet parse(std::string_view text) const {
    toml::table root;
    try {
      root = toml::parse(text);
    } catch (const toml::parse_error& error) {
      throw Error::at_line(file_, error.source().begin.line, error.description());
    }
    check_keys(root, {"extends", "order", "unmatched", "rule"});
    RuleSet set;
    if (const toml::node* base = root.get("extends")) {
      const auto base_text = built_in_rules(text_of(*base));
      if (!base_text) throw fault(*base, "extends must be network or system");
      set = parse(*base_text);
    }
    if (const toml::node* order = root.get("order")) {
      set.order.clear();
      for (const toml::node* name : items_of(*order)) set.order.push_back(text_of(*name));
    }
    if (const toml::node* name = root.get("unmatched")) set.fallback = text_of(*name);
    std::vector<GroupRule> own;
    if (const toml::node* rules = root.get("rule")) {
      for (const toml::node* rule : items_of(*rules)) add_rules(*rule, own);
    }
    set.rules.insert(set.rules.begin(), own.begin(), own.end());
    if (set.rules.empty()) throw Error::in_file(file_, "there is no [[rule]] in the file");
    return set;
  }

 private:
  Error fault(const toml::node& node, std::string_view cause) const {
    return Error::at_line(file_, node.source().begin.line, cause);
  }

  void check_keys(const toml::table& table, std::initializer_list<std::string_view> known) const {
    for (const auto& [key, value] : table) {
      if (std::ranges::find(known, key.str()) != known.end()) continue;

      throw fault(value, fmt::format("unknown key '{}'; here there are {}", key.str(),
                                     fmt::join(known, ", ")));
    }
  }

  std::string text_of(const toml::node& node) const {
    const auto* text = node.as_string();
    if (text == nullptr || text->get().empty()) {
      throw fault(node, "expected text in quotes that is not empty");
    }
    return text->get();
  }

  // A single value stands for a list of one.
  static std::vector<const toml::node*> items_of(const toml::node& node) {
    if (!node.is_array()) return {&node};
    std::vector<const toml::node*> items;
    for (const toml::node& item : *node.as_array()) items.push_back(&item);
    return items;
  }

  template <class T, size_t Size>
  T meaning_of(const toml::node& node, const RuleWords<T, Size>& words) const {
    const std::string typed = lower_case(text_of(node));
    std::string names;
    for (const auto& [word, meaning] : words) {
      if (word == typed) return meaning;
      names.append(names.empty() ? "" : ", ").append(word);
    }
    throw fault(node, fmt::format("'{}' is not one of {}", typed, names));
  }

  void add_rules(const toml::node& node, std::vector<GroupRule>& rules) const {
    const toml::table* table = node.as_table();
    if (table == nullptr) throw fault(node, "each rule begins with a [[rule]] line");
    check_keys(*table, {"group", "on", "in", "exact", "regex", "prefix", "contains"});
    const toml::node* group = table->get("group");
    if (group == nullptr) throw fault(node, "the rule has no group");
    GroupRule rule{.group = text_of(*group)};
    if (const toml::node* on = table->get("on")) rule.field = meaning_of(*on, rule_field_words);
    if (const toml::node* in = table->get("in")) rule.space = meaning_of(*in, rule_space_words);
    const size_t earlier = rules.size();
    for (const auto& [key, test] : rule_test_words) {
      if (!table->contains(key)) continue;
      rule.test = test;
      for (const toml::node* item : items_of(*table->get(key))) {
        rule.text = text_of(*item);
        const std::string cause = test == RuleTest::regex ? rule_regex_fault(rule.text) : "";
        if (!cause.empty()) throw fault(*item, "not a regular expression: " + cause);
        rules.push_back(rule);
      }
    }
    if (rules.size() == earlier) {
      throw fault(node, "the rule has none of exact, regex, prefix and contains");
    }
  }

  std::string file_;
};

std::string read_rules_text(const std::string& path) {
  Input input = Input::open(path);
  if (input.is_directory()) throw Error::in_file(path, "a directory is not a rules file");
  LineReader lines(input);
  std::string text;
  while (const auto line = lines.next()) {
    // toml++ recurses once for each part of a dotted key, with no limit. A key has no line end.
    constexpr ptrdiff_t most_dots = 2000;
    if (std::ranges::count(*line, '.') > most_dots) {
      throw lines.error(fmt::format("more dots in one line than the limit of {}", most_dots));
    }
    text.append(*line).push_back('\n');
  }
  return text;
}

}  // namespace

GroupRules read_group_rules(const std::string& name_or_path) {
  const auto built_in = built_in_rules(name_or_path);
  const std::string text = built_in ? std::string(*built_in) : read_rules_text(name_or_path);
  if (!name_or_path.ends_with(".toml") && is_group_rules_lines(text)) {
    return GroupRules(parse_group_rules_lines(text, name_or_path));
  }
  RuleSet set = RulesParser(name_or_path).parse(text);
  return GroupRules(std::move(set.rules), set.order, set.fallback);
}

}  // namespace proflens
