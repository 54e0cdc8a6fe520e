#include "read/histogram/plan9_profile.h"

#include <fmt/core.h>

#include <algorithm>

namespace proflens {
namespace {

constexpr uint64_t plan9_bucket_bytes = 8;
constexpr uint64_t plan9_kernel_page = 4096;
constexpr uint64_t plan9_largest_page = 0x200000;
constexpr int64_t plan9_millisecond = 1000;  // in microseconds

enum InfernoWord : uint8_t {
  inferno_tick_length = 2,
  inferno_word_count,
  inferno_sample_size,
  inferno_bucket_shift,
  inferno_header_words,
};

bool has_inferno_header(const CounterWords& words, std::optional<uint64_t> word_count) {
  return words.size() >= inferno_header_words && words[inferno_sample_size] == 4 &&
         words[inferno_bucket_shift] < 32 &&
         words[inferno_word_count] == word_count.value_or(words[inferno_word_count]);
}

// The counters go on while they are copied, and the total is copied first.
bool total_covers(Weight total, Weight sum) { return sum <= total + (total / 100) + 1000; }

// The total is a 32-bit word too, and wraps long before any one bucket does.
Weight unwrapped_total(uint32_t total, Weight sum) {
  constexpr Weight wrap = Weight{1} << 32;
  return sum < wrap ? total : total + ((sum - total + (wrap / 2)) / wrap * wrap);
}

// Swapping the bytes of small counts makes them huge.
std::endian order_of_smaller_counts(std::string_view bytes) {
  const auto sum = [&](std::endian order) { return CounterWords{bytes, order}.sum_from(0); };
  return sum(std::endian::little) < sum(std::endian::big) ? std::endian::little : std::endian::big;
}

void check_inferno_header(const CounterWords& words, const std::string& file) {
  if (words.size() < inferno_header_words) throw Error::in_file(file, "data file too short");
  if (words[inferno_sample_size] != 4) {
    throw Error::at_offset(file, 4 * inferno_sample_size, "only sample size 4 supported");
  }
  if (!has_inferno_header(words, words.size())) {
    throw Error::in_file(
        file, fmt::format("not a whole Inferno profile: it has {} words, and its header says {} "
                          "with buckets of 2^{} bytes",
                          words.size(), words[inferno_word_count], words[inferno_bucket_shift]));
  }
}

// A kernel has counters up to `etext`; a process up to the end of its text's last page.
std::optional<std::string> plan9_misfit(const Plan9Profile& profile, uint64_t word_count,
                                        uint64_t width) {
  const ProgramText& text = profile.histogram.text();
  const uint64_t code_end = text.end.value_or(text.symbols.back().start);
  if (profile.base > code_end) {
    return fmt::format("the base, {:x}, is above the text of {}", profile.base, text.path);
  }
  const uint64_t least = (code_end - profile.base) / width;
  uint64_t most = least + 1;
  if (profile.layout == Plan9Layout::tprof) {
    const uint64_t page = text.aout ? text.aout->machine().page_size : plan9_largest_page;
    most = ((std::max(code_end, text.segment_end) | (page - 1)) + 1 - profile.base) / width;
  }
  if (word_count >= least && (word_count <= most || !text.end)) return std::nullopt;
  return fmt::format(
      "does not fit {}: it has {} buckets of {} bytes, and the text from {:x} to {:x} needs {}",
      text.path, word_count, width, profile.base, code_end, least);
}

}  // namespace

std::optional<Plan9Layout> guess_plan9_layout(Input& input) {
  constexpr size_t head_bytes = size_t{16} << 10;
  constexpr size_t tprof_bytes_per_page = plan9_kernel_page / plan9_bucket_bytes * 4;
  const std::string_view head = input.peek(head_bytes);
  const std::optional<uint64_t> size = head.size() < head_bytes ? head.size() : input.size();
  if (head.size() < 4 * inferno_header_words || size.value_or(0) % 4 != 0) return std::nullopt;
  const CounterWords big{head, std::endian::big};
  if (has_inferno_header(big, size ? std::optional(*size / 4) : std::nullopt)) {
    return Plan9Layout::inferno;
  }
  const CounterWords words{head, big[1] != 0 ? big.order : order_of_smaller_counts(head)};
  // /proc/profile begins with a power of two, and a total of ticks of 10 ms never is one.
  if (std::has_single_bit(words[0]) || !total_covers(words[0], words.sum_from(1))) {
    return std::nullopt;
  }
  const bool whole_pages = size && *size % tprof_bytes_per_page == 0;
  const bool is_tprof = words[1] == 0 && (whole_pages || words.order == std::endian::little);
  return is_tprof ? Plan9Layout::tprof : Plan9Layout::kprof;
}

Plan9Profile read_plan9_profile(Input& input, ProgramText text, const Plan9Reading& reading,
                                Diagnostics& diagnostics) {
  const std::string& file = input.name();
  const std::string bytes = input.read_all();
  if (bytes.size() < 8) throw Error::in_file(file, "data file too short");
  CounterWords words{bytes, std::endian::big};
  const Plan9Layout layout = reading.layout.value_or(
      has_inferno_header(words, words.size()) ? Plan9Layout::inferno : Plan9Layout::kprof);

  uint64_t base = text.symbols.front().start & ~(plan9_kernel_page - 1);
  uint64_t width = plan9_bucket_bytes;
  size_t header_words = 2;
  int64_t microseconds = plan9_millisecond;
  if (layout == Plan9Layout::inferno) {
    check_inferno_header(words, file);
    width = uint64_t{1} << words[inferno_bucket_shift];
    header_words = inferno_header_words;
    microseconds = words[inferno_tick_length];
  } else if (layout == Plan9Layout::tprof) {
    words.order = text.byte_order() ? *text.byte_order() : order_of_smaller_counts(bytes);
    base = text.base;
    header_words = 1;
  }
  const Straddle rule = layout == Plan9Layout::kprof ? Straddle::last_byte : Straddle::first_byte;
  Plan9Profile profile{.layout = layout,
                       .histogram = {std::move(text), rule, reading.detail},
                       .base = reading.base.value_or(base),
                       .outside = layout == Plan9Layout::tprof ? 0 : words[1],
                       .microseconds_per_count = microseconds};

  if (const auto misfit = plan9_misfit(profile, words.size(), width)) {
    if (!reading.base) {
      throw Error::in_file(file, *misfit + ". Wrong binary, wrong base address, or cut short?");
    }
    diagnostics.warn(fmt::format("{}: {}", file, *misfit));
  }
  const Weight sum = profile.outside + words.sum_from(header_words);
  profile.total = unwrapped_total(words[0], sum);
  if (!total_covers(profile.total, sum)) {
    throw Error::in_file(
        file, fmt::format("not a profile of {}: its counts add up to {}, but its total is {}",
                          profile.histogram.text().path, sum, words[0]));
  }
  Histogram& histogram = profile.histogram;
  histogram.add_words(words, header_words, words.size(), profile.base + (header_words * width),
                      width);
  const Weight unplaced = std::max<Weight>(profile.total - sum, 0);
  histogram.add_outside(layout == Plan9Layout::tprof ? unplaced : profile.outside);
  if (layout != Plan9Layout::tprof) histogram.add_unknown(unplaced);
  return profile;
}

}  // namespace proflens
