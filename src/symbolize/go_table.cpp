#include "symbolize/go_table.h"

#include <algorithm>
#include <vector>

#include "base/hash.h"
#include "base/leb128.h"
#include "base/text.h"
#include "exec/parallel.h"
#include "symbolize/go_runtime_data.h"

namespace proflens {
namespace {

constexpr size_t go_index_entry_size = 8;
constexpr uint32_t no_go_offset = UINT32_MAX;

}  // namespace

// A function's record, of which the runtime's name is _func.
struct GoTable::Function {
  uint64_t start = 0;
  uint64_t end = 0;
  uint32_t name = 0;
  // Offsets of sequences; 0 for none.
  uint32_t frame_sizes = 0;
  uint32_t files = 0;
  uint32_t lines = 0;
  uint32_t inlined_calls = 0;
  uint32_t first_unit_file = 0;
  uint32_t first_line = 0;
  uint32_t inline_tree = no_go_offset;  // from function_data_address()
  bool is_outermost = false;
  bool switches_stacks = false;
};

// One sequence, decoded.
class GoTable::PcValues {
 public:
  PcValues(const GoTable& table, const Function& function, uint32_t offset) {
    if (offset == 0) return;
    Cursor pairs = table.cursor_at(table.pc_values_ + offset);
    uint32_t value = UINT32_MAX;
    for (uint64_t end = function.start; end < function.end;) {
      const auto change = static_cast<uint32_t>(read_uleb(pairs));
      if (change == 0 && !runs_.empty()) break;
      value += (change >> 1) ^ (0 - (change & 1));  // the lowest bit is the sign
      end += static_cast<uint32_t>(read_uleb(pairs)) * uint64_t{table.instruction_size_};
      runs_.push_back({end, static_cast<int32_t>(value)});
    }
  }

  // Negative where there is none.
  int32_t at(uint64_t address) const {
    const auto run = std::ranges::upper_bound(runs_, address, {}, &Run::end);
    return run == runs_.end() ? -1 : run->value;
  }

 private:
  struct Run {
    uint64_t end;
    int32_t value;
  };
  std::vector<Run> runs_;
};

// An inlined call states no line. It points at an instruction that has the line of the call, and
// whose own inlined call is the next one out.
class GoTable::FunctionSources {
 public:
  FunctionSources(const GoTable& table, const Function& function, Arena& memory)
      : table_(table),
        function_(function),
        memory_(memory),
        files_(table, function, function.files),
        lines_(table, function, function.lines),
        calls_(table, function, function.inlined_calls),
        own_(keep({.name = table.name_at(function.name), .first_line = function.first_line})) {}

  SourcePoint point_at(uint64_t address, size_t depth = 0) {
    return {file_name(files_.at(address)), static_cast<uint32_t>(std::max(lines_.at(address), 0)),
            scope_of(calls_.at(address), depth)};
  }

 private:
  const SourceScope* keep(const SourceScope& scope) {
    return memory_.copy(std::span(&scope, 1)).data();
  }

  std::string_view file_name(int32_t number) const {
    if (number < 0) return {};
    const uint64_t entry = uint64_t{function_.first_unit_file} + number;
    const uint32_t offset = table_.cursor_at(table_.unit_files_ + (4 * entry)).u32();
    return offset == no_go_offset ? "" : table_.cursor_at(table_.file_names_ + offset).c_string();
  }

  const SourceScope* scope_of(int32_t call, size_t depth) {
    constexpr size_t max_depth = 256;
    if (call < 0 || function_.inline_tree == no_go_offset) return own_;
    if (const auto known = scopes_.find(call); known != scopes_.end()) return known->second;
    const uint64_t size = table_.has_start_lines_ ? 16 : 20;
    const uint64_t address = table_.function_data_address() + function_.inline_tree + (size * call);
    const std::string_view bytes = table_.program_.bytes_at(address, size);
    if (bytes.size() < size) throw Error::in_file(table_.label_, "an inlined call cannot be read");
    if (depth > max_depth) {
      throw Error::in_file(
          table_.label_, "calls are inlined deeper than the limit of " + std::to_string(max_depth));
    }
    Cursor record(bytes, table_.program_.byte_order(), table_.label_);
    record.skip(table_.has_start_lines_ ? 4 : 12);
    const std::string_view name = table_.name_at(record.u32());
    const SourcePoint caller = point_at(function_.start + record.u32(), depth + 1);
    return scopes_[call] = keep({.caller = caller.scope,
                                 .name = name,
                                 .call_file = caller.file,
                                 .call_line = caller.line,
                                 .first_line = table_.has_start_lines_ ? record.u32() : 0});
  }

  const GoTable& table_;
  Function function_;
  Arena& memory_;
  PcValues files_;
  PcValues lines_;
  PcValues calls_;
  const SourceScope* own_;
  HashMap<int32_t, const SourceScope*> scopes_;
};

GoTable::GoTable(const ElfFile& program, Diagnostics& diagnostics)
    : program_(program), diagnostics_(diagnostics), label_(program.path() + ": .gopclntab") {}

std::unique_ptr<GoTable> GoTable::find_in(const ElfFile& program, Diagnostics& diagnostics) {
  const std::optional<ElfSection> section = go_table_section(program);
  if (!section) return nullptr;
  std::unique_ptr<GoTable> table(new GoTable(program, diagnostics));
  try {
    table->read_header(*section);
  } catch (const Error& error) {
    table->warn_of_damage(error);
    return nullptr;
  }
  return table;
}

void GoTable::read_header(const ElfSection& table) {
  bytes_ = table.bytes;
  address_ = table.address;
  Cursor header = cursor_at(0);
  const uint32_t magic = header.u32();
  if (magic != go_1_18_magic && magic != go_1_20_magic) {
    throw Error::in_file(label_, "its layout is not one of those of Go 1.18 to 1.26");
  }
  has_start_lines_ = magic == go_1_20_magic;
  header.skip(2);
  instruction_size_ = header.u8();
  header.skip(1);  // the size of a word
  const auto word = [&] { return program_.is_64_bit() ? header.u64() : header.u32(); };
  const uint64_t function_count = word();
  word();  // the number of files
  text_start_ = word();
  for (uint64_t* part : {&names_, &unit_files_, &file_names_, &pc_values_, &functions_})
    *part = word();
  Cursor index = cursor_at(functions_);
  index_ = index.take_array(function_count, go_index_entry_size);
  index_ = {index_.data(), index_.size() + index.take(4).size()};
  // It is left out since Go 1.26, and before that may wait for a relocation.
  if (text_start_ == 0) text_start_ = GoRuntimeData(program_, table, names_).text_start();
}

Cursor GoTable::cursor_at(uint64_t position) const {
  Cursor cursor(bytes_, program_.byte_order(), label_);
  cursor.seek(position);
  return cursor;
}

std::string_view GoTable::name_at(uint32_t offset) const {
  return cursor_at(names_ + offset).c_string();
}

uint64_t GoTable::function_data_address() const {
  std::call_once(function_data_once_, [this] {
    try {
      const ElfSection table{.address = address_, .size = bytes_.size()};
      function_data_ = GoRuntimeData(program_, table, names_).function_data(has_start_lines_);
    } catch (const Error& error) {
      warn_of_damage(error);
    }
  });
  if (function_data_ == 0) throw Error::in_file(label_, "its inlined calls were not found");
  return function_data_;
}

std::optional<GoTable::Function> GoTable::read_function(uint64_t address) const {
  const auto field = [&](size_t entry, size_t at) {
    return load<uint32_t>(&index_[(entry * go_index_entry_size) + at], program_.byte_order());
  };
  const auto start_of = [&](size_t entry) { return text_start_ + field(entry, 0); };
  const size_t count = index_.size() / go_index_entry_size;
  size_t after = 0;  // the first entry that starts past the address
  for (size_t high = count + 1; after < high;) {
    const size_t middle = (after + high) / 2;
    start_of(middle) <= address ? after = middle + 1 : high = middle;
  }
  if (after == 0 || after > count) return std::nullopt;

  constexpr uint8_t top_frame_flag = 1;
  constexpr uint8_t writes_stack_pointer_flag = 2;
  constexpr size_t inlined_calls_sequence = 2;
  constexpr size_t inline_tree_data = 3;
  Function function{start_of(after - 1), start_of(after)};
  Cursor record = cursor_at(functions_ + field(after - 1, 4));
  if (text_start_ + record.u32() != function.start) {
    throw record.error("a function is not where the index says");
  }
  function.name = record.u32();
  record.skip(8);  // the size of its arguments, and its deferred calls
  function.frame_sizes = record.u32();
  function.files = record.u32();
  function.lines = record.u32();
  const uint32_t sequence_count = record.u32();
  function.first_unit_file = record.u32();
  function.first_line = has_start_lines_ ? record.u32() : 0;
  record.skip(1);  // which special function it is
  const uint8_t flags = record.u8();
  function.is_outermost = (flags & top_frame_flag) != 0;
  function.switches_stacks = (flags & writes_stack_pointer_flag) != 0;
  record.skip(1);
  const uint8_t data_count = record.u8();
  const std::string_view sequences = record.take_array(sequence_count, 4);
  if (sequence_count > inlined_calls_sequence && data_count > inline_tree_data) {
    function.inlined_calls = load<uint32_t>(&sequences[4 * inlined_calls_sequence], record.order());
    record.skip(4 * inline_tree_data);
    function.inline_tree = record.u32();
  }
  return function;
}

std::optional<Symbol> GoTable::function_at(uint64_t address) const {
  try {
    if (const auto function = read_function(address)) {
      return Symbol{function->start, function->end, name_at(function->name)};
    }
  } catch (const Error& error) {
    warn_of_damage(error);
  }
  return std::nullopt;
}

SourcePoints GoTable::locate(std::span<const uint64_t> addresses, SourceDetail detail,
                             unsigned jobs) const {
  constexpr size_t addresses_per_thread = 512;
  SourcePoints found{std::vector<SourcePoint>(addresses.size()), {}};
  std::vector<Arena> memory(threads_for(addresses.size(), addresses_per_thread, jobs));
  parallel_ranges(static_cast<unsigned>(memory.size()), addresses.size(),
                  [&](size_t part, size_t begin, size_t end) {
                    locate_part(addresses.subspan(begin, end - begin), detail,
                                std::span(found.points).subspan(begin), memory[part]);
                  });
  for (Arena& part : memory) found.memory.absorb(std::move(part));
  return found;
}

void GoTable::locate_part(std::span<const uint64_t> addresses, SourceDetail detail,
                          std::span<SourcePoint> points, Arena& memory) const {
  for (size_t first = 0, end = 0; first < addresses.size(); first = end) {
    end = first + 1;
    try {
      auto function = read_function(addresses[first]);
      if (!function) continue;
      if (detail == SourceDetail::scopes)
        function->files = function->lines = function->first_line = 0;
      while (end < addresses.size() && addresses[end] < function->end) ++end;
      FunctionSources sources(*this, *function, memory);
      for (size_t at = first; at < end; ++at) points[at] = sources.point_at(addresses[at]);
    } catch (const Error& error) {
      warn_of_damage(error);
    }
  }
}

std::optional<GoTable::StackFrame> GoTable::stack_frame_at(uint64_t address) const {
  try {
    const auto function = read_function(address);
    if (!function || (function->switches_stacks && !function->is_outermost)) return std::nullopt;
    const int32_t size = PcValues(*this, *function, function->frame_sizes).at(address);
    if (size >= 0) return StackFrame{size, function->is_outermost};
  } catch (const Error& error) {
    warn_of_damage(error);
  }
  return std::nullopt;
}

void GoTable::warn_of_damage(const Error& error) const {
  if (has_warned_.exchange(true)) return;
  diagnostics_.warn(printable(error.what()) + "; Go functions may lack names or lines");
}

}  // namespace proflens
