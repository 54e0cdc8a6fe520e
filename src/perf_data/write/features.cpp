#include "perf_data/write/features.h"

#include <sys/utsname.h>
#include <unistd.h>

namespace proflens {
namespace {

constexpr size_t feature_string_alignment = 64;

std::string feature_string(std::string_view text) {
  std::string padded;
  append_padded(padded, text, feature_string_alignment);
  std::string bytes;
  append_numbers(bytes, static_cast<uint32_t>(padded.size()));
  return bytes + padded;
}

// In a pipe it must fit one record, so the end of a very long command is left out.
std::string command_line_feature(const std::vector<std::string>& words) {
  constexpr size_t max_bytes = 32 << 10;
  std::string strings;
  uint32_t count = 0;
  for (; count < words.size() && strings.size() + words[count].size() < max_bytes; ++count) {
    strings += feature_string(words[count]);
  }
  std::string bytes;
  append_numbers(bytes, count);
  return bytes + strings;
}

std::string event_names_feature(std::span<const DescribedEvent> events) {
  std::string bytes;
  append_numbers(bytes, static_cast<uint32_t>(events.size()),
                 static_cast<uint32_t>(encode_attribute({}).size()));
  for (size_t event = 0; event < events.size(); ++event) {
    bytes += encode_attribute(events[event].attribute);
    append_numbers(bytes, uint32_t{1});
    bytes += feature_string(events[event].name);
    append_numbers(bytes, counter_id_of(event));
  }
  return bytes;
}

}  // namespace

FeatureSet describing_features(std::span<const DescribedEvent> events,
                               const std::vector<std::string>& command_line,
                               std::string_view version) {
  utsname system{};
  uname(&system);
  FeatureSet features{{Feature::host_name, feature_string(system.nodename)},
                      {Feature::os_release, feature_string(system.release)},
                      {Feature::perf_version, feature_string(version)},
                      {Feature::architecture, feature_string(system.machine)},
                      {Feature::command_line, command_line_feature(command_line)},
                      {Feature::event_names, event_names_feature(events)}};
  append_numbers(features[Feature::cpu_counts],
                 static_cast<uint32_t>(sysconf(_SC_NPROCESSORS_CONF)),
                 static_cast<uint32_t>(sysconf(_SC_NPROCESSORS_ONLN)));
  return features;
}

std::string build_id_feature(const BuildIdTable& build_ids) {
  constexpr uint16_t has_length = 1 << 15;
  constexpr int32_t of_the_host = -1;
  std::string bytes;
  for (const auto& [path, recorded] : build_ids) {
    const auto [field, length] = build_id_field(recorded.build_id);
    std::string body;
    append_numbers(body, of_the_host);
    body += field;
    append_numbers(body, length, uint8_t{0}, uint16_t{0});
    append_padded(body, path, feature_string_alignment);
    const CpuMode mode = recorded.in_kernel ? CpuMode::kernel : CpuMode::user;
    append_record(bytes, RecordType{}, has_length | static_cast<uint16_t>(mode), body);
  }
  return bytes;
}

}  // namespace proflens
