#include "views/match/key_rules.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <optional>

#include "base/text.h"
#include "model/source_path.h"

namespace proflens {
namespace {

std::string_view without_inline_mark(std::string_view text) {
  for (const std::string_view mark : {"(inline)", "(partial-inline)", "(inlined)"}) {
    if (!text.ends_with(mark)) continue;
    const std::string_view rest = text.substr(0, text.size() - mark.size());
    if (rest.empty() || rest.ends_with(' ')) return trim(rest);
  }
  return text;
}

bool consists_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

// The length of one suffix such as ".isra.0" or ".cold" at the end of the name, or 0.
size_t clone_suffix_size(std::string_view name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos || dot == 0) return 0;
  const std::string_view last = name.substr(dot);
  if (last == ".cold" || last == ".localalias") return last.size();
  if (!consists_of(last.substr(1), "0123456789ABCDEF")) return 0;
  for (const std::string_view kind : {".isra", ".constprop", ".part", ".cold", ".lto_priv", ".llvm",
                                      ".__uniq", ".clone", ".localalias", ".specialized"}) {
    if (dot > kind.size() && name.substr(0, dot).ends_with(kind)) return kind.size() + last.size();
  }
  return 0;
}

std::string_view without_rust_hash(std::string_view name) {
  constexpr std::string_view mark = "::h";
  constexpr size_t hash_size = mark.size() + 16;
  if (name.size() <= hash_size) return name;
  const std::string_view hash = name.substr(name.size() - hash_size);
  const bool is_hash =
      hash.starts_with(mark) && consists_of(hash.substr(mark.size()), "0123456789abcdef");
  return is_hash ? name.substr(0, name.size() - hash_size) : name;
}

// Leaves alone what already reads as `to`, so that one rule can serve both sides.
void apply_rewrite(std::string& text, const Rewrite& rewrite) {
  const size_t inside = rewrite.to.find(rewrite.from);
  for (size_t at = text.find(rewrite.from); at != std::string::npos;
       at = text.find(rewrite.from, at + rewrite.to.size())) {
    if (inside <= at && text.compare(at - inside, rewrite.to.size(), rewrite.to) == 0) {
      at -= inside;
    } else {
      text.replace(at, rewrite.from.size(), rewrite.to);
    }
  }
}

void drop_rust_versions(std::string& path) {
  static const RE2 toolchain(
      R"(^(?:/rustc/[^/]+|.*/lib/rustlib/src/rust|/usr/src/rustc-[^/]+)/(library|src|compiler)/)");
  static const RE2 crate(
      R"(^(?:.*/registry/src/[^/]+|/rust/deps|/usr/share/cargo/registry)/([^/]+?)-\d+\.\d+\.\d+[^/]*/)");
  static const RE2 checkout(R"(^.*/git/checkouts/([^/]+)-[0-9a-f]{16}/[0-9a-f]+/)");
  RE2::Replace(&path, toolchain, R"(/rustc/\1/)");
  RE2::Replace(&path, crate, R"(/cargo/\1/)");
  RE2::Replace(&path, checkout, R"(/cargo/\1/)");
}

void drop_chromeos_board(std::string& path) {
  static const RE2 sysroot("^/build/[^/]+/|/build/(?:gnawty|amd64-generic)/");
  static const RE2 chrome_output("/src/out_[^/]+/");
  if (contains(path, "/build/")) RE2::Replace(&path, sysroot, "/build/BOARD/");
  if (contains(path, "/out_")) RE2::Replace(&path, chrome_output, "/src/out_BOARD/");
}

// A JIT compiler's tiers of one function, and the numbers that a JVM gives a lambda's class.
void drop_jit_marks(std::string& name) {
  static const RE2 tier(
      R"((?:_\[[ji01]\]|\[(?:QuickJitted|MinOptJitted|PreJIT|ReadyToRun|(?:Optimized|Instrumented|Tier)\w*)\])$)");
  static const RE2 lambda(R"(\$\$Lambda(?:\$\d+)?[/.](?:0x[0-9a-f]+|\d+))");
  if (name.ends_with(']') && (contains(name, ")[") || contains(name, "_["))) {
    RE2::Replace(&name, tier, "");
  }
  if (contains(name, "$$Lambda")) RE2::GlobalReplace(&name, lambda, "$$Lambda");
}

// V8's perf maps have a function's tier and place in its name: "JS:*parse /lib/a.js:3:14".
struct V8Name {
  std::string name;
  std::string file;
};

std::optional<V8Name> parse_v8_name(std::string_view text) {
  static const RE2 form(
      R"((?:JS|LazyCompile|Function|InterpretedFunction|Script|Eval):(?:[~^+*]'?)?)"
      R"((.*?)(?: ((?:[a-z]+:|/).*?|\S+):(\d+)(?::\d+)?)?(?:_\[j\])?)");
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos || text.substr(colon).starts_with("::")) return std::nullopt;
  V8Name parts;
  std::string line;
  if (!RE2::FullMatch({text.data(), text.size()}, form, &parts.name, &parts.file, &line)) {
    return std::nullopt;
  }
  if (parts.name.empty() && !parts.file.empty()) {
    parts.name = fmt::format("(anonymous {}:{})", base_name(parts.file), line);
  }
  parts.name.insert(0, "JS:");
  return parts;
}

std::string key_name(std::string_view name, std::string_view file, const KeyRules& rules) {
  static const RE2 crate_hash(R"(\[[0-9a-f]{8,16}\]::)");
  name = without_inline_mark(name);
  // Go has no clones, and a function there may well be called main.cold.
  if (!without_inline_mark(file).ends_with(".go")) name = without_clone_suffixes(name);
  std::string key(without_rust_hash(name));
  drop_jit_marks(key);
  if (contains(key, "]::")) RE2::GlobalReplace(&key, crate_hash, "::");
  for (size_t at = key.find("; "); at != std::string::npos; at = key.find("; ", at)) key[at] = ',';
  return rewritten(std::move(key), rules);
}

}  // namespace

// Demanglers show a suffix as " [clone .cold]" or " (.cold)".
std::string_view without_clone_suffixes(std::string_view name) {
  while (true) {
    size_t end = name.size() - clone_suffix_size(name);
    if (name.ends_with(']')) end = name.rfind(" [clone .");
    if (name.ends_with(')')) end = name.rfind(" (.");
    if (end >= name.size() || name.substr(end).starts_with(" (..")) return name;
    name = name.substr(0, end);
  }
}

std::string rewritten(std::string text, const KeyRules& rules) {
  for (const Rewrite& rewrite : rules.rewrites) apply_rewrite(text, rewrite);
  return text;
}

std::string key_file(std::string_view file, const KeyRules& rules) {
  if (rules.ignore_files || file == "??" || file == "?") return {};
  std::string key = resolve_source_path(without_inline_mark(file));
  if (key.ends_with(".rs")) drop_rust_versions(key);
  if (rules.chromeos_boards) drop_chromeos_board(key);
  if (rules.rewrites.empty()) return key;
  return resolve_source_path(rewritten(std::move(key), rules));
}

void KeyInterner::apply(StringId& name, StringId& file) {
  apply_to_name(name, file);
  file = file_key(file);
}

void KeyInterner::apply_to_name(StringId& name, StringId& file) {
  std::string key;
  if (const auto v8 = parse_v8_name(strings_[name])) {
    key = rewritten(v8->name, rules_);
    if (!v8->file.empty()) file = strings_.intern(v8->file);
  } else {
    key = key_name(strings_[name], strings_[file], rules_);
  }
  if (key != strings_[name]) name = strings_.intern(key);
}

void KeyInterner::apply(FlatEntry& entry) {
  entry.listed_name = entry.name;
  entry.listed_file = entry.file;
  apply(entry.name, entry.file);
}

StringId KeyInterner::file_key(StringId file) {
  if (index_of(file) >= files_.size()) files_.resize(strings_.size(), no_id<StringId>);
  StringId& key = files_[file];
  if (key == no_id<StringId>) key = strings_.intern(key_file(strings_[file], rules_));
  return key;
}

void apply_key_rules(Profile& profile, const KeyRules& rules) {
  KeyInterner keys(profile.strings, rules);
  for (Function& function : profile.functions) keys.apply(function.name, function.file);
  for (Frame& frame : profile.frames) frame.file = keys.file_key(frame.file);
}

void apply_key_rules(FlatProfile& flat_profile, const KeyRules& rules) {
  KeyInterner keys(flat_profile.strings, rules);
  for (FlatEntry& entry : flat_profile.entries) keys.apply(entry);
}

}  // namespace proflens
