#include "perf_data/header.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace proflens {
namespace {

constexpr uint64_t updates_name = 2;  // a kind of EVENT_UPDATE

void read_event_names(PerfHeader& header, Cursor cursor) {
  const uint32_t count = cursor.u32();
  const uint32_t attribute_bytes = cursor.u32();
  for (uint32_t index = 0; index < count; ++index) {
    cursor.skip(attribute_bytes);
    const uint32_t id_count = cursor.u32();
    const std::string_view name = read_perf_string(cursor);
    Cursor ids = cursor.part(uint64_t{id_count} * 8);
    const auto known = header.event_of_counter.find(id_count > 0 ? ids.u64() : 0);
    const size_t event = known != header.event_of_counter.end() ? index_of(known->second) : index;
    if (event < header.events.size() && !name.empty()) header.events[event].name = name;
  }
}

void read_event_groups(PerfHeader& header, Cursor cursor) {
  for (uint32_t left = cursor.u32(); left > 0; --left) {
    const std::string_view name = read_perf_string(cursor);
    const uint64_t leader = cursor.u32();
    const uint64_t size = cursor.u32();
    if (size == 0 || leader + size > header.events.size()) {
      throw cursor.error("a group names events that the file does not have");
    }
    header.events[leader].group_name = name == "{anon_group}" ? "" : name;
    for (uint64_t member = leader; member < leader + size; ++member) {
      header.events[member].group_leader = id_at<EventId>(leader);
    }
  }
}

void read_build_id_table(PerfHeader& header, Cursor cursor) {
  while (!cursor.at_end()) {
    cursor.skip(4);
    const uint16_t misc = cursor.u16();
    const uint16_t size = cursor.u16();
    if (size < record_header_bytes) throw cursor.error("a build id entry is too short");
    header.add_build_id(misc, cursor.part(size - record_header_bytes));
  }
}

void read_event_update(PerfHeader& header, Cursor cursor) {
  const uint64_t kind = cursor.u64();
  const auto known = header.event_of_counter.find(cursor.u64());
  if (kind == updates_name && known != header.event_of_counter.end()) {
    header.events[index_of(known->second)].name = cursor.padded_string(cursor.remaining());
  }
}

}  // namespace

std::string_view read_perf_string(Cursor& cursor) { return cursor.padded_string(cursor.u32()); }

void PerfHeader::add_event(const Attribute& attribute, Cursor ids) {
  constexpr size_t max_events = 65536;
  if (events.size() == max_events) {
    throw ids.error(fmt::format("more events than the limit of {}", max_events));
  }
  events.push_back({id_at<EventId>(events.size()), attribute, SampleLayout(attribute)});
  PerfEvent& event = events.back();
  event.name = derived_event_name(attribute);
  while (ids.remaining() >= 8) {
    event.counter_ids.push_back(ids.u64());
    event_of_counter[event.counter_ids.back()] = event.id;
  }
}

void PerfHeader::add_feature(Feature feature, Cursor bytes) {
  if (feature == Feature::event_names) read_event_names(*this, bytes);
  if (feature == Feature::groups) read_event_groups(*this, bytes);
  if (feature == Feature::build_ids) read_build_id_table(*this, bytes);
  const uint64_t offset = bytes.file_offset();
  features[feature] = {std::string(bytes.take(bytes.remaining())), offset};
}

void PerfHeader::add_build_id(uint16_t misc, Cursor body) {
  constexpr size_t usual_length = 20;
  constexpr int has_length = 15;
  const Record flags{.misc = misc};
  body.skip(4);  // the pid of a guest
  const std::string_view field = body.take(usual_length + 4);
  const size_t length =
      flags.misc_bit(has_length) ? static_cast<uint8_t>(field[usual_length]) : usual_length;
  if (flags.mode() == CpuMode::guest_kernel || flags.mode() == CpuMode::guest_user) return;
  const std::string_view id = field.substr(0, std::min(length, usual_length));
  const bool is_empty = id.find_first_not_of('\0') == std::string_view::npos;
  const RecordedBuildId recorded{is_empty ? "" : to_hex(id), flags.mode() == CpuMode::kernel,
                                 build_ids.size()};
  build_ids[std::string(body.padded_string(body.remaining()))] = recorded;
}

bool PerfHeader::absorb(const Record& record) {
  Cursor body = cursor(record);
  switch (record.type) {
    case RecordType::attribute: {
      const Attribute attribute = read_attribute(body);
      add_event(attribute, body);
      return true;
    }
    case RecordType::feature: {
      const Feature which{body.u64()};
      // An old writer's empty end mark has a number that later became a feature.
      const bool is_flag =
          which == Feature::branch_stack || which == Feature::auxtrace || which == Feature::stat;
      if (!body.at_end() || is_flag) add_feature(which, body);
      return true;
    }
    case RecordType::build_id: add_build_id(record.misc, body); return true;
    case RecordType::event_update: read_event_update(*this, body); return true;
    default: return false;
  }
}

bool changes_events(const Record& record, std::endian order) {
  if (record.type == RecordType::event_update) {
    return record.body.size() < 8 || load<uint64_t>(record.body.data(), order) == updates_name;
  }
  return record.type == RecordType::attribute || record.type == RecordType::feature;
}

bool PerfHeader::has_branch_stacks() const {
  return std::ranges::any_of(
      events, [](const PerfEvent& event) { return event.attribute.has_taken_branches(); });
}

bool PerfHeader::is_recorded_for_branches() const {
  const auto copies_stacks = [](const PerfEvent& event) {
    return event.attribute.has(SampleField::user_stack);
  };
  return !is_pipe && features.contains(Feature::branch_stack) && has_branch_stacks() &&
         std::ranges::none_of(events, copies_stacks);
}

bool PerfHeader::has_only_tracepoints() const {
  return !is_pipe && !tracing_data.empty() &&
         std::ranges::all_of(events, [](const PerfEvent& event) {
           const Attribute& attribute = event.attribute;
           return attribute.is_dummy() ||
                  (attribute.is_tracepoint() && attribute.has(SampleField::raw));
         });
}

std::optional<Cursor> PerfHeader::feature(Feature which) const {
  const auto found = features.find(which);
  if (found == features.end()) return std::nullopt;
  return Cursor(found->second.bytes, order, file, found->second.file_offset);
}

std::string_view PerfHeader::feature_text(Feature which) const {
  auto bytes = feature(which);
  return bytes && !bytes->at_end() ? read_perf_string(*bytes) : "";
}

}  // namespace proflens
