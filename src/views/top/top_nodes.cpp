#include "views/top/top_nodes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/hash.h"
#include "base/text.h"

namespace proflens {
namespace {

// Without "." and ".." parts, or the directory that sandboxed builds compile in.
std::string clean_source_path(std::string_view path) {
  constexpr std::string_view sandbox = "/proc/self/cwd/";
  if (path.starts_with(sandbox)) path.remove_prefix(sandbox.size());
  if (!contains(path, "./") && !contains(path, "//")) return std::string(path);
  return std::filesystem::path(path).lexically_normal().string();
}

class TopNodeIndex {
 public:
  TopNodeIndex(TopNodes& nodes, const StringPool& source, TopGranularity granularity)
      : nodes_(nodes),
        source_(source),
        granularity_(granularity),
        names_(source.size(), no_id<StringId>),
        files_(source.size(), no_id<StringId>) {}

  // `whole` has strings of the source. The module's name stands in for a file that is not known.
  FlatEntry project(const FlatEntry& whole, std::string_view module, bool is_named) {
    FlatEntry entry;
    if (is_named && granularity_ != TopGranularity::files) entry.name = name(whole.name);
    if (granularity_ != TopGranularity::functions) entry.file = file(whole.file);
    if (granularity_ >= TopGranularity::lines) entry.line = whole.line;
    if (granularity_ == TopGranularity::addresses) entry.address = whole.address;
    if (entry.name == StringId{} && entry.file == StringId{}) {
      entry.module = nodes_.strings.intern(module);
    }
    return entry;
  }

  EntryId find_or_add(const FlatEntry& entry) {
    const auto [found, is_new] =
        known_.try_emplace({index_of(entry.name) << 32 | index_of(entry.file),
                            index_of(entry.module) << 32 | entry.line, entry.address});
    if (is_new) found->second = nodes_.entries.add(entry);
    return found->second;
  }

 private:
  StringId name(StringId id) {
    if (names_[id] == no_id<StringId>) names_[id] = nodes_.strings.intern(source_[id]);
    return names_[id];
  }
  StringId file(StringId id) {
    if (files_[id] == no_id<StringId>) {
      files_[id] = nodes_.strings.intern(clean_source_path(source_[id]));
    }
    return files_[id];
  }

  TopNodes& nodes_;
  const StringPool& source_;
  TopGranularity granularity_;
  IdVector<StringId, StringId> names_;
  IdVector<StringId, StringId> files_;
  HashMap<std::array<uint64_t, 3>, EntryId> known_;
};

void require_listed_detail(const FlatProfile& flat_profile, TopGranularity granularity) {
  const auto require = [&](std::string_view what, auto field) {
    const auto has = [&](const FlatEntry& entry) { return entry.*field != FlatEntry{}.*field; };
    if (flat_profile.entries.empty() || std::ranges::any_of(flat_profile.entries, has)) return;
    throw Error::in_file(flat_profile.file, fmt::format("what is read of this {} input has no {}",
                                                        flat_profile.format, what));
  };
  switch (granularity) {
    case TopGranularity::functions: require("function names", &FlatEntry::name); break;
    case TopGranularity::file_functions:
    case TopGranularity::files: require("source files", &FlatEntry::file); break;
    case TopGranularity::lines: require("line numbers", &FlatEntry::line); break;
    case TopGranularity::addresses: require("addresses", &FlatEntry::address); break;
  }
}

}  // namespace

std::string TopNodes::label(EntryId id) const {
  const FlatEntry& entry = entries[id];
  const std::string_view name = strings[entry.name];
  const std::string_view file = strings[entry.file];
  const std::string_view module = strings[entry.module];
  std::string text = entry.address == 0 ? "" : fmt::format("{:016x}", entry.address);
  const auto append = [&](std::string_view part) {
    text.append(text.empty() ? "" : " ").append(part);
  };
  if (!name.empty()) append(name);
  if (entry.line != 0) {
    append(fmt::format("{}:{}", file, entry.line));
  } else if (!file.empty()) {
    append(file);
  } else if (name.empty() && module.empty()) {
    append("<unknown>");
  } else if (name.empty()) {
    append(placeholder_name(module));
  }
  return text;
}

TopNodes top_nodes(const FrameView& frames, TopGranularity granularity) {
  const Profile& profile = frames.profile();
  TopNodes nodes;
  TopNodeIndex index(nodes, profile.strings, granularity);
  // Where the function alone decides, its many addresses share one lookup.
  const bool by_function = granularity == TopGranularity::functions;
  IdVector<FunctionId, EntryId> of_function(profile.functions.size(), no_id<EntryId>);
  nodes.entry_of_frame = frames.map(no_id<EntryId>, [&](FrameId id) {
    const Frame& frame = frames[id];
    EntryId& entry = of_function[frame.function];
    if (by_function && entry != no_id<EntryId>) return entry;
    const Function& function = profile.functions[frame.function];
    const FlatEntry whole{.name = function.name,
                          .file = frame.file == StringId{} ? function.file : frame.file,
                          .line = frame.line,
                          .address = profile.locations[frames.location_of(id)].address};
    const std::string_view module = function.module == unknown_module
                                        ? std::string_view()
                                        : profile.modules[function.module].name;
    entry = index.find_or_add(index.project(whole, module, !function.is_placeholder()));
    return entry;
  });
  return nodes;
}

TopNodes top_nodes(const FlatProfile& flat_profile, std::optional<TopGranularity> granularity) {
  if (granularity) require_listed_detail(flat_profile, *granularity);
  const bool keeps_rows = !granularity && flat_profile.has_inclusive;
  TopNodes nodes;
  TopNodeIndex index(
      nodes, flat_profile.strings,
      keeps_rows ? TopGranularity::addresses : granularity.value_or(TopGranularity::functions));
  for (const FlatEntry& whole : flat_profile.entries) {
    // A listing of files gives each its path as a name too.
    const bool is_named = !keeps_rows || whole.name != whole.file;
    const FlatEntry entry = index.project(whole, flat_profile.strings[whole.module], is_named);
    nodes.entry_of_listed.add(keeps_rows ? nodes.entries.add(entry) : index.find_or_add(entry));
  }
  return nodes;
}

}  // namespace proflens
