// The step that readprofile, kprof, tprof, iprofile and gprof share: dividing counts of program
// counters among a program's functions. A bucket may lie over several, and the tools disagree on
// who gets it. Of 8 counts in [0x100, 0x110), where f ends and g begins at 0x104:
//
//   first_byte: f 8        last_byte: g 8        in_proportion: f 2, g 6
#pragma once

#include <bit>
#include <span>
#include <string_view>
#include <vector>

#include "base/cursor.h"
#include "base/weight.h"
#include "symbolize/program_text.h"

namespace proflens {

// Who gets a bucket that lies over several functions.
enum class Straddle : uint8_t {
  first_byte,
  last_byte,
  in_proportion,  // to the 16-bit units that each has of it, in whole counts
};

struct Bucket {
  uint64_t address = 0;
  uint64_t width = 1;
  Weight count = 0;
};

// A file of 32-bit counters.
struct CounterWords {
  std::string_view bytes;
  std::endian order = std::endian::native;

  size_t size() const { return bytes.size() / 4; }
  uint32_t operator[](size_t index) const { return load<uint32_t>(&bytes[4 * index], order); }
  Weight sum(size_t first, size_t last) const;
  Weight sum_from(size_t first) const { return sum(first, size()); }
};

// Each count that is added ends up in exactly one of counts(), outside() and unknown().
class Histogram {
 public:
  enum class Detail : uint8_t { functions, buckets };
  // The part of a bucket that lies in a function, and what the function got of its count.
  struct Share {
    Bucket bucket;
    size_t function;  // indexes ProgramText::symbols
  };

  Histogram(ProgramText text, Straddle rule, Detail detail);

  // Fastest by rising address.
  void add(const Bucket& bucket);
  // The words from `first` to before `last`, as adjacent buckets of which the first is at
  // `address`.
  void add_words(const CounterWords& words, size_t first, size_t last, uint64_t address,
                 uint64_t width);
  void add_outside(Weight count) { add_weight(outside_, count); }
  void add_unknown(Weight count) { add_weight(unknown_, count); }

  const ProgramText& text() const { return *text_; }
  const std::shared_ptr<const ProgramText>& shared_text() const { return text_; }
  // One for each of the text's symbols.
  std::span<const Weight> counts() const { return counts_; }
  Weight in_functions() const { return in_functions_; }
  Weight outside() const { return outside_; }
  Weight unknown() const { return unknown_; }
  // In the order added. Empty unless the detail is buckets.
  std::span<const Share> shares() const { return shares_; }

 private:
  // The last symbol that starts at or below the address; the first if there is none.
  size_t symbol_below(uint64_t address);
  bool credit_owner(uint64_t address, const Bucket& bucket);
  void credit(size_t function, const Bucket& bucket);
  void credit_nobody(uint64_t address, Weight count);
  void divide_in_proportion(const Bucket& bucket);

  std::shared_ptr<const ProgramText> text_;
  Straddle rule_;
  Detail detail_;
  std::vector<Weight> counts_;
  std::vector<Share> shares_;
  Weight in_functions_ = 0;
  Weight outside_ = 0;
  Weight unknown_ = 0;
  size_t recent_ = 0;
};

}  // namespace proflens
