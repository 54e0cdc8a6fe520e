#include "query/pattern.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/error.h"
#include "model/function_label.h"

namespace proflens {
namespace {

// As a set of letters, a name such as [postgres+0x1a30] would match nearly every other.
bool is_bracketed_name(const std::string& text) {
  static const RE2 form(R"(\[\w[^-\]][^\]]*\])");
  return RE2::FullMatch(text, form);
}

}  // namespace

FilterPattern::FilterPattern(std::string_view expression)
    : text_(expression),
      compiled_(std::make_shared<const RE2>(
          is_bracketed_name(text_) ? RE2::QuoteMeta(text_) : text_, RE2::Quiet)) {
  if (!compiled_->ok()) {
    throw UsageError(
        fmt::format("'{}' is not a regular expression: {}; for plain text, put \\Q before it",
                    expression, compiled_->error()));
  }
}

bool FilterPattern::found_in(std::string_view text) const {
  return text == text_ || RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), *compiled_);
}

SearchPattern::SearchPattern(std::string text) : text_(std::move(text)) {
  std::string unescaped = text_;
  RE2::GlobalReplace(&unescaped, R"(\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\.)", "");
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(RE2::PartialMatch(unescaped, "\\p{Lu}"));
  const auto expression = std::make_shared<const RE2>(text_, options);
  if (!is_bracketed_name(text_)) {
    problem_ = expression->error();
    if (expression->ok()) readings_.push_back(expression);
  }
  options.set_literal(true);
  readings_.push_back(std::make_shared<const RE2>(text_, options));
}

bool SearchPattern::found_in(std::string_view name) const {
  const auto has_match = [&](std::string_view text) {
    return std::ranges::any_of(readings_, [&](const auto& reading) {
      return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), *reading);
    });
  };
  if (empty() || has_match(name)) return true;
  // Without one of these, a label is the name.
  return name.find_first_of("<([/") != std::string_view::npos &&
         has_match(function_label(name).text());
}

}  // namespace proflens
