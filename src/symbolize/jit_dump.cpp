#include "symbolize/jit_dump.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/hash.h"
#include "base/text.h"

namespace proflens {
namespace {

constexpr uint32_t jit_magic = 0x4A695444;
constexpr size_t jit_record_header_size = 16;
enum JitRecordKind : uint8_t { code_load, code_move, code_lines, code_close, code_unwinding };

// V8 writes line addresses for the ELF files of `perf inject`, whose code follows a header.
constexpr uint64_t injected_header_size = 64;
constexpr uint32_t v8_padding = 0xDEADBEEF;

struct JitLine {
  uint64_t address;
  SourcePoint point;
};

// With `only_file`, each record's own name is as long as that, and is not looked at.
std::vector<JitLine> read_jit_lines(Cursor records, std::string_view only_file = {}) {
  std::vector<JitLine> lines;
  for (uint64_t left = records.at_end() ? 0 : records.u64(); left > 0; --left) {
    JitLine line{records.u64(), {.file = only_file, .line = records.u32()}};
    records.skip(4);  // the column
    if (only_file.empty()) {
      line.point.file = records.c_string();
    } else {
      records.skip(only_file.size() + 1);
    }
    const bool same_file = line.point.file == "\xff" && !lines.empty();
    if (same_file) line.point.file = lines.back().point.file;
    lines.push_back(line);
  }
  return lines;
}

// Node 20 often writes freed memory in place of a script's name. A function's own name has it too,
// as in "JS:*spin /app/spin.js:1:14". Empty unless the records are of that one script, and damaged.
std::string_view script_of_damaged_lines(const JitCode& code, std::endian order) {
  constexpr size_t fixed_size = 16;
  std::string_view script = code.symbol.name.substr(code.symbol.name.rfind(' ') + 1);
  for (int number = 0; number < 2; ++number) script = script.substr(0, script.rfind(':'));
  const std::string_view records = code.line_records;
  if (records.size() < 8 + fixed_size) return {};
  const size_t record_size = fixed_size + script.size() + 1;
  // The last is padded to eight bytes.
  const bool sizes_fit =
      (records.size() - 8) / record_size == load<uint64_t>(records.data(), order) &&
      (records.size() - 8) % record_size < 8;
  const std::string_view first_name = records.substr(8 + fixed_size, script.size());
  return sizes_fit && printable(first_name) != first_name ? script : "";
}

}  // namespace

struct JitDump::Pending {
  HashMap<uint64_t, std::string_view> lines_by_address;
  HashMap<uint64_t, size_t> code_by_number;
  std::string_view unwind_rules;  // of the next code to be loaded
};

bool is_jit_dump(std::string_view bytes) {
  return bytes.starts_with("JiTD") || bytes.starts_with("DTiJ");
}

JitDump::JitDump(std::string_view bytes, std::string_view file, Diagnostics& diagnostics)
    : file_(file), diagnostics_(diagnostics) {
  if (load<uint32_t>(bytes.data()) != jit_magic) order_ = foreign_endian;
  try {
    Cursor cursor(bytes, order_, file);
    cursor.skip(8);  // magic and version
    const uint32_t header_size = cursor.u32();
    machine_ = static_cast<uint16_t>(cursor.u32());
    if (cursor.u32() == v8_padding) line_shift_ = injected_header_size;
    cursor.skip(12);  // pid and time
    has_clock_times_ = (cursor.u64() & 1) == 0;
    cursor.seek(header_size);
    Pending pending;
    while (!cursor.at_end()) {
      const uint32_t kind = cursor.u32();
      const uint32_t size = cursor.u32();
      const uint64_t time = cursor.u64();
      if (size < jit_record_header_size) throw cursor.error("a record is shorter than its header");
      read_record(kind, time, cursor.part(size - jit_record_header_size), pending);
    }
  } catch (const Error& error) {
    diagnostics.warn(printable(error.what()) + "; code that was compiled later has no names");
  }
  index_code();
}

void JitDump::read_record(uint32_t kind, uint64_t time, Cursor record, Pending& pending) {
  if (kind == code_lines) {
    const uint64_t address = record.u64();
    pending.lines_by_address[address] = record.take(record.remaining());
    return;
  }
  if (kind == code_unwinding) {
    const uint64_t size = record.u64();
    const uint64_t header_size = record.u64();  // of an .eh_frame_hdr, which comes last
    record.skip(8);                             // how much of that is in the process's memory
    pending.unwind_rules = record.take(size).substr(0, size - std::min(size, header_size));
    has_unwind_rules_ |= !pending.unwind_rules.empty();
    return;
  }
  if (kind != code_load && kind != code_move) return;
  record.skip(kind == code_load ? 16 : 24);  // pid, tid and the other addresses
  const uint64_t start = record.u64();
  const uint64_t size = record.u64();
  const uint64_t number = record.u64();
  JitCode code;
  if (kind == code_load) {
    code.symbol.name = record.c_string();
    // Some runtimes pad the name, so the code is found from the record's end.
    record.skip(record.remaining() - std::min<uint64_t>(size, record.remaining()));
    code.bytes = record.take(size);
    code.first_address = start;
    code.line_records = std::exchange(pending.lines_by_address[start], {});
    code.unwind_rules = std::exchange(pending.unwind_rules, {});
    pending.code_by_number[number] = code_.size();
  } else {
    const auto moved = pending.code_by_number.find(number);
    if (moved == pending.code_by_number.end()) throw record.error("unknown code was moved");
    code = code_[moved->second];
  }
  code.symbol.start = start;
  code.symbol.end = start + code.bytes.size();
  code.time = time;
  code_.push_back(code);
}

void JitDump::index_code() {
  std::erase_if(code_, [](const JitCode& code) { return code.symbol.end <= code.symbol.start; });
  std::ranges::stable_sort(code_, {}, &JitCode::time);
  by_start_.resize(code_.size());
  std::iota(by_start_.begin(), by_start_.end(), 0);
  std::ranges::stable_sort(by_start_, {}, [&](uint32_t at) { return code_[at].symbol.start; });
  for (const uint32_t at : by_start_) {
    reach_.push_back(std::max(reach_.empty() ? 0 : reach_.back(), code_[at].symbol.end));
  }

  std::map<uint64_t, uint64_t> used;  // from end to start; they do not overlap
  for (const JitCode& code : code_) {
    uint64_t start = code.symbol.start;
    uint64_t end = code.symbol.end;
    bool reuses = false;
    for (auto other = used.upper_bound(start);
         other != used.end() && other->second < code.symbol.end; other = used.erase(other)) {
      start = std::min(start, other->second);
      end = std::max(end, other->first);
      reuses = true;
    }
    used.emplace(end, start);
    if (reuses) reuse_times_.push_back(code.time);
  }
}

uint32_t JitDump::generation_at(uint64_t address, uint64_t time) const {
  const auto start_of = [&](uint32_t at) { return code_[at].symbol.start; };
  uint32_t latest_before = 0;
  uint32_t first = UINT32_MAX;
  for (size_t left = std::ranges::upper_bound(by_start_, address, {}, start_of) - by_start_.begin();
       left > 0 && reach_[left - 1] > address; --left) {
    const uint32_t at = by_start_[left - 1];
    if (code_[at].symbol.end <= address) continue;
    if (code_[at].time <= time) latest_before = std::max(latest_before, at + 1);
    first = std::min(first, at);
  }
  return latest_before != 0 ? latest_before : first + 1;
}

const JitCode* JitDump::find(uint64_t address, uint32_t generation) const {
  if (generation == 0) generation = generation_at(address, UINT64_MAX);
  return generation == 0 || generation > code_.size() ? nullptr : &code_[generation - 1];
}

std::vector<SourcePoint> JitDump::locate(const JitCode& code,
                                         std::span<const uint64_t> addresses) const {
  std::vector<SourcePoint> points(addresses.size());
  std::vector<JitLine> lines;
  try {
    lines = read_jit_lines(Cursor(code.line_records, order_, file_),
                           script_of_damaged_lines(code, order_));
  } catch (const Error&) {
    diagnostics_.warn(printable(file_) + ": some functions' line records are damaged and left out");
  }
  std::ranges::stable_sort(lines, {}, &JitLine::address);
  for (size_t index = 0; index < addresses.size() && !lines.empty(); ++index) {
    const uint64_t address = addresses[index] - code.symbol.start + code.first_address;
    const auto after =
        std::ranges::upper_bound(lines, address + line_shift_, {}, &JitLine::address);
    points[index] = (after == lines.begin() ? after : after - 1)->point;
  }
  return points;
}

}  // namespace proflens
