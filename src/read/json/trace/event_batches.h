#pragma once

#include <string>

#include "read/json/json_document.h"
#include "read/json/json_outline.h"

namespace proflens {

// The events of a trace, a few hundred kilobytes at a time, since a trace may not fit in memory.
class EventBatches {
 public:
  // Goes to the array of events: the whole text, or its "traceEvents".
  explicit EventBatches(Input& input);

  // Valid until the next call. Nothing after the last.
  std::optional<simdjson::dom::array> next();
  bool is_cut_short() const { return is_cut_short_; }

  // The text of a value beside the events. Empty if the trace lacks it, or ends inside it.
  struct KeptValue {
    std::string text;
    uint64_t offset = 0;
  };
  // Whole only after the last batch.
  KeptValue take_samples() { return std::move(samples_); }
  KeptValue take_stack_frames() { return std::move(stack_frames_); }

 private:
  std::string_view text() const { return {buffer_.data(), filled_}; }
  bool read_more();
  void drop(size_t size);
  KeptValue* keeper_of_value(size_t start);
  size_t pass_to_mark(JsonScanner& scanner, size_t from);
  void enter_array();
  void pass_rest_of_file();
  size_t guess_cut() const;
  size_t find_cut();
  simdjson::error_code parse_up_to(size_t cut, simdjson::dom::array& events);

  Input& input_;
  simdjson::dom::parser parser_;
  // Among the events, it starts with the '[' or ',' before the next one.
  std::string buffer_;
  size_t filled_ = 0;
  uint64_t offset_ = 0;  // of the buffer in the file
  KeptValue samples_;
  KeptValue stack_frames_;
  bool is_in_object_ = false;
  bool input_has_ended_ = false;
  bool array_has_ended_ = false;
  bool is_cut_short_ = false;
};

}  // namespace proflens
