#include "read/text/script/script_line.h"

#include <algorithm>

#include "base/text.h"

namespace proflens::script_text {
namespace {

constexpr size_t npos = std::string_view::npos;
// With the blank before them.
constexpr size_t address_width = 17;
constexpr size_t period_width = 10;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_hex_digit(char c) { return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }
bool is_number(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, is_digit);
}
bool is_address(std::string_view word) {
  return !word.empty() && word.size() <= 16 && std::ranges::all_of(word, is_hex_digit);
}

struct Word {
  std::string_view text;
  size_t width = 0;  // with the blanks before it
};

Word first_word(std::string_view text) {
  size_t start = 0;
  while (start < text.size() && is_blank(text[start])) ++start;
  size_t end = start;
  while (end < text.size() && !is_blank(text[end])) ++end;
  return {{text.data() + start, end - start}, end};
}

std::string_view without_end_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// `text` must not end in a blank, and does not once `width` is removed from it.
Word last_word(std::string_view text) {
  size_t start = text.size();
  while (start > 0 && !is_blank(text[start - 1])) --start;
  return {text.substr(start), text.size() - without_end_blanks(text.substr(0, start)).size()};
}

std::optional<uint64_t> parse_time(std::string_view word) {
  constexpr size_t nanosecond_digits = 9;
  constexpr size_t max_second_digits = 10;
  uint64_t time = 0;
  size_t point = 0;
  for (size_t at = 0; at < word.size(); ++at) {
    if (is_digit(word[at])) {
      time = (time * 10) + static_cast<uint64_t>(word[at] - '0');
    } else if (word[at] == '.' && point == 0 && at > 0) {
      point = at;
    } else {
      return std::nullopt;
    }
  }
  size_t digits = word.size() - point - 1;
  if (point == 0 || point > max_second_digits || digits == 0 || digits > nanosecond_digits) {
    return std::nullopt;
  }
  for (; digits < nanosecond_digits; ++digits) time *= 10;
  return time;
}

// The sampled address is the last padded one: data addresses and tracepoint text come before it.
std::string_view sampled_frame(std::string_view text) {
  std::string_view found;
  for (std::string_view rest = text; !rest.empty();) {
    const Word word = first_word(rest);
    const bool is_last = word.width == rest.size();
    if (word.width >= address_width && is_address(word.text) && (found.empty() || !is_last)) {
      found = {word.text.data(), text.end()};
      // Without a second module or a run of blanks, no later address can follow.
      const std::string_view after = found.substr(word.text.size());
      if (after.find('(') == after.rfind('(') && after.ends_with(')') && !contains(after, "  ") &&
          !contains(after, " ffff")) {
        break;
      }
    }
    rest.remove_prefix(word.width);
  }
  // Pasting can squeeze out the padding.
  if (found.empty() && text.ends_with(')') && is_address(first_word(text).text)) return trim(text);
  return found;
}

bool take_task_ids(std::string_view word, SampleLine& sample) {
  const size_t slash = word.find('/');
  const auto tid = parse_integer<int32_t>(word.substr(slash + 1));
  const auto pid = slash == npos ? std::nullopt : parse_integer<int32_t>(word.substr(0, slash));
  if (!tid || (slash != npos && !pid)) return false;
  sample.pid = pid;
  sample.tid = tid;
  return true;
}

bool is_cpu_word(std::string_view word) {
  return word.size() > 2 && word.front() == '[' && word.back() == ']' &&
         parse_integer<int32_t>(word.substr(1, word.size() - 2));
}

// What -F misc and -F tod print: "U", "K", "2024-01-31", "12:00:00.000000".
bool is_mode_or_date(std::string_view word) {
  if (!word.empty() && word.size() <= 2 && word.find_first_not_of("KUHGg") == npos) return true;
  const auto in_date = [](char c) { return is_digit(c) || c == '-' || c == ':' || c == '.'; };
  return word.size() >= 8 && (word[4] == '-' || word[2] == ':') &&
         std::ranges::all_of(word, in_date);
}

// Reads from the right, since a comm may hold anything.
void parse_task(std::string_view text, SampleLine& sample) {
  text = without_end_blanks(text);
  Word word = last_word(text);
  const auto next = [&] {
    text.remove_suffix(word.width);
    word = last_word(text);
  };
  if (!sample.time && is_number(word.text) &&
      (word.width >= period_width ||
       is_cpu_word(last_word(text.substr(0, text.size() - word.width)).text))) {
    sample.period = parse_integer<Weight>(word.text);
    next();
  }
  while (is_mode_or_date(word.text) && (word.width < text.size() || word.text.size() > 2)) next();
  if (is_cpu_word(word.text)) {
    sample.cpu = parse_integer<int32_t>(word.text.substr(1, word.text.size() - 2));
    next();
  }
  if (take_task_ids(word.text, sample)) next();
  sample.comm = trim(text);
}

bool is_event_word(std::string_view word) { return word.size() > 1 && word.back() == ':'; }

void parse_after_time(std::string_view text, SampleLine& sample) {
  Word word = first_word(text);
  if (is_number(word.text) &&
      (word.width < address_width || is_event_word(first_word(text.substr(word.width)).text))) {
    sample.period = parse_integer<Weight>(word.text);
    text.remove_prefix(word.width);
    word = first_word(text);
  }
  if (is_event_word(word.text) || word.text.starts_with("PERF_RECORD_")) {
    sample.event = word.text.substr(0, word.text.size() - (word.text.back() == ':' ? 1 : 0));
    text.remove_prefix(word.width);
  }
  sample.frame = sampled_frame(text);
}

// A comm such as "sshd: root" looks like an event, so one that follows a number comes first.
std::string_view find_event_word(std::string_view head) {
  std::string_view found;
  bool after_number = false;
  for (std::string_view word = take_word(head); !word.empty(); word = take_word(head)) {
    if (word.starts_with("PERF_RECORD_")) return word;
    if (is_event_word(word)) {
      if (after_number) return word;
      if (trim(head).empty()) found = word;
      if (contains(word.substr(0, word.size() - 1), ":")) return word;
    }
    SampleLine ignored;
    after_number = is_cpu_word(word) || take_task_ids(word, ignored) || is_number(word) ||
                   (after_number && is_mode_or_date(word));
  }
  return found;
}

void parse_without_time(std::string_view line, SampleLine& sample) {
  sample.frame = sampled_frame(line);
  std::string_view head =
      sample.frame.empty() ? line : std::string_view(line.data(), sample.frame.data());
  if (const std::string_view word = find_event_word(head); !word.empty()) {
    sample.event = word.substr(0, word.size() - (word.back() == ':' ? 1 : 0));
    sample.frame = sampled_frame({word.end(), line.end()});
    head = {line.data(), word.data()};
  }
  parse_task(head, sample);
}

// Where "(MODULE)" starts. A path may hold parentheses too, and so may the symbol before it.
size_t module_start(std::string_view text, bool has_modules) {
  for (size_t open = text.rfind('('); open != npos;
       open = open == 0 ? npos : text.rfind('(', open - 1)) {
    const std::string_view inside = text.substr(open + 1);
    if ((open == 0 || text[open - 1] == ' ') &&
        (inside.starts_with('/') || inside.starts_with('['))) {
      return open;
    }
  }
  if (!text.ends_with(')')) return npos;
  const size_t open = text.starts_with('(') && !contains(text, " (") ? 0 : text.rfind(" (") + 1;
  if (text[open] != '(') return npos;
  const std::string_view last = text.substr(open);
  return has_modules || last == "(inlined)" || last == "(unknown)" ? open : npos;
}

std::string_view without_offset(std::string_view text, std::optional<uint64_t>& offset) {
  const size_t plus = text.rfind("+0x");
  if (plus == npos || !is_address(text.substr(plus + 3))) return text;
  offset = parse_integer<uint64_t>(text.substr(plus + 3), 16);
  return text.substr(0, plus);
}

}  // namespace

SampleLine parse_sample_line(std::string_view line) {
  // A comm has at most 15 bytes, so the time cannot be further in than this.
  constexpr size_t furthest_time = 128;
  line = without_end_blanks(line);
  SampleLine sample;
  const std::string_view head = line.substr(0, furthest_time);
  for (size_t colon = head.find(':'); colon != npos; colon = head.find(':', colon + 1)) {
    if (colon + 1 < line.size() && !is_blank(line[colon + 1])) continue;
    const Word word = last_word(line.substr(0, colon));
    sample.time = parse_time(word.text);
    if (!sample.time) continue;
    parse_task(line.substr(0, colon - word.text.size()), sample);
    parse_after_time(line.substr(colon + 1), sample);
    return sample;
  }
  parse_without_time(line, sample);
  return sample;
}

size_t address_end(std::string_view line) {
  const Word word = first_word(line);
  return is_address(word.text) ? word.width : 0;
}

std::optional<FrameLine> parse_frame_line(std::string_view line, bool has_modules) {
  const Word word = first_word(line);
  if (!is_address(word.text)) return std::nullopt;
  FrameLine frame{.address = parse_integer<uint64_t>(word.text, 16).value_or(0)};
  std::string_view rest = trim(line.substr(word.width));
  if (const size_t open = module_start(rest, has_modules); open != npos) {
    const size_t close = rest.rfind(')');
    if (close == npos || close < open) return std::nullopt;
    frame.module = without_offset(rest.substr(open + 1, close - open - 1), frame.file_offset);
    frame.inlined = frame.module == "inlined";
    if (frame.inlined || frame.module == "unknown") frame.module = {};
    rest = trim(rest.substr(0, open));
  }
  if (rest != "[unknown]") frame.symbol = without_offset(rest, frame.symbol_offset);
  return frame;
}

}  // namespace proflens::script_text
