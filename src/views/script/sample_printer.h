#pragma once

#include <fmt/format.h>

#include <deque>
#include <string>

#include "base/arena.h"
#include "views/script/place_texts.h"

namespace proflens {

// The text is far larger than the recording, and nearly all of it is frames that repeat. So each
// location's lines are formatted once, and printing a stack only copies them. Thread-safe.
class SamplePrinter {
 public:
  SamplePrinter(const Profile& profile, BinaryStore& binaries, ScriptStyle style);

  const Profile& profile() const { return profile_; }
  void prefetch(const TimedSample& sample) const;
  void print(const TimedSample& sample, uint64_t shown_time, fmt::memory_buffer& text) const;
  void print(const ListedRecord& record, uint64_t shown_time, fmt::memory_buffer& text) const;

 private:
  // Of each location, for the events of one style.
  struct Texts {
    ScriptEventStyle style;
    IdVector<LocationId, std::string_view> frames;
    IdVector<LocationId, std::string_view> branch_ends;
  };

  const Texts& texts_for(const ScriptEventStyle& style);
  std::string_view keep(const std::string& text);
  void print_thread_and_time(const Context& context, uint64_t time, fmt::memory_buffer& text) const;
  void print_access(const Context& context, fmt::memory_buffer& text) const;
  void print_frames(Stack stack, const Texts& texts, fmt::memory_buffer& text) const;
  void print_last_fields(const Context& context, fmt::memory_buffer& text) const;

  const Profile& profile_;
  ScriptStyle style_;
  PlaceTexts places_;
  IdVector<EventId, std::string> event_cells_;
  std::deque<Texts> all_texts_;
  IdVector<EventId, const Texts*> texts_of_event_;
  IdVector<LocationId, uint8_t> ends_chain_;  // empty if none does
  Arena memory_;
};

}  // namespace proflens
