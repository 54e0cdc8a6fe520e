#include "query/pattern.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/error.h"

namespace proflens {

FilterPattern::FilterPattern(std::string_view expression)
    : compiled_(std::make_shared<const RE2>(std::string(expression), RE2::Quiet)) {
  if (!compiled_->ok()) {
    throw UsageError(
        fmt::format("'{}' is not a regular expression: {}", expression, compiled_->error()));
  }
}

bool FilterPattern::found_in(std::string_view text) const {
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), *compiled_);
}

SearchPattern::SearchPattern(std::string text) : text_(std::move(text)) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(RE2::PartialMatch(text_, "\\p{Lu}"));
  compiled_ = std::make_shared<const RE2>(text_, options);
  if (compiled_->ok()) return;
  options.set_literal(true);
  compiled_ = std::make_shared<const RE2>(text_, options);
}

bool SearchPattern::found_in(std::string_view name) const {
  return empty() || RE2::PartialMatch(re2::StringPiece(name.data(), name.size()), *compiled_);
}

}  // namespace proflens
