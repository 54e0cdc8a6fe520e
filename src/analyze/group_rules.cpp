// For each field, exact names are one hash lookup and all regexes are one automaton, so that the
// cost of a function does not grow with the rules.
#include "analyze/group_rules.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <array>

#include "base/hash.h"
#include "base/text.h"

namespace proflens {
namespace {

constexpr size_t no_rule = SIZE_MAX;
constexpr std::array<RuleField, 4> rule_fields{RuleField::name, RuleField::symbol,
                                               RuleField::module, RuleField::file};

RE2::Options rule_regex_options() {
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(int64_t{256} << 20);
  return options;
}

std::string_view subject_text(const GroupSubject& subject, RuleField field) {
  switch (field) {
    case RuleField::name: return subject.name();
    case RuleField::symbol: return subject.symbol;
    case RuleField::module: return subject.module;
    case RuleField::file: break;
  }
  return subject.file;
}

bool is_in_space(const GroupSubject& subject, RuleSpace space) {
  if (space == RuleSpace::any) return true;
  if (subject.in_kernel) return space == RuleSpace::kernel;
  return space == RuleSpace::user || subject.module.empty();
}

// "f.isra.0", "f.cold" and "f@@GLIBC_2.14" are all f.
std::string_view without_symbol_suffix(std::string_view symbol) {
  constexpr std::array<std::string_view, 7> marks{".isra.", ".constprop.", ".part.", ".cold",
                                                  ".llvm.", ".lto_priv.",  "@"};
  for (const std::string_view mark : marks) symbol = symbol.substr(0, symbol.find(mark));
  return symbol;
}

// The rules on one field, as positions in the list of all rules.
struct FieldRules {
  HashMap<std::string_view, std::vector<size_t>> exact;
  std::vector<size_t> plain;  // prefixes and substrings
  std::vector<size_t> regex;  // in the order of `automaton`
  RE2::Set automaton{rule_regex_options(), RE2::ANCHOR_START};
};

}  // namespace

struct GroupRules::Index {
  std::vector<GroupRule> rules;
  std::vector<GroupId> groups;
  std::array<FieldRules, rule_fields.size()> fields;

  void add(size_t position) {
    const GroupRule& rule = rules[position];
    FieldRules& field = fields[index_of(rule.field)];
    if (rule.test == RuleTest::exact) {
      field.exact[rule.text].push_back(position);
    } else if (rule.test != RuleTest::regex) {
      field.plain.push_back(position);
    } else if (std::string fault; field.automaton.Add(rule.text, &fault) >= 0) {
      field.regex.push_back(position);
    } else {
      throw Error(fmt::format("'{}' is not a regular expression: {}", rule.text, fault));
    }
  }

  void consider(size_t position, const GroupSubject& subject, size_t& best) const {
    if (position < best && is_in_space(subject, rules[position].space)) best = position;
  }

  void match_exact(const GroupSubject& subject, RuleField field, size_t& best) const {
    const auto& exact = fields[index_of(field)].exact;
    const std::string_view text = subject_text(subject, field);
    if (text.empty() || exact.empty()) return;
    auto found = exact.find(text);
    if (found == exact.end() && text == subject.symbol) {
      found = exact.find(without_symbol_suffix(text));
    }
    if (found == exact.end()) return;
    for (const size_t position : found->second) consider(position, subject, best);
  }

  void match_ordered(const GroupSubject& subject, RuleField field, size_t& best) const {
    const FieldRules& own = fields[index_of(field)];
    const std::string_view text = subject_text(subject, field);
    if (text.empty()) return;
    for (const size_t position : own.plain) {
      if (position >= best) break;
      const GroupRule& rule = rules[position];
      if (rule.test == RuleTest::prefix ? text.starts_with(rule.text) : contains(text, rule.text)) {
        consider(position, subject, best);
      }
    }
    if (own.regex.empty()) return;
    std::vector<int> matches;
    RE2::Set::ErrorInfo failure{};
    if (!own.automaton.Match({text.data(), text.size()}, &matches, &failure) &&
        failure.kind != RE2::Set::kNoError) {
      throw Error("the rules' regular expressions need more than 256 MiB");
    }
    for (const int match : matches) consider(own.regex[match], subject, best);
  }
};

std::string_view GroupSubject::name() const {
  if (in_kernel && symbol.starts_with('[')) return "nosym";
  if (in_kernel || module.empty()) return symbol;
  return program.empty() ? module : program;
}

GroupSubject group_subject(const Profile& profile, FunctionId id) {
  const Function& function = profile.functions[id];
  const Module& module = profile.modules[function.module];
  // Folded stacks mark kernel, JIT and inlined frames as "name_[k]", "name_[j]" and "name_[i]".
  std::string_view symbol = profile.strings[function.name];
  const bool marked_kernel = symbol.ends_with("_[k]");
  if (marked_kernel || symbol.ends_with("_[j]") || symbol.ends_with("_[i]"))
    symbol.remove_suffix(4);
  return {.symbol = symbol,
          .module = function.module == unknown_module ? std::string_view() : module.name,
          .file = profile.strings[function.file],
          .in_kernel = marked_kernel || is_kernel(module.kind)};
}

GroupSubject group_subject(const Summary& summary, const SummaryEntry& entry) {
  return {.symbol = summary.strings[entry.name],
          .module = summary.strings[entry.module],
          .file = summary.strings[entry.file],
          .program = summary.strings[entry.program],
          .in_kernel = entry.in_kernel};
}

GroupRules::GroupRules(std::vector<GroupRule> rules, const std::vector<std::string>& order,
                       const std::string& fallback) {
  HashMap<std::string, GroupId> known;
  const auto group_named = [&](const std::string& name) {
    const auto [found, is_new] = known.try_emplace(name);
    if (is_new) found->second = names_.add(name);
    return found->second;
  };
  for (const std::string& name : order) group_named(name);
  const auto index = std::make_shared<Index>();
  index->rules = std::move(rules);
  for (size_t position = 0; position < index->rules.size(); ++position) {
    index->groups.push_back(group_named(index->rules[position].group));
    index->add(position);
  }
  for (FieldRules& field : index->fields) {
    if (!field.regex.empty() && !field.automaton.Compile()) {
      throw Error("the rules' regular expressions need more than 256 MiB");
    }
  }
  fallback_ = group_named(fallback);
  index_ = index;
}

bool GroupRules::needs_files() const {
  return std::ranges::count(index_->rules, RuleField::file, &GroupRule::field) > 0;
}

bool GroupRules::goes_by_file_alone() const {
  return std::ranges::all_of(index_->rules, [](const GroupRule& rule) {
    return rule.field == RuleField::file && rule.space == RuleSpace::any;
  });
}

std::string_view GroupRules::unmatched_name(const GroupSubject& subject) const {
  const FieldRules& by_name = index_->fields[index_of(RuleField::name)];
  const bool unused = by_name.exact.empty() && by_name.plain.empty() && by_name.regex.empty();
  return unused && !subject.symbol.empty() ? subject.symbol : subject.name();
}

GroupId GroupRules::match(const GroupSubject& subject) const {
  size_t best = no_rule;
  for (const RuleField field : rule_fields) index_->match_exact(subject, field, best);
  if (best == no_rule) {
    for (const RuleField field : rule_fields) index_->match_ordered(subject, field, best);
  }
  return best == no_rule ? no_id<GroupId> : index_->groups[best];
}

}  // namespace proflens
