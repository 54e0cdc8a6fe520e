#include <fmt/core.h>

#include <algorithm>

#include "base/option.h"
#include "base/text.h"
#include "read/format.h"
#include "read/histogram/histogram_profile.h"
#include "read/histogram/linux_profile.h"

namespace proflens {
namespace {

// Only one byte order can make word 0 such a number.
bool is_usual_step(uint32_t step) { return std::has_single_bit(step) && step <= UINT16_MAX; }

// util-linux's test: most counts are small, so they fill the low half of a word.
bool counts_look_swapped(const CounterWords& words) {
  int64_t balance = 0;
  for (size_t index = 1; index < words.size(); ++index) {
    balance += int{words[index] > UINT16_MAX} - int{(words[index] & UINT16_MAX) != 0};
  }
  return balance > 0;
}

bool is_text_start(const TextSymbol& symbol) {
  return symbol.name == "_stext" || symbol.name == "__stext";
}

bool is_text_end(const TextSymbol& symbol) {
  return symbol.name == "_etext" || symbol.name == "__etext";
}

void cut_to_kernel_text(ProgramText& kernel) {
  std::vector<TextSymbol>& symbols = kernel.symbols;
  const auto first = std::ranges::find_if(symbols, is_text_start);
  if (first == symbols.end() || first->start == 0) {
    throw Error(fmt::format(
        "can't find \"_stext\" in {}{}", kernel.path,
        first == symbols.end() ? "" : ": its address is 0, as kallsyms shows it to all but root"));
  }
  first->type = 'T';
  symbols.erase(symbols.begin(), first);
  kernel.base = symbols.front().start;
  kernel.end.reset();
  if (const auto last = std::ranges::find_if(symbols, is_text_end); last != symbols.end()) {
    kernel.end = last->start;
    last->type = 'T';
    symbols.erase(last + 1, symbols.end());
  }
}

// util-linux stops at the first symbol that is not code, but for absolute ones before any tick.
void cut_like_util_linux(ProgramText& kernel, const CounterWords& words, Diagnostics& diagnostics) {
  size_t first_tick = 1;
  while (first_tick < words.size() && words[first_tick] == 0) ++first_tick;
  uint64_t open_function = kernel.base;
  for (auto symbol = kernel.symbols.begin(); symbol != kernel.symbols.end(); ++symbol) {
    if (symbol->is_code()) {
      open_function = symbol->start;
      continue;
    }
    const bool none_summed = (open_function - kernel.base) / words[0] <= first_tick;
    const bool is_absolute = symbol->type == 'A' || symbol->type == '?';
    if (is_absolute && (none_summed || symbol->name == "__init_end")) continue;
    diagnostics.warn(
        fmt::format("{}: like util-linux, stopped at {}, which is not code; the "
                    "ticks from there on are left out",
                    kernel.path, symbol->name));
    kernel.symbols.erase(symbol, kernel.symbols.end());
    return;
  }
}

void check_linux_fit(const LinuxProfile& profile, const ProgramText& kernel, LinuxBins bins,
                     bool end_is_known) {
  const uint64_t needed = (kernel.symbols.back().start - kernel.base) / profile.step();
  const uint64_t buckets = profile.words().size() - 1;
  const bool strict = bins == LinuxBins::right;
  const bool too_short = buckets + (strict ? 0 : 1) < needed;
  const bool too_long = strict && end_is_known && buckets > needed + 1;
  if (!too_short && !too_long) return;
  throw Error::in_file(
      profile.file,
      fmt::format("{}. Wrong map file? It has {} buckets of {} bytes, and the text in {} needs {}",
                  too_short ? "profile address out of range" : "profile longer than the text",
                  buckets, profile.step(), kernel.path, needed));
}

Match detect_readprofile(Input& input) {
  const std::string_view head = input.peek(8);
  if (head.size() < 8 || input.size().value_or(0) % 4 != 0) return Match::no;
  const auto step = load<uint32_t>(head.data());
  return is_usual_step(step) || is_usual_step(swap_bytes(step)) ? Match::possible : Match::no;
}

AnyProfile read_readprofile(Input& input, const ReadContext& context) {
  SearchPaths paths = context.binaries.paths();
  if (paths.map.empty()) paths.map = paths.kallsyms;
  if (paths.binary.empty()) paths.binary = paths.vmlinux;
  if (paths.text_base)
    throw UsageError(fmt::format("{}: /proc/profile always begins at _stext", Option::text_base));
  ProgramText kernel = open_program_text(paths, input.name(), "/proc/profile");
  const Histogram histogram =
      divide_linux_profile(read_linux_profile(input, LinuxBins::right, true), std::move(kernel),
                           LinuxBins::right, Histogram::Detail::buckets, context.diagnostics);
  return histogram_profile(histogram, {.in_kernel = true}, context);
}

}  // namespace

LinuxProfile read_linux_profile(Input& input, LinuxBins bins, bool detect_byte_order) {
  if (input.is_directory()) throw Error::in_file(input.name(), "is a directory");
  LinuxProfile profile{input.name(), input.read_all()};
  const size_t size = profile.bytes.size();
  const bool strict = bins == LinuxBins::right;
  if (size == 0) throw Error::in_file(profile.file, "input file is empty");
  if (size < 8 || (strict && size % 4 != 0)) {
    throw Error::at_offset(profile.file, size, "the profile is cut short");
  }
  if (detect_byte_order &&
      (strict ? is_usual_step(swap_bytes(profile.step())) : counts_look_swapped(profile.words()))) {
    profile.order = foreign_endian;
  }
  if (strict ? !std::has_single_bit(profile.step()) : profile.step() == 0) {
    throw Error::at_offset(
        profile.file, 0,
        fmt::format("not a kernel profile: the step, {}, is not a power of two", profile.step()));
  }
  return profile;
}

Histogram divide_linux_profile(const LinuxProfile& profile, ProgramText kernel, LinuxBins bins,
                               Histogram::Detail detail, Diagnostics& diagnostics) {
  const CounterWords words = profile.words();
  const uint64_t step = profile.step();
  cut_to_kernel_text(kernel);
  const bool end_is_known = kernel.end.has_value();
  if (bins == LinuxBins::util_linux) cut_like_util_linux(kernel, words, diagnostics);
  std::erase_if(kernel.symbols, [](const TextSymbol& symbol) { return !symbol.is_code(); });
  kernel.end = kernel.symbols.back().start;
  kernel.keep_functions();
  check_linux_fit(profile, kernel, bins, end_is_known);

  const uint64_t base = kernel.base;
  const size_t covered = (kernel.symbols.back().start - base) / step;
  const size_t last_word = words.size() - 1;
  Histogram histogram(std::move(kernel), Straddle::last_byte, detail);
  // Older kernels count whatever ran outside the text, such as modules, in the last word.
  histogram.add_unknown(words[last_word]);
  if (bins == LinuxBins::util_linux) {
    histogram.add_words(words, 1, covered, base + step, step);
    return histogram;
  }
  const size_t first_uncovered = std::min(covered + 1, last_word);
  histogram.add_words(words, 1, first_uncovered, base, step);
  if (const Weight rest = words.sum_from(first_uncovered) - words[last_word]; rest > 0) {
    histogram.add_unknown(rest);
    diagnostics.warn(fmt::format("{} has no _etext, so {} ticks after its last symbol are unknown",
                                 histogram.text().path, rest));
  }
  return histogram;
}

extern const Format readprofile_format{"readprofile", detect_readprofile, read_readprofile, true};

}  // namespace proflens
