#include "load/opened_input.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "io/signal_cleanup.h"
#include "load/bundle_layout.h"
#include "symbolize/binary.h"

namespace proflens {
namespace {

ScratchCopy copy_member(const File& bundle, const BundleMember& member) {
  constexpr uint64_t chunk_bytes = uint64_t{256} << 10;
  ScratchCopy copy("");
  std::string chunk;
  for (uint64_t at = 0; at < member.size; at += chunk.size()) {
    chunk.resize(std::min(chunk_bytes, member.size - at));
    if (bundle.read_at(member.offset + at, chunk) < chunk.size()) {
      throw Error::at_offset(member.name, at, "the file shrank as it was read");
    }
    copy.file().write(chunk);
  }
  // The date of a recording is that of its file.
  const std::array<timespec, 2> times{{{member.modified_seconds, 0}, {member.modified_seconds, 0}}};
  futimens(copy.file().descriptor(), times.data());
  return copy;
}

}  // namespace

OpenedInput::LinkFolder::~LinkFolder() {
  std::error_code ignored;
  for (const std::string& subfolder : subfolders_) {
    std::filesystem::remove_all(subfolder, ignored);
    cancel_removal(subfolder);
  }
}

std::string OpenedInput::LinkFolder::add(const std::string& subfolder, std::string_view name,
                                         ScratchCopy copy) {
  const std::string folder = folder_.path() + '/' + subfolder;
  std::string link = fmt::format("{}/{}", folder, name);
  remove_on_signal(subfolders_.emplace_back(folder));
  mkdir(folder.c_str(), S_IRWXU);
  copies_.push_back(std::move(copy));
  if (symlink(copies_.back().path().c_str(), link.c_str()) != 0) {
    throw Error::from_errno(link, "make a scratch copy");
  }
  return link;
}

OpenedInput::OpenedInput(Input input, std::string format, BinaryStore binaries)
    : input_(std::move(input)), format_(std::move(format)), binaries_(std::move(binaries)) {
  if (is_bundle(*input_)) open_bundle();
}

std::string OpenedInput::link(const std::string& subfolder, std::string_view name,
                              const BundleMember& member) {
  if (name.empty() || name == "." || name == ".." || contains(name, "/") ||
      std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
    throw Error::in_file(packed_->archive,
                         fmt::format("'{}' in its index is not a file's name", printable(name)));
  }
  if (!links_) links_.emplace();
  return links_->add(subfolder, name, copy_member(input_->seekable(), member));
}

void OpenedInput::open_bundle() {
  BundleArchive bundle = read_bundle_archive(*input_);
  packed_ = std::make_shared<const PackedFiles>(std::move(bundle.files));
  SearchPaths paths = binaries_.paths();
  paths.packed = packed_;
  if (format_.empty()) format_ = bundle.settings[std::string(bundle_layout::input_format)];
  if (!paths.text_base) {
    paths.text_base =
        parse_integer<uint64_t>(bundle.settings[std::string(bundle_layout::text_base)], 16);
  }

  std::string recording_folder;
  for (const auto& entry : bundle.unmapped) {
    const std::string& key = entry.first;
    const auto restore_flag = [&](std::string_view prefix, const char* subfolder,
                                  std::string& flag) {
      if (!key.starts_with(prefix) || !flag.empty()) return;
      flag = link(subfolder, base_name(key.substr(prefix.size())), entry.second);
      named_by_link_[flag] = {key.substr(prefix.size()), entry.second.name};
    };
    restore_flag(bundle_layout::named_binary, "binary", paths.binary);
    restore_flag(bundle_layout::named_map, "map", paths.map);
    if (key.starts_with(bundle_layout::recording_part)) {
      const std::string name = key.substr(bundle_layout::recording_part.size());
      recording_folder = std::filesystem::path(link("recording", name, entry.second)).parent_path();
    }
  }
  binaries_ = binaries_.searching(std::move(paths));

  const auto recording = bundle.unmapped.find(std::string(bundle_layout::recording));
  if (recording != bundle.unmapped.end()) {
    const ScratchCopy copy = copy_member(input_->seekable(), recording->second);
    lseek(copy.file().descriptor(), 0, SEEK_SET);
    input_.emplace(File::duplicate(copy.file().descriptor(), packed_->archive));
  } else if (!recording_folder.empty()) {
    input_ = Input::open(recording_folder);
  } else {
    throw Error::in_file(packed_->archive, "the bundle's index names no recording");
  }
}

// A histogram's functions are kept under its module's path, and so must move with it.
void OpenedInput::rename_module(Module& module, const std::string& path) {
  const std::shared_ptr<const ProgramText> text = binaries_.open(module).files().text;
  module.path = path;
  if (text) binaries_.adopt(module, text);
}

void OpenedInput::restore_names(Profile& profile) {
  if (!packed_) return;
  profile.metadata.file = packed_->archive;
  for (Module& module : profile.modules) {
    if (const auto named = named_by_link_.find(module.path); named != named_by_link_.end()) {
      rename_module(module, named->second.path);
    }
    if (const auto named = named_by_link_.find(module.symbol_file); named != named_by_link_.end()) {
      module.symbol_file = named->second.member;
    }
    // The names may be the profile's own, or from a file here. The code is still in the bundle.
    for (const char* role : {"symbols", "program", "debug"}) {
      const PackedFile* file = packed_->find(packed_key(role, module));
      if (file == nullptr || contains(module.symbol_file, packed_->archive + ':')) continue;
      module.symbol_file += (module.symbol_file.empty() ? "" : " with ") + file->name;
    }
  }
}

}  // namespace proflens
