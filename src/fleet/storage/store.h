// A store's directory, and the only code that changes it.
//
// A batch is a folder of Parquet files that never changes. It is written under _work/, synced, and
// renamed into its day, so it appears whole or not at all, and writers never wait for each other.
// A profile may be in several batches, and readers count it once (catalog.h). That is what makes
// racing writers harmless, and lets a rewrite publish its new batch before it retires the old ones.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "fleet/parquet/database.h"
#include "fleet/parquet/schema.h"
#include "io/file.h"

namespace proflens {

inline constexpr int store_version = 1;

struct BatchName {
  std::string day;
  std::string id;  // random

  auto operator<=>(const BatchName&) const = default;
};

// Held until it is destroyed, or the process ends in any way.
using StoreLock = File;

class Store {
 public:
  // Refuses what is not a store, and one of a newer version.
  Store(std::string path, unsigned jobs);
  // Makes an empty store, unless there is one already.
  static void create(const std::string& path);

  const std::string& path() const { return path_; }
  unsigned jobs() const { return jobs_; }
  Database& database() { return database_; }

  // No batch is retired while this is held.
  [[nodiscard]] StoreLock lock_for_reading() const;
  // To hold while publishing or retiring. First clears away what dead writers left.
  [[nodiscard]] StoreLock lock_for_writing() const;
  // One rewrite at a time, or one could bring back what another removes.
  [[nodiscard]] StoreLock lock_for_rewriting() const;

  std::vector<BatchName> batches() const;
  uint64_t bytes_of(const BatchName& batch) const;
  // One table of some batches, for SQL's FROM. It has the further columns `day` and `batch`.
  std::string table_source(const std::vector<BatchName>& batches, std::string_view table) const;
  // Errors of both name the file.
  void read_file(const BatchName& batch, std::string_view table, const Columns& columns);
  void read_table(const std::vector<BatchName>& batches, std::string_view table,
                  const Columns& columns, const std::string& sql_condition = "true");
  // Throws if a file of the batch is missing.
  void require_files(const BatchName& batch) const;
  // For a batch that cannot be read. Says how to mend the store.
  Error damage(const BatchName& batch, std::string_view file, std::string_view cause) const;
  std::string shown_path(const BatchName& batch) const;
  // For a message of DuckDB's, which knows the store by another path.
  std::string with_real_path(std::string message) const;

  void publish(const std::string& day, const NamedTables& tables);
  // Waits for readers, so the caller must not be one.
  void retire(const std::vector<BatchName>& batches) const;

 private:
  // DuckDB reads wildcards, quotes and `a=b` in a path, so it gets one that has none of the user's.
  std::string path_for_sql() const;

  std::string path_;
  File directory_;
  unsigned jobs_;
  Database database_;
};

}  // namespace proflens
