// A JIT compiler frees code and reuses its memory, so an address alone names no function. A jitdump
// file logs each piece of code with its time:
//
//   time 10   load f at [0x1000, 0x1100)     generation 1
//   time 50   load g at [0x1080, 0x1200)     generation 2
//
// A sample at 0x1090 is in f at time 30, and in g at time 60.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/cursor.h"
#include "base/diagnostics.h"
#include "dwarf/source_point.h"
#include "elf/symbol_table.h"

namespace proflens {

// One function's code, from the time that it was put at its address.
struct JitCode {
  Symbol symbol;
  uint64_t time = 0;
  std::string_view bytes;
  std::string_view line_records;  // as stored
  std::string_view unwind_rules;  // an .eh_frame of its own; may be empty
  uint64_t first_address = 0;     // before any move; line records refer to it
};

bool is_jit_dump(std::string_view bytes);

// A jit-PID.dump file. A generation is a piece of code's number, from 1, in order of time.
class JitDump {
 public:
  // Keeps views of `bytes`. Of a damaged file, the records before the damage are used.
  JitDump(std::string_view bytes, std::string_view file, Diagnostics& diagnostics);

  uint16_t machine() const { return machine_; }
  std::endian byte_order() const { return order_; }
  // Else times are those of the processor's counter, which samples cannot be compared with.
  bool has_clock_times() const { return has_clock_times_; }
  bool has_unwind_rules() const { return has_unwind_rules_; }
  std::span<const JitCode> code() const { return code_; }
  // The rising times at which code replaced other code.
  std::span<const uint64_t> reuse_times() const { return reuse_times_; }
  // The code that held an address at a time, or else the first to hold it later; 0 for none.
  uint32_t generation_at(uint64_t address, uint64_t time) const;
  // With generation 0, the last code at the address.
  const JitCode* find(uint64_t address, uint32_t generation) const;
  // One point for each of `addresses`.
  std::vector<SourcePoint> locate(const JitCode& code, std::span<const uint64_t> addresses) const;

 private:
  struct Pending;
  void read_record(uint32_t kind, uint64_t time, Cursor record, Pending& pending);
  void index_code();

  std::string_view file_;
  Diagnostics& diagnostics_;
  std::endian order_ = std::endian::native;
  uint16_t machine_ = 0;
  bool has_clock_times_ = true;
  bool has_unwind_rules_ = false;
  uint64_t line_shift_ = 0;
  std::vector<JitCode> code_;
  std::vector<uint64_t> reuse_times_;
  std::vector<uint32_t> by_start_;  // indexes code_
  std::vector<uint64_t> reach_;     // the highest end so far, in that order
};

}  // namespace proflens
