#include "load/bundle_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <ctime>
#include <exception>
#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "load/bundle_layout.h"

// libarchive's table of formats would link these writers in, and with them libxml2 and nettle,
// whose loading every command would pay for. Defining them here keeps the library's own out.
extern "C" {
int archive_write_set_format_7zip(archive* /*unused*/) { return ARCHIVE_FATAL; }
int archive_write_set_format_mtree(archive* /*unused*/) { return ARCHIVE_FATAL; }
int archive_write_set_format_xar(archive* /*unused*/) { return ARCHIVE_FATAL; }
int archive_write_set_format_zip(archive* /*unused*/) { return ARCHIVE_FATAL; }
}

namespace proflens {
namespace {

constexpr size_t longest_member_name = 80;
constexpr size_t bundle_chunk_bytes = size_t{1} << 20;

// Only for people who list the archive, so it is plain enough for any tar and any shell.
std::string member_name(size_t number, std::string_view path) {
  std::string name(base_name(path).substr(0, longest_member_name));
  std::ranges::replace_if(
      name,
      [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-' && c != '+'; },
      '_');
  return fmt::format("files/{}-{}", number, name);
}

class TarStream {
 public:
  TarStream(Output& out, BundleCompression compression) : out_(out) {
    check(archive_write_set_format_pax_restricted(tar_.get()));
    if (compression == BundleCompression::gzip) check(archive_write_add_filter_gzip(tar_.get()));
    if (compression == BundleCompression::zstd) check(archive_write_add_filter_zstd(tar_.get()));
    check(archive_write_set_bytes_in_last_block(tar_.get(), 1));
    check(archive_write_open(tar_.get(), this, nullptr, emit, nullptr));
  }

  void begin(std::string_view name, uint64_t size, int64_t modified_seconds) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), std::string(name).c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), static_cast<int64_t>(size));
    archive_entry_set_mtime(entry.get(), modified_seconds, 0);
    check(archive_write_header(tar_.get(), entry.get()));
  }
  void write(std::string_view bytes) {
    for (size_t at = 0; at < bytes.size(); at += bundle_chunk_bytes) {
      const std::string_view chunk = bytes.substr(at, bundle_chunk_bytes);
      check(archive_write_data(tar_.get(), chunk.data(), chunk.size()));
    }
  }
  void finish() { check(archive_write_close(tar_.get())); }

 private:
  // No exception may pass through libarchive.
  static la_ssize_t emit(archive* /*tar*/, void* self, const void* bytes, size_t size) {
    auto& stream = *static_cast<TarStream*>(self);
    try {
      if (!stream.failure_) stream.out_.write({static_cast<const char*>(bytes), size});
    } catch (...) {
      stream.failure_ = std::current_exception();
    }
    return static_cast<la_ssize_t>(size);
  }

  void check(int64_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0) return;
    const char* cause = archive_error_string(tar_.get());
    throw Error(fmt::format("cannot write the bundle: {}", cause != nullptr ? cause : "no cause"));
  }

  Output& out_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, decltype(&archive_write_free)> tar_{archive_write_new(),
                                                               archive_write_free};
};

}  // namespace

BundleCompression compression_for_name(std::string_view path) {
  const std::string name = lower_case(path);
  if (name.ends_with(".gz") || name.ends_with(".tgz")) return BundleCompression::gzip;
  if (name.ends_with(".zst") || name.ends_with(".tzst")) return BundleCompression::zstd;
  for (const char* ending : {".xz", ".txz", ".bz2", ".zip"}) {
    if (!name.ends_with(ending)) continue;
    throw UsageError(fmt::format("a bundle is .tar, .tar.gz or .tar.zst, not {}", ending));
  }
  return BundleCompression::none;
}

BundleWriter::Member& BundleWriter::member_for(const std::string& key, const std::string& path) {
  const auto [entry, is_new] = member_of_path_.try_emplace(path, members_.size());
  if (is_new) members_.push_back({member_name(members_.size(), path)});
  index_[printable(key)] = members_[entry->second].name;
  return members_[entry->second];
}

void BundleWriter::add(const std::string& key, const std::string& path, std::string_view bytes) {
  Member& member = member_for(key, path);
  if (member.file) return;
  member.bytes = bytes;
  member.size = bytes.size();
}

void BundleWriter::add_copy(const std::string& key, const std::string& path, std::string bytes) {
  add(key, path, copies_.emplace_back(std::move(bytes)));
}

void BundleWriter::add_file(const std::string& key, const std::string& path, File file) {
  Member& member = member_for(key, path);
  member.size = file.size();
  member.file = std::move(file);
}

void BundleWriter::set(std::string_view key, const std::string& value) {
  index_[std::string(key)] = value;
}

uint64_t BundleWriter::content_bytes() const {
  uint64_t total = 0;
  for (const Member& member : members_) total += member.size;
  return total;
}

void BundleWriter::write(Output& out, BundleCompression compression) const {
  std::string index = fmt::format("{}{}\n", bundle_layout::heading, bundle_layout::version);
  for (const auto& [key, value] : index_) index += fmt::format("{}\t{}\n", key, value);
  const int64_t now = std::time(nullptr);
  TarStream tar(out, compression);
  tar.begin(bundle_layout::index_name, index.size(), now);
  tar.write(index);
  std::string chunk(bundle_chunk_bytes, '\0');
  for (const Member& member : members_) {
    tar.begin(member.name, member.size, member.file ? member.file->modified_seconds() : now);
    if (!member.file) tar.write(member.bytes);
    for (uint64_t at = 0; member.file && at < member.size; at += chunk.size()) {
      const std::span part(chunk.data(), std::min<uint64_t>(chunk.size(), member.size - at));
      if (member.file->read_at(at, part) != part.size()) {
        throw Error::at_offset(member.file->name(), at, "the file shrank while it was packed");
      }
      tar.write({part.data(), part.size()});
    }
  }
  tar.finish();
}

}  // namespace proflens
