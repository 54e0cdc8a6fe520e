#include "elf/symbol_list.h"

#include <algorithm>

#include "base/cursor.h"
#include "base/error.h"
#include "base/text.h"
#include "io/line_reader.h"

namespace proflens {
namespace {

// Calls `visit(line, number)` for each line that is not blank.
template <class Visit>
void for_each_listed_line(std::string_view text, Visit visit) {
  text = without_byte_order_mark(text);
  const char line_end = line_end_of(text);
  for (uint64_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find(line_end));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (!line.empty() && (line.front() <= ' ' || line.back() <= ' ')) line = trim(line);
    if (!line.empty()) visit(line, number);
  }
}

// Parsing addresses is most of reading a kernel's list. Results come through parameters, since
// optional ones pass through memory and stall the loop.
[[gnu::always_inline]] inline bool parse_eight_hex_digits(const char* text, uint64_t& value) {
  constexpr uint64_t each_byte = 0x0101010101010101;
  const auto characters = load<uint64_t>(text, std::endian::big);
  value = (characters + (9 * ((characters >> 6) & each_byte))) & (15 * each_byte);
  const uint64_t letters = ((value + (6 * each_byte)) >> 4) & each_byte;
  if (value + ('0' * each_byte) + (('a' - '0' - 10) * letters) != characters) return false;
  value = (value | (value >> 4)) & 0x00ff00ff00ff00ff;
  value = (value | (value >> 8)) & 0x0000ffff0000ffff;
  value = (value | (value >> 16)) & UINT32_MAX;
  return true;
}

struct KernelListLine {
  uint64_t address;
  char type;
  std::string_view rest;  // the name, and maybe a module
};

// As a 64-bit kernel writes it.
[[gnu::always_inline]] inline bool split_usual_line(std::string_view line, KernelListLine& parts) {
  uint64_t high = 0;
  uint64_t low = 0;
  if (line.size() <= 19 || line[16] != ' ' || line[17] <= ' ' || line[18] != ' ' ||
      line[19] <= ' ' || !parse_eight_hex_digits(line.data(), high) ||
      !parse_eight_hex_digits(line.data() + 8, low)) {
    return false;
  }
  parts = {(high << 32) | low, line[17], {line.data() + 19, line.size() - 19}};
  return true;
}

KernelListLine split_any_line(std::string_view line, std::string_view file, uint64_t number) {
  uint64_t address = 0;
  const auto [end, failure] = std::from_chars(line.begin(), line.end(), address, 16);
  const bool has_address = failure == std::errc{} && end != line.end() && is_blank(*end);
  line = {end, line.end()};
  const std::string_view type = take_word(line);
  if (!has_address || type.size() != 1) {
    throw Error::at_line(file, number, "expected a hex address, a type letter and a name");
  }
  return {address, type[0], trim(line)};
}

std::string_view first_word(std::string_view text) { return take_word(text); }

}  // namespace

char binding_of_type(char type) {
  if (type == 'W') return 'w';
  return type < 'a' ? 'g' : 'l';
}

std::vector<Symbol> kallsyms_symbols(std::string_view text, std::string_view module,
                                     std::string_view file) {
  constexpr size_t shortest_usual_line = 32;
  std::vector<Symbol> symbols;
  if (module.empty()) symbols.reserve(text.size() / shortest_usual_line);
  for_each_listed_line(text, [&](std::string_view line, uint64_t number) {
    if (!module.empty() && !line.ends_with(module)) return;
    KernelListLine parts{};
    if (!split_usual_line(line, parts)) parts = split_any_line(line, file, number);
    const auto [address, type, rest] = parts;
    const bool in_module = rest.ends_with(']');
    const std::string_view name = in_module ? first_word(rest) : rest;
    if (in_module == module.empty() || name.empty() || name[0] == '$') return;
    const int kind = type | 0x20;  // in lower case
    if (kind != 't' && kind != 'w' && kind != 'd' && kind != 'b') return;
    symbols.emplace_back(address, address, name, binding_of_type(type), kind == 't' || kind == 'w');
  });
  return symbols;
}

std::optional<uint64_t> kallsyms_address(std::string_view text, std::string_view name) {
  if (name.empty()) return std::nullopt;
  text = without_byte_order_mark(text);
  const char line_end = line_end_of(text);
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    std::string_view line =
        text.substr(0, text.find(line_end, at)).substr(text.rfind(line_end, at) + 1);
    const auto address = parse_integer<uint64_t>(take_word(line), 16);
    take_word(line);  // the type
    if (trim(line) == name) return address;
  }
  return std::nullopt;
}

JitMap read_jit_map(std::string_view text) {
  constexpr size_t shortest_usual_line = 48;
  JitMap map;
  map.symbols.reserve(text.size() / shortest_usual_line);
  for_each_listed_line(text, [&](std::string_view line, uint64_t /*number*/) {
    const auto start = parse_integer<uint64_t>(take_word(line), 16);
    const auto size = parse_integer<uint64_t>(take_word(line), 16);
    const std::string_view name = trim(line);
    if (start && size && !name.empty()) {
      map.symbols.push_back({*start, *start + std::max<uint64_t>(*size, 1), name});
    } else {
      ++map.bad_lines;
    }
  });
  return map;
}

}  // namespace proflens
