#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace proflens {

// A regular expression from the command line, in the syntax of RE2 and Go. It also finds
// the name that it spells, such as f(int), and a name in brackets finds nothing else.
class FilterPattern {
 public:
  // Throws UsageError.
  explicit FilterPattern(std::string_view expression);
  bool found_in(std::string_view text) const;

 private:
  std::string text_;
  std::shared_ptr<const re2::RE2> compiled_;
};

// What a user types into a search, with the meaning that web/src/state/search.js gives it. It is
// sought both as plain text and as a regular expression, in a name and in its function_label(), so
// any name finds itself. Case counts only if it has a capital that is no part of an escape.
class SearchPattern {
 public:
  SearchPattern() = default;
  explicit SearchPattern(std::string text);

  const std::string& text() const { return text_; }
  bool empty() const { return text_.empty(); }
  // Why it is no regular expression; empty if it is one.
  const std::string& problem() const { return problem_; }
  bool found_in(std::string_view name) const;

 private:
  std::string text_;
  std::string problem_;
  std::vector<std::shared_ptr<const re2::RE2>> readings_;
};

}  // namespace proflens
