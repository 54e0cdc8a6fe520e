#include "record/stacks/process_table.h"

#include <algorithm>
#include <utility>

#include "read/perf/jit_generations.h"

namespace proflens {
namespace {

// The body of FORK and EXIT.
struct TaskIds {
  explicit TaskIds(Cursor body)
      : pid(static_cast<int32_t>(body.u32())),
        parent_pid(static_cast<int32_t>(body.u32())),
        tid(static_cast<int32_t>(body.u32())),
        parent_tid(static_cast<int32_t>(body.u32())) {}

  int32_t pid;
  int32_t parent_pid;
  int32_t tid;
  int32_t parent_tid;
};

}  // namespace

const MappedCode* RunningProcess::code_at(uint64_t address) const {
  const auto after = pieces_.upper_bound(address);
  if (after == pieces_.begin() || address >= std::prev(after)->second.end) return nullptr;
  return std::prev(after)->second.code.get();
}

void RunningProcess::map(std::shared_ptr<const MappedCode> code) {
  const uint64_t start = code->mapping.start;
  const uint64_t end = code->mapping.end;
  for (const uint64_t border : {start, end}) {
    const auto after = pieces_.lower_bound(border);
    if (after == pieces_.begin()) continue;
    Piece& cut = std::prev(after)->second;
    if (cut.end > border) pieces_[border] = {std::exchange(cut.end, border), cut.code};
  }
  pieces_.erase(pieces_.lower_bound(start), pieces_.lower_bound(end));
  version_ = code->sequence;
  pieces_[start] = {end, std::move(code)};
}

void ProcessTable::apply(KernelRecord& record) {
  if (record.type == RecordType::fork) apply_fork(record);
  if (record.type == RecordType::exit) apply_exit(record);
  if (record.type == RecordType::comm) apply_name(record);
  if (record.type == RecordType::mmap2 && record.as_record().mode() == CpuMode::user)
    apply_map(record);
}

const RunningProcess& ProcessTable::find(int32_t pid) const {
  const auto found = processes_.find(pid);
  return found == processes_.end() ? unknown_ : found->second;
}

std::vector<int32_t> ProcessTable::running() const {
  std::vector<int32_t> pids;
  for (const auto& [pid, process] : processes_) {
    if (!process.thread_names_.empty()) pids.push_back(pid);
  }
  std::ranges::sort(pids);
  return pids;
}

void ProcessTable::start_afresh(RunningProcess& process) {
  if (process.jit_) process.jit_->keep(setup_.cache, setup_.recording_id);
  process.parent_pid_ = std::exchange(process, {}).parent_pid_;
}

void ProcessTable::apply_fork(const KernelRecord& record) {
  const TaskIds ids(record.cursor());
  RunningProcess& child = processes_[ids.pid];
  const RunningProcess& parent = find(ids.parent_pid);
  if (ids.pid != ids.parent_pid) {
    start_afresh(child);
    child.parent_pid_ = ids.parent_pid;
    child.version_ = parent.version_;
    child.pieces_ = parent.pieces_;
    child.program_ = parent.program_;
  }
  const auto name = parent.thread_names_.find(ids.parent_tid);
  child.thread_names_[ids.tid] = name == parent.thread_names_.end() ? "" : name->second;
}

void ProcessTable::apply_exit(const KernelRecord& record) {
  const TaskIds ids(record.cursor());
  RunningProcess& process = processes_[ids.pid];
  process.thread_names_.erase(ids.tid);
  process.ended_at_ = record.origin.time;
}

void ProcessTable::apply_name(const KernelRecord& record) {
  Cursor body = record.cursor();
  RunningProcess& process = processes_[static_cast<int32_t>(body.u32())];
  const auto tid = static_cast<int32_t>(body.u32());
  if ((record.misc & misc_exec) != 0) start_afresh(process);
  process.thread_names_[tid] = body.padded_string(body.remaining());
}

void ProcessTable::apply_map(KernelRecord& record) {
  const MapRecord map(record.as_record(), record.cursor());
  if (map.end <= map.start) return;
  RunningProcess& process = processes_[map.pid];
  MappedCode code{.mapping = {.start = map.start, .end = map.end, .file_offset = map.file_offset}};
  if (map.has_no_file() || map.is_jit_in_memfd() || names_jit_dump(map.path)) {
    // A program is never unloaded, so this is its text, copied to huge pages.
    const MappedCode* covered = process.code_at(map.start);
    if (covered != nullptr && covered->file && covered->file == process.program_) return;
    if (!process.jit_) {
      process.jit_ = std::make_shared<JitFiles>(map.pid, process.parent_pid_, setup_.proc,
                                                setup_.removes_v8_logs);
    }
    if (names_jit_dump(map.path)) process.jit_->add_dump(map.path, setup_.proc);
    process.jit_->remove_v8_logs();
    code.jit = process.jit_;
  } else {
    code.file = setup_.files.mapped_by(map);
    if (!process.program_) process.program_ = code.file;
    if (map.build_id.empty() && !code.file->build_id.empty())
      put_build_id(record, code.file->build_id);
  }
  code.sequence = ++sequence_;
  code.misc = record.misc;
  code.body = record.body;
  process.map(std::make_shared<MappedCode>(std::move(code)));
}

bool ProcessTable::tidy(uint64_t ended_before) {
  bool has_new_names = false;
  for (auto& [pid, process] : processes_) {
    if (!process.jit_) continue;
    has_new_names |= process.jit_->keep(setup_.cache, setup_.recording_id);
    process.jit_->remove_v8_logs();
  }
  erase_if(processes_, [&](const auto& entry) {
    return entry.second.thread_names_.empty() && entry.second.ended_at_ < ended_before;
  });
  return has_new_names;
}

std::vector<KernelRecord> ProcessTable::restate() const {
  std::vector<KernelRecord> records;
  for (const auto& [pid, process] : processes_) {
    for (const auto& [tid, name] : process.thread_names_) {
      records.push_back(made_up_name(pid, tid, name));
    }
    std::map<uint64_t, const MappedCode*> in_order;
    for (const auto& [start, piece] : process.pieces_)
      in_order[piece.code->sequence] = piece.code.get();
    for (const auto& [sequence, code] : in_order) {
      KernelRecord& record = records.emplace_back(
          KernelRecord{.type = RecordType::mmap2, .misc = code->misc, .origin = {pid, pid}});
      append_numbers(record.body, pid, pid);  // it may have been the parent's
      record.body += code->body.substr(record.body.size());
    }
  }
  return records;
}

}  // namespace proflens
