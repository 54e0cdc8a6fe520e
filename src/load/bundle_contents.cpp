#include "load/bundle_contents.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "base/text.h"
#include "debug_files/debug_file_finder.h"
#include "debug_files/search_paths.h"
#include "exec/parallel.h"
#include "load/bundle_archive.h"
#include "load/bundle_layout.h"
#include "perf_data/recording.h"
#include "symbolize/binary.h"
#include "symbolize/missing_symbols.h"
#include "symbolize/source_frames.h"
#include "symbolize/symbolize.h"

namespace proflens {
namespace {

// What `perf record --threads` wrote: a folder, which may be given by its file `data`.
std::set<std::string> recording_parts(const std::string& path, Input& input) {
  namespace fs = std::filesystem;
  std::set<std::string> parts;
  if (!input.is_directory() && (base_name(path) != "data" || !is_perf_recording(input)))
    return parts;
  const fs::path folder = input.is_directory() ? fs::path(path) : fs::absolute(path).parent_path();
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    const bool is_part =
        name == "data" || (name.starts_with("data.") && parse_integer<uint64_t>(name.substr(5)));
    if (is_part && entry.is_regular_file()) parts.insert(entry.path());
  }
  if (parts.empty()) throw Error::in_file(path, "of folders, only a perf recording can be packed");
  return parts;
}

// Returns the input anew, since a pipe has been used up by then.
Input pack_recording(const std::string& path, BundleWriter& bundle) {
  Input input = Input::open(path);
  if (is_bundle(input)) throw Error::in_file(input.name(), "this is a bundle already");
  const std::set<std::string> parts = recording_parts(path, input);
  for (const std::string& part : parts) {
    bundle.add_file(fmt::format("{}{}", bundle_layout::recording_part, base_name(part)), part,
                    File::open(part));
  }
  if (!parts.empty()) return input;
  const int descriptor = input.seekable().descriptor();
  lseek(descriptor, 0, SEEK_SET);
  const auto duplicate = [&] { return File::duplicate(descriptor, input.name()); };
  bundle.add_file(std::string(bundle_layout::recording), input.name(), duplicate());
  return Input(duplicate());
}

// The flags without which a histogram cannot be read.
void pack_named_program(const SearchPaths& paths, BundleWriter& bundle) {
  const auto add = [&](std::string_view prefix, const std::string& path) {
    if (!path.empty()) bundle.add_file(fmt::format("{}{}", prefix, path), path, File::open(path));
  };
  add(bundle_layout::named_binary, paths.binary.empty() ? paths.vmlinux : paths.binary);
  if (!paths.map.empty() || !paths.kallsyms.empty()) {
    const std::string& map = paths.map.empty() ? paths.kallsyms : paths.map;
    // Not add_file: the size of /proc/kallsyms reads as 0.
    bundle.add_copy(fmt::format("{}{}", bundle_layout::named_map, map), map,
                    File::open(map).read_all());
  }
  if (paths.text_base) bundle.set(bundle_layout::text_base, fmt::format("{:#x}", *paths.text_base));
}

void pack_binary(const Binary& binary, BundleWriter& bundle) {
  const BinaryFiles& files = binary.files();
  const auto key = [&](std::string_view role) { return packed_key(role, binary.module()); };
  if (files.program) bundle.add(key("program"), files.program->path(), files.program->bytes());
  // MiniDebugInfo has no file, and travels inside the program.
  if (files.debug && !(files.program && files.debug->path() == files.program->path())) {
    bundle.add(key("debug"), files.debug->path(), files.debug->bytes());
  }
  if (!files.symbol_list.empty() && binary.status() == SymbolStatus::found) {
    bundle.add(key("symbols"), files.symbol_list, binary.symbol_list());
  }
}

}  // namespace

Profile pack_profile(const std::string& path, const LoadOptions& options, BinaryStore& binaries,
                     BundleWriter& bundle, Diagnostics& diagnostics) {
  Input input = pack_recording(path, bundle);
  const ReadOptions read_options{.all_events = true};
  AnyProfile data =
      read_input(input, {read_options, binaries, diagnostics, options.jobs}, options.input_format);
  if (!std::holds_alternative<Profile>(data)) {
    throw Error::in_file(input.name(), "a listing names no binaries, so copy the file as it is");
  }
  Profile profile = std::get<Profile>(std::move(data));
  symbolize(profile, binaries, read_options, options.jobs);
  MissingSymbols missing;
  missing.add(profile, binaries);
  missing.warn(profile.metadata.file, diagnostics);
  bundle.set(bundle_layout::input_format, profile.metadata.format);
  for (const Format* format : all_formats()) {
    if (format->name == profile.metadata.format && format->needs_program) {
      pack_named_program(options.paths, bundle);
    }
  }

  IdVector<ModuleId, std::vector<LocationId>> locations(profile.modules.size());
  for (const LocationId id : profile.locations.ids()) {
    locations[profile.mapping_of(id).module].push_back(id);
  }
  // Asking for all lines and inlines shows which dwz and split DWARF files they need.
  parallel_for(options.jobs, locations.size(), [&](size_t index) {
    const auto id = id_at<ModuleId>(index);
    if (locations[id].empty()) return;
    find_sources(profile, locations[id], binaries.open(profile.modules[id]),
                 {.lines = true, .inlines = true}, 1);
  });
  for (const ModuleId id : locations.ids()) {
    if (!locations[id].empty()) pack_binary(binaries.open(profile.modules[id]), bundle);
  }
  for (const auto& [key, file] : binaries.debug_files().found()) {
    bundle.add(key, file->path(), file->bytes());
  }
  return profile;
}

}  // namespace proflens
