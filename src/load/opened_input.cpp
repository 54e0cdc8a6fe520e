#include "load/opened_input.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "load/bundle_archive.h"
#include "load/bundle_layout.h"

namespace proflens {
namespace {

// The date of a recording is that of its file.
void date_copy(const ScratchCopy& copy, const PackedFile& file) {
  const std::array<timespec, 2> times{{{file.modified_seconds, 0}, {file.modified_seconds, 0}}};
  futimens(copy.file().descriptor(), times.data());
}

}  // namespace

OpenedInput::LinkFolder::LinkFolder()
    : path_(std::filesystem::absolute(std::filesystem::temp_directory_path() / "proflens-XXXXXX")) {
  if (mkdtemp(path_.data()) == nullptr) throw Error::from_errno(path_, "create");
}

OpenedInput::LinkFolder::~LinkFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string OpenedInput::LinkFolder::add(const std::string& subfolder, std::string_view name,
                                         const PackedFile& file) {
  const std::string folder = path_ + '/' + subfolder;
  std::string link = fmt::format("{}/{}", folder, name);
  mkdir(folder.c_str(), S_IRWXU);
  date_copy(copies_.emplace_back(file.bytes), file);
  if (symlink(copies_.back().path().c_str(), link.c_str()) != 0) {
    throw Error::from_errno(file.name, "make a scratch copy");
  }
  return link;
}

OpenedInput::OpenedInput(const std::string& path, std::string format, BinaryStore& binaries)
    : input_(Input::open(path)), format_(std::move(format)), binaries_(&binaries) {
  if (is_bundle(*input_)) open_bundle();
}

std::string OpenedInput::link(const std::string& subfolder, std::string_view name,
                              const PackedFile& file) {
  if (name.empty() || name == "." || name == ".." || contains(name, "/") ||
      name != printable(name)) {
    throw Error::in_file(packed_->archive,
                         fmt::format("'{}' in its index is not a file's name", printable(name)));
  }
  if (!links_) links_.emplace();
  return links_->add(subfolder, name, file);
}

void OpenedInput::open_bundle() {
  BundleArchive bundle = read_bundle_archive(*input_);
  packed_ = std::make_shared<const PackedFiles>(std::move(bundle.files));
  SearchPaths paths = binaries_->paths();
  paths.packed = packed_;
  if (format_.empty()) format_ = bundle.settings[std::string(bundle_layout::input_format)];
  if (!paths.text_base) {
    paths.text_base =
        parse_integer<uint64_t>(bundle.settings[std::string(bundle_layout::text_base)], 16);
  }

  std::string recording_folder;
  for (const auto& entry : packed_->by_key) {
    const std::string& key = entry.first;
    const auto restore_flag = [&](std::string_view prefix, const char* subfolder,
                                  std::string& flag) {
      if (!key.starts_with(prefix) || !flag.empty()) return;
      flag = link(subfolder, base_name(key.substr(prefix.size())), entry.second);
      packed_path_of_link_[flag] = key.substr(prefix.size());
    };
    restore_flag(bundle_layout::named_binary, "binary", paths.binary);
    restore_flag(bundle_layout::named_map, "map", paths.map);
    if (key.starts_with(bundle_layout::recording_part)) {
      const std::string name = key.substr(bundle_layout::recording_part.size());
      recording_folder = std::filesystem::path(link("recording", name, entry.second)).parent_path();
    }
  }
  binaries_ = &binaries_->add_bundle(std::move(paths));

  if (const PackedFile* recording = packed_->find(std::string(bundle_layout::recording))) {
    const ScratchCopy copy(recording->bytes);
    date_copy(copy, *recording);
    lseek(copy.file().descriptor(), 0, SEEK_SET);
    input_.emplace(File(fcntl(copy.file().descriptor(), F_DUPFD_CLOEXEC, 0), packed_->archive));
  } else if (!recording_folder.empty()) {
    input_ = Input::open(recording_folder);
  } else {
    throw Error::in_file(packed_->archive, "the bundle's index names no recording");
  }
}

void OpenedInput::restore_names(Profile& profile) const {
  if (!packed_) return;
  profile.origin.file = packed_->archive;
  for (Module& module : profile.modules) {
    for (std::string* path : {&module.path, &module.symbol_file}) {
      const auto original = packed_path_of_link_.find(*path);
      if (original != packed_path_of_link_.end()) *path = original->second;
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
