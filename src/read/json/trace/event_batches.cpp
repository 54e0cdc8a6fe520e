// Finding where an event ends takes as long as parsing it. So the place to cut a batch is guessed,
// and the parser checks the guess: "[" + text + "]" is valid only if the text ends between events.
#include "read/json/trace/event_batches.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "read/input_limits.h"

namespace proflens {
namespace {

constexpr size_t batch_bytes = size_t{256} << 10;  // so that the parser works within the cache
constexpr size_t max_event_bytes = limits::whole_input_bytes / 2;
constexpr size_t not_found = std::string_view::npos;

std::string join_pieces(const std::vector<std::string>& pieces) {
  size_t size = 0;
  for (const std::string& piece : pieces) size += piece.size();
  std::string text;
  text.reserve(size + simdjson::SIMDJSON_PADDING);
  for (const std::string& piece : pieces) text += piece;
  return text;
}

}  // namespace

EventBatches::EventBatches(Input& input) : input_(input) {
  read_more();
  drop(filled_ - without_byte_order_mark(text()).size());
  enter_array();
}

bool EventBatches::read_more() {
  if (input_has_ended_) return false;
  if (filled_ >= max_event_bytes) {
    throw Error::at_offset(input_.name(), offset_, "an event is larger than the limit of 2 GiB");
  }
  const size_t wanted = std::min(std::max(batch_bytes, filled_), max_event_bytes - filled_);
  buffer_.resize(std::max(buffer_.size(), filled_ + wanted + simdjson::SIMDJSON_PADDING));
  size_t count = 0;
  try {
    count = input_.read(std::span(buffer_).subspan(filled_, wanted));
  } catch (const CutShort&) {
    if (offset_ == 0) throw;
    is_cut_short_ = true;
  }
  filled_ += count;
  input_has_ended_ = count < wanted;
  return count > 0;
}

void EventBatches::drop(size_t size) {
  std::copy(buffer_.data() + size, buffer_.data() + filled_, buffer_.data());
  filled_ -= size;
  offset_ += size;
}

// Null unless the text before `start` is the key of a value that is wanted.
EventBatches::KeptValue* EventBatches::keeper_of_value(size_t start) {
  if (text()[start - 1] != ':') return nullptr;
  const std::string_view key = trim(text().substr(0, start - 1));
  if (key.ends_with("\"samples\"")) return &samples_;
  return key.ends_with("\"stackFrames\"") ? &stack_frames_ : nullptr;
}

// The buffer keeps only the end of a long value, which is enough for a key.
size_t EventBatches::pass_to_mark(JsonScanner& scanner, size_t from) {
  constexpr size_t end_bytes = 64;
  KeptValue* const kept = keeper_of_value(from);
  if (kept != nullptr) *kept = {.offset = offset_ + from};
  // One string would double as it grows, and run out of memory before it reaches the limit.
  std::vector<std::string> pieces;
  do {
    const size_t mark = scanner.next_mark(text(), from);
    if (kept != nullptr) {
      pieces.emplace_back(text().substr(0, mark).substr(from));
      if (offset_ + std::min(mark, filled_) - kept->offset > limits::whole_input_bytes)
        throw Error::at_offset(input_.name(), kept->offset, too_large("a value"));
    }
    if (mark != not_found && kept != nullptr) kept->text = join_pieces(pieces);
    if (mark != not_found) return mark;
    drop(filled_ - std::min(filled_, end_bytes));
    from = filled_;
  } while (read_more());
  if (kept != nullptr) *kept = {};
  return not_found;
}

void EventBatches::enter_array() {
  const auto pass_blanks = [&] {
    while (text().find_first_not_of(json_blanks) == not_found && read_more()) continue;
    drop(std::min(text().find_first_not_of(json_blanks), filled_));
  };
  pass_blanks();
  is_in_object_ = text().starts_with('{');
  JsonScanner scanner;
  for (size_t from = 1; is_in_object_;) {
    const size_t mark = pass_to_mark(scanner, from);
    if (mark == not_found) throw Error::in_file(input_.name(), "the JSON is cut short");
    if (text()[mark] != ',' && text()[mark] != ':') {
      throw Error::in_file(input_.name(), "traceEvents: a required field is missing");
    }
    from = mark + 1;
    if (text()[mark] != ':' || !trim(text().substr(0, mark)).ends_with("\"traceEvents\"")) continue;
    drop(from);
    pass_blanks();
    break;
  }
  if (!text().starts_with('[')) {
    throw Error::at_offset(input_.name(), offset_,
                           filled_ == 0 ? "the JSON is cut short" : "expected an array of events");
  }
}

// What follows the events may hold samples, and tells whether the file is whole.
void EventBatches::pass_rest_of_file() {
  JsonScanner scanner;
  size_t mark = 0;
  while (is_in_object_ && mark != not_found && (mark == 0 || text()[mark] != '}')) {
    mark = pass_to_mark(scanner, mark + 1);
  }
  is_cut_short_ |= mark == not_found;
  if (mark == not_found) return;
  drop(mark + 1);
  do {
    if (const size_t extra = text().find_first_not_of(json_blanks); extra != not_found) {
      throw Error::at_offset(input_.name(), offset_ + extra,
                             "more text follows the end of the trace");
    }
    drop(filled_);
  } while (read_more());
}

// The comma before the last object that begins as the first event does.
size_t EventBatches::guess_cut() const {
  const size_t open = text().find('{');
  const size_t colon = text().find(':', open);
  if (colon == not_found) return not_found;
  const size_t last = text().rfind(text().substr(open, colon - open));
  const size_t comma = text().find_last_not_of(json_blanks, last - 1);
  return last > open && text()[comma] == ',' ? comma : not_found;
}

// After the last whole event, of which there is at least one unless the array or the file ends.
size_t EventBatches::find_cut() {
  JsonScanner scanner;
  size_t cut = not_found;
  for (size_t from = 1;;) {
    const size_t mark = scanner.next_mark(text(), from);
    if (mark != not_found) {
      cut = mark;
      if (text()[mark] != ',') return cut;
      from = mark + 1;
      continue;
    }
    from = filled_;
    if (cut != not_found || !read_more()) return cut;
  }
}

simdjson::error_code EventBatches::parse_up_to(size_t cut, simdjson::dom::array& events) {
  buffer_[0] = '[';
  const char replaced = std::exchange(buffer_[cut], ']');
  const auto parse = [&] { return parser_.parse(buffer_.data(), cut + 1, false).get(events); };
  simdjson::error_code code = parse();
  if (mend_json({buffer_.data(), cut}, code)) code = parse();
  buffer_[cut] = replaced;
  if (code == simdjson::MEMALLOC) throw std::bad_alloc();
  return code;
}

std::optional<simdjson::dom::array> EventBatches::next() {
  if (array_has_ended_) return std::nullopt;
  if (filled_ < batch_bytes) read_more();
  simdjson::dom::array events;
  size_t cut = guess_cut();
  if (cut != not_found && parse_up_to(cut, events) == simdjson::SUCCESS) {
    drop(cut);
    return events;
  }
  cut = find_cut();
  if (cut == not_found) {
    // A writer that was stopped leaves no "]", and perhaps a part of an event.
    array_has_ended_ = is_cut_short_ = true;
    if (parse_up_to(filled_, events) != simdjson::SUCCESS) return std::nullopt;
    return events;
  }
  const char mark = text()[cut];
  if (mark != ',' && mark != ']')
    throw Error::at_offset(input_.name(), offset_ + cut, "not valid JSON");
  // The format allows a comma after the last event.
  const size_t last = text().find_last_not_of(json_blanks, cut - 1);
  const size_t end = mark == ']' && last > 0 && text()[last] == ',' ? last : cut;
  if (const simdjson::error_code code = parse_up_to(end, events); code != simdjson::SUCCESS) {
    throw json_syntax_error(input_.name(), buffer_.substr(0, end) + ']', code, offset_);
  }
  drop(cut);
  array_has_ended_ = mark == ']';
  if (array_has_ended_) pass_rest_of_file();
  return events;
}

}  // namespace proflens
