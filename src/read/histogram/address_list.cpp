#include "read/histogram/address_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "io/line_reader.h"
#include "read/histogram/histogram_profile.h"

namespace proflens {
namespace {

// Spreadsheets put commas, semicolons and quotes between fields, and disassemblers a colon.
std::string_view take_list_field(std::string_view& line) {
  const auto separates = [](char c) {
    return is_blank(c) || c == ',' || c == ';' || c == ':' || c == '"';
  };
  const char* start = std::ranges::find_if_not(line, separates);
  const char* end = std::find_if(start, line.end(), separates);
  line = {end, line.end()};
  return {start, end};
}

std::optional<Bucket> parse_address_line(std::string_view line, AddressList kind) {
  const auto address = parse_integer<uint64_t>(take_list_field(line), 16);
  const auto count = kind == AddressList::trace ? 1 : parse_integer<Weight>(take_list_field(line));
  if (!address || !count || *count < 0 || !take_list_field(line).empty()) return std::nullopt;
  return Bucket{.address = *address, .count = *count};
}

// A blank line, a comment or, before the first address, a title.
bool is_list_filler(std::string_view line, bool before_first) {
  const std::string_view first = take_list_field(line);
  return first.empty() || first[0] == '#' || (before_first && !parse_integer<uint64_t>(first, 16));
}

std::vector<std::pair<uint64_t, Weight>> count_addresses(Input& input, AddressList kind) {
  const std::string_view form =
      kind == AddressList::trace ? "one hex address" : "a hex address and a decimal count";
  HashMap<uint64_t, Weight> counts;
  LineReader lines(input);
  while (const auto line = lines.next()) {
    if (const auto bucket = parse_address_line(*line, kind)) {
      add_weight(counts[bucket->address], bucket->count);
    } else if (!is_list_filler(*line, counts.empty())) {
      throw lines.error(fmt::format("expected {}", form));
    }
  }
  if (counts.empty()) throw Error::in_file(input.name(), fmt::format("no line has {}", form));
  std::vector<std::pair<uint64_t, Weight>> sorted(counts.begin(), counts.end());
  std::ranges::sort(sorted);
  return sorted;
}

}  // namespace

Histogram read_address_list(Input& input, AddressList kind, ProgramText text,
                            std::optional<uint64_t> base, Histogram::Detail detail) {
  const auto counts = count_addresses(input, kind);
  const uint64_t shift = base ? *base - text.base : 0;
  Histogram histogram(std::move(text), Straddle::last_byte, detail);
  for (const auto& [address, count] : counts) histogram.add({address - shift, 1, count});
  if (histogram.in_functions() == 0 && (histogram.outside() > 0 || histogram.unknown() > 0)) {
    const ProgramText& program = histogram.text();
    throw Error::in_file(
        input.name(),
        fmt::format(
            "no address ({:x} to {:x}) is in a function of {} ({:x} to {:x}). Wrong binary, "
            "or loaded at another base address?",
            counts.front().first, counts.back().first, program.path,
            program.symbols.front().start + shift, program.symbols.back().end + shift));
  }
  return histogram;
}

Match detect_address_list(Input& input, AddressList kind) {
  constexpr size_t max_titles = 4;
  size_t addresses = 0;
  size_t titles = 0;
  for (const std::string_view line : head_lines(input)) {
    if (parse_address_line(trim(line), kind)) {
      ++addresses;
    } else if (!is_list_filler(trim(line), false) && (addresses > 0 || ++titles > max_titles)) {
      return Match::no;
    }
  }
  return addresses > titles ? Match::possible : Match::no;
}

Profile address_list_profile(Input& input, AddressList kind, const ReadContext& context) {
  const SearchPaths& paths = context.binaries.paths();
  const Histogram histogram =
      read_address_list(input, kind, open_program_text(paths, input.name(), "iprofile"),
                        paths.text_base, Histogram::Detail::buckets);
  return histogram_profile(histogram, {}, context);
}

}  // namespace proflens
