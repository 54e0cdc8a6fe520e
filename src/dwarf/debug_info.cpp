// Addresses are grouped by compile unit. Each group is a task, which borrows a libdw handle.
// No other unit is read.
#include "dwarf/debug_info.h"

#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "base/option.h"
#include "base/text.h"
#include "dwarf/dwarf_handle.h"
#include "dwarf/source_cache.h"
#include "dwarf/split_dwarf.h"
#include "exec/parallel.h"

namespace proflens {
namespace {

// Fewer addresses are not worth reading a unit a second time.
constexpr size_t min_task_size = 512;

struct UnitTask {
  uint64_t unit = 0;
  std::vector<uint32_t> indexes;  // of the addresses
  Arena memory;
  std::string damage;
  std::string missing_file;
};

// Linkers leave the debug data of dropped functions in place, with addresses at or near 0.
uint64_t lowest_code_address(const ElfFile& file) {
  uint64_t lowest = UINT64_MAX;
  for (const ElfSection& section : file.sections()) {
    if ((section.flags & SHF_EXECINSTR) != 0) lowest = std::min(lowest, section.address);
  }
  return lowest == UINT64_MAX ? 0 : lowest;
}

// The name and id that a file gives its supplement, or that a supplement gives itself.
std::pair<std::string, std::string> supplement_link(const DebugSections& sections) {
  const ElfFile& file = sections.file();
  const ElfSection* link = file.section(".gnu_debugaltlink");
  if (link == nullptr && sections["sup"].empty()) return {};
  Cursor cursor = link != nullptr ? Cursor(link->bytes, file.byte_order(), file.path())
                                  : sections.cursor("sup", 3);
  std::string name(cursor.c_string());
  return {std::move(name), to_hex(cursor.take(link != nullptr ? cursor.remaining() : cursor.u8()))};
}

}  // namespace

class DebugInfo::Reader {
 public:
  Reader(const Module& module, std::shared_ptr<const ElfFile> file,
         const DebugFileFinder& debug_files, Diagnostics& diagnostics)
      : module_(module),
        debug_files_(debug_files),
        diagnostics_(diagnostics),
        sections_(std::move(file)),
        split_(module, sections_, debug_files),
        lowest_code_(lowest_code_address(sections_.file())) {
    if (SourceCache::is_worth_it(sections_.file())) cache_.emplace(sections_.file(), diagnostics);
  }

  SourcePoints locate(std::span<const uint64_t> addresses, SourceDetail detail, unsigned jobs) {
    if (!cache_) return read(addresses, detail, jobs);
    if (const std::vector<uint64_t> missing = cache_->missing(addresses); !missing.empty()) {
      // With lines, since the next view may want them.
      cache_->add(missing, read(missing, SourceDetail::scopes_and_lines, jobs));
      // What a warning was about may be mended, and until then the warning must come again.
      if (!warned_of_damage_ && !warned_of_split_ && !lacks_supplement_) cache_->save();
    }
    return cache_->find(addresses, detail);
  }

 private:
  SourcePoints read(std::span<const uint64_t> addresses, SourceDetail detail, unsigned jobs) {
    std::call_once(indexed_, [&] {
      try {
        inflate(detail, jobs);
        open_supplement();
        find_units();
      } catch (const Error& error) {
        warn_of_damage(error.what());
      }
    });
    SourcePoints found{std::vector<SourcePoint>(addresses.size()), {}};
    std::vector<UnitTask> tasks = plan(addresses, jobs);
    parallel_for(jobs, tasks.size(),
                 [&](size_t index) { run(tasks[index], addresses, detail, found.points); });
    report(tasks);
    for (UnitTask& task : tasks) found.memory.absorb(std::move(task.memory));
    return found;
  }

  void inflate(SourceDetail detail, unsigned jobs) {
    const ElfSection* info = sections_.file().section(".debug_info");
    const bool compressed = info == nullptr || (info->flags & SHF_COMPRESSED) != 0;
    std::vector<std::string_view> names(UnitSections::names.begin(), UnitSections::names.end());
    if (detail == SourceDetail::scopes_and_lines) names.insert(names.begin() + 1, "line");
    parallel_for(compressed ? jobs : 1, names.size(), [&](size_t index) {
      try {
        sections_[names[index]];
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): thrown again where it is needed
      }
    });
    units_.emplace(sections_);
  }

  void open_supplement() {
    const auto link = supplement_link(sections_);
    const std::string& name = link.first;
    const std::string& id = link.second;
    if (name.empty()) return;
    const auto file = debug_files_.find({.key = "supplement " + id,
                                         .paths = {name},
                                         .neighbours = {name, std::string(base_name(name))},
                                         .module_path = module_.path,
                                         .debug_path = sections_.file().path(),
                                         .build_id = id},
                                        [&](const std::shared_ptr<const ElfFile>& candidate) {
                                          return candidate->build_id() == id ||
                                                 supplement_link(DebugSections(candidate)) ==
                                                     std::pair(std::string(), id);
                                        });
    if (!file) {
      lacks_supplement_ = true;
      diagnostics_.warn(fmt::format(
          "{}: its dwz file {} was not found, so some inlined functions have no names; name its "
          "folder with {} DIR",
          printable(sections_.file().path()), printable(name), Option::debug_dir));
      return;
    }
    supplement_units_.emplace(supplement_.emplace(file));
  }

  void find_units() {
    std::unique_ptr<DwarfHandle> handle = borrow();
    UnitIndex index = index_units(*handle, sections_, lowest_code_);
    ranges_ = std::move(index.ranges);
    if (index.damaged) warn_of_damage(sections_.file().path() + ": a compile unit cannot be read");
    give_back(std::move(handle));
  }

  // Where units overlap, as they do for a function that several of them define, the first has it.
  std::vector<UnitTask> plan(std::span<const uint64_t> addresses, unsigned jobs) const {
    const size_t task_size = std::max(min_task_size, (addresses.size() + jobs - 1) / jobs);
    std::vector<bool> taken(addresses.size());
    std::vector<UnitTask> tasks;
    std::vector<uint32_t> indexes;
    for (size_t at = 0; at < ranges_.size(); ++at) {
      const UnitRange& range = ranges_[at];
      size_t index = std::ranges::lower_bound(addresses, range.start) - addresses.begin();
      for (; index < addresses.size() && addresses[index] < range.end; ++index) {
        if (!taken[index]) indexes.push_back(static_cast<uint32_t>(index));
        taken[index] = true;
      }
      if (at + 1 < ranges_.size() && ranges_[at + 1].unit == range.unit) continue;
      std::ranges::sort(indexes);
      for (size_t first = 0; first < indexes.size(); first += task_size) {
        const auto part = std::span(indexes).subspan(first);
        tasks.push_back(
            {range.unit, {part.begin(), part.begin() + std::min(task_size, part.size())}});
      }
      indexes.clear();
    }
    return tasks;
  }

  void run(UnitTask& task, std::span<const uint64_t> all_addresses, SourceDetail detail,
           std::span<SourcePoint> all_points) {
    std::vector<uint64_t> addresses;
    addresses.reserve(task.indexes.size());
    for (const uint32_t index : task.indexes) addresses.push_back(all_addresses[index]);
    std::vector<SourcePoint> points(addresses.size());
    std::unique_ptr<DwarfHandle> handle = borrow();
    Dwarf_Die unit;
    if (dwarf_offdie(handle->get(), task.unit, &unit) == nullptr) {
      task.damage = handle->error().what();
      return;
    }
    // Lines and scopes fail apart: either is of use without the other.
    const auto attempt = [&](const auto& step) {
      try {
        step();
      } catch (const Error& error) {
        task.damage = error.what();
      }
    };
    std::optional<LineTable> lines;
    attempt([&] {
      const auto offset = number_attribute(unit, DW_AT_stmt_list);
      if (detail == SourceDetail::scopes || !offset) return;
      lines.emplace(sections_, *offset, text_attribute(unit, DW_AT_comp_dir), task.memory);
      lines->resolve(addresses, lowest_code_, points);
    });
    attempt([&] {
      read_scopes(
          task, unit,
          {*handle, addresses, points, lowest_code_, task.memory, lines ? &*lines : nullptr});
    });
    for (size_t at = 0; at < points.size(); ++at) all_points[task.indexes[at]] = points[at];
    give_back(std::move(handle));
  }

  void read_scopes(UnitTask& task, Dwarf_Die& unit, const ScopeQuery& query) {
    if (split_file_name(unit).empty()) return find_scopes(unit, query);
    uint64_t id = 0;
    dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, nullptr, &id, nullptr, nullptr);
    const auto split = split_.open(unit, number_attribute(unit, DW_AT_GNU_dwo_id).value_or(id));
    if (split) {
      find_scopes(split->die, {split->handle, query.addresses, query.points, query.lowest_code,
                               query.memory, query.files, &split->base});
    } else {
      task.missing_file = split_file_name(unit);
      find_scopes(unit, query);  // -fsplit-dwarf-inlining keeps a flat profile in the skeleton
    }
  }

  void report(const std::vector<UnitTask>& tasks) {
    for (const UnitTask& task : tasks) {
      if (!task.damage.empty()) warn_of_damage(task.damage);
      if (task.missing_file.empty() || warned_of_split_.exchange(true)) continue;
      diagnostics_.warn(fmt::format(
          "{}: split debug files such as {} are missing or of another build, so inlined functions "
          "are left out; name their folder with {} DIR",
          printable(sections_.file().path()), printable(task.missing_file), Option::debug_dir));
    }
  }

  void warn_of_damage(std::string_view cause) {
    if (warned_of_damage_.exchange(true)) return;
    diagnostics_.warn(printable(cause) +
                      "; the damaged debug data gives no lines or inlined functions");
  }

  std::unique_ptr<DwarfHandle> borrow() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) {
      return std::make_unique<DwarfHandle>(*units_,
                                           supplement_units_ ? &*supplement_units_ : nullptr);
    }
    std::unique_ptr<DwarfHandle> handle = std::move(idle_.back());
    idle_.pop_back();
    return handle;
  }

  void give_back(std::unique_ptr<DwarfHandle> handle) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(handle));
  }

  const Module& module_;
  const DebugFileFinder& debug_files_;
  Diagnostics& diagnostics_;
  DebugSections sections_;
  SplitDwarf split_;
  uint64_t lowest_code_;
  std::once_flag indexed_;
  std::optional<UnitSections> units_;
  std::optional<DebugSections> supplement_;
  std::optional<UnitSections> supplement_units_;
  std::vector<UnitRange> ranges_;  // in the order of the units
  std::optional<SourceCache> cache_;
  bool lacks_supplement_ = false;
  std::atomic<bool> warned_of_damage_ = false;
  std::atomic<bool> warned_of_split_ = false;
  std::mutex mutex_;
  std::vector<std::unique_ptr<DwarfHandle>> idle_;
};

DebugInfo::DebugInfo(const Module& module, std::shared_ptr<const ElfFile> file,
                     const DebugFileFinder& debug_files, Diagnostics& diagnostics)
    : reader_(std::make_unique<Reader>(module, std::move(file), debug_files, diagnostics)) {}

DebugInfo::~DebugInfo() = default;

SourcePoints DebugInfo::locate(std::span<const uint64_t> addresses, SourceDetail detail,
                               unsigned jobs) const {
  return reader_->locate(addresses, detail, jobs);
}

}  // namespace proflens
