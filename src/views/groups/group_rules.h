// Rules that put functions into named groups. docs/groups.md describes the file.
#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "base/ids.h"
#include "model/flat_profile.h"
#include "model/profile.h"
#include "views/match/key_rules.h"

namespace proflens {

enum class GroupId : uint32_t {};

// What rules can look at. Anything that is not known is empty.
struct GroupSubject {
  std::string_view symbol;
  std::string_view module;
  std::string_view file;
  std::string_view program;  // where a listing names it apart from the module
  bool in_kernel = false;
  bool input_marks_kernel = false;  // so a function without the mark is not in it

  // The symbol in the kernel and where no module is known; elsewhere the program. Kernel code
  // that has no symbol is "nosym".
  std::string_view name() const;
};

// Names and paths are the input's own, and never the keys that `diff` and `cover` compare by.
template <class Input>
class GroupSubjects {
 public:
  // A Profile or a FlatProfile, which must outlive this.
  explicit GroupSubjects(const Input& input);

  GroupSubject of(FunctionId id) const
    requires std::same_as<Input, Profile>;
  GroupSubject of(const FlatEntry& entry) const
    requires std::same_as<Input, FlatProfile>;

 private:
  const Input& input_;
  bool marks_kernel_ = false;
};

enum class RuleField : uint8_t { name, symbol, module, file };
// A regex is anchored at the start.
enum class RuleTest : uint8_t { exact, regex, prefix, substring };
// A function whose module is not known may be in either, unless the input marks the kernel.
enum class RuleSpace : uint8_t { any, kernel, user };

struct GroupRule {
  std::string group;
  RuleField field = RuleField::symbol;
  RuleTest test = RuleTest::exact;
  std::string text;
  RuleSpace space = RuleSpace::any;
  uint64_t line = 0;  // where the user's rule that it is part of begins; 0 for a shipped one
};

// Exact rules are tried first, then the others; within both, the first match wins. Thread-safe.
class GroupRules {
 public:
  // Groups are numbered as in `order`, then as the rules name them. Throws on a bad regex.
  GroupRules(std::string file, std::vector<GroupRule> rules,
             const std::vector<std::string>& order = {}, const std::string& fallback = "other");

  // Rules then see names and paths as --rewrite leaves them.
  void set_rewrites(const KeyRules& keys) { keys_ = {keys.rewrites, keys.chromeos_boards}; }

  // A sample whose function no rule matches then counts for its nearest caller that one does.
  void charge_callers() { charges_callers_ = true; }
  bool charges_callers() const { return charges_callers_; }

  const IdVector<GroupId, std::string>& names() const { return names_; }
  // Where unmatched functions are counted.
  GroupId fallback() const { return fallback_; }
  // Whether a profile must be loaded with ReadOptions::lines.
  bool needs_files() const;
  // Whether all functions of one source file are in one group.
  bool goes_by_file_alone() const;

  // What to report when no rule matches: the name if some rule looks at names, else the symbol.
  std::string_view unmatched_name(const GroupSubject& subject) const;
  // no_id if no rule matches.
  GroupId match(const GroupSubject& subject) const;
  GroupId group_of(const GroupSubject& subject) const {
    const GroupId group = match(subject);
    return group == no_id<GroupId> ? fallback_ : group;
  }
  // Of the user's rules that no function has fallen to so far.
  void warn_of_unused(Diagnostics& diagnostics) const;

 private:
  struct Index;
  std::string file_;
  KeyRules keys_;
  IdVector<GroupId, std::string> names_;
  GroupId fallback_{};
  bool charges_callers_ = false;
  std::shared_ptr<const Index> index_;
};

// "network", "system", or the path of a rules file.
GroupRules read_group_rules(const std::string& name_or_path);

}  // namespace proflens
