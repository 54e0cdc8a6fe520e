#include "fleet/storage/calendar.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

#include "base/error.h"
#include "base/text.h"

namespace proflens {
namespace {

constexpr int64_t microseconds_per_second = 1'000'000;
constexpr int64_t seconds_per_day = int64_t{24} * 60 * 60;

std::string formatted_time(time_t seconds, const char* pattern) {
  tm fields{};
  gmtime_r(&seconds, &fields);
  std::array<char, 40> text{};
  return {text.data(), strftime(text.data(), text.size(), pattern, &fields)};
}

std::optional<int64_t> seconds_of_age(std::string_view text) {
  // No minutes: `remove --until 6m`, meant as months, would delete nearly everything.
  constexpr std::array<std::pair<char, int64_t>, 3> units{
      {{'h', 60 * 60}, {'d', seconds_per_day}, {'w', 7 * seconds_per_day}}};
  for (const auto& [letter, seconds] : units) {
    if (!text.ends_with(letter)) continue;
    if (const auto count = parse_integer<uint16_t>(text.substr(0, text.size() - 1)))
      return *count * seconds;
  }
  return std::nullopt;
}

// Takes it off the end of a time of day, and returns its seconds east of UTC.
int64_t take_zone(std::string& text) {
  constexpr size_t day_size = 10;
  const size_t start = text.find_first_of("+-Z", day_size);
  if (start == std::string::npos) return 0;
  tm fields{};
  const char* end = strptime(text.c_str() + start, "%z", &fields);
  if (end == nullptr || *end != '\0') return 0;
  text = std::string(trim(std::string_view(text).substr(0, start)));
  return fields.tm_gmtoff;
}

}  // namespace

Period parse_period(std::string_view flag, const std::string& text) {
  if (const auto age = seconds_of_age(text)) {
    const Timestamp then{std::max<int64_t>(
        static_cast<int64_t>(current_time()) - (*age * microseconds_per_second), 0)};
    return {then, then};
  }
  std::string plain = text;
  const int64_t zone = take_zone(plain);
  if (plain.size() > 10 && plain[10] == ' ') plain[10] = 'T';
  constexpr std::array<std::pair<const char*, int64_t>, 3> forms{
      {{"%Y-%m-%d", seconds_per_day}, {"%Y-%m-%dT%H:%M", 60}, {"%Y-%m-%dT%H:%M:%S", 1}}};
  for (const auto& [pattern, length] : forms) {
    tm fields{};
    if (strptime(plain.c_str(), pattern, &fields) == nullptr) continue;
    const time_t local = timegm(&fields);
    const time_t first = local - zone;
    // Printing it again rejects 30 February and anything left over.
    if (first < 0 || formatted_time(local, pattern) != plain) continue;
    return {Timestamp{first * microseconds_per_second},
            Timestamp{((first + length) * microseconds_per_second) - 1}};
  }
  throw UsageError(
      fmt::format("{}: '{}' is not a time like 7d, 2026-01-31, 2026-01-31T14:30:05 (UTC) or "
                  "2026-01-31T14:30+02:00",
                  flag, text));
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

int64_t day_number(Timestamp time) {
  return static_cast<int64_t>(time) / microseconds_per_second / seconds_per_day;
}

std::string week_text(Timestamp time) {
  const int64_t day = day_number(time);
  const int64_t since_monday = (day + 3) % 7;  // 1970 began on a Thursday
  return formatted_time((day - since_monday) * seconds_per_day, "%Y-%m-%d");
}

std::string day_text(Timestamp time) {
  const std::string text = time_text(time);
  return text.substr(0, text.find('T'));
}

}  // namespace proflens
