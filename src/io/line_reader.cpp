#include "io/line_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/limits.h"
#include "base/text.h"

namespace proflens {
namespace {

constexpr size_t line_buffer_bytes = size_t{128} << 10;

// Protobuf may go on for long without a NUL, but its keys and lengths are control characters. Text
// has a few at most, in odd names.
bool begins_like_text(Input& input) {
  constexpr size_t head_bytes = 1024;
  constexpr ptrdiff_t max_controls = 32;
  const auto is_control = [](unsigned char byte) {
    return byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r' && byte != '\x1b';
  };
  const std::string_view head = input.peek(head_bytes);
  if (head.find('\0') != std::string_view::npos) return false;
  // All of a short protobuf is there, and with it the NUL of its empty string.
  return head.size() < head_bytes || std::ranges::count_if(head, is_control) <= max_controls;
}

}  // namespace

char line_end_of(std::string_view head) {
  return !contains(head, "\n") && contains(head, "\r") ? '\r' : '\n';
}

bool has_paste_marks(std::string_view text) {
  return contains(text, "\u00a0") || contains(text, "\x1b[");
}

LineReader::LineReader(Input& input)
    : input_(input),
      buffer_(line_buffer_bytes, '\0'),
      unread_(std::string_view(buffer_).substr(0, 0)),
      line_end_(line_end_of(input.peek(line_buffer_bytes))) {
  if (input.is_directory()) throw Error::in_file(input.name(), "is a directory");
  refill();
  if (unread_.substr(0, 64).find('\0') != std::string_view::npos) {
    throw Error::at_line(input.name(), 1, "not UTF-8 text; save the file as UTF-8");
  }
}

std::optional<std::string_view> LineReader::next() {
  size_t end = unread_.find(line_end_);
  while (end == std::string_view::npos) {
    const size_t searched = unread_.size();
    if (!refill()) break;
    end = unread_.find(line_end_, searched);
  }
  if (unread_.empty()) return std::nullopt;
  std::string_view line = unread_.substr(0, end);
  unread_.remove_prefix(std::min(line.size() + 1, unread_.size()));
  while (line.ends_with('\r')) line.remove_suffix(1);
  ++line_number_;
  line = without_byte_order_mark(line);  // files that were joined have one each
  if (end == std::string_view::npos && !line.empty()) input_.unended_line = line_number_;
  return line;
}

bool LineReader::refill() {
  const size_t kept = unread_.size();
  if (kept >= limits::line_bytes) {
    throw Error::at_line(
        input_.name(), line_number_ + 1,
        fmt::format("the line is longer than the limit of {} MiB", limits::line_bytes >> 20));
  }
  std::memmove(buffer_.data(), unread_.data(), kept);
  if (kept == buffer_.size()) buffer_.resize(2 * kept);
  const size_t added = input_.read(std::span(buffer_).subspan(kept));
  unread_ = {buffer_.data(), kept + added};
  return added > 0;
}

Error LineReader::error(std::string_view cause) const {
  const Error error = Error::at_line(input_.name(), line_number_, cause);
  const std::string_view nearby(buffer_.data(), unread_.data() + unread_.size());
  return has_paste_marks(nearby) ? error.with_advice(paste_advice) : error;
}

std::vector<std::string_view> head_lines(Input& input) {
  constexpr size_t max_lines = 2000;
  constexpr size_t wanted = size_t{64} << 10;
  if (!begins_like_text(input)) return {};
  std::string_view head = input.peek(wanted);
  const char line_end = line_end_of(head);
  if (head.size() == wanted) head = head.substr(0, head.rfind(line_end));
  head = without_byte_order_mark(head);

  std::vector<std::string_view> lines;
  while (!head.empty() && lines.size() < max_lines) {
    std::string_view line = head.substr(0, head.find(line_end));
    head.remove_prefix(std::min(head.size(), line.size() + 1));
    while (line.ends_with('\r')) line.remove_suffix(1);
    if (!trim(line).empty()) lines.push_back(line);
  }
  return lines;
}

}  // namespace proflens
