// Lines in an a.out are absolute: counted through one compilation with its includes expanded. The
// pc/line table gives an address its absolute line, and the compilation's history of opened and
// closed files turns that into a file and a line.
#include "symbolize/plan9_aout.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/text.h"

namespace proflens {
namespace {

constexpr uint32_t aout_wide_bit = 0x8000;
constexpr uint32_t aout_module_bit = 0x80000000;
constexpr uint8_t aout_type_bit = 0x80;

constexpr std::array<Plan9Machine, 13> plan9_machines{{
    {0x107, EM_68K, std::endian::big, 0x2000, 0x80000000, 2},
    {0x1eb, EM_386, std::endian::little, 0x1000, 0xf0100000, 1},
    {0x2ab, EM_SPARC, std::endian::big, 0x1000, 0xe0000000, 4},
    {0x407, EM_MIPS, std::endian::big, 0x4000, 0x80000000, 4},
    {0x907, EM_MIPS, std::endian::little, 0x4000, 0x80000000, 4},
    {0x517, EM_MIPS, std::endian::big, 0x1000, 0xc0000000, 4},
    {0x797, EM_MIPS, std::endian::little, 0x1000, 0xc0000000, 4},
    {0x647, EM_ARM, std::endian::little, 0x1000, 0xc0000000, 4},
    {0x6eb, EM_PPC, std::endian::big, 0x100000, 0x80000000, 4},
    {0x9cb, EM_SPARCV9, std::endian::big, 0x2000, 0x80000000, 4},
    {0x8a97, EM_X86_64, std::endian::little, 0x200000, 0xffffffff80110000, 1},
    {0x8b6b, EM_PPC64, std::endian::big, 0x100000, 0xffffffff80000000, 4},
    {0x8c47, EM_AARCH64, std::endian::little, 0x10000, 0xffffffff80000000, 4},
}};

template <class Value>
const Plan9Machine* plan9_machine_with(Value Plan9Machine::* field, Value value) {
  const auto* found = std::ranges::find(plan9_machines, value, field);
  return found == plan9_machines.end() ? nullptr : found;
}

std::string_view retired_processor(uint32_t magic) {
  switch (magic) {
    case 0x247: return "Intel 960";
    case 0x48b: return "DSP 3210";
    case 0x5ab: return "AMD 29000";
    case 0x84b: return "Alpha";
    default: return {};
  }
}

// A zero byte, then the 16-bit numbers of components up to a zero one.
std::string take_aout_path(Cursor& table, const std::map<uint64_t, std::string_view>& components) {
  table.skip(1);
  std::string path;
  while (const uint16_t number = table.u16()) {
    const auto component = components.find(number);
    if (!path.empty() && !path.ends_with('/')) path += '/';
    path += component == components.end() ? "?" : component->second;
    if (path.size() > PATH_MAX) throw table.error("a source file's path is too long");
  }
  return path;
}

}  // namespace

const Plan9Machine* plan9_machine_of_elf(uint16_t elf_machine) {
  return plan9_machine_with(&Plan9Machine::elf_machine, elf_machine);
}

bool Plan9Aout::has_magic(std::string_view head) {
  if (head.size() < 4) return false;
  const uint32_t magic = load<uint32_t>(head.data(), std::endian::big) & ~aout_module_bit;
  return plan9_machine_with(&Plan9Machine::magic, magic) != nullptr ||
         !retired_processor(magic).empty();
}

Plan9Aout::Plan9Aout(std::string bytes, std::string path)
    : bytes_(std::move(bytes)), path_(std::move(path)) {
  Cursor file(bytes_, std::endian::big, path_);
  const uint32_t magic = file.u32() & ~aout_module_bit;
  machine_ = plan9_machine_with(&Plan9Machine::magic, magic);
  if (machine_ == nullptr) {
    throw Error::at_offset(path_, 0,
                           fmt::format("a.out files with magic {:#x} ({}) are not supported", magic,
                                       retired_processor(magic)));
  }
  const auto expect = [&](uint64_t size) {
    if (size <= file.remaining()) return;
    throw Error::in_file(path_, fmt::format("the a.out is cut short: it has {} of {} bytes",
                                            bytes_.size(), file.position() + size));
  };
  expect(is_64_bit() ? 36 : 28);
  const uint64_t text_size = file.u32();
  const uint64_t data_size = file.u32();
  file.skip(4);  // bss
  const uint64_t symbols_size = file.u32();
  file.skip(4);  // the entry point
  const uint64_t stack_table_size = file.u32();
  const uint64_t line_table_size = file.u32();
  if (is_64_bit()) file.skip(8);  // the whole entry point
  expect(text_size + data_size + symbols_size + stack_table_size + line_table_size);
  text_ = file.take(text_size);
  file.skip(data_size);
  read_symbols(file.part(symbols_size));
  if (symbols_.empty()) throw Error::in_file(path_, "no text symbols");
  file.skip(stack_table_size);
  read_line_steps(file.part(line_table_size));
}

bool Plan9Aout::is_64_bit() const { return (machine_->magic & aout_wide_bit) != 0; }

void Plan9Aout::read_symbols(Cursor table) {
  std::map<uint64_t, std::string_view> path_components;
  while (!table.at_end()) {
    const uint64_t value = is_64_bit() ? table.u64() : table.u32();
    const uint8_t marked_type = table.u8();
    if ((marked_type & aout_type_bit) == 0) {
      throw table.error("the symbol table is damaged, or has obsolete fixed-width names");
    }
    const auto type = static_cast<char>(marked_type & ~aout_type_bit);
    if (type == 'z' || type == 'Z') {
      add_history(type, value, take_aout_path(table, path_components));
      continue;
    }
    const std::string_view name = table.c_string();
    if (type == 'f' && name != ".frame") path_components[value] = name;
    if (!contains("TtLl", {&type, 1})) continue;
    symbols_.push_back({value, value, name, type < 'a' ? 'g' : 'l'});
    if (!histories_.empty()) history_of_symbol_[value] = histories_.size() - 1;
  }
  std::ranges::stable_sort(symbols_, {}, &Symbol::start);
}

void Plan9Aout::add_history(char type, uint64_t value, std::string path) {
  const int64_t line = static_cast<int32_t>(value);
  if (type == 'z' && line == 1) histories_.emplace_back();
  if (histories_.empty()) return;
  if (type == 'z') {
    histories_.back().push_back({line, std::move(path)});
  } else {
    histories_.back().back().renumber = line;
  }
}

void Plan9Aout::read_line_steps(Cursor table) {
  const uint64_t quantum = machine_->pc_quantum;
  int64_t line = 0;
  for (uint64_t pc = text_start(); !table.at_end(); pc += quantum) {
    const uint8_t code = table.u8();
    if (code == 0) {
      line += static_cast<int32_t>(table.u32());
    } else if (code <= 64) {
      line += code;
    } else if (code <= 128) {
      line -= code - 64;
    } else {
      pc += quantum * (code - 129);
    }
    line_steps_.push_back({pc, line});
  }
}

std::string_view Plan9Aout::bytes_at(uint64_t address, uint64_t size) const {
  const uint64_t offset = address - text_start();
  return offset < text_.size() ? text_.substr(offset, size) : std::string_view();
}

SourcePoint Plan9Aout::line_at(uint64_t address) const {
  auto symbol = history_of_symbol_.upper_bound(address);
  if (symbol == history_of_symbol_.begin() || line_steps_.empty() || address >= text_end()) {
    return {};
  }
  // The table stops at the last change of line.
  const auto step = std::ranges::lower_bound(line_steps_.begin(), line_steps_.end() - 1, address,
                                             {}, &LineStep::last);
  return place_line(histories_[(--symbol)->second], step->absolute_line);
}

SourcePoints Plan9Aout::locate(std::span<const uint64_t> addresses) const {
  SourcePoints found;
  for (const uint64_t address : addresses) found.points.push_back(line_at(address));
  return found;
}

SourcePoint Plan9Aout::place_line(std::span<const HistoryEntry> history, int64_t line) {
  struct OpenFile {
    std::string_view path;
    int64_t opened_at;
    int64_t line_zero;  // the absolute line that would be this file's line 0
  };
  std::vector<OpenFile> open;
  for (const HistoryEntry& entry : history) {
    const int64_t at = entry.absolute_line;
    if (at >= line && &entry != history.data()) break;
    if (entry.path.empty()) {
      if (open.size() <= 1) return {};
      const int64_t included = at - open.back().opened_at;
      open.pop_back();
      open.back().line_zero += included;
    } else if (entry.renumber && !open.empty()) {
      open.back() = {entry.path, open.back().opened_at, at - *entry.renumber};
    } else {
      open.push_back({entry.path, at, at - entry.renumber.value_or(1)});
    }
  }
  if (line <= open.back().line_zero) return {};
  return {open.back().path, static_cast<uint32_t>(line - open.back().line_zero)};
}

}  // namespace proflens
