#include "perf_data/trace/print_grammar.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"

namespace proflens {
namespace {

// A letter for each argument: an expression, a string, a field's name, or all the {value, name}.
constexpr auto print_helpers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"__print_flags", "esp"},
    {"__print_symbolic", "ep"},
    {"__print_hex", "ee"},
    {"__print_hex_str", "ee"},
    {"__print_array", "eee"},
    {"__builtin_expect", "ee"},
    {"__get_str", "f"},
    {"__get_rel_str", "f"},
    {"__get_bitmask", "f"},
    {"__get_rel_bitmask", "f"},
    {"__get_cpumask", "f"},
    {"__get_rel_cpumask", "f"},
    {"__get_dynamic_array", "f"},
    {"__get_rel_dynamic_array", "f"},
    {"__get_dynamic_array_len", "f"},
    {"__get_rel_dynamic_array_len", "f"},
});

// But for / and %, whose right side is checked first.
constexpr auto binary_signs = std::to_array<std::string_view>(
    {"+", "-", "*", "&", "|", "^", "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&&", "||"});

std::vector<std::string> all_matches(std::string_view text, const RE2& pattern) {
  re2::StringPiece rest(text.data(), text.size());
  std::vector<std::string> matches;
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) matches.push_back(match);
  return matches;
}

bool is_print_word(std::string_view token) {
  return !token.empty() &&
         (std::isalnum(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_');
}

// Each method takes what it is named after, and tells whether that was there.
class PrintGrammar {
 public:
  PrintGrammar(std::vector<std::string> tokens, std::vector<std::string> fields)
      : tokens_(std::move(tokens)), fields_(std::move(fields)) {}

  bool print_format() {
    if (!string()) return false;
    while (take(",")) {
      if (!expression()) return false;
    }
    return at_ == tokens_.size();
  }

 private:
  std::string_view peek(size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead] : std::string_view();
  }
  bool take_if(bool is_there) {
    at_ += is_there ? 1 : 0;
    return is_there;
  }
  bool take(std::string_view token) { return take_if(peek() == token); }
  bool field() { return take_if(std::ranges::count(fields_, peek()) > 0); }

  bool string() {
    const size_t start = at_;
    while (peek().starts_with('"')) ++at_;
    return at_ > start;
  }

  bool expression() {
    constexpr size_t max_depth = 300;
    if (++depth_ > max_depth || !operand()) return false;
    while (true) {
      if (take("?")) {
        if (!expression() || !take(":")) return false;
      } else if (take("/") || take("%")) {
        if (!divisor_follows()) return false;
      } else if (!take_if(std::ranges::count(binary_signs, peek()) > 0)) {
        break;
      }
      if (!operand()) return false;
    }
    --depth_;
    return true;
  }

  // The library divides constants as it parses, and takes any other word for 0.
  bool divisor_follows() const {
    if (peek() == "sizeof") return peek(2) != "REC";
    const bool is_enclosed =
        peek() == "(" && peek(2) == ")" && !is_print_word(peek(3)) && peek(3) != "(";
    return std::strtoull(std::string(peek(is_enclosed ? 1 : 0)).c_str(), nullptr, 0) != 0;
  }

  // One word in parentheses is a type only if an operand follows.
  bool cast() {
    if (peek() != "(") return false;
    size_t end = 1;
    while (is_print_word(peek(end)) && peek(end) != "REC") ++end;
    if (end == 1) return false;
    while (peek(end) == "*") ++end;
    const std::string_view next = peek(end + 1);
    if (peek(end) != ")" || (end == 2 && !is_print_word(next) && next != "(")) return false;
    at_ += end + 1;
    return true;
  }

  bool operand() {
    while (take("-") || take("+") || take("!") || take("~") || cast()) {
    }
    if (take("(")) {
      if (peek() != "REC" || peek(1) != ")") return expression() && take(")");
      at_ += 2;
      return take("->") && field();
    }
    if (take("REC")) return take("->") && field() && (!take("[") || (expression() && take("]")));
    if (take("sizeof")) return peek(1) == "REC" ? operand() : size_of_type();
    if (peek(1) == "(" && is_print_word(peek())) return helper_call();
    return string() || take_if(is_print_word(peek()) || peek().starts_with('\''));
  }

  bool size_of_type() {
    if (!take("(") || !is_print_word(peek())) return false;
    while (is_print_word(peek())) ++at_;
    return take(")");
  }

  bool helper_call() {
    const auto* helper =
        std::ranges::find(print_helpers, peek(), [](auto& each) { return each.first; });
    if (helper == print_helpers.end()) return false;
    ++at_;
    std::string_view before = "(";
    for (const char kind : helper->second) {
      if (!take(std::exchange(before, ",")) || !argument(kind)) return false;
    }
    return take(")");
  }

  bool argument(char kind) {
    switch (kind) {
      case 'e': return expression();
      case 's': return string();
      case 'f': return field();
      default: return named_values();
    }
  }

  bool named_values() {
    do {
      if (!take("{")) return peek() == ")";
      if (take("}")) continue;
      if (!constant() || !take(",") || !constant() || !take("}")) return false;
    } while (take(","));
    return true;
  }

  // The library works these out as it parses.
  bool constant() {
    const size_t start = at_;
    const auto needs_more = [](std::string_view token) {
      return token == "REC" || token == "/" || token == "%" || token == "{";
    };
    return expression() &&
           std::ranges::none_of(std::span(tokens_).subspan(start, at_ - start), needs_more);
  }

  std::vector<std::string> tokens_;
  std::vector<std::string> fields_;
  size_t at_ = 0;
  size_t depth_ = 0;
};

}  // namespace

bool follows_print_grammar(std::string_view print_format, std::string_view field_lines) {
  static const RE2 token(
      R"((?s)("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|->|--|\+\+|<<=?|>>=?|[<>=!]=|&&|\|\||[^ ]))",
      RE2::Latin1);
  static const RE2 field_name(R"((\w+)(?:\[[^\]]*\])?;\toffset:)", RE2::Latin1);
  return PrintGrammar(all_matches(trim(print_format), token), all_matches(field_lines, field_name))
      .print_format();
}

}  // namespace proflens
