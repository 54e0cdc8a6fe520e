#include "model/short_name.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "model/frame_kind.h"

namespace proflens {
namespace {

constexpr size_t no_position = std::string_view::npos;

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

// The length of the list that `text` begins with; 0 if it is never closed.
size_t bracketed_length(std::string_view text) {
  const char open = text[0];
  const char close = open == '<' ? '>' : (open == '(' ? ')' : ']');
  size_t depth = 0;
  size_t parentheses = 0;  // inside them, < and > may be comparisons
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (open == '<' && letter == '(') ++parentheses;
    if (open == '<' && letter == ')' && parentheses > 0) --parentheses;
    if (parentheses > 0 || (letter == '>' && text[at - 1] == '-')) continue;
    if (letter == open) ++depth;
    if (letter == close && --depth == 0) return at + 1;
  }
  return 0;
}

// The length of "operator<<" or the like at the start of `text`, else 0.
size_t operator_length(std::string_view text) {
  constexpr std::string_view word = "operator";
  if (!text.starts_with(word)) return 0;
  const std::string_view rest = text.substr(word.size());
  if (rest.empty() || is_name_letter(rest[0])) return 0;
  if (rest.starts_with("()") || rest.starts_with("[]")) return word.size() + 2;
  constexpr std::array<std::string_view, 4> with_less{"<=>", "<<=", "<<", "<="};
  for (const std::string_view sign : with_less) {
    if (rest.starts_with(sign)) return word.size() + sign.size();
  }
  if (rest[0] == '<') return word.size() + 1;
  return word.size() + std::min(rest.find_first_not_of("+-*/%^&|~!=>,"), rest.size());
}

// Rust's "f::<T>", but neither its "::<impl T>" nor Java's constructors.
bool is_turbofish(std::string_view text) {
  return text.starts_with("::<") && !text.starts_with("::<impl ") &&
         !text.starts_with("::<init>") && !text.starts_with("::<clinit>");
}

void skip_qualifiers(std::string_view& text) {
  constexpr std::array<std::string_view, 4> qualifiers{" const", " volatile", " &&", " &"};
  for (const std::string_view qualifier : qualifiers) {
    if (text.starts_with(qualifier)) text.remove_prefix(qualifier.size());
  }
}

// The JVM's maps have "java.lang.String[] app.Main.split(int)". Empty for any other name.
std::string_view java_return_type(std::string_view name) {
  const size_t blank = name.find(' ');
  const size_t open = name.find('(');
  if (open == no_position || blank > open) return {};
  const auto has_only = [](std::string_view text, std::string_view signs) {
    return !text.empty() && std::ranges::all_of(text, [&](char letter) {
      return is_name_letter(letter) || static_cast<unsigned char>(letter) > 127 ||
             signs.find(letter) != no_position;
    });
  };
  const std::string_view type = name.substr(0, blank);
  const std::string_view method = name.substr(blank + 1, open - blank - 1);
  const bool is_java = type != "operator" && has_only(type, "./+[]") && has_only(method, "./+<>") &&
                       method.find('.') != no_position;
  return is_java ? name.substr(0, blank + 1) : std::string_view();
}

class NameFolder {
 public:
  explicit NameFolder(std::string_view name) : rest_(name) {}

  std::string fold() && {
    while (!rest_.empty()) {
      const size_t length = follows_name_ ? 0 : operator_length(rest_);
      if (length > 0) {
        keep_operator(length);
      } else if (!drop_list()) {
        keep_letter();
      }
    }
    return std::move(kept_);
  }

 private:
  void keep(size_t length) {
    kept_ += rest_.substr(0, length);
    rest_.remove_prefix(length);
  }

  void keep_operator(size_t length) {
    keep(length);
    if (rest_.starts_with(" <")) rest_.remove_prefix(1);
    follows_name_ = in_operator_ = true;
  }

  void keep_letter() {
    const char letter = rest_[0];
    if (letter == '(' || letter == '<') ++open_brackets_;
    if ((letter == ')' || letter == '>') && open_brackets_ > 0) --open_brackets_;
    if (letter == ' ' && open_brackets_ == 0 && !in_operator_) last_space_ = kept_.size();
    follows_name_ = is_name_letter(letter) || letter == ']' || (in_operator_ && letter != ' ');
    follows_template_ = false;
    keep(1);
    follows_name_ |= kept_.ends_with("<init>") || kept_.ends_with("<clinit>");
  }

  bool drop_list() {
    if (!follows_name_) return false;
    const size_t start = is_turbofish(rest_) ? 2 : 0;
    const char open = rest_[start];
    const bool is_go_generic = rest_.starts_with("[go.shape") || rest_.starts_with("[...]");
    if (open != '<' && open != '(' && !is_go_generic) return false;
    const size_t length = bracketed_length(rest_.substr(start));
    if (length == 0) {
      keep(rest_.size());
      return true;
    }
    rest_.remove_prefix(start + length);
    if (open == '(') {
      skip_qualifiers(rest_);
      // Only a function template has its return type in its name.
      if (follows_template_ && last_space_ != no_position) kept_.erase(0, last_space_ + 1);
      last_space_ = no_position;
      in_operator_ = false;
    }
    follows_template_ = open == '<';
    return true;
  }

  std::string_view rest_;
  std::string kept_;
  size_t last_space_ = no_position;
  size_t open_brackets_ = 0;
  bool follows_name_ = false;
  bool follows_template_ = false;
  bool in_operator_ = false;
};

}  // namespace

std::string short_name(std::string_view name) {
  if (name.find_first_of("<([") == no_position) return std::string(name);
  return NameFolder(name.substr(java_return_type(name).size())).fold();
}

bool is_placeholder_name(std::string_view name) {
  name = without_kind_mark(name);
  return (name.starts_with('[') && name.ends_with(']')) || name.starts_with("[JIT]") ||
         name.starts_with("0x");
}

}  // namespace proflens
