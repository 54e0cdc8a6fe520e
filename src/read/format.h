// A format is a file `NAME_format.cpp` in this folder or below that defines
// `extern const Format NAME_format`. The build puts it in the table that detects formats.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/diagnostics.h"
#include "io/input.h"
#include "model/flat_profile.h"
#include "model/profile.h"
#include "model/read_options.h"
#include "symbolize/binary_store.h"

namespace proflens {

struct ReadContext {
  const ReadOptions& read_options;
  BinaryStore& binaries;
  Diagnostics& diagnostics;
  unsigned jobs = 1;
  std::string event;             // --event, for a listing, whose reader must choose one itself
  std::string sample_index;      // which may name an event too
  bool is_format_named = false;  // so the user vouches for what looks doubtful
  // Optional. A reader that can then passes its samples on in parts, and returns only the last.
  // The parts so far hold all samples from before `complete_before`.
  std::function<void(Profile part, uint64_t complete_before)> take_part;

  // For an event that costs much to read, and is not the default.
  bool asks_for(std::string_view name) const {
    return read_options.all_events || event == name || sample_index == name;
  }
};

using AnyProfile = std::variant<Profile, FlatProfile>;

// How sure a format is that an input is its own. The surest wins.
enum class Match : uint8_t { no, possible, likely, certain };

struct Format {
  std::string_view name;  // for --input-format
  // May only peek at the input.
  Match (*detect)(Input& input);
  AnyProfile (*read)(Input& input, const ReadContext& context);
  // Unreadable without --binary or --map, so it wins a tie with them and loses one without.
  bool needs_program = false;
  // People and their scripts write it too, so the cure for a last line without an end is to add
  // one.
  bool is_typed = false;
  bool has_intervals = false;  // honours ReadOptions::intervals
};

std::span<const Format* const> all_formats();
bool is_typed_format(std::string_view name);

// Detects the format from the content, unless `format_name` gives it.
AnyProfile read_input(Input& input, const ReadContext& context, std::string_view format_name = {});

}  // namespace proflens
