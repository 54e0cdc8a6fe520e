#include "symbolize/program_text.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "base/hash.h"
#include "base/option.h"
#include "base/text.h"
#include "elf/elf_symbols.h"
#include "io/input.h"
#include "io/line_reader.h"

namespace proflens {
namespace {

constexpr uint64_t smallest_page = 4096;

bool marks_text_end(std::string_view name) {
  return name.ends_with("etext") &&
         (name == "etext" || name == "_etext" || name == "__etext" || name == "runtime.etext");
}

TextSymbol text_symbol_of(const Symbol& symbol) {
  const char strong = symbol.binding == 'l' ? 't' : 'T';
  return {symbol.start, symbol.start, symbol.name, symbol.binding == 'w' ? 'W' : strong};
}

// kallsyms puts "[module]" after the name; a demangled name may end in "[clone .cold]".
bool names_module_symbol(std::string_view name) {
  if (!name.ends_with(']')) return false;
  const size_t blank = name.find_last_of(" \t");
  return blank != std::string_view::npos && name[blank + 1] == '[';
}

bool is_undefined_type(std::string_view word) { return word == "U" || word == "w" || word == "v"; }

void add_map_line(std::string_view line, const LineReader& lines, ProgramText& text) {
  const std::string_view first = take_word(line);
  const auto address = parse_integer<uint64_t>(first, 16);
  if (!address) {
    const bool is_title = text.symbols.empty();
    if (is_title || first.empty() || first[0] == '#' || is_undefined_type(first)) return;
  }
  std::string_view type = take_word(line);
  if (type.size() == first.size() && type.size() > 1) type = take_word(line);  // nm -S: a size
  const std::string_view name = trim(line);
  if (!address || type.size() != 1 || name.empty()) {
    throw lines.error("wrong map line; expected a hex address, a type letter and a name");
  }
  if (names_module_symbol(name)) return;
  text.is_64_bit |= first.size() > std::string_view("0x12345678").size();
  const std::span<const char> kept = text.names.copy(std::span(name));
  text.symbols.push_back({*address, *address, {kept.data(), kept.size()}, type[0]});
}

void add_elf_functions(const ElfFile& elf, ProgramText& text) {
  uint64_t start = UINT64_MAX;
  std::vector<const ElfSection*> code;
  for (const ElfSection& section : elf.sections()) {
    if ((section.flags & SHF_EXECINSTR) == 0 || (section.flags & SHF_ALLOC) == 0) continue;
    code.push_back(&section);
    start = std::min(start, section.address);
    text.end = std::max(text.end.value_or(0), section.address + section.size);
  }
  for (const ElfSegment& segment : elf.segments()) {
    if (segment.executable) text.segment_end = segment.address + segment.memory_size;
  }
  text.base = start & ~(smallest_page - 1);
  std::vector<Symbol> symbols = elf_symbols(elf, SHT_SYMTAB);
  if (symbols.empty()) return;
  std::ranges::copy(plt_symbols(elf, text.names), std::back_inserter(symbols));
  std::erase_if(symbols, [&](const Symbol& symbol) {
    return !marks_text_end(symbol.name) && std::ranges::none_of(code, [&](const ElfSection* in) {
      return symbol.start - in->address < in->size;
    });
  });
  // The order of an ELF table means nothing, so put the name that people know last.
  std::ranges::stable_sort(symbols, {}, [](const Symbol& symbol) {
    return std::tuple(symbol.start, symbol.end > symbol.start, symbol.binding != 'l',
                      SIZE_MAX - symbol.name.find_first_not_of('_'));
  });
  std::ranges::transform(symbols, std::back_inserter(text.symbols), text_symbol_of);
}

// Leaves `symbols` empty for a stripped ELF file. `is_scratch` if the path will not last.
ProgramText open_binary(const std::string& path, bool is_scratch) {
  ProgramText text{.path = path};
  Input input = Input::open(path);
  if (const std::string_view magic = input.peek(4); Plan9Aout::has_magic(magic)) {
    text.aout = std::make_shared<const Plan9Aout>(input.read_all(), path);
    text.base = text.aout->text_start() & ~uint64_t{text.aout->machine().page_size - 1};
    text.end = text.segment_end = text.aout->text_end();
    text.is_64_bit = text.aout->is_64_bit();
    std::ranges::transform(text.aout->text_symbols(), std::back_inserter(text.symbols),
                           text_symbol_of);
  } else if (magic == ELFMAG) {
    text.elf = input.size() && !is_scratch ? ElfFile::open(path)
                                           : ElfFile::from_bytes(input.read_all(), path);
    if (!text.elf) throw Error::in_file(path, "the ELF file is damaged or cut short");
    text.is_64_bit = text.elf->is_64_bit();
    add_elf_functions(*text.elf, text);
  } else if (magic.size() < 4) {
    throw Error::in_file(path, "text file not an a.out or ELF file: it is too short");
  } else {
    throw Error::at_offset(path, 0,
                           "text file not an a.out or ELF file: unknown magic 0x" + to_hex(magic));
  }
  return text;
}

}  // namespace

Module ProgramText::module(ModuleKind kind) const {
  const std::string& file = elf ? elf->path() : aout ? aout->path() : path;
  return {.path = file,
          .name = std::string(base_name(file)),
          .build_id = elf ? elf->build_id() : "",
          .kind = kind};
}

const TextSymbol* ProgramText::function_at(uint64_t address) const {
  const auto above = std::ranges::upper_bound(symbols, address, {}, &TextSymbol::start);
  return above != symbols.begin() && address < above[-1].end ? &above[-1] : nullptr;
}

std::optional<std::endian> ProgramText::byte_order() const {
  if (elf) return elf->byte_order();
  if (aout) return aout->machine().byte_order;
  return std::nullopt;
}

const Plan9Machine* ProgramText::plan9_machine() const {
  if (elf) return plan9_machine_of_elf(elf->machine());
  return aout ? &aout->machine() : nullptr;
}

// Static functions may share a name, so only global ones are compared.
uint64_t ProgramText::relocation_from(const ElfFile& image) const {
  if (image.path() == path) return 0;
  HashMap<std::string_view, uint64_t> listed(symbols.size());
  for (const TextSymbol& symbol : symbols) {
    if (symbol.type == 'T') listed.emplace(symbol.name, symbol.start);
  }
  std::optional<uint64_t> relocation;
  for (const Symbol& symbol : elf_symbols(image, SHT_SYMTAB)) {
    const auto found = symbol.binding == 'g' ? listed.find(symbol.name) : listed.end();
    if (found == listed.end()) continue;
    if (!relocation) relocation = found->second - symbol.start;
    if (found->second == symbol.start + *relocation) continue;
    throw Error::in_file(image.path(),
                         fmt::format("does not fit {}: {} is at {:x} here and at {:x} there", path,
                                     symbol.name, symbol.start + *relocation, found->second));
  }
  return relocation.value_or(0);
}

void ProgramText::keep_functions() {
  // The last function ends with the text or, in a map, at whatever follows it.
  const auto last = std::find_if(symbols.rbegin(), symbols.rend(),
                                 [](const TextSymbol& symbol) { return symbol.is_code(); });
  if (last == symbols.rend()) throw Error::in_file(path, "no text symbols");
  const auto after = std::ranges::upper_bound(symbols, last->start, {}, &TextSymbol::start);
  uint64_t next = end.value_or(after == symbols.end() ? UINT64_MAX : after->start);

  std::erase_if(symbols, [](const TextSymbol& symbol) {
    return !symbol.is_code() && !marks_text_end(symbol.name);
  });
  for (TextSymbol& symbol : std::views::reverse(symbols)) {
    const bool is_mark = marks_text_end(symbol.name);
    if (is_mark) end = symbol.start;
    symbol.end = is_mark ? symbol.start : std::max(next, symbol.start);
    next = symbol.start;
  }
}

ProgramText read_symbol_map(const std::string& path) {
  constexpr size_t usual_line_bytes = 32;
  Input input = Input::open(path);
  if (input.peek(4) == ELFMAG || Plan9Aout::has_magic(input.peek(4))) {
    throw Error::in_file(path, "this is a binary, not a symbol map; `nm -n` makes one from it");
  }
  ProgramText text{.path = path};
  text.symbols.reserve(input.size().value_or(0) / usual_line_bytes);
  LineReader lines(input);
  while (const auto line = lines.next()) add_map_line(*line, lines, text);
  if (text.symbols.empty()) {
    throw Error::in_file(path, "not a symbol map: no line has a hex address, a type and a name");
  }
  if (!std::ranges::is_sorted(text.symbols, {}, &TextSymbol::start)) {
    std::ranges::stable_sort(text.symbols, {}, &TextSymbol::start);
  }
  return text;
}

ProgramText read_binary_text(const std::string& path) {
  ProgramText text = open_binary(path, false);
  text.keep_functions();
  return text;
}

ProgramText open_program_text(const SearchPaths& paths, std::string_view data_file,
                              std::string_view format) {
  if (paths.map.empty() && paths.binary.empty()) {
    throw Error::in_file(data_file,
                         fmt::format("this looks like {} data, which has no symbols: name them "
                                     "with {} FILE or {} FILE (or another format with {})",
                                     format, Option::binary, Option::map, Option::input_format));
  }
  if (paths.binary.empty()) {
    ProgramText text = read_symbol_map(paths.map);
    text.keep_functions();
    text.base = text.symbols.front().start & ~(smallest_page - 1);
    return text;
  }
  ProgramText text = open_binary(paths.binary, paths.packed != nullptr);
  if (!paths.map.empty()) {
    ProgramText map = read_symbol_map(paths.map);
    text.path = map.path;
    text.symbols = std::move(map.symbols);
    text.names.absorb(std::move(map.names));
  }
  text.keep_functions();
  return text;
}

}  // namespace proflens
