// gmon.out, which a program built with -pg leaves behind: histograms of ticks, and counts of calls.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "read/format.h"
#include "read/histogram/histogram_profile.h"

namespace proflens {
namespace {

enum GmonTag : uint8_t { gmon_histogram, gmon_arc, gmon_blocks };

struct GmonData {
  // By range of addresses. Records for one range add up.
  std::map<std::pair<uint64_t, uint64_t>, std::vector<Weight>> histograms;
  uint32_t rate = 0;  // counts per unit
  std::string unit;
  std::vector<CallArc> arcs;
};

uint64_t gmon_pointer(Cursor& cursor, bool is_64_bit) {
  return is_64_bit ? cursor.u64() : cursor.u32();
}

void read_gmon_histogram(Cursor& cursor, bool is_64_bit, GmonData& data) {
  const Cursor start = cursor;
  const uint64_t low = gmon_pointer(cursor, is_64_bit);
  const uint64_t high = gmon_pointer(cursor, is_64_bit);
  const uint32_t size = cursor.u32();
  const uint32_t rate = cursor.u32();
  const std::string_view unit = cursor.padded_string(15);
  cursor.skip(1);  // the unit's abbreviation
  if (high < low || rate == 0 || size > high - low) {
    throw start.error(fmt::format("not a histogram of a {}-bit program", is_64_bit ? 64 : 32));
  }
  Cursor counts = cursor.part(uint64_t{2} * size);
  if (data.histograms.empty()) std::tie(data.rate, data.unit) = std::pair(rate, unit);
  auto& sums = data.histograms.try_emplace({low, high}, size).first->second;
  if (rate != data.rate || unit != data.unit || sums.size() != size) {
    throw start.error("this histogram's rate, unit or buckets differ from an earlier one's");
  }
  for (Weight& sum : sums) sum += counts.u16();
}

GmonData parse_gmon(std::string_view bytes, const std::string& file, const ProgramText& text) {
  Cursor header(bytes, std::endian::little, file);
  if (header.take(4) != "gmon") throw Error::at_offset(file, 0, "unknown magic; not a gmon.out");
  const uint32_t version = header.u32();
  if (version != 1 && swap_bytes(version) != 1) {
    throw Error::at_offset(file, 4, fmt::format("gmon.out version {} is not supported", version));
  }
  Cursor cursor(bytes, version == 1 ? std::endian::little : std::endian::big, file);
  if (cursor.order() != text.byte_order().value_or(cursor.order())) {
    throw Error::in_file(file, fmt::format("does not fit {}: the byte order differs", text.path));
  }
  cursor.skip(20);
  GmonData data;
  while (!cursor.at_end()) {
    const uint8_t tag = cursor.u8();
    if (tag == gmon_histogram) {
      read_gmon_histogram(cursor, text.is_64_bit, data);
    } else if (tag == gmon_arc) {
      data.arcs.push_back({gmon_pointer(cursor, text.is_64_bit),
                           gmon_pointer(cursor, text.is_64_bit), cursor.u32()});
    } else if (tag == gmon_blocks) {
      cursor.take_array(cursor.u32(), text.is_64_bit ? 16 : 8);
    } else {
      throw Error::at_offset(file, cursor.position() - 1, fmt::format("unknown record {}", tag));
    }
  }
  return data;
}

// The start-up code of -pg covers all the text. A program that calls monstartup may cover less.
void check_gmon_fit(uint64_t low, uint64_t high, const ProgramText& text, const std::string& file) {
  constexpr uint64_t rounding = 16;
  const uint64_t first = text.symbols.front().start;
  const uint64_t end = text.end.value_or(text.symbols.back().end);
  const bool covers_all = low < first && text.end.has_value();
  const bool overlaps = low < end && high > first;
  // gold counts read-only data as text.
  const uint64_t latest = std::max(end, text.segment_end);
  const bool ends_late = high > latest && high - latest > rounding;
  const bool ends_early = high < end && end - high > rounding && covers_all;
  if (overlaps && !ends_late && !ends_early) return;
  throw Error::in_file(
      file, fmt::format("does not fit {}: its histogram is of {:x} to {:x}, and the text is from "
                        "{:x} to {:x}. Was the program built again?",
                        text.path, low, high, first, end));
}

// Buckets begin at whole 16-bit units, so their widths may differ by one unit.
void add_gmon_buckets(uint64_t low, uint64_t high, std::span<const Weight> counts,
                      Histogram& histogram) {
  const auto edge = [&](size_t index) {
    const __uint128_t units = (high - low) / 2;
    return 2 * ((low / 2) + static_cast<uint64_t>(units * index / counts.size()));
  };
  for (size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] == 0) continue;
    histogram.add(
        {edge(index), std::max<uint64_t>(edge(index + 1) - edge(index), 2), counts[index]});
  }
}

Match detect_gmon(Input& input) {
  const std::string_view head = input.peek(8);
  return head.starts_with("gmon") && head.find('\0') != std::string_view::npos ? Match::certain
                                                                               : Match::no;
}

AnyProfile read_gmon(Input& input, const ReadContext& context) {
  const SearchPaths& paths = context.binaries.paths();
  Histogram histogram(open_program_text(paths, input.name(), "gmon.out"), Straddle::in_proportion,
                      Histogram::Detail::buckets);
  GmonData data = parse_gmon(input.read_all(), input.name(), histogram.text());
  const uint64_t shift = paths.text_base ? *paths.text_base - histogram.text().base : 0;
  for (const auto& [range, counts] : data.histograms) {
    check_gmon_fit(range.first - shift, range.second - shift, histogram.text(), input.name());
    add_gmon_buckets(range.first - shift, range.second - shift, counts, histogram);
  }
  for (CallArc& arc : data.arcs) arc = {arc.from - shift, arc.to - shift, arc.calls};
  const int64_t tick = data.unit == "seconds" ? 1'000'000'000 / data.rate : 0;
  return histogram_profile(histogram, {.nanoseconds = tick}, context, data.arcs);
}

}  // namespace

extern const Format gmon_format{"gmon", detect_gmon, read_gmon, true};

}  // namespace proflens
