#include "binary/symbol_list.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace proflens {
namespace {

// Calls `visit(line, number)` for each line that is not blank.
template <class Visit>
void for_each_listed_line(std::string_view text, Visit visit) {
  text = without_byte_order_mark(text);
  for (uint64_t number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find('\n'), text.size() - 1);
    const std::string_view line = trim(text.substr(0, end + 1));
    text.remove_prefix(end + 1);
    if (!line.empty()) visit(line, number);
  }
}

std::optional<uint64_t> take_listed_address(std::string_view& line) {
  // Nearly all of a kernel's addresses begin so, and parsing them is most of reading its list.
  constexpr std::string_view usual_start = "ffffffff";
  const bool is_usual = line.size() > 16 && line[16] == ' ' && line.starts_with(usual_start);
  uint64_t address = 0;
  const auto [end, failure] =
      std::from_chars(line.begin() + (is_usual ? 8 : 0), line.end(), address, 16);
  if (failure != std::errc{} || end == line.end() || !is_blank(*end)) return std::nullopt;
  if (is_usual) address |= uint64_t{UINT32_MAX} << (4 * (end - line.begin() - 8));
  line = {end, line.end()};
  return address;
}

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
    const std::optional<uint64_t> address = take_listed_address(line);
    const bool is_usual = line.size() > 2 && line[0] == ' ' && line[1] > ' ' && line[2] == ' ';
    const std::string_view type = is_usual ? line.substr(1, 1) : take_word(line);
    if (is_usual) line.remove_prefix(3);
    if (!address || type.size() != 1) {
      throw Error::at_line(file, number, "expected a hex address, a type letter and a name");
    }
    const bool in_module = line.ends_with(']');
    const std::string_view name = in_module ? take_word(line) : trim(line);
    if (in_module == module.empty() || name.empty() || name[0] == '$') return;
    const int kind = type[0] | 0x20;  // in lower case
    if (kind != 't' && kind != 'w' && kind != 'd' && kind != 'b') return;
    symbols.emplace_back(*address, *address, name, binding_of_type(type[0]));
  });
  return symbols;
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
