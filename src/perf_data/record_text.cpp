#include "perf_data/record_text.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"

namespace proflens {
namespace {

// The fields of each struct below are read in the order of their declaration.
struct ThreadIds {
  explicit ThreadIds(Cursor& body)
      : pid(static_cast<int32_t>(body.u32())), tid(static_cast<int32_t>(body.u32())) {}
  int32_t pid;
  int32_t tid;
};

std::string last_string(Cursor& body) { return printable(body.padded_string(body.remaining())); }

// As C's "%#x".
std::string hex_or_0(uint64_t number) { return number == 0 ? "0" : fmt::format("{:#x}", number); }

std::string file_identity_text(const Record& record, Cursor& body) {
  constexpr int has_build_id = 14;
  if (record.misc_bit(has_build_id)) {
    const std::string_view field = body.take(24);
    return fmt::format("<{}>", to_hex(field.substr(4, static_cast<uint8_t>(field[0]))));
  }
  const std::array<uint64_t, 4> file{body.u32(), body.u32(), body.u64(), body.u64()};
  return fmt::format("{:02x}:{:02x} {} {}", file[0], file[1], file[2], file[3]);
}

std::string map_text(const Record& record, Cursor body) {
  constexpr int is_data = 13;
  const ThreadIds thread(body);
  const std::array place{hex_or_0(body.u64()), hex_or_0(body.u64()), hex_or_0(body.u64())};
  const std::string start =
      fmt::format(" {}/{}: [{}({}) @ {}", thread.pid, thread.tid, place[0], place[1], place[2]);
  if (record.type == RecordType::mmap) {
    return fmt::format("{}]: {} {}", start, record.misc_bit(is_data) ? 'r' : 'x',
                       last_string(body));
  }
  const std::string identity = file_identity_text(record, body);
  std::string access = "rwx";
  const uint32_t protection = body.u32();
  for (size_t bit = 0; bit < access.size(); ++bit) {
    if (((protection >> bit) & 1) == 0) access[bit] = '-';
  }
  access += (body.u32() & 1) != 0 ? 's' : 'p';
  return fmt::format("{} {}]: {} {}", start, identity, access, last_string(body));
}

std::string switch_text(const Record& record, Cursor body) {
  constexpr int is_out = 13;
  constexpr int is_preemption = 14;
  const bool leaves = record.misc_bit(is_out);
  std::string direction = fmt::format(" {} {:7}", leaves ? "OUT" : "IN ",
                                      leaves && record.misc_bit(is_preemption) ? "preempt" : "");
  if (record.type == RecordType::context_switch) return direction;
  const ThreadIds other(body);
  return fmt::format("{}  {} pid/tid: {:5}/{:<5}", direction, leaves ? "next" : "prev", other.pid,
                     other.tid);
}

std::string namespaces_text(Cursor body) {
  static const auto names = split("net uts ipc pid user mnt cgroup", ' ');
  const ThreadIds thread(body);
  const uint64_t count = body.u64();
  std::string text =
      fmt::format(" {}/{} - nr_namespaces: {}\n\t\t[", thread.pid, thread.tid, count);
  for (uint64_t index = 0; index < count; ++index) {
    if (index > 0) text += index % 4 == 0 ? ", \n\t\t " : ", ";
    const uint64_t device = body.u64();
    text += fmt::format("{}/{}: {}/{}", index, index < names.size() ? names[index] : "UNKNOWN",
                        device, hex_or_0(body.u64()));
  }
  return text + ']';
}

std::string record_fields_text(const Record& record, Cursor body) {
  using enum RecordType;
  switch (record.type) {
    case mmap:
    case mmap2: return map_text(record, body);
    case context_switch:
    case context_switch_cpu_wide: return switch_text(record, body);
    case namespaces: return namespaces_text(body);
    case comm: {
      constexpr int is_exec = 13;
      const ThreadIds thread(body);
      return fmt::format("{}: {}:{}/{}", record.misc_bit(is_exec) ? " exec" : "", last_string(body),
                         thread.pid, thread.tid);
    }
    case fork:
    case exit: {
      const std::array pids_and_tids{ThreadIds(body), ThreadIds(body)};
      const auto& [pids, tids] = pids_and_tids;
      return fmt::format("({}:{}):({}:{})", pids.pid, tids.pid, pids.tid, tids.tid);
    }
    case lost: body.skip(8); return fmt::format(" lost {}", body.u64());
    case cgroup: {
      const uint64_t id = body.u64();
      return fmt::format(" cgroup: {} {}", id, last_string(body));
    }
    case ksymbol: {
      const std::array<uint64_t, 4> symbol{body.u64(), body.u32(), body.u16(), body.u16()};
      return fmt::format(" addr {:016x} len {} type {} flags {:#x} name {}", symbol[0], symbol[1],
                         symbol[2], symbol[3], last_string(body));
    }
    case bpf_event: {
      const std::array<uint32_t, 3> program{body.u16(), body.u16(), body.u32()};
      return fmt::format(" type {}, flags {}, id {}", program[0], program[1], program[2]);
    }
    case text_poke: {
      const std::array<uint64_t, 3> poke{body.u64(), body.u16(), body.u16()};
      return fmt::format(" {:x} old len {} new len {}", poke[0], poke[1], poke[2]);
    }
    default: return {};
  }
}

}  // namespace

std::string record_text(const PerfHeader& header, const Record& record) {
  return fmt::format("PERF_RECORD_{}{}", record_type_name(record.type),
                     record_fields_text(record, header.cursor(record)));
}

std::optional<int32_t> subject_tid(const PerfHeader& header, const Record& record) {
  using enum RecordType;
  Cursor body = header.cursor(record);
  if (record.type == fork || record.type == exit) {
    body.skip(8);
  } else if (record.type == mmap || record.type == mmap2 || record.type == comm ||
             record.type == namespaces) {
    body.skip(4);
  } else {
    return std::nullopt;
  }
  return static_cast<int32_t>(body.u32());
}

}  // namespace proflens
