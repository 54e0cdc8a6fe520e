#include "read/json/firefox/stacks.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "read/named_module.h"

namespace proflens::firefox {
namespace {

uint32_t line_in(const NumberColumn& column, size_t row) {
  return static_cast<uint32_t>(std::min<uint64_t>(column.index(row).value_or(0), INT32_MAX));
}

// What stands for a name until the viewer has looked it up.
std::optional<uint64_t> bare_address(std::string_view name) {
  return name.starts_with("0x") ? parse_integer<uint64_t>(name, 16) : std::nullopt;
}

struct FunctionColumns {
  FunctionColumns(JsonValue table, std::optional<JsonValue> shared)
      : name(table, "name"),
        is_script(table, "isJS"),
        resource(table, "resource"),
        file(table, "fileName"),
        source(table, "source"),
        line(table, "lineNumber"),
        file_of_source(shared ? member(*shared, "sources") : std::nullopt, "filename") {}

  std::optional<uint64_t> file_of(size_t row) const {
    const std::optional<uint64_t> in_sources = source.index(row);
    return in_sources ? file_of_source.index(*in_sources) : file.index(row);
  }

  NumberColumn name, is_script, resource, file, source, line, file_of_source;
};

}  // namespace

Stacks::Stacks(JsonValue tables, std::optional<JsonValue> shared, const Strings& strings,
               Libraries& libraries, SampleStream& stream, JsonPlace& place)
    : strings_(strings),
      libraries_(libraries),
      stream_(stream),
      place_(place),
      tree_(stream.profile(), place.file) {
  place_.enter("frameTable");
  if (const JsonValue frames = tables["frameTable"]; member(frames, "schema")) {
    add_gecko_frames(frames);
  } else {
    add_processed_frames(tables, shared);
  }
  place_.enter("stackTable");
  add_stacks(tables["stackTable"]);
}

void Stacks::add_processed_frames(JsonValue tables, std::optional<JsonValue> shared) {
  const JsonValue table = tables["frameTable"];
  const NumberColumn function_rows(table, "func");
  const NumberColumn addresses(table, "address");
  const NumberColumn inline_depths(table, "inlineDepth");
  const NumberColumn lines(table, "line");
  const NumberColumn own_libraries(table, "lib");
  place_.enter("funcTable");
  const FunctionColumns functions(tables["funcTable"], shared);
  const NumberColumn library_of_resource(member(tables, "resourceTable"), "lib");

  ProfileBuilder& builder = stream_.builder();
  for (size_t row = 0; row < function_rows.size(); ++row) {
    place_.enter("frameTable", row);
    const size_t of =
        checked_index(function_rows.index(row), functions.name.size(), "function", place_);
    std::optional<uint64_t> library = own_libraries.index(row);
    if (const auto resource = functions.resource.index(of); !library && resource) {
      library = library_of_resource.index(*resource);
    }
    Location location;
    const std::optional<uint64_t> address = addresses.index(row);
    if (library) {
      location = libraries_.location(checked_index(library, libraries_.size(), "library", place_),
                                     address.value_or(0));
      if (!address) location.address = 0;
    }
    const std::string_view name = strings_.at(functions.name.index(of));
    if (const auto bare = bare_address(name); bare && (address || !library)) {
      if (!library) location.address = *bare;
      frames_.push_back({builder.location(location)});
      continue;
    }
    const std::optional<uint64_t> file = functions.file_of(of);
    const Function function{
        .name = stream_.intern(name.empty() ? "(anonymous)" : name),
        .file = file ? stream_.intern(strings_.at(file)) : StringId{},
        .module = library ? libraries_.module(*library) : unknown_module,
        .line = line_in(functions.line, of),
        .kind = functions.is_script[of] > 0 ? FrameKind::interpreted : FrameKind::unknown};
    const Frame frame{builder.function(function), function.file, line_in(lines, row)};
    frames_.push_back({.location = builder.location(location, {&frame, 1}),
                       .is_inlined = inline_depths[row] > 0});
  }
}

void Stacks::add_gecko_frames(JsonValue table) {
  const NumberColumn texts(table, "location");
  const NumberColumn lines(table, "line");
  for (size_t row = 0; row < texts.size(); ++row) {
    place_.index = row;
    frames_.push_back(gecko_frame(strings_.at(texts.index(row)), line_in(lines, row)));
  }
}

// An address, "name (in library) + 12", "name (url:line:column)", or else a label.
Stacks::FrameRow Stacks::gecko_frame(std::string_view text, uint32_t line) {
  static const RE2 native(R"((.*) \(in ([^)]*)\)(?: \+ \d+| \(.*:.*\))?)");
  static const RE2 script(R"((?:(.*?) \()?(.+?):(\d+)(?::\d+)?\)?(?:\[\d+\])?)");
  ProfileBuilder& builder = stream_.builder();
  if (const auto address = bare_address(text)) {
    Location location = libraries_.location_at(*address).value_or(Location{.address = *address});
    const LocationId sampled = builder.location(location);
    --location.address;  // a caller's is the one after its call
    return {sampled, builder.location(location)};
  }
  const re2::StringPiece whole(text.data(), text.size());
  std::string name;
  std::string place;
  Function function;
  Location location;
  if (RE2::FullMatch(whole, native, &name, &place)) {
    function.module = builder.module(module_at(place));
    location.mapping = builder.mapping({.module = function.module, .absolute = true});
  } else if (RE2::FullMatch(whole, script, &name, &place, &function.line) &&
             (!name.empty() || contains(place, "/"))) {
    function.file = stream_.intern(place);
    function.kind = FrameKind::interpreted;
    if (name.empty()) name = fmt::format("(anonymous {}:{})", base_name(place), function.line);
  } else {
    name = text;
    function.line = 0;
  }
  function.name = stream_.intern(name);
  const Frame frame{builder.function(function), function.file, line};
  return {builder.location(location, {&frame, 1})};
}

// An inlined frame joins the location of its caller, whose place in the tree it takes.
StackTree::Node Stacks::node_of(const FrameRow& frame, StackNodeId caller) {
  constexpr size_t max_inlined = 1024;
  const StackTree::Node plain{caller, frame.location, frame.when_calling};
  if (!frame.is_inlined || caller == above_roots) return plain;
  const Profile& profile = stream_.profile();
  const std::span<const Frame> outer = profile.frames_of(tree_[caller].location);
  if (outer.empty() || outer.size() >= max_inlined) return plain;
  std::vector<Frame> frames{profile.frames_of(frame.location).front()};
  frames.insert(frames.end(), outer.begin(), outer.end());
  const Location location = profile.locations[tree_[caller].location];
  return {tree_[caller].caller, stream_.builder().location(location, frames)};
}

void Stacks::add_stacks(JsonValue table) {
  const NumberColumn frames(table, "frame");
  const NumberColumn callers(table, "prefix");
  const NumberColumn rows_back(table, "prefixOffset");
  if (std::max(callers.size(), rows_back.size()) != frames.size()) {
    throw place_.error("each frame needs a prefix or a prefixOffset");
  }
  for (; rows_ < frames.size(); ++rows_) {
    place_.index = rows_;
    std::optional<uint64_t> caller = callers.index(rows_);
    if (const uint64_t back = rows_back.index(rows_).value_or(0); back > 0) caller = rows_ - back;
    const FrameRow& frame =
        frames_[checked_index(frames.index(rows_), frames_.size(), "frame", place_)];
    tree_.add(node_of(
        frame, caller ? id_at<StackNodeId>(checked_index(caller, rows_, "earlier stack", place_))
                      : above_roots));
  }
}

StackId Stacks::at(std::optional<uint64_t> row) {
  if (!row) return stream_.unknown_stack();
  return tree_.stack_of(id_at<StackNodeId>(checked_index(row, rows_, "stack", place_)));
}

}  // namespace proflens::firefox
