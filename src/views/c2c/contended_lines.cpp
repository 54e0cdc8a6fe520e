#include "views/c2c/contended_lines.h"

#include <algorithm>
#include <map>

#include "base/hash.h"
#include "model/data_source.h"

namespace proflens {
namespace {

const MemoryAccess& access_of(const Profile& profile, RowId row) {
  return profile.details.of_samples[profile.context_of(row).details].access;
}

// Numbers the lines. An address means another line in each process, unless the physical address
// shows that they share it.
class LineNumbers {
 public:
  explicit LineNumbers(uint64_t line_bytes) : line_bytes_(line_bytes) {}

  size_t of(const MemoryAccess& access, int32_t pid) {
    const uint64_t space = access.address >> 63 != 0 ? 0 : static_cast<uint32_t>(pid) + uint64_t{1};
    const auto [entry, is_new] =
        of_virtual_.try_emplace({space, access.address / line_bytes_}, count_);
    if (is_new && access.physical_address != 0)
      entry->second =
          of_physical_.try_emplace(access.physical_address / line_bytes_, count_).first->second;
    if (entry->second == count_) ++count_;
    return entry->second;
  }

 private:
  uint64_t line_bytes_;
  size_t count_ = 0;
  HashMap<std::array<uint64_t, 2>, size_t> of_virtual_;
  HashMap<uint64_t, size_t> of_physical_;
};

std::vector<LineAccess> accesses_in(const Profile& profile, std::span<const RowId> rows,
                                    const ContentionOptions& options, Contention kind) {
  std::map<std::array<uint64_t, 5>, LineAccess> found;
  for (const RowId row : rows) {
    const Context& context = profile.context_of(row);
    const LocationId leaf = profile.stack_of(row).front();
    const Mapping& mapping = profile.mapping_of(leaf);
    const uint64_t offset = access_of(profile, row).address % options.line_bytes;
    const std::array<uint64_t, 5> key{
        offset, options.by_instruction || options.by_module ? index_of(mapping.module) : 0,
        options.by_instruction ? mapping.offset_of(profile.locations[leaf].address) : 0,
        static_cast<uint32_t>(options.by_process ? context.pid : 0),
        static_cast<uint32_t>(options.by_thread ? context.tid : 0)};
    LineAccess& access = found.try_emplace(key, LineAccess{offset, row}).first->second;
    access.counts.add(access_of(profile, row), profile.weights[profile.sample_counts()][row]);
    access.tids.insert(context.tid);
    if (context.cpu >= 0) access.cpus.insert(context.cpu);
  }
  std::vector<LineAccess> accesses;
  accesses.reserve(found.size());
  for (auto& [key, access] : found) accesses.push_back(std::move(access));
  std::ranges::stable_sort(accesses, {}, [&](const LineAccess& access) {
    return std::pair(access.offset, -access.counts.of(kind));
  });
  return accesses;
}

Sharing sharing_of(std::span<const LineAccess> accesses) {
  std::set<int32_t> all;
  std::map<uint64_t, std::set<int32_t>> at_offset;
  for (const LineAccess& access : accesses) {
    all.insert(access.tids.begin(), access.tids.end());
    at_offset[access.offset].insert(access.tids.begin(), access.tids.end());
  }
  if (all.size() < 2) return Sharing::unknown;
  const auto has_one_thread = [](const auto& entry) { return entry.second.size() == 1; };
  return std::ranges::all_of(at_offset, has_one_thread) ? Sharing::of_line : Sharing::of_data;
}

}  // namespace

void AccessCounts::add(const MemoryAccess& access, Weight samples) {
  const DataSource source(access.source);
  if (source.is_locked()) locked += samples;
  if (source.is_load()) {
    loads += samples;
    add_weight(load_latency,
               static_cast<Weight>(std::min<uint64_t>(access.latency, INT32_MAX)) * samples);
    if (source.hit_modified_line()) (source.is_remote() ? remote_hitm : local_hitm) += samples;
    if (source.came_from_peer()) peer += samples;
  } else if (source.is_store()) {
    stores += samples;
    if (source.missed_first_level()) store_misses += samples;
  }
}

Weight AccessCounts::of(Contention kind) const {
  switch (kind) {
    case Contention::local_hitm: return local_hitm;
    case Contention::remote_hitm: return remote_hitm;
    case Contention::peer: return peer;
    default: return local_hitm + remote_hitm;
  }
}

ContentionReport find_contended_lines(const Profile& profile, const ContentionOptions& options) {
  ContentionReport report;
  LineNumbers numbers(options.line_bytes);
  std::vector<AccessCounts> counts;
  IdVector<RowId, size_t> line_of_row(profile.rows.size(), SIZE_MAX);
  const auto& samples = profile.weights[profile.sample_counts()];
  for (const RowId row : profile.rows.ids()) {
    const MemoryAccess& access = access_of(profile, row);
    report.totals.add(access, samples[row]);
    if (access.address == 0 || profile.stack_of(row).empty()) continue;
    const size_t line = line_of_row[row] = numbers.of(access, profile.context_of(row).pid);
    counts.resize(std::max(counts.size(), line + 1));
    counts[line].add(access, samples[row]);
  }
  const bool has_only_peers = report.totals.peer > 0 && report.totals.of(Contention::all_hitm) == 0;
  const Contention kind = report.kind =
      options.kind.value_or(has_only_peers ? Contention::peer : Contention::all_hitm);
  report.contended_lines =
      std::ranges::count_if(counts, [&](const AccessCounts& each) { return each.of(kind) > 0; });

  std::map<size_t, std::vector<RowId>> shown;
  for (const RowId row : profile.rows.ids()) {
    const Weight contended = line_of_row[row] == SIZE_MAX ? 0 : counts[line_of_row[row]].of(kind);
    if (contended > 0 && percent_of(contended, report.totals.of(kind)) >= options.least_percent)
      shown[line_of_row[row]].push_back(row);
  }
  for (const auto& [number, rows] : shown) {
    ContendedLine line{.address = access_of(profile, rows.front()).address / options.line_bytes *
                                  options.line_bytes,
                       .counts = counts[number],
                       .accesses = accesses_in(profile, rows, options, kind)};
    line.sharing = sharing_of(line.accesses);
    report.lines.push_back(std::move(line));
  }
  std::ranges::stable_sort(report.lines, std::greater(),
                           [&](const ContendedLine& line) { return line.counts.of(kind); });
  return report;
}

}  // namespace proflens
