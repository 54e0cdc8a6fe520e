#include "read/json/json_outline.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace proflens {
namespace {

std::string_view without_leading_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(json_blanks), text.size()));
}

// `rest` is the text after the last of the keys. Several formats have "head", "nodes" or "profile",
// so there the keys within decide.
JsonKind kind_by_keys(const std::vector<std::string>& keys, std::string_view rest) {
  const auto has = [&](std::initializer_list<std::string_view> any) {
    return std::ranges::find_first_of(keys, any) != keys.end();
  };
  const auto mentions = [&](std::string_view key) { return contains(rest.substr(0, 4096), key); };
  if (has({"traceEvents"})) return JsonKind::chrome_trace;
  if (has({"resourceProfiles", "resource_profiles"})) return JsonKind::otlp;
  if (has({"dictionary"}) && (mentions("Table\"") || mentions("_table\""))) return JsonKind::otlp;
  if (has({"$schema"}) && mentions("speedscope")) return JsonKind::speedscope;
  if (has({"profiles"}) && has({"shared"})) return JsonKind::speedscope;
  if (has({"meta"}) && has({"threads", "libs"})) return JsonKind::firefox;
  if (has({"head", "nodes", "profile"})) {
    if (mentions("\"selfSize\"")) return JsonKind::heapprofile;
    if (mentions("\"functionName\"") || mentions("\"callFrame\"")) return JsonKind::cpuprofile;
  }
  if (has({"timeDeltas"}) || keys.front() == "startTime" ||
      (has({"head", "nodes"}) && has({"startTime"})))
    return JsonKind::cpuprofile;
  if (keys.back() == "profile" && contains(rest, "\"stackTable\"")) return JsonKind::firefox;
  return JsonKind::unknown;
}

// Returns false if more of the text may tell more.
bool outline_head(std::string_view head, JsonOutline& outline) {
  std::string_view text = without_leading_blanks(without_byte_order_mark(head));
  const bool is_array = text.starts_with('[');
  if (is_array) text = without_leading_blanks(text.substr(1));
  if (!text.starts_with('{') || !without_leading_blanks(text.substr(1)).starts_with('"'))
    return true;
  outline = {JsonKind::unknown};
  JsonScanner scanner;
  for (size_t start = 1, mark = 0; outline.keys.size() < JsonOutline::max_keys; start = mark + 1) {
    mark = scanner.next_mark(text, start);
    if (mark == std::string_view::npos) return false;
    if (text[mark] == ',') continue;
    if (text[mark] != ':') break;
    const std::string_view key = trim(text.substr(start, mark - start));
    if (key.size() < 2 || !key.starts_with('"')) break;
    outline.keys.emplace_back(key.substr(1, key.size() - 2));
    if (!is_array) outline.kind = kind_by_keys(outline.keys, text.substr(mark));
    if (is_array && outline.keys.back() == "ph") outline.kind = JsonKind::chrome_trace;
    if (outline.kind != JsonKind::unknown) break;
  }
  outline.is_past_limit = outline.keys.size() == JsonOutline::max_keys;
  return true;
}

}  // namespace

size_t JsonScanner::next_mark(std::string_view text, size_t from) {
  for (size_t at = from; at < text.size(); ++at) {
    const char character = text[at];
    if (in_string_) {
      in_string_ = is_escaped_ || character != '"';
      is_escaped_ = !is_escaped_ && character == '\\';
    } else if (character == '"') {
      in_string_ = true;
    } else if (character == '{' || character == '[') {
      ++depth_;
    } else if (character == '}' || character == ']') {
      if (depth_ == 0) return at;
      --depth_;
    } else if (depth_ == 0 && (character == ',' || character == ':')) {
      return at;
    }
  }
  return std::string_view::npos;
}

JsonOutline outline_json(Input& input) {
  JsonOutline outline;
  for (size_t size = 4096; size <= JsonOutline::max_bytes; size *= 4) {
    const std::string_view head = input.peek(size);
    if (outline_head(head, outline) || head.size() < size) return outline;
  }
  outline.is_past_limit = true;
  // A value this long is a profile's own, so one key is enough.
  const std::string last = outline.keys.empty() ? "" : outline.keys.back();
  if (last == "profiles") outline.kind = JsonKind::speedscope;
  if (last == "threads" || last == "shared" || last == "counters") outline.kind = JsonKind::firefox;
  if (last == "metadata" || last == "systemTraceEvents") outline.kind = JsonKind::chrome_trace;
  return outline;
}

}  // namespace proflens
