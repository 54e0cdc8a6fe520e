#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/option.h"
#include "base/text.h"
#include "base/weight.h"
#include "io/line_reader.h"
#include "read/format.h"
#include "read/json/json_outline.h"
#include "read/named_module.h"

namespace proflens {

#define PROFLENS_ENTRY(name) extern const Format name;
#include "format_table.inc"
#undef PROFLENS_ENTRY

namespace {

std::string format_names() {
  std::string names;
  for (const Format* format : all_formats()) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", format->name);
  }
  return names;
}

const Format& format_named(std::string_view name) {
  for (const Format* format : all_formats()) {
    if (format->name == name) return *format;
  }
  throw UsageError(fmt::format("no input format '{}'; there are {}", name, format_names()));
}

// What a file is that no reader takes, where its first bytes tell.
std::string why_unreadable(std::string_view head) {
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) {
    return "this is UTF-16 text; save it as UTF-8";
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> compressors{
      {{"\xfd"
        "7zXZ",
        "xz"},
       {"BZh", "bzip2"},
       {"\x04\x22\x4d\x18", "lz4"},
       {"PK\x03\x04", "zip"}}};
  for (const auto& [magic, name] : compressors) {
    if (!head.starts_with(magic)) continue;
    return fmt::format("it is compressed with {}; unpack it first, or use gzip or zstd", name);
  }
  return "";
}

// A kind of file that people take for a profile, if it is one of those.
std::string known_other_kind(Input& input) {
  if (JsonOutline json = outline_json(input); !json.keys.empty()) {
    constexpr size_t most_keys = 6;
    constexpr size_t most_letters = 40;
    if (json.keys.front() == "snapshot") return "a V8 heap snapshot";
    json.keys.resize(std::min(json.keys.size(), most_keys));
    for (std::string& key : json.keys) key.resize(std::min(key.size(), most_letters));
    std::string kind = fmt::format("JSON with the keys {}", fmt::join(json.keys, ", "));
    if (!json.is_past_limit) return kind;
    return fmt::format(
        "{}\nNo key tells its format within the limit of {} keys and {} MiB; name it with {}", kind,
        JsonOutline::max_keys, JsonOutline::max_bytes >> 20, Option::input_format);
  }
  constexpr auto signs = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\x7f"
       "ELF",
       "an ELF program or core dump"},
      {"JAVA PROFILE", "a Java heap dump"},
      {"Nettrace", "a .NET trace, which dotnet-trace can convert to speedscope's format"},
      {"SIMPLEPERF", "simpleperf's protobuf report; give its perf.data"},
      {"PAR1", "Parquet; give the folder of a store"},
      {"SQLite format", "an SQLite database"},
      {"goroutine profile:", "Go's text for people; leave out the URL's debug parameter"},
      {"go 1.", "Go's execution trace, of which `go tool trace -pprof=TYPE` makes a profile"},
      {"heap profile:", "a heap profile as text"},
      {"<!", "HTML, SVG or XML"},
      {"<?xml", "HTML, SVG or XML"},
      {"<html", "HTML, SVG or XML"},
  });
  const std::string_view head = input.peek(1024);
  for (const auto& [start, name] : signs) {
    if (trim(without_byte_order_mark(head)).starts_with(start)) return std::string(name);
  }
  return "";
}

// Quotes text's first line, which is often what hides the format: a title, or Markdown's fence.
std::string text_or_binary(Input& input) {
  constexpr size_t most_letters = 40;
  const auto is_control = [](unsigned char byte) { return byte < '\t'; };
  const std::string_view head = input.peek(1024);
  if (std::ranges::any_of(head, is_control)) return "binary data";
  const std::string_view text = trim(without_byte_order_mark(head));
  const std::string_view start = text.substr(0, std::min(text.find_first_of("\r\n"), most_letters));
  const std::string kind = fmt::format("text that begins '{}'", printable(start));
  return has_paste_marks(head) ? fmt::format("{}\n{}", kind, paste_advice) : kind;
}

Error unknown_kind(const Input& input, std::string_view looks_like) {
  return Error::at_offset(
      input.name(), 0,
      fmt::format("not a known kind of profile: it looks like {}\nThese are read: {}", looks_like,
                  format_names()));
}

const Format& detect_format(Input& input, const SearchPaths& paths) {
  const bool has_program = !paths.binary.empty() || !paths.map.empty();
  const Format* best = nullptr;
  Match best_match = Match::no;
  for (const Format* format : all_formats()) {
    const Match match = format->detect(input);
    const bool wins_tie = best != nullptr && best->needs_program != has_program &&
                          format->needs_program == has_program;
    if (match > best_match || (match == best_match && wins_tie)) {
      best = format;
      best_match = match;
      if (match == Match::certain) break;
    }
  }
  // A weak match must not hide a better explanation.
  if (const std::string cause = why_unreadable(input.peek(8));
      !cause.empty() && best_match <= Match::possible &&
      (best == nullptr || !best->needs_program)) {
    throw Error::in_file(input.name(), cause);
  }
  if (best_match > Match::possible || (best != nullptr && best->needs_program && has_program))
    return *best;
  if (const std::string other = known_other_kind(input); !other.empty())
    throw unknown_kind(input, other);
  if (best != nullptr) return *best;
  if (input.is_directory()) throw Error::in_file(input.name(), "the directory holds no profile");
  if (input.peek(1).empty()) throw Error::in_file(input.name(), "the file is empty");
  throw unknown_kind(input, text_or_binary(input));
}

}  // namespace

std::span<const Format* const> all_formats() {
#define PROFLENS_ENTRY(name) &(name),
  static const std::vector<const Format*> formats{
#include "format_table.inc"
  };
#undef PROFLENS_ENTRY
  return formats;
}

bool is_typed_format(std::string_view name) {
  return std::ranges::any_of(all_formats(), [&](const Format* format) {
    return format->name == name && format->is_typed;
  });
}

AnyProfile read_input(Input& input, const ReadContext& context, std::string_view format_name) {
  const Format& format = format_name.empty() ? detect_format(input, context.binaries.paths())
                                             : format_named(format_name);
  if (context.read_options.intervals && !format.has_intervals) {
    throw Error::in_file(input.name(),
                         fmt::format("{} needs the context switches of a perf.data file or the "
                                     "waits of a JFR file, and this is {} input",
                                     Option::wall, format.name));
  }
  ReadContext told = context;
  told.is_format_named = !format_name.empty();
  if (context.take_part) {
    told.take_part = [&](Profile part, uint64_t complete_before) {
      part.metadata.file = input.name();
      part.metadata.format = format.name;
      context.take_part(std::move(part), complete_before);
    };
  }
  AnyProfile data = naming_overflow(input.name(), [&] { return format.read(input, told); });
  const bool is_cut_short = input.unended_line != 0;
  if (is_cut_short) {
    context.diagnostics.warn(
        fmt::format("{}: line {} has no line end, so the file may be cut short", input.name(),
                    input.unended_line));
  }
  if (auto* profile = std::get_if<Profile>(&data)) {
    profile->metadata.file = input.name();
    profile->metadata.format = format.name;
    profile->metadata.is_cut_short |= is_cut_short;
    if (!profile->metadata.perf && !format.needs_program) {
      mark_replaced_modules(*profile, input.modified_ns().value_or(INT64_MAX));
    }
    if (profile->events.empty()) {
      profile->events.add({.name = profile->sample_types[profile->sample_type].name});
    }
  } else {
    std::get<FlatProfile>(data).file = input.name();
    std::get<FlatProfile>(data).format = format.name;
    std::get<FlatProfile>(data).is_cut_short |= is_cut_short;
  }
  return data;
}

}  // namespace proflens
