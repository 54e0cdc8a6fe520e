#include "io/local_number.h"

#include <re2/re2.h>

#include <algorithm>
#include <string>

#include "base/text.h"

namespace proflens {
namespace {

std::optional<char> decimal_mark_shown_by(std::string_view field) {
  static const RE2 point(R"(\d+\.\d+|[1-9]\d{0,2}(,\d{3}){2,}|[1-9]\d{0,2}(,\d{3})+\.\d+)");
  static const RE2 comma(R"(\d+,\d+|[1-9]\d{0,2}(\.\d{3}){2,}|[1-9]\d{0,2}(\.\d{3})+,\d+)");
  if (field.ends_with('%')) field = trim(field.substr(0, field.size() - 1));
  if (field.find_first_of(".,") == std::string_view::npos || has_doubtful_mark(field))
    return std::nullopt;
  if (RE2::FullMatch({field.data(), field.size()}, point)) return '.';
  if (RE2::FullMatch({field.data(), field.size()}, comma)) return ',';
  return std::nullopt;
}

}  // namespace

bool has_doubtful_mark(std::string_view number) {
  static const RE2 one_group(R"([1-9]\d{0,2}[.,]\d{3})");
  return RE2::FullMatch({number.data(), number.size()}, one_group);
}

void DecimalMarkEvidence::add(std::string_view field) {
  const std::optional<char> shown = decimal_mark_shown_by(field);
  has_point_ |= shown == '.';
  has_comma_ |= shown == ',';
}

std::optional<char> DecimalMarkEvidence::mark() const {
  if (has_point_ == has_comma_) return std::nullopt;
  return has_point_ ? '.' : ',';
}

std::optional<double> parse_local_number(std::string_view number, std::optional<char> file_mark) {
  const bool is_doubtful = has_doubtful_mark(number);
  if (is_doubtful && !file_mark) return std::nullopt;
  std::string plain(number);
  if (const auto mark = is_doubtful ? file_mark : decimal_mark_shown_by(number))
    std::erase(plain, *mark == '.' ? ',' : '.');
  std::ranges::replace(plain, ',', '.');
  return parse_decimal(plain);
}

}  // namespace proflens
