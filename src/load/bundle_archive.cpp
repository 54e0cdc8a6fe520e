#include "load/bundle_archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "io/file.h"
#include "load/bundle_layout.h"

namespace proflens {
namespace {

constexpr size_t tar_magic_offset = 257;
constexpr std::string_view tar_magic = "ustar";

using BundleMembers = std::map<std::string, BundleMember, std::less<>>;

// Maps each member once, however many keys name it.
class MappedMembers {
 public:
  PackedFile map(const File& archive, const BundleMember& member) {
    const auto entry = by_offset_.try_emplace(member.offset, archive, member.offset, member.size);
    return {member.name, entry.first->second.bytes()};
  }

 private:
  std::map<uint64_t, MappedFile> by_offset_;
};

bool stays_unmapped(std::string_view key) {
  return key == bundle_layout::recording || key.starts_with(bundle_layout::recording_part) ||
         key.starts_with(bundle_layout::named_binary) || key.starts_with(bundle_layout::named_map);
}

BundleMembers list_members(const File& bundle, const std::string& file) {
  constexpr size_t block_bytes = 4096;
  const uint64_t end = bundle.size();
  lseek(bundle.descriptor(), 0, SEEK_SET);
  const std::unique_ptr<archive, decltype(&archive_read_free)> tar(archive_read_new(),
                                                                   archive_read_free);
  archive_read_support_format_tar(tar.get());
  BundleMembers members;
  archive_entry* entry = nullptr;
  int status = archive_read_open_fd(tar.get(), bundle.descriptor(), block_bytes);
  while (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
    status = archive_read_next_header(tar.get(), &entry);
    if (status != ARCHIVE_OK || archive_entry_filetype(entry) != AE_IFREG ||
        archive_entry_sparse_count(entry) != 0 || archive_entry_hardlink(entry) != nullptr ||
        archive_entry_pathname(entry) == nullptr) {
      continue;
    }
    std::string_view name = archive_entry_pathname(entry);
    if (name.starts_with("./")) name.remove_prefix(2);
    const auto offset = static_cast<uint64_t>(archive_filter_bytes(tar.get(), 0));
    const auto size = static_cast<uint64_t>(archive_entry_size(entry));
    if (offset > end || size > end - offset) {
      throw Error::at_offset(file, end, "the bundle is cut short, in " + printable(name));
    }
    members[std::string(name)] = {fmt::format("{}:{}", file, printable(name)), offset, size,
                                  archive_entry_mtime(entry)};
  }
  if (status != ARCHIVE_EOF) {
    const char* cause = archive_error_string(tar.get());
    throw Error::at_offset(
        file, static_cast<uint64_t>(archive_filter_bytes(tar.get(), 0)),
        fmt::format("the bundle is damaged or cut short: {}", printable(cause ? cause : "no end")));
  }
  return members;
}

void check_bundle_version(std::string_view line, const std::string& file) {
  const auto version = line.starts_with(bundle_layout::heading)
                           ? parse_integer<int>(trim(line.substr(bundle_layout::heading.size())))
                           : std::nullopt;
  if (!version) throw Error::at_line(file, 1, "this is not the index of a bundle");
  if (*version == bundle_layout::version) return;
  throw Error::at_line(file, 1,
                       fmt::format("the bundle has version {}, and this proflens reads version {}",
                                   *version, bundle_layout::version));
}

}  // namespace

bool is_bundle(Input& input) {
  const std::string_view head = input.peek(tar_magic_offset + tar_magic.size());
  // A header's name is padded with NULs, which no text has.
  return head.size() == tar_magic_offset + tar_magic.size() && head.ends_with(tar_magic) &&
         head[tar_magic_offset - 1] == '\0';
}

BundleArchive read_bundle_archive(Input& input) {
  const File& file = input.seekable();
  const auto memory = std::make_shared<MappedMembers>();
  BundleArchive bundle;
  bundle.files.archive = input.name();
  bundle.files.memory = memory;

  const BundleMembers members = list_members(file, input.name());
  const auto index = members.find(bundle_layout::index_name);
  if (index == members.end()) {
    throw Error::in_file(input.name(),
                         "this tar archive is not from `proflens pack`; unpack it and name the "
                         "recording in it");
  }
  const std::string& index_name = index->second.name;
  const auto lines = split(without_byte_order_mark(memory->map(file, index->second).bytes), '\n');
  check_bundle_version(lines.at(0), index_name);
  for (size_t at = 1; at < lines.size(); ++at) {
    if (trim(lines[at]).empty()) continue;
    const size_t tab = lines[at].find('\t');
    if (tab == std::string_view::npos) {
      throw Error::at_line(index_name, at + 1, "expected a key, a tab and a value");
    }
    const std::string key(lines[at].substr(0, tab));
    const std::string_view value = trim(lines[at].substr(tab + 1));
    if (key == bundle_layout::input_format || key == bundle_layout::text_base) {
      bundle.settings[key] = value;
    } else if (const auto member = members.find(value); member == members.end()) {
      throw Error::at_line(index_name, at + 1,
                           fmt::format("the archive has no regular file {}", printable(value)));
    } else if (stays_unmapped(key)) {
      bundle.unmapped[key] = member->second;
    } else {
      bundle.files.by_key[key] = memory->map(file, member->second);
    }
  }
  return bundle;
}

}  // namespace proflens
