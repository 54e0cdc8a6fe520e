#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace proflens {

// A regular expression from the command line, in the syntax of RE2 and Go.
class FilterPattern {
 public:
  // Throws UsageError.
  explicit FilterPattern(std::string_view expression);
  bool found_in(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

// What a user types into a search, with the meaning that web/src/search.js gives it: a regular
// expression, or plain text if it is none. Case counts only if it has a capital.
class SearchPattern {
 public:
  SearchPattern() = default;
  explicit SearchPattern(std::string text);

  const std::string& text() const { return text_; }
  bool empty() const { return text_.empty(); }
  bool found_in(std::string_view name) const;

 private:
  std::string text_;
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace proflens
