#include "read/text_head.h"

#include <algorithm>

#include "base/line_reader.h"
#include "base/text.h"

namespace proflens {

std::vector<std::string_view> head_lines(Input& input) {
  constexpr size_t most_lines = 2000;
  constexpr size_t wanted = size_t{64} << 10;
  if (input.peek(1024).find('\0') != std::string_view::npos) return {};
  std::string_view head = input.peek(wanted);
  const char line_end = line_end_of(head);
  if (head.size() == wanted) head = head.substr(0, head.rfind(line_end));
  head = without_byte_order_mark(head);

  std::vector<std::string_view> lines;
  while (!head.empty() && lines.size() < most_lines) {
    std::string_view line = head.substr(0, head.find(line_end));
    head.remove_prefix(std::min(head.size(), line.size() + 1));
    while (line.ends_with('\r')) line.remove_suffix(1);
    if (!trim(line).empty()) lines.push_back(line);
  }
  return lines;
}

}  // namespace proflens
