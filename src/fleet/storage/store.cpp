#include "fleet/storage/store.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "base/error.h"
#include "base/text.h"
#include "exec/parallel.h"
#include "load/store/store.h"

namespace proflens {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view marker_heading = "proflens store, schema version ";

std::string work_folder(const std::string& store) { return store + "/_work"; }

std::string folder_of(const BatchName& batch) {
  return fmt::format("day={}/batch={}", batch.day, batch.id);
}

std::string file_of(const std::string& store, const BatchName& batch, std::string_view table) {
  return fmt::format("{}/{}/{}.parquet", store, folder_of(batch), table);
}

// DuckDB unpacks a group's column whole, and is fastest where that fits the processor's cache.
size_t rows_per_group(std::string_view table) {
  return table == "stacks" || table == "paths" ? 16'384 : 65'536;
}

std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

void make_folder(const std::string& path) {
  std::error_code failure;
  fs::create_directories(path, failure);
  if (failure) throw Error::in_file(path, "cannot create: " + failure.message());
}

void move_into_place(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) throw Error::from_errno(to, "create");
}

void sync_to_disk(const std::string& path) {
  if (fsync(File::open(path).descriptor()) != 0) throw Error::from_errno(path, "write");
}

File open_with(const std::string& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) throw Error::from_errno(path, "open");
  return {descriptor, path};
}

StoreLock locked(File file, int kind) {
  while (flock(file.descriptor(), kind) != 0) {
    if (errno != EINTR) throw Error::from_errno(file.name(), "lock");
  }
  return file;
}

File lock_file(const std::string& store, std::string_view name) {
  make_folder(work_folder(store));
  return open_with(fmt::format("{}/{}.lock", work_folder(store), name), O_RDWR | O_CREAT);
}

File open_store_directory(const std::string& path) {
  File directory = File::open(path);
  if (!is_store(path)) throw Error::in_file(path, "not a store; `proflens fleet add` makes one");
  const std::string marker = File::open(store_marker(path)).read_all();
  const std::string_view line = trim(std::string_view(marker).substr(0, marker.find('\n')));
  const auto version = line.starts_with(marker_heading)
                           ? parse_integer<int>(line.substr(marker_heading.size()))
                           : std::nullopt;
  if (!version || *version < 1) throw Error::at_line(store_marker(path), 1, "no schema version");
  if (*version > store_version) {
    throw Error::in_file(path, fmt::format("the store has schema version {}, and this proflens "
                                           "knows up to version {}: use a newer one",
                                           *version, store_version));
  }
  return directory;
}

// The X of each folder named PREFIX + X. Since X goes into SQL, it may only have these letters.
std::vector<std::string> partitions_in(const std::string& folder, std::string_view prefix) {
  std::vector<std::string> values;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    if (name.find_first_not_of("0123456789abcdef-", prefix.size()) != std::string::npos) {
      throw Error::in_file(entry.path().native(), "proflens made no such folder: move it away");
    }
    values.push_back(name.substr(prefix.size()));
  }
  std::ranges::sort(values);
  return values;
}

}  // namespace

Store::Store(std::string path, unsigned jobs)
    : path_(std::move(path)), directory_(open_store_directory(path_)), jobs_(jobs) {}

void Store::create(const std::string& path) {
  make_folder(path);
  const bool has_files = std::ranges::any_of(fs::directory_iterator(path), [](const auto& entry) {
    return entry.path().filename() != "_work" && entry.path().filename() != "lost+found";
  });
  if (is_store(path)) return;
  if (has_files) throw Error::in_file(path, "neither a store nor empty");

  const StoreLock only_creator = locked(lock_file(path, "rewrite"), LOCK_EX);
  if (is_store(path)) return;
  const std::string staged = work_folder(path) + "/marker";
  open_with(staged, O_WRONLY | O_CREAT | O_TRUNC)
      .write(fmt::format("{}{}\n", marker_heading, store_version));
  sync_to_disk(staged);
  move_into_place(staged, store_marker(path));
  sync_to_disk(path);
}

StoreLock Store::lock_for_reading() const {
  return locked(File::open(store_marker(path_)), LOCK_SH);
}

StoreLock Store::lock_for_writing() const {
  File lock = lock_file(path_, "write");
  if (flock(lock.descriptor(), LOCK_EX | LOCK_NB) == 0) {
    for (const fs::directory_entry& entry : fs::directory_iterator(work_folder(path_))) {
      std::error_code ignored;  // another user's leftovers do no harm
      if (entry.is_directory()) fs::remove_all(entry, ignored);
    }
  }
  return locked(std::move(lock), LOCK_SH);
}

StoreLock Store::lock_for_rewriting() const { return locked(lock_file(path_, "rewrite"), LOCK_EX); }

std::vector<BatchName> Store::batches() const {
  std::vector<BatchName> found;
  for (const std::string& day : partitions_in(path_, "day=")) {
    for (const std::string& id : partitions_in(path_ + "/day=" + day, "batch=")) {
      found.push_back({day, id});
    }
  }
  return found;
}

uint64_t Store::bytes_of(const BatchName& batch) const {
  uint64_t bytes = 0;
  for (const auto& entry : fs::directory_iterator(shown_path(batch))) bytes += entry.file_size();
  return bytes;
}

std::string Store::table_source(const std::vector<BatchName>& batches,
                                std::string_view table) const {
  std::string files;
  for (const BatchName& batch : batches) {
    files +=
        fmt::format("{}'{}'", files.empty() ? "" : ", ", file_of(path_for_sql(), batch, table));
  }
  return fmt::format(
      "read_parquet([{}], hive_partitioning = true, hive_types = {{'day': DATE, 'batch': TEXT}})",
      files);
}

void Store::read_file(const BatchName& batch, std::string_view table, const Columns& columns) {
  try {
    database_.read(fmt::format("read_parquet('{}', hive_partitioning = false)",
                               file_of(path_for_sql(), batch, table)),
                   columns);
  } catch (const Error& error) {
    require_files(batch);
    throw damage(batch, file_of(path_, batch, table), with_real_path(error.what()));
  }
}

void Store::read_table(const std::vector<BatchName>& batches, std::string_view table,
                       const Columns& columns, const std::string& sql_condition) {
  if (batches.empty()) return;
  try {
    database_.read(table_source(batches, table) + " WHERE " + sql_condition, columns);
  } catch (const Error& error) {
    // DuckDB does not always say which of several files it failed on.
    Columns stored = columns;
    std::erase_if(stored,
                  [](ColumnRef column) { return column.name == "day" || column.name == "batch"; });
    for (const BatchName& batch : batches) read_file(batch, table, stored);
    throw Error::in_file(path_, with_real_path(error.what()));
  }
}

void Store::require_files(const BatchName& batch) const {
  BatchTables schema;
  for (const auto& table : schema.all()) {
    const std::string file = file_of(path_, batch, table.first);
    if (!fs::exists(file)) throw damage(batch, file, "the file is missing");
  }
}

Error Store::damage(const BatchName& batch, std::string_view file, std::string_view cause) const {
  return Error::in_file(
      file,
      fmt::format("{}\nTo mend a damaged store, restore {} from a backup; or move that folder "
                  "out of the store, and add the files of that day again",
                  cause, shown_path(batch)));
}

std::string Store::shown_path(const BatchName& batch) const {
  return path_ + "/" + folder_of(batch);
}

void Store::publish(const std::string& day, const NamedTables& tables) {
  const BatchName batch{day, random_id()};
  const std::string staged = work_folder(path_) + "/" + batch.id;
  try {
    make_folder(staged);
    parallel_for(jobs_, tables.size(), [&](size_t index) {
      const auto& [table, columns] = tables[index];
      database_.write(
          fmt::format("COPY (FROM {{}}) TO '{}/{}/{}.parquet' "
                      "(COMPRESSION zstd, ROW_GROUP_SIZE {})",
                      work_folder(path_for_sql()), batch.id, table, rows_per_group(table)),
          columns);
    });
    for (const auto& table : tables)
      sync_to_disk(fmt::format("{}/{}.parquet", staged, table.first));
    sync_to_disk(staged);
    make_folder(path_ + "/day=" + day);
    move_into_place(staged, shown_path(batch));
  } catch (const Error& error) {
    std::error_code ignored;
    fs::remove_all(staged, ignored);
    throw Error(with_real_path(error.file()), error.position(), with_real_path(error.cause()));
  }
  sync_to_disk(path_ + "/day=" + day);
  sync_to_disk(path_);
}

void Store::retire(const std::vector<BatchName>& batches) const {
  const auto bin_of = [&](const BatchName& batch) { return work_folder(path_) + "/" + batch.id; };
  {
    const StoreLock no_readers = locked(open_with(store_marker(path_), O_RDWR), LOCK_EX);
    for (const BatchName& batch : batches) move_into_place(shown_path(batch), bin_of(batch));
  }
  for (const BatchName& batch : batches) {
    sync_to_disk(path_ + "/day=" + batch.day);  // or a power cut could bring it back half deleted
    fs::remove_all(bin_of(batch));
  }
}

std::string Store::path_for_sql() const {
  return fmt::format("/proc/self/fd/{}", directory_.descriptor());
}

std::string Store::with_real_path(std::string message) const {
  const std::string placeholder = path_for_sql();
  const size_t at = message.find(placeholder);
  return at == std::string::npos ? message : message.replace(at, placeholder.size(), path_);
}

}  // namespace proflens
