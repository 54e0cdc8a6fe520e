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

}  // namespace proflens
