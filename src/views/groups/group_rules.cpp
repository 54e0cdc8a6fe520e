// The cost of a function must not grow with the rules. So exact names are one hash lookup, and any
// other rule is tried only if the function has the words that the rule needs: `.*Map<.*find` needs
// "map<" and "find". One automaton of all regexes would have every rule in each of its states.
#include "views/groups/group_rules.h"

#include <fmt/format.h>
#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <numeric>

#include "base/hash.h"
#include "base/text.h"
#include "render/prose.h"
#include "views/groups/substring_finder.h"

namespace proflens {
namespace {

constexpr size_t no_rule = SIZE_MAX;
constexpr std::array<RuleField, 4> rule_fields{RuleField::name, RuleField::symbol,
                                               RuleField::module, RuleField::file};

// A shorter word is in too many names to rule anything out.
constexpr int shortest_needed_word = 2;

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
  return space == RuleSpace::user || (subject.module.empty() && !subject.input_marks_kernel);
}

// "f.isra.0", "f.cold" and "f@@GLIBC_2.14" are all f.
std::string_view without_symbol_suffix(std::string_view symbol) {
  return without_clone_suffixes(symbol.substr(0, symbol.find('@')));
}

// The rules on one field, as positions in the list of all rules.
struct FieldRules {
  HashMap<std::string_view, std::vector<size_t>> exact;
  std::vector<size_t> plain;  // prefixes and substrings
  SubstringFinder plain_texts;
  std::vector<size_t> regex;  // in the order of `patterns`
  re2::FilteredRE2 patterns{shortest_needed_word};
  SubstringFinder needed_words;
  size_t needed_word_count = 0;

  void compile(std::span<const GroupRule> rules) {
    std::vector<std::string> words;
    words.reserve(plain.size());
    for (const size_t position : plain) words.push_back(rules[position].text);
    plain_texts = SubstringFinder(words);
    if (regex.empty()) return;
    words.clear();
    patterns.Compile(&words);
    needed_words = SubstringFinder(words);
    needed_word_count = words.size();
  }

  // Indexes of `regex`, rising.
  std::vector<int> possible_patterns(std::string_view text) const {
    std::vector<int> words = needed_words.find(text);
    // RE2 gives the words in lower case, and only it knows that of other letters than ASCII's.
    if (std::ranges::any_of(text, [](char byte) { return (byte & 0x80) != 0; })) {
      words.resize(needed_word_count);
      std::iota(words.begin(), words.end(), 0);
    }
    std::vector<int> possible;
    patterns.AllPotentials(words, &possible);
    return possible;
  }
};

std::string_view advice_on_unused(const std::map<uint64_t, const GroupRule*>& unused) {
  for (const auto& [line, rule] : unused) {
    if (rule->field == RuleField::symbol)
      return R"(; to test a program or a path, add on = "module" or on = "file")";
    if (rule->field == RuleField::file && contains(rule->group, "/") && !contains(rule->text, "/"))
      return "; the group and the path seem swapped: the group comes first";
  }
  return "";
}

}  // namespace

struct GroupRules::Index {
  std::vector<GroupRule> rules;
  std::vector<GroupId> groups;
  std::array<FieldRules, rule_fields.size()> fields;
  mutable std::vector<std::atomic<bool>> was_used;
  bool has_file_rules = false;

  void add(size_t position) {
    const GroupRule& rule = rules[position];
    FieldRules& field = fields[index_of(rule.field)];
    has_file_rules |= rule.field == RuleField::file;
    if (rule.test == RuleTest::exact) {
      field.exact[rule.text].push_back(position);
    } else if (rule.test != RuleTest::regex) {
      field.plain.push_back(position);
    } else if (int id = 0; field.patterns.Add(rule.text, RE2::Quiet, &id) == RE2::NoError) {
      field.regex.push_back(position);
    } else {
      throw Error(fmt::format("'{}' is not a regular expression: {}", rule.text,
                              RE2(rule.text, RE2::Quiet).error()));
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
    for (const int found : own.plain.empty() ? std::vector<int>() : own.plain_texts.find(text)) {
      const GroupRule& rule = rules[own.plain[found]];
      if (rule.test == RuleTest::prefix ? text.starts_with(rule.text) : contains(text, rule.text))
        consider(own.plain[found], subject, best);
    }
    if (own.regex.empty()) return;
    for (const int possible : own.possible_patterns(text)) {
      if (own.regex[possible] >= best) break;
      if (own.patterns.GetRE2(possible).Match({text.data(), text.size()}, 0, text.size(),
                                              RE2::ANCHOR_START, nullptr, 0)) {
        consider(own.regex[possible], subject, best);
      }
    }
  }
};

std::string_view GroupSubject::name() const {
  if (in_kernel && symbol.starts_with('[')) return "nosym";
  if (in_kernel || module.empty()) return symbol;
  return program.empty() ? module : program;
}

template <class Input>
GroupSubjects<Input>::GroupSubjects(const Input& input) : input_(input) {
  if constexpr (std::same_as<Input, Profile>) {
    marks_kernel_ = std::ranges::any_of(input.functions, [](const Function& function) {
      return function.kind == FrameKind::kernel && function.module == unknown_module;
    });
  } else {
    marks_kernel_ = std::ranges::any_of(input.entries, [](const FlatEntry& entry) {
      return entry.in_kernel && entry.module == StringId{};
    });
  }
}

template <class Input>
GroupSubject GroupSubjects<Input>::of(FunctionId id) const
  requires std::same_as<Input, Profile>
{
  const Function& function = input_.functions[id];
  const Module& module = input_.modules[function.module];
  return {.symbol = without_kind_mark(input_.strings[function.name]),
          .module = function.module == unknown_module ? std::string_view()
                                                      : without_deleted_mark(module.name),
          .file = input_.strings[function.file],
          .in_kernel = function.kind == FrameKind::kernel,
          .input_marks_kernel = marks_kernel_};
}

template <class Input>
GroupSubject GroupSubjects<Input>::of(const FlatEntry& entry) const
  requires std::same_as<Input, FlatProfile>
{
  const bool is_keyed = entry.listed_name != StringId{};
  return {.symbol = without_kind_mark(input_.strings[is_keyed ? entry.listed_name : entry.name]),
          .module = input_.strings[entry.module],
          .file = input_.strings[is_keyed ? entry.listed_file : entry.file],
          .program = input_.strings[entry.program],
          .in_kernel = entry.in_kernel,
          .input_marks_kernel = marks_kernel_};
}

template class GroupSubjects<Profile>;
template class GroupSubjects<FlatProfile>;

GroupRules::GroupRules(std::string file, std::vector<GroupRule> rules,
                       const std::vector<std::string>& order, const std::string& fallback)
    : file_(std::move(file)) {
  HashMap<std::string, GroupId> known;
  const auto group_named = [&](const std::string& name) {
    const auto [found, is_new] = known.try_emplace(name);
    if (is_new) found->second = names_.add(name);
    return found->second;
  };
  for (const std::string& name : order) group_named(name);
  const auto index = std::make_shared<Index>();
  index->rules = std::move(rules);
  index->was_used = std::vector<std::atomic<bool>>(index->rules.size());
  for (size_t position = 0; position < index->rules.size(); ++position) {
    index->groups.push_back(group_named(index->rules[position].group));
    index->add(position);
  }
  for (FieldRules& field : index->fields) field.compile(index->rules);
  fallback_ = group_named(fallback);
  index_ = index;
}

bool GroupRules::needs_files() const { return index_->has_file_rules; }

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
  // A path matches as it is written, and also as `diff` and `cover` print it.
  const std::string key = needs_files() ? key_file(subject.file, keys_) : std::string();
  const bool key_differs = needs_files() && key != subject.file;
  GroupSubject keyed = subject;
  keyed.file = key;
  GroupSubject own = subject;
  std::string symbol;
  if (!keys_.rewrites.empty()) own.symbol = symbol = rewritten(std::string(own.symbol), keys_);

  size_t best = no_rule;
  for (const auto test : {&Index::match_exact, &Index::match_ordered}) {
    for (const RuleField field : rule_fields) (*index_.*test)(own, field, best);
    if (key_differs) (*index_.*test)(keyed, RuleField::file, best);
    if (best == no_rule) continue;
    index_->was_used[best].store(true, std::memory_order_relaxed);
    return index_->groups[best];
  }
  return no_id<GroupId>;
}

void GroupRules::warn_of_unused(Diagnostics& diagnostics) const {
  constexpr size_t max_named = 5;
  std::map<uint64_t, const GroupRule*> unused;
  for (const GroupRule& rule : index_->rules) unused.emplace(rule.line, &rule);
  for (size_t position = 0; position < index_->rules.size(); ++position) {
    if (index_->was_used[position]) unused.erase(index_->rules[position].line);
  }
  unused.erase(0);
  if (unused.empty()) return;
  const auto text_of = [](const auto& entry) {
    return fmt::format("line {} ({})", entry.first, printable(entry.second->group));
  };
  diagnostics.warn(fmt::format(
      "{}: {} no function, or only those that another rule takes: {}{}", printable(file_),
      unused.size() == 1 ? "a rule matches" : fmt::format("{} rules match", unused.size()),
      first_few_in_words(unused, max_named, text_of), advice_on_unused(unused)));
}

}  // namespace proflens
