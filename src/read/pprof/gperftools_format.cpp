// gperftools' CPU profile: machine words (a header, then records of count, depth and addresses),
// then the text of /proc/self/maps. Java's agent writes the addresses' names there instead.
// Stacks are tidied as pprof does it, so that both give the same figures.
#include <algorithm>
#include <array>

#include "base/cursor.h"
#include "base/hash.h"
#include "base/text.h"
#include "read/format.h"
#include "read/input_limits.h"
#include "read/named_module.h"

namespace proflens {
namespace {

struct GperfHeader {
  size_t word_bytes = 8;
  std::endian order = std::endian::little;
  bool is_java = false;
  uint64_t period_us = 0;

  uint64_t word(Cursor& cursor) const { return word_bytes == 8 ? cursor.u64() : cursor.u32(); }
};

constexpr size_t gperf_header_words = 5;

std::optional<GperfHeader> gperf_header(Input& input) {
  for (const size_t word_bytes : {size_t{4}, size_t{8}}) {
    const std::string_view head = input.peek(gperf_header_words * word_bytes);
    if (head.size() < gperf_header_words * word_bytes) break;
    for (const std::endian order : {std::endian::little, std::endian::big}) {
      const GperfHeader layout{word_bytes, order};
      Cursor cursor(head, order, input.name());
      std::array<uint64_t, gperf_header_words> words{};
      for (uint64_t& word : words) word = layout.word(cursor);
      if (words[0] == 0 && words[1] == 3 && words[2] <= 1 && words[3] > 0 && words[4] == 0) {
        return GperfHeader{word_bytes, order, words[2] == 1, words[3]};
      }
    }
  }
  return std::nullopt;
}

struct GperfRecord {
  Weight count = 0;
  std::vector<uint64_t> addresses;
};

std::vector<GperfRecord> read_gperf_records(Cursor& cursor, const GperfHeader& header) {
  std::vector<GperfRecord> records;
  while (true) {
    const uint64_t count = header.word(cursor);
    const uint64_t depth = header.word(cursor);
    if (count > INT64_MAX) throw cursor.error("a record's count is out of range");
    if (depth > limits::stack_depth) throw cursor.error(stack_too_deep());
    Cursor words = cursor.part(depth * header.word_bytes);
    GperfRecord record{static_cast<Weight>(count), std::vector<uint64_t>(depth)};
    for (uint64_t& address : record.addresses) address = header.word(words);
    if (count == 0 && depth == 1 && record.addresses[0] == 0) return records;
    records.push_back(std::move(record));
  }
}

void tidy_native_stacks(std::vector<GperfRecord>& records) {
  const auto erase_second_if = [&](const auto& condition) {
    for (auto& [count, addresses] : records) {
      if (addresses.size() > 1 && condition(addresses)) addresses.erase(addresses.begin() + 1);
    }
  };
  // A return address becomes one inside its call.
  for (GperfRecord& record : records) {
    for (size_t depth = 1; depth < record.addresses.size(); ++depth) --record.addresses[depth];
  }
  // A second frame that nearly all stacks share is the signal handler's; there may be two.
  const size_t nearly_all = records.size() - (records.size() / 32);
  for (int round = 0; round < 2; ++round) {
    HashMap<uint64_t, size_t> uses;
    for (const GperfRecord& record : records) {
      if (record.addresses.size() > 1) ++uses[record.addresses[1]];
    }
    erase_second_if([&](const auto& addresses) { return uses[addresses[1]] >= nearly_all; });
  }
  // The sampled address may come twice: from the signal's context and from unwinding.
  erase_second_if([](const auto& addresses) { return addresses[0] == addresses[1] + 1; });
}

// The format says that lines of any other shape are to be skipped.
std::vector<MappingId> read_gperf_maps(std::string_view text, Profile& profile,
                                       ProfileBuilder& builder) {
  std::vector<MappingId> mappings;
  std::string_view build;
  for (std::string_view line : split(text, '\n')) {
    line = trim(line);
    if (line.starts_with("build=")) build = line.substr(line.find('=') + 1);
    const auto bounds = split(take_word(line), '-');
    const auto start = parse_integer<uint64_t>(bounds.front(), 16);
    const auto end = parse_integer<uint64_t>(bounds.back(), 16);
    const bool is_code = contains(take_word(line), "x");
    const auto offset = parse_integer<uint64_t>(take_word(line), 16);
    if (bounds.size() != 2 || !start || !end || !offset || !is_code) continue;
    take_word(line);  // device
    take_word(line);  // inode
    std::string path(trim(line));
    if (const size_t at = path.find("$build"); at != std::string::npos) {
      path.replace(at, std::string_view("$build").size(), build);
    }
    mappings.push_back(builder.mapping({builder.module(module_at(path)), *start, *end, *offset}));
  }
  std::ranges::stable_sort(mappings, {}, [&](MappingId id) { return profile.mappings[id].start; });
  return mappings;
}

// "0x2a NAME", "0x2a NAME (FILE:LINE)" or "0x2a NAME (LIBRARY)".
HashMap<uint64_t, LocationId> read_java_names(std::string_view text, const std::string& input_name,
                                              ProfileBuilder& builder) {
  HashMap<uint64_t, LocationId> locations;
  for (std::string_view line : split(text, '\n')) {
    const auto address = parse_integer<uint64_t>(take_word(line), 16);
    if (!address) continue;
    std::string_view name = trim(line);
    if (name.size() > limits::name_bytes) throw Error::in_file(input_name, name_too_long());
    std::string_view file;
    std::optional<int32_t> number;
    if (const size_t open = name.rfind(" (");
        open != std::string_view::npos && name.ends_with(')')) {
      file = name.substr(open + 2, name.size() - open - 3);
      name = trim(name.substr(0, open));
      const size_t colon = file.rfind(':');
      if (colon != std::string_view::npos) number = parse_integer<int32_t>(file.substr(colon + 1));
      file = number ? file.substr(0, colon) : base_name(file);
    } else if (contains(name, "generated stub/JIT")) {
      name = "STUB";
    }
    locations[*address] = builder.named_location(name, file, std::max(number.value_or(0), 0));
  }
  return locations;
}

Match detect_gperftools(Input& input) { return gperf_header(input) ? Match::certain : Match::no; }

AnyProfile read_gperftools(Input& input, const ReadContext& reading) {
  const auto header = gperf_header(input);
  if (!header)
    throw Error::at_offset(input.name(), 0, "not the header of a gperftools CPU profile");
  const std::string bytes = input.read_all();
  Cursor cursor(bytes, header->order, input.name());
  cursor.skip(gperf_header_words * header->word_bytes);
  if (header->period_us > UINT32_MAX) throw cursor.error("the sampling period is out of range");
  std::vector<GperfRecord> records = read_gperf_records(cursor, *header);
  const std::string_view trailer = cursor.take(cursor.remaining());
  const bool is_cut_short = !trailer.empty() && !trailer.ends_with('\n');
  if (is_cut_short) {
    reading.diagnostics.warn(input.name() + ": the text after the samples is cut short");
  }

  Profile profile;
  ProfileBuilder builder(profile);
  builder.add_sample_type({"samples", "count"});
  profile.sample_type = builder.add_sample_type({"cpu", "nanoseconds"});
  profile.metadata = {.has_stacks = true,
                      .is_cut_short = is_cut_short,
                      .period_sample_type = profile.sample_types.back(),
                      .period = static_cast<int64_t>(header->period_us * 1000),
                      .drop_frames =
                          "ProfileData::(Add|prof_handler)|CpuProfiler::prof_handler|__pthread_"
                          "sighandler|__restore"};

  HashMap<uint64_t, LocationId> locations;
  std::vector<MappingId> mappings;
  if (header->is_java) {
    locations = read_java_names(trailer, input.name(), builder);
  } else {
    tidy_native_stacks(records);
    mappings = read_gperf_maps(trailer, profile, builder);
  }
  const auto location_at = [&](uint64_t address) {
    const auto [entry, is_new] = locations.try_emplace(address);
    if (!is_new) return entry->second;
    const auto after = std::ranges::upper_bound(
        mappings, address, {}, [&](MappingId id) { return profile.mappings[id].start; });
    const bool is_mapped = after != mappings.begin() && address < profile.mappings[after[-1]].end;
    return entry->second = builder.location(
               {.address = address, .mapping = is_mapped ? after[-1] : unknown_mapping});
  };
  const ContextId context = builder.context({});
  std::vector<LocationId> stack;
  for (const auto& [count, addresses] : records) {
    stack.resize(addresses.size());
    std::ranges::transform(addresses, stack.begin(), location_at);
    const std::array weights{count, multiply_weight(count, profile.metadata.period)};
    builder.add_row(profile.stacks.intern(stack), context, weights);
  }
  return profile;
}

}  // namespace

extern const Format gperftools_format{"gperftools", detect_gperftools, read_gperftools};

}  // namespace proflens
