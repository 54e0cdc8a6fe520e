#include "query/ranges.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace proflens {
namespace {

constexpr int32_t highest_cpu_number = 65535;

// Exact, where a double would lose the last digits of a long uptime.
uint64_t seconds_as_nanoseconds(std::string_view text) {
  constexpr uint64_t per_second = 1'000'000'000;
  constexpr size_t digits = 9;
  const size_t point = std::min(text.find('.'), text.size());
  std::string fraction(text.substr(std::min(point + 1, text.size())));
  const bool fits = fraction.size() <= digits && text != ".";
  fraction.resize(digits, '0');
  const auto whole = parse_integer<uint64_t>(point == 0 ? "0" : text.substr(0, point));
  const auto part = parse_integer<uint64_t>(fraction);
  if (!fits || !whole || !part || *whole >= UINT64_MAX / per_second) {
    throw UsageError(fmt::format("'{}' is not a time in seconds, with up to 9 decimals", text));
  }
  return *whole * per_second + *part;
}

TimeRange absolute_time_range(std::string_view text) {
  const std::vector<std::string_view> ends = split(text, ',');
  if (ends.size() > 2) {
    throw UsageError(fmt::format("'{}' is not START,STOP; put blanks between ranges", text));
  }
  TimeRange range;
  if (!ends[0].empty()) range.first = seconds_as_nanoseconds(ends[0]);
  if (ends.size() == 2 && !ends[1].empty()) range.last = seconds_as_nanoseconds(ends[1]);
  if (range.last == 0) range.last = UINT64_MAX;  // as in perf
  if (range.first > range.last) throw UsageError(fmt::format("'{}' ends before it starts", text));
  return range;
}

double percent_as_share(std::string_view text) {
  const auto percent =
      text.ends_with('%') ? parse_decimal(text.substr(0, text.size() - 1)) : std::nullopt;
  if (!percent || *percent < 0 || *percent > 100) {
    throw UsageError(fmt::format("'{}' is not a share from 0% to 100%", text));
  }
  return *percent / 100;
}

TimeRange relative_time_range(std::string_view text) {
  TimeRange range{.relative = true};
  const size_t mark = text.find_first_of("/-");
  const double share = percent_as_share(text.substr(0, mark));
  if (mark == std::string_view::npos) {
    range.last_share = share;
  } else if (text[mark] == '-') {
    range.first_share = share;
    range.last_share = percent_as_share(text.substr(mark + 1));
  } else {
    const auto slice = parse_integer<uint32_t>(text.substr(mark + 1));
    if (!slice || *slice == 0 || share * *slice > 1 + 1e-9) {
      throw UsageError(fmt::format("'{}' is not a slice of the recording, such as 10%/2", text));
    }
    range.first_share = share * (*slice - 1);
    range.last_share = std::min(1.0, share * *slice);
  }
  if (range.first_share >= range.last_share) {
    throw UsageError(fmt::format("'{}' does not end after it starts", text));
  }
  return range;
}

}  // namespace

std::vector<TimeRange> parse_time_ranges(std::string_view text) {
  std::vector<TimeRange> ranges;
  const bool relative = contains(text, "%");
  std::string spaced(text);
  if (relative) std::ranges::replace(spaced, ',', ' ');
  std::string_view rest = spaced;
  for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
    ranges.push_back(relative ? relative_time_range(word) : absolute_time_range(word));
  }
  if (ranges.empty()) throw UsageError("give a range, such as 12.5,13 or 10%/2");
  return ranges;
}

std::vector<int32_t> parse_cpu_list(std::string_view text) {
  std::set<int32_t> cpus;
  for (const std::string_view item : split(text, ',')) {
    const std::vector<std::string_view> ends = split(item, '-');
    const auto first = parse_integer<int32_t>(trim(ends.front()));
    const auto last = parse_integer<int32_t>(trim(ends.back()));
    if (ends.size() > 2 || !first || !last || *first > *last || *last > highest_cpu_number) {
      throw UsageError(fmt::format("'{}' is not a CPU from 0 to {}, or a range such as 2-5", item,
                                   highest_cpu_number));
    }
    for (int32_t cpu = *first; cpu <= *last; ++cpu) cpus.insert(cpu);
  }
  return {cpus.begin(), cpus.end()};
}

}  // namespace proflens
