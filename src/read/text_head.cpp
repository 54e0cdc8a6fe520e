#include "read/text_head.h"

#include <algorithm>

#include "base/text.h"

namespace proflens {

std::vector<std::string_view> head_lines(Input& input) {
  constexpr size_t most_lines = 2000;
  size_t wanted = size_t{64} << 10;
  std::string_view head = input.peek(wanted);
  if (contains(head.substr(0, 1024), std::string_view("\0", 1))) return {};
  // One very deep stack can fill the first block.
  constexpr size_t most_bytes = size_t{64} << 20;
  while (head.size() == wanted && wanted < most_bytes && !contains(head, "\n") &&
         !contains(head, "\r")) {
    head = input.peek(wanted *= 4);
  }
  const char line_end = contains(head, "\n") ? '\n' : '\r';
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
