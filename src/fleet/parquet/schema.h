// The tables of a batch, version 1. docs/fleet-schema.md gives each column's meaning.
// The first column of all but `samples` is the row's number, which other tables refer to.
#pragma once

#include "fleet/parquet/columns.h"

namespace proflens {

using IdColumn = std::vector<int32_t>;
using TextColumn = std::vector<std::string>;

struct ProfileTable {
  IdColumn profile;
  TextColumn id, source, format;
  std::vector<Timestamp> recorded, added;
  std::vector<Thousandths> scale;
  Lists<std::string> label_keys, label_values;
  std::vector<Boolean> has_stacks;
  std::vector<int64_t> start_ns, duration_ns, lost_samples, period;
  TextColumn period_sample_type, period_unit;
  Lists<std::string> comments;

  Columns columns();
};

// One row for each profile, event and sample type, in that order.
struct SeriesTable {
  IdColumn series, profile;
  TextColumn event, event_family;
  std::vector<Boolean> is_default_event;
  IdColumn position;
  TextColumn sample_type, unit;
  std::vector<Boolean> is_default_sample_type;
  std::vector<int32_t> decimals;
  std::vector<int64_t> total;

  Columns columns();
};

struct StoredSampleTable {
  IdColumn series, stack, context;
  std::vector<int64_t> weight;

  Columns columns();
};

struct ContextTable {
  IdColumn context;
  TextColumn mode, comm, last_comm;
  std::vector<int32_t> pid, tid;
  TextColumn cgroup;
  Lists<std::string> label_keys, label_texts;
  Lists<int64_t> label_numbers;
  Lists<std::string> label_units;

  Columns columns();
};

struct StackListTable {
  IdColumn stack, path;
  Lists<int32_t> locations;

  Columns columns();
};

// Stacks without addresses and lines. Each has only the sites below those that it shares with the
// row before.
struct PathTable {
  IdColumn path;
  std::vector<int32_t> shared;
  Lists<int32_t> sites;

  Columns columns();
};

// Locations without addresses and lines.
struct SiteTable {
  IdColumn site, module;
  Lists<int32_t> functions;
  Lists<std::string> files;

  Columns columns();
};

struct LocationTable {
  IdColumn location, mapping;
  std::vector<uint64_t> address;
  std::vector<int64_t> width;
  TextColumn mode;
  std::vector<Boolean> is_return;
  Lists<int32_t> functions;
  Lists<std::string> files;
  Lists<int64_t> lines;

  Columns columns();
};

struct FunctionTable {
  IdColumn function;
  std::vector<int64_t> hash;
  TextColumn name, system_name, file;
  std::vector<int64_t> line;
  IdColumn module;
  std::vector<uint64_t> start_address, end_address;
  std::vector<Boolean> is_resolved;

  Columns columns();
};

struct MappingTable {
  IdColumn mapping, module;
  std::vector<uint64_t> start_address, end_address, file_offset;
  std::vector<Boolean> is_absolute;

  Columns columns();
};

struct ModuleTable {
  IdColumn module;
  TextColumn name, path, build_id, kind;

  Columns columns();
};

// What samples refer to, and all the profiles of a batch share.
struct DictionaryTables {
  StackListTable stacks;
  LocationTable locations;
  PathTable paths;
  SiteTable sites;
  FunctionTable functions;
  MappingTable mappings;
  ModuleTable modules;
  ContextTable contexts;
};

// Whether a reader takes stacks and locations, or paths and sites in their place.
enum class Detail : uint8_t { functions, addresses };

// By the names of their files, slowest first.
using NamedTables = std::vector<std::pair<std::string_view, Columns>>;

struct BatchTables {
  ProfileTable profiles;
  SeriesTable series;
  StoredSampleTable samples;
  DictionaryTables dictionary;

  NamedTables all();
  NamedTables needed_for(Detail detail);
};

}  // namespace proflens
