#include "model/function_label.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/text.h"
#include "model/frame_kind.h"
#include "model/short_name.h"

namespace proflens {
namespace {

bool is_word_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_';
}

bool starts_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

size_t letter_count(std::string_view text) { return std::ranges::count_if(text, starts_letter); }

// The change in the depth of brackets at one byte. The > of "->" closes nothing.
int bracket_step(std::string_view text, size_t at) {
  const char byte = text[at];
  if (byte == '<' || byte == '(' || byte == '[' || byte == '{') return 1;
  if (byte == '>') return at > 0 && text[at - 1] == '-' ? 0 : -1;
  return byte == ')' || byte == ']' || byte == '}' ? -1 : 0;
}

// Where a script's file, or the mark of a clone, follows the name; else the end.
size_t start_of_place(std::string_view name) {
  int depth = 0;
  for (size_t at = 1; at < name.size(); ++at) {
    depth += bracket_step(name, at - 1);
    if (depth > 0) continue;
    if (name.substr(at).starts_with(":/") && name[at - 1] != ':') return at;
    if (name[at] != ' ') continue;
    const std::string_view word = name.substr(at + 1, name.find(' ', at + 1) - at - 1);
    const size_t colon = word.rfind(':');
    const bool has_line = colon != std::string_view::npos && colon + 1 < word.size() &&
                          std::isdigit(static_cast<unsigned char>(word[colon + 1])) != 0;
    if (has_line || word == "[clone" || (contains(word, "/") && !contains(word, "operator"))) {
      return at;
    }
  }
  return name.size();
}

std::string place_without_folders(std::string_view place) {
  const size_t slash = place.rfind('/');
  if (slash == std::string_view::npos) return std::string(place);
  return std::string(place.substr(0, place.starts_with(" (") ? 2 : 1))
      .append(place.substr(slash + 1));
}

// The length of the first scope with its sign, or 0. A dot ends none within a path of packages.
size_t first_scope_length(std::string_view name, bool is_outermost) {
  constexpr std::string_view word = "operator";
  if (name.starts_with(word) && name.size() > word.size() && !is_word_byte(name[word.size()]) &&
      !name.substr(word.size()).starts_with(".")) {
    return 0;
  }
  const size_t slash = name.rfind('/');
  int depth = 0;
  for (size_t at = 1; at + 1 < name.size(); ++at) {
    depth += bracket_step(name, at - 1);
    if (depth > 0) continue;
    size_t end = at + 1;
    if (name[at] == ':') {
      end = name.find_first_not_of(":.", at);
      // One colon follows the kind of V8's code, as in "JS:" and "Builtin:".
      const bool is_kind = is_outermost && std::ranges::all_of(name.substr(0, at), is_word_byte);
      if (end != std::string_view::npos && (end > at + 1 || is_kind)) return end;
    } else if (name[at] == '/'
                   ? is_word_byte(name[end])
                   : name[at] == '.' && (slash == std::string_view::npos || slash < at)) {
      return end;
    }
  }
  return 0;
}

// Whether a part says nothing without the one before: a closure, a clone, a hash, a file's ending.
bool is_nameless(std::string_view part) {
  constexpr std::array<std::string_view, 8> starts{"{",       "operator()", "<init>", "<clinit>",
                                                   "'lambda", "$_",         "_FUN",   "<lambda>"};
  constexpr std::array<std::string_view, 17> words{
      "",         "func",       "gowrap", "deferwrap", "isra", "part", "cold", "constprop", "llvm",
      "lto_priv", "localalias", "so",     "c",         "cc",   "cpp",  "py",   "js"};
  if (std::ranges::any_of(starts, [&](auto start) { return part.starts_with(start); })) return true;
  part = without_kind_mark(part);
  part = part.substr(0, part.find_first_of(".:"));
  const bool is_rust_hash = part.size() == 17 && part[0] == 'h' &&
                            part.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos;
  return is_rust_hash ||
         std::ranges::count(words, part.substr(0, part.find_last_not_of("0123456789") + 1)) > 0;
}

// "<alloc::vec::Vec as core::ops::Drop>::" gives "<Vec as Drop>::".
std::string without_inner_paths(std::string_view scope) {
  std::string kept;
  while (!scope.empty()) {
    if (scope.starts_with("::") && scope.size() > 2 && !kept.empty() && is_word_byte(kept.back())) {
      while (!kept.empty() && is_word_byte(kept.back())) kept.pop_back();
      scope.remove_prefix(2);
    } else {
      kept += scope[0];
      scope.remove_prefix(1);
    }
  }
  return kept;
}

}  // namespace

FunctionLabel function_label(std::string_view name) {
  constexpr size_t max_scopes = 64;  // keeps the work linear, whatever a file calls a name
  if (std::ranges::all_of(name, is_word_byte)) return {.own = std::string(name)};
  const std::string brief = short_name(name);
  const std::string_view head = std::string_view(brief).substr(0, start_of_place(brief));
  std::vector<size_t> starts{0};
  while (starts.size() <= max_scopes) {
    const size_t length = first_scope_length(head.substr(starts.back()), starts.size() == 1);
    if (length == 0) break;
    starts.push_back(starts.back() + length);
  }
  while (starts.size() > 1 && is_nameless(head.substr(starts.back()))) starts.pop_back();

  FunctionLabel label{.place = place_without_folders(std::string_view(brief).substr(head.size()))};
  for (size_t at = 1; at < starts.size(); ++at) {
    const std::string_view scope = head.substr(starts[at - 1], starts[at] - starts[at - 1]);
    label.scopes.push_back(scope[0] == '<' ? without_inner_paths(scope) : std::string(scope));
  }
  label.own = head.substr(starts.back());
  // Only its place tells one anonymous function from another.
  if (label.own == "(anonymous)" || label.own.find_first_not_of("*~^+") == std::string::npos) {
    label.own += std::exchange(label.place, {});
  }
  return label;
}

std::string name_within(std::string_view name, ptrdiff_t room) {
  const auto letters = static_cast<size_t>(std::max<ptrdiff_t>(room, 0));
  return letter_count(name) <= letters ? std::string(name) : function_label(name).fitted(letters);
}

std::string FunctionLabel::text() const {
  std::string whole;
  for (const std::string& scope : scopes) whole += scope;
  return whole + own + place;
}

std::string FunctionLabel::fitted(size_t room) const {
  std::string whole = text();
  if (letter_count(whole) <= room) return whole;
  std::string_view rest = std::string_view(whole).substr(0, whole.size() - place.size());
  for (const std::string& scope : scopes) {
    if (letter_count(rest) > room) rest.remove_prefix(scope.size());
  }
  if (letter_count(rest) <= room) return std::string(rest);
  if (room < 3) return "";
  size_t end = 0;
  for (size_t letters = 0; !starts_letter(rest[end]) || ++letters < room;) ++end;
  return std::string(rest.substr(0, end)) + "…";
}

}  // namespace proflens
