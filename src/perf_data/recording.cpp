#include "perf_data/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text.h"

namespace proflens {
namespace {

constexpr std::string_view little_magic = "PERFILE2";
constexpr std::string_view big_magic = "2ELIFREP";
constexpr std::string_view old_magic = "PERFFILE";
constexpr uint64_t pipe_header_bytes = 16;
constexpr uint64_t ancient_header_bytes = 72;
constexpr uint64_t file_header_bytes = 104;

bool has_perf_magic(std::string_view head) {
  return head.starts_with(little_magic) || head.starts_with(big_magic) ||
         head.starts_with(old_magic);
}

struct Extent {
  explicit Extent(Cursor& cursor) : offset(cursor.u64()), size(cursor.u64()) {}
  Extent(uint64_t start, uint64_t length) : offset(start), size(length) {}
  bool within(const File& file) const {
    return offset <= file.size() && size <= file.size() - offset;
  }

  uint64_t offset;
  uint64_t size;
};

std::string read_extent(const PerfHeader& header, const File& file, Extent extent,
                        std::string_view what) {
  constexpr uint64_t largest = uint64_t{256} << 20;
  if (!extent.within(file)) {
    throw Error::at_offset(header.file, extent.offset,
                           fmt::format("the file ends at {}, inside {}", file.size(), what));
  }
  if (extent.size > largest) {
    throw Error::at_offset(header.file, extent.offset,
                           fmt::format("{} is larger than the limit of 256 MiB", what));
  }
  std::string bytes(extent.size, '\0');
  bytes.resize(file.read_at(extent.offset, bytes));
  return bytes;
}

void read_attribute_table(PerfHeader& header, const File& file, Extent table,
                          uint64_t entry_bytes) {
  const std::string bytes = read_extent(header, file, table, "the table of events");
  Cursor entries(bytes, header.order, header.file, table.offset);
  if (entries.at_end()) throw entries.error("the file names no events");
  while (!entries.at_end()) {
    Cursor entry = entries.part(entry_bytes);
    const Attribute attribute = read_attribute(entry);
    entry.seek(entry_bytes - (2 * sizeof(uint64_t)));
    const Extent ids(entry);
    const std::string id_bytes = read_extent(header, file, ids, "an event's ids");
    header.add_event(attribute, Cursor(id_bytes, header.order, header.file, ids.offset));
  }
}

std::vector<Feature> read_feature_bitmap(Cursor& cursor) {
  std::array<uint64_t, 4> words{};
  for (uint64_t& word : words) word = cursor.u64();
  // A big-endian 32-bit writer uses 32-bit words. Every writer sets the host name's bit.
  const uint64_t host_bit = uint64_t{1} << index_of(Feature::host_name);
  if (cursor.order() == std::endian::big && (words[0] & host_bit) == 0 &&
      ((words[0] >> 32) & host_bit) != 0) {
    for (uint64_t& word : words) word = std::rotl(word, 32);
  }
  std::vector<Feature> features;
  for (uint64_t bit = 0; bit < 64 * words.size(); ++bit) {
    if (((words[bit / 64] >> (bit % 64)) & 1) != 0) features.push_back(Feature{bit});
  }
  return features;
}

// Returns false if the file ends before the last feature does.
bool read_features(PerfHeader& header, const File& file, const std::vector<Feature>& features) {
  const Extent table(header.data_offset + header.data_size, features.size() * sizeof(Extent));
  if (!table.within(file)) return false;
  const std::string table_bytes = read_extent(header, file, table, "the table of features");
  Cursor entries(table_bytes, header.order, header.file, table.offset);
  for (const Feature feature : features) {
    Extent extent(entries);
    if (!extent.within(file)) return false;
    if (feature == Feature::tracing_data) {
      extent.size = std::min(extent.size, max_tracing_bytes);
      header.tracing_data = read_extent(header, file, extent, "a feature");
      header.tracing_offset = extent.offset;
      extent.size = 0;
    }
    const std::string bytes = read_extent(header, file, extent, "a feature");
    header.add_feature(feature, Cursor(bytes, header.order, header.file, extent.offset));
  }
  return true;
}

}  // namespace

bool is_perf_recording(Input& input) {
  if (!input.is_directory()) return has_perf_magic(input.peek(8));
  auto data = File::open_if_regular(input.name() + "/data");
  return data && has_perf_magic(Input(std::move(*data)).peek(8));
}

Recording::Recording(Input& input, Diagnostics& diagnostics) {
  if (!input.is_directory()) {
    open_stream(input, diagnostics);
    if (header_->features.contains(Feature::directory) && base_name(input.name()) == "data") {
      open_thread_files(std::filesystem::absolute(input.name()).parent_path());
    }
    return;
  }
  open_stream(directory_data_.emplace(File::open(input.name() + "/data")), diagnostics);
  open_thread_files(input.name());
}

void Recording::open_stream(Input& input, Diagnostics& diagnostics) {
  PerfHeader& header = *header_;
  header.file = input.name();
  header.modified_seconds = input.modified_seconds();
  header.finished_ns = input.modified_ns().value_or(INT64_MAX);
  std::string head(input.peek(pipe_header_bytes));
  if (!has_perf_magic(head)) throw Error::at_offset(header.file, 0, "not a perf.data file");
  if (head.size() < pipe_header_bytes) {
    throw Error::at_offset(header.file, head.size(), "the file ends inside its header");
  }
  // The old magic reads the same in both orders, but the header's small size does not.
  const bool is_big = head.starts_with(big_magic) || (head.starts_with(old_magic) && head[8] == 0);
  header.order = is_big ? std::endian::big : std::endian::little;
  header.is_pipe = load<uint64_t>(&head[8], header.order) == pipe_header_bytes;
  if (!header.is_pipe) {
    open_file_mode(input.seekable(), diagnostics);
  } else if (const auto size = input.size()) {
    sources_.push_back({header.file, &input.seekable(), nullptr, pipe_header_bytes, *size});
  } else {
    input.read(head);
    sources_.push_back({header.file, nullptr, &input, pipe_header_bytes});
  }
}

void Recording::open_file_mode(const File& file, Diagnostics& diagnostics) {
  PerfHeader& header = *header_;
  std::string bytes(file_header_bytes, '\0');
  bytes.resize(file.read_at(0, bytes));
  Cursor cursor(bytes, header.order, header.file);
  cursor.skip(little_magic.size());
  const uint64_t header_bytes = cursor.u64();
  if (header_bytes != ancient_header_bytes && header_bytes < file_header_bytes) {
    throw Error::at_offset(header.file, 8, fmt::format("no header has {} bytes", header_bytes));
  }
  if (bytes.size() < std::min(header_bytes, file_header_bytes)) {
    throw Error::at_offset(header.file, bytes.size(), "the file ends inside its header");
  }
  const uint64_t attribute_bytes = cursor.u64();
  const Extent attributes(cursor);
  const Extent data(cursor);
  cursor.skip(sizeof(Extent));  // event types, unused since 3.12
  read_attribute_table(header, file, attributes, attribute_bytes);
  if (data.offset < ancient_header_bytes) {
    throw Error::at_offset(header.file, 40, "the data is said to start inside the header");
  }

  header.data_offset = data.offset;
  header.data_size = data.size;
  header.data_is_whole = data.size > 0 && data.within(file);
  const uint64_t end = header.data_is_whole ? data.offset + data.size : file.size();
  sources_.push_back(
      {header.file, &file, nullptr, std::min(data.offset, end), end, !header.data_is_whole});

  if (!header.data_is_whole) {
    header.is_cut_short = true;
    diagnostics.warn(fmt::format(
        "{}: {}; every whole sample is used, but event names, groups and build ids are lost",
        header.file,
        data.size == 0 ? "perf record did not finish this file"
                       : fmt::format("the file is cut short at offset {}", file.size())));
  } else if (header_bytes != ancient_header_bytes &&
             !read_features(header, file, read_feature_bitmap(cursor))) {
    diagnostics.warn(
        fmt::format("{}: the file is cut short at offset {}, after its samples; event names, "
                    "groups or build ids may be lost",
                    header.file, file.size()));
  }
}

void Recording::open_thread_files(const std::string& directory) {
  header_->folder = directory;
  std::vector<std::pair<uint64_t, std::string>> paths;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("data.") || !entry.is_regular_file()) continue;
    if (const auto number = parse_integer<uint64_t>(name.substr(5))) {
      paths.emplace_back(*number, entry.path());
    }
  }
  std::ranges::sort(paths);
  for (const auto& [number, path] : paths) {
    const File& file = thread_files_.emplace_back(File::open(path));
    sources_.push_back({path, &file, nullptr, 0, file.size()});
  }
}

std::optional<uint64_t> Recording::data_bytes() const {
  uint64_t total = 0;
  for (const RecordSource& source : sources_) {
    if (source.file == nullptr) return std::nullopt;
    total += source.end - source.offset;
  }
  return total;
}

}  // namespace proflens
