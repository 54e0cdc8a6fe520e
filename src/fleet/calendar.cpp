#include "fleet/calendar.h"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <ctime>

#include "base/error.h"

namespace proflens {
namespace {

constexpr int64_t microseconds_per_second = 1'000'000;

std::string formatted_time(time_t seconds, const char* pattern) {
  tm fields{};
  gmtime_r(&seconds, &fields);
  std::array<char, 40> text{};
  return {text.data(), strftime(text.data(), text.size(), pattern, &fields)};
}

}  // namespace

Period parse_period(std::string_view flag, const std::string& text) {
  std::string plain = text;
  if (plain.ends_with('Z')) plain.pop_back();
  if (plain.size() > 10 && plain[10] == ' ') plain[10] = 'T';
  constexpr std::array<std::pair<const char*, int64_t>, 3> forms{
      {{"%Y-%m-%d", 24 * 60 * 60}, {"%Y-%m-%dT%H:%M", 60}, {"%Y-%m-%dT%H:%M:%S", 1}}};
  for (const auto& [pattern, length] : forms) {
    tm fields{};
    if (strptime(plain.c_str(), pattern, &fields) == nullptr) continue;
    const time_t first = timegm(&fields);
    // Printing it again rejects 30 February and anything left over.
    if (first < 0 || formatted_time(first, pattern) != plain) continue;
    return {Timestamp{first * microseconds_per_second},
            Timestamp{((first + length) * microseconds_per_second) - 1}};
  }
  throw UsageError(fmt::format(
      "{}: '{}' is not a time in UTC like 2026-01-31 or 2026-01-31T14:30:05", flag, text));
}

Timestamp current_time() {
  const auto elapsed = std::chrono::system_clock::now().time_since_epoch();
  return Timestamp{std::chrono::duration_cast<std::chrono::microseconds>(elapsed).count()};
}

std::string time_text(Timestamp time) {
  const std::chrono::microseconds exact(static_cast<int64_t>(time));
  return formatted_time(std::chrono::floor<std::chrono::seconds>(exact).count(),
                        "%Y-%m-%dT%H:%M:%SZ");
}

std::string day_text(Timestamp time) {
  const std::string text = time_text(time);
  return text.substr(0, text.find('T'));
}

}  // namespace proflens
