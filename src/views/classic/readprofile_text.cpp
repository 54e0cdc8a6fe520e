#include "views/classic/readprofile_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/text.h"

namespace proflens {
namespace {

class ReadprofileWriter {
 public:
  ReadprofileWriter(Output& out, const Histogram& histogram, const CounterWords& words,
                    const ReadprofileStyle& style)
      : out_(out), histogram_(histogram), words_(words), style_(style) {}

  void write() {
    const std::vector<TextSymbol>& symbols = histogram_.text().symbols;
    // The last symbol only closes the one before it.
    for (size_t index = 0; index + 1 < symbols.size(); ++index) write_function(index);
    out_.print("{:6} *unknown*\n", histogram_.unknown());
    write_line("total", 0, symbols.back().start - base(), shown(histogram_.in_functions()),
               style_.addresses);
  }

 private:
  uint64_t base() const { return histogram_.text().base; }
  uint64_t step() const { return words_[0]; }
  uint64_t address_of_word(size_t word) const { return base() + ((word - 1) * step()); }
  size_t word_of(uint64_t address) const { return 1 + ((address - base()) / step()); }
  // One past a function's last word. The file's last word belongs to no function.
  size_t end_word(const TextSymbol& symbol) const {
    return style_.like_util_linux ? word_of(symbol.end) - 1
                                  : std::min(word_of(symbol.end), words_.size() - 1);
  }
  Weight shown(Weight ticks) const {
    return style_.like_util_linux ? static_cast<uint32_t>(ticks) : ticks;
  }

  void write_function(size_t index) {
    const TextSymbol& symbol = histogram_.text().symbols[index];
    const Weight ticks = shown(histogram_.counts()[index]);
    const uint64_t size = symbol.end - symbol.start;
    if (style_.buckets_only) {
      write_buckets(symbol, ticks);
    } else if (size != 0 && style_.instructions != nullptr) {
      write_line(symbol.name, symbol.start, size, ticks, false);
      if (ticks > style_.instruction_limit) write_instructions(index, ticks);
    } else if (size != 0 && (ticks != 0 || style_.all)) {
      write_line(symbol.name, symbol.start, size, ticks, style_.addresses);
      if (style_.with_buckets) write_counters(symbol);
    }
  }

  void write_line(std::string_view raw_name, uint64_t address, uint64_t size, Weight ticks,
                  bool with_address) {
    constexpr size_t name_columns = 40;
    std::string name = printable(raw_name);
    name.resize(std::max(name.size(), name_columns), ' ');  // by bytes, as printf pads
    // fmt takes several times as long over a fixed number of decimals.
    std::array<char, 32> digits{};
    const double ratio = size == 0 ? 0 : static_cast<double>(ticks) / static_cast<double>(size);
    const std::string_view load(
        digits.data(),
        std::to_chars(digits.begin(), digits.end(), ratio, std::chars_format::fixed, 4).ptr);
    if (with_address) {
      out_.print("{:016x} {} {:6} {:>8}\n", address, name, ticks, load);
    } else {
      out_.print("{:6} {} {:>8}\n", ticks, name, load);
    }
  }

  void write_buckets(const TextSymbol& symbol, Weight ticks) {
    const size_t own_word = word_of(symbol.start);
    const size_t first = style_.like_util_linux ? std::max<size_t>(own_word - 1, 1) : own_word;
    bool has_heading = false;
    for (size_t word = first, end = end_word(symbol); word < end; ++word) {
      if (words_[word] == 0 && !style_.all) continue;
      if (!std::exchange(has_heading, true)) out_.print("{}:\n", printable(symbol.name));
      out_.print("\t{:x}\t{}\n", address_of_word(word), words_[word]);
    }
    if (ticks != 0 || style_.addresses) out_.print("  total\t\t\t\t{}\n", ticks);
  }

  void write_counters(const TextSymbol& symbol) {
    const std::string name = printable(symbol.name);
    for (size_t word = word_of(symbol.start), end = end_word(symbol); word < end; ++word) {
      const uint64_t address = address_of_word(word);
      out_.print("\t{:#x}\t{}+{}{:x}\t{}\n", address, name, address == symbol.start ? "" : "0x",
                 address - symbol.start, words_[word]);
    }
  }

  void write_instructions(size_t function, Weight ticks) {
    for (const TickedInstruction& instruction : style_.instructions->of_function(function)) {
      const std::string text = printable(instruction.text);
      std::string_view operands = text;
      const std::string_view mnemonic = take_word(operands);
      out_.print("{}\t{:8.2f}\t{:8x}:\t{:<{}}{}\n", instruction.ticks,
                 percent_of(instruction.ticks, ticks), instruction.address, mnemonic,
                 operands.empty() ? 0 : 6, operands);
    }
  }

  Output& out_;
  const Histogram& histogram_;
  const CounterWords& words_;
  const ReadprofileStyle& style_;
};

}  // namespace

void write_readprofile(Output& out, const Histogram& histogram, const CounterWords& words,
                       const ReadprofileStyle& style) {
  ReadprofileWriter(out, histogram, words, style).write();
}

}  // namespace proflens
