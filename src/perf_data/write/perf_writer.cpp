#include "perf_data/write/perf_writer.h"

namespace proflens {
namespace {

constexpr std::string_view native_magic =
    std::endian::native == std::endian::little ? "PERFILE2" : "2ELIFREP";
constexpr uint64_t written_header_bytes = 104;
constexpr int compression_level = 3;
// So that it fits a record even if it does not shrink.
constexpr uint32_t max_piece_bytes = 60'000;

std::string compression_feature() {
  constexpr uint32_t version = 0;
  constexpr uint32_t zstd = 1;
  constexpr uint32_t unknown_ratio = 1;
  std::string bytes;
  append_numbers(bytes, version, zstd, uint32_t{compression_level}, unknown_ratio, max_piece_bytes);
  return bytes;
}

std::string compressed_round(ZstdStream& stream, std::string_view records) {
  std::string bytes;
  for (size_t at = 0; at < records.size(); at += max_piece_bytes) {
    append_record(bytes, RecordType::compressed, 0,
                  stream.compress(records.substr(at, max_piece_bytes)));
  }
  append_record(bytes, RecordType::finished_round, 0, "");
  return bytes;
}

}  // namespace

PerfFileWriter::PerfFileWriter(WriteAt write_at, std::span<const DescribedEvent> events,
                               FeatureSet features)
    : write_at_(std::move(write_at)), stream_(compression_level) {
  std::string start(written_header_bytes, '\0');
  std::string attributes;
  for (size_t event = 0; event < events.size(); ++event) {
    attributes += encode_attribute(events[event].attribute);
    append_numbers(attributes, uint64_t{start.size()}, uint64_t{sizeof(uint64_t)});
    append_numbers(start, counter_id_of(event));
  }
  attributes_ = {start.size(), attributes.size()};
  start += attributes;
  features[Feature::compression] = compression_feature();
  for (const auto& [feature, bytes] : features) {
    features_[feature] = {start.size(), bytes.size()};
    start += bytes;
  }
  data_.offset = size_ = start.size();
  write_at_(0, start);
  append(compressed_round(stream_, ""), {});
}

void PerfFileWriter::add(const Round& round) {
  FeatureSet changed;
  if (round.last_time != 0) {
    append_numbers(changed[Feature::sample_time], round.first_time, round.last_time);
  }
  if (!round.build_ids.empty()) changed[Feature::build_ids] = build_id_feature(round.build_ids);
  append(compressed_round(stream_, round.records), changed);
}

void PerfFileWriter::append(std::string records, const FeatureSet& changed) {
  const uint64_t data_end = size_ + records.size();
  for (const auto& [feature, bytes] : changed) features_[feature].size = bytes.size();
  std::string contents;
  for (const auto& [feature, bytes] : changed) {
    features_[feature].offset = data_end + (features_.size() * sizeof(Place)) + contents.size();
    contents += bytes;
  }
  for (const auto& [feature, place] : features_) append_numbers(records, place.offset, place.size);
  write_at_(size_, records += contents);

  if (data_.size > 0) {
    const uint64_t mark = data_.offset + data_.size - record_header_bytes;
    std::string covering_size;
    append_numbers(covering_size, static_cast<uint16_t>(size_ - mark));
    write_at_(mark + record_header_bytes - covering_size.size(), covering_size);
  }
  size_ += records.size();
  data_.size = data_end - data_.offset;
  write_at_(0, header());
}

std::string PerfFileWriter::header() const {
  std::string bytes(native_magic);
  const uint64_t entry_bytes = encode_attribute({}).size() + sizeof(Place);
  append_numbers(bytes, written_header_bytes, entry_bytes, attributes_.offset, attributes_.size,
                 data_.offset, data_.size, uint64_t{0}, uint64_t{0});
  uint64_t feature_bits = 0;
  for (const auto& [feature, place] : features_) feature_bits |= uint64_t{1} << index_of(feature);
  append_numbers(bytes, feature_bits);
  bytes.resize(written_header_bytes);
  return bytes;
}

std::string pipe_head(std::span<const DescribedEvent> events, const FeatureSet& features) {
  std::string bytes(native_magic);
  append_numbers(bytes, uint64_t{native_magic.size() + sizeof(uint64_t)});
  for (size_t event = 0; event < events.size(); ++event) {
    std::string body = encode_attribute(events[event].attribute);
    append_numbers(body, counter_id_of(event));
    append_record(bytes, RecordType::attribute, 0, body);
  }
  for (const auto& [feature, content] : features) {
    std::string body;
    append_numbers(body, feature);
    append_record(bytes, RecordType::feature, 0, body + content);
  }
  return bytes;
}

PerfPipeWriter::PerfPipeWriter(const File& pipe, std::span<const DescribedEvent> events,
                               FeatureSet features)
    : pipe_(pipe), stream_(compression_level) {
  features[Feature::compression] = compression_feature();
  pipe_.write(pipe_head(events, features));
}

void PerfPipeWriter::add(const Round& round) {
  pipe_.write(compressed_round(stream_, round.records));
}

}  // namespace proflens
