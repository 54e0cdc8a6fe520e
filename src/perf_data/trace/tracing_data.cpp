#include "perf_data/trace/tracing_data.h"

#include "base/text.h"

namespace proflens {
namespace {

// A format begins "name: sched_switch\nID: 316\n".
std::optional<uint64_t> id_of_format(std::string_view text) {
  constexpr std::string_view mark = "\nID:";
  const size_t start = text.find(mark);
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start + mark.size());
  return parse_integer<uint64_t>(trim(text.substr(0, text.find('\n'))));
}

void read_system(Cursor& cursor, std::string_view system, TracingData& data) {
  for (uint32_t left = cursor.u32(); left > 0; --left) {
    Cursor part = cursor.part(cursor.u64());
    const uint64_t offset = part.file_offset();
    const std::string_view text = Cursor(part).take(part.remaining());
    const auto id = id_of_format(text);
    if (!id) throw part.error("a format has no ID");
    data.formats[*id] = {system, text, offset};
  }
}

void read_tracing_parts(Cursor cursor, TracingData& data) {
  constexpr std::string_view magic = "\x17\x08\x44tracing";
  if (Cursor(cursor).take(magic.size()) != magic) throw cursor.error("its first bytes are wrong");
  cursor.skip(magic.size());
  cursor.c_string();  // the version
  cursor.skip(1);     // the byte order, which is the file's
  data.long_size = cursor.u8();
  if (data.long_size != 4 && data.long_size != 8) throw cursor.error("a long has 4 or 8 bytes");
  cursor.skip(4);  // the size of a page
  for (const std::string_view name : {"header_page", "header_event"}) {
    if (cursor.c_string() != name) throw cursor.error(std::string(name) + " is missing");
    cursor.skip(cursor.u64());
  }
  read_system(cursor, "ftrace", data);
  for (uint32_t left = cursor.u32(); left > 0; --left) read_system(cursor, cursor.c_string(), data);

  // Old files have all of kallsyms here, which may reach beyond what we keep.
  const auto next_part = [&] {
    const size_t size = cursor.remaining() < 4 ? 0 : cursor.u32();
    return cursor.take(std::min(size, cursor.remaining()));
  };
  next_part();
  data.constant_strings = next_part();
}

}  // namespace

TracingData::TracingData(const PerfHeader& header) {
  if (header.tracing_data.empty()) return;
  try {
    read_tracing_parts({header.tracing_data, header.order, header.file, header.tracing_offset},
                       *this);
  } catch (const Error& error) {
    throw Error(error.file(), error.position(),
                "the formats of the tracepoints are damaged: " + error.cause());
  }
}

}  // namespace proflens
