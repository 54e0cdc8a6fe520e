#include "read/perf/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "read/perf/record_stream.h"

namespace proflens {
namespace {

std::vector<TimeRange> absolute_ranges(std::vector<TimeRange> ranges, const PerfHeader& header) {
  for (TimeRange& range : ranges) {
    if (!range.relative) continue;
    auto times = header.feature(Feature::sample_time);
    const uint64_t first = times ? times->u64() : 0;
    const uint64_t last = times ? times->u64() : 0;
    if (last == 0) {
      throw Error::in_file(header.file,
                           "--time with percentages needs the first and last sample's time in the "
                           "header, which this file lacks; give seconds instead");
    }
    const auto at = [&](double share) {
      return first + static_cast<uint64_t>(std::round(static_cast<double>(last - first) * share));
    };
    range.first = at(range.first_share);
    range.last = at(range.last_share) - (range.last_share < 1 ? 1 : 0);
  }
  return ranges;
}

}  // namespace

Scanner::Scanner(Recording& recording, const Needs& needs, Diagnostics& diagnostics)
    : recording_(recording),
      header_(*recording.header()),
      needs_(needs),
      diagnostics_(diagnostics),
      timeline_(header_),
      held_(pool_),
      deferred_(header_, pool_),
      time_ranges_(absolute_ranges(needs.time_ranges, header_)) {}

void Scanner::run(const Consumer& consume) {
  Progress progress("reading " + header_.file, Progress::Unit::bytes, recording_.data_bytes());
  const bool rounds_cover_all = recording_.sources().size() == 1;
  for (const RecordSource& source : recording_.sources()) {
    source_name_ = source.name;
    RecordStream stream(source, header_.order, pool_, diagnostics_, &progress);
    for (Record record; stream.next(record);) {
      if (record.type == RecordType::sample) [[likely]] {
        scan_sample(record, stream.block());
        continue;
      }
      scan_other(record);
      if (record.type == RecordType::finished_round && rounds_cover_all) {
        release_until(std::exchange(newest_at_last_round_, newest_time_), consume);
      }
    }
    close_batch();
  }
  if (header_.events.empty()) throw Error::in_file(header_.file, "the file names no events");
  release_until(UINT64_MAX, consume);
  deferred_.give_up_waiting();
  release_until(UINT64_MAX, consume);
  if (sample_records_ > 0) header_.record_counts[RecordType::sample] = sample_records_;
  warn_of_losses();
}

void Scanner::scan_sample(const Record& record, const std::shared_ptr<Block>& block) {
  ++sample_records_;
  PerfEvent* event = event_of(record);
  if (event == nullptr) {
    ++strays_;
    return;
  }
  const SampleLayout& layout = event->layout;
  if (record.body.size() < layout.fixed_bytes) {
    throw Error::at_offset(source_name_, record.file_offset, "a sample is shorter than its fields");
  }
  const auto field = [&](int position, auto if_absent) {
    return fixed_field(record.body, position, header_.order, if_absent);
  };
  const Sample sample{.moment = {field(layout.time, uint64_t{0})},
                      .period = field(layout.period, event->attribute.period),
                      .source = event,
                      .event = event->id,
                      .pid = field(layout.tid, -1),
                      .tid = field(layout.tid < 0 ? -1 : layout.tid + 4, -1),
                      .mode = record.mode()};
  if (event->attribute.has(SampleField::read)) {
    add_counter_samples(record, block, sample);
  } else {
    ++event->sample_records;
    add_sample(record, block, sample);
  }
}

// The record gives each counter that it lists a sample, which weighs what the counter has gained.
void Scanner::add_counter_samples(const Record& record, const std::shared_ptr<Block>& block,
                                  Sample sample) {
  const Attribute& attribute = sample.source->attribute;
  Cursor body = header_.cursor(record);
  body.skip(sample.source->layout.fixed_bytes);
  counters_read_.clear();
  read_counter_values(attribute, body, &counters_read_);
  const uint64_t thread = attribute.has(AttributeFlag::inherit) ? sample.tid : 0;
  for (const auto [id, value] : counters_read_) {
    PerfEvent* event = event_with_counter(id);
    sample.period = value - std::exchange(counter_values_[{id, thread}], value);
    if (event == nullptr) ++strays_;
    if (event == nullptr || sample.period == 0) continue;
    sample.event = event->id;
    ++event->sample_records;
    add_sample(record, block, sample);
  }
}

void Scanner::add_sample(const Record& record, const std::shared_ptr<Block>& block, Sample sample) {
  const uint64_t time = sample.moment.time;
  sample.moment = next_moment(time);
  if (time != 0) {
    first_sample_time_ = std::min(first_sample_time_, time);
    last_sample_time_ = std::max(last_sample_time_, time);
  }
  if (switches_ != nullptr) switches_->add_sample(record, sample);
  if (!passes_filters(sample, record.body, time)) return;
  if (sample.source->attribute.has(AttributeFlag::defer_chain) &&
      DeferredChains::is_deferred(sample, header_.cursor(record))) [[unlikely]] {
    pending_[sample.moment] = {record, std::string(record.body), sample};
    return;
  }
  sample.body_offset = static_cast<uint32_t>(record.body.data() - block->bytes.data());
  sample.body_size = static_cast<uint32_t>(record.body.size());
  if (block != open_batch_.block) [[unlikely]] {
    const size_t likely_count = open_batch_.samples.size() * 5 / 4;
    close_batch();
    const bool exact = block->file_offset + sample.body_offset == record.file_offset;
    open_batch_ = {.block = block,
                   .file = source_name_,
                   .file_offset = exact ? block->file_offset : record.file_offset,
                   .offsets_are_exact = exact};
    open_batch_.samples.reserve(likely_count);
  }
  open_batch_.samples.push_back(sample);
  open_batch_.newest_time = std::max(open_batch_.newest_time, sample.moment.time);
}

bool Scanner::passes_filters(const Sample& sample, std::string_view body, uint64_t time) {
  if (!time_ranges_.empty()) {
    if (sample.source->layout.time < 0) {
      throw Error::in_file(header_.file, "--time needs times in the samples (perf record -T)");
    }
    const auto holds = [&](const TimeRange& r) { return r.first <= time && time <= r.last; };
    if (std::ranges::none_of(time_ranges_, holds)) return false;
  }
  if (needs_.only_cpus.empty()) return true;
  if (sample.source->layout.cpu < 0) {
    throw Error::in_file(header_.file,
                         "--cpu needs CPUs in the samples (perf record --sample-cpu)");
  }
  const int32_t cpu = fixed_field(body, sample.source->layout.cpu, header_.order, -1);
  return std::ranges::find(needs_.only_cpus, cpu) != needs_.only_cpus.end();
}

void Scanner::scan_other(const Record& record) {
  constexpr int dropped_on_purpose = 15;
  ++header_.record_counts[record.type];
  if (header_.absorb(record)) return;
  if (record.type >= RecordType::attribute || record_type_name(record.type).empty()) return;

  const Moment moment = moment_of(record);
  if (const PerfEvent* event = switches_ != nullptr ? event_of(record) : nullptr) {
    switches_->add_record(record, event->layout, moment);
  }
  Cursor body = header_.cursor(record);
  if (Timeline::is_change(record.type) || record.type == RecordType::deferred_chain) {
    if (moment.time != 0 && moment.time < released_until_) ++late_changes_;
    pending_[moment] = {record, std::string(record.body)};
  } else if (record.type == RecordType::lost) {
    body.skip(8);  // the counter's id
    lost_records_ += body.u64();
  } else if (record.type == RecordType::lost_samples && !record.misc_bit(dropped_on_purpose)) {
    const uint64_t count = body.u64();
    lost_samples_ += count;
    if (PerfEvent* event = event_of(record)) event->lost_samples += count;
  }
}

PerfEvent* Scanner::event_with_counter(uint64_t id) {
  if (id == 0) return &header_.events.front();  // a record that perf made up
  if (id != last_counter_.first) {
    const auto found = header_.event_of_counter.find(id);
    if (found == header_.event_of_counter.end()) return nullptr;
    last_counter_ = {id, &header_.events[index_of(found->second)]};
  }
  return last_counter_.second;
}

// Events may differ in layout, but all keep their id where the first one does.
PerfEvent* Scanner::event_of(const Record& record) {
  if (header_.events.empty()) [[unlikely]] {
    throw Error::at_offset(source_name_, record.file_offset, "a record comes before any event");
  }
  PerfEvent& first = header_.events.front();
  const bool is_sample = record.type == RecordType::sample;
  if (&first == &header_.events.back() ||
      (is_sample ? first.layout.id : first.layout.trailer_id) < 0) {
    return &first;
  }
  Cursor body(record.body, header_.order, source_name_, record.file_offset);
  body.seek(is_sample ? first.layout.id : record.body.size() - first.layout.trailer_id);
  return event_with_counter(body.u64());
}

Moment Scanner::moment_of(const Record& record) {
  const PerfEvent* event = event_of(record);
  const int distance = (event != nullptr ? *event : header_.events.front()).layout.trailer_time;
  if (distance < 0) return next_moment(0);
  Cursor body(record.body, header_.order, source_name_, record.file_offset);
  body.seek(record.body.size() - distance);
  return next_moment(body.u64());
}

Moment Scanner::next_moment(uint64_t time) {
  // Times are of no use for ordering unless the records that change state have them too.
  if (time == UINT64_MAX || header_.events.front().layout.trailer_time < 0) time = 0;
  newest_time_ = std::max(newest_time_, time);
  return {time, ++sequence_};
}

void Scanner::close_batch() {
  if (!open_batch_.samples.empty()) held_.push(std::exchange(open_batch_, {}));
}

void Scanner::release_until(uint64_t time, const Consumer& consume) {
  released_until_ = time;
  while (!pending_.empty() && pending_.begin()->first.time <= time) {
    auto entry = pending_.extract(pending_.begin());
    auto& [record, body, sample] = entry.mapped();
    record.body = body;
    if (sample) {
      deferred_.add_sample(*sample, body);
    } else if (record.type == RecordType::deferred_chain) {
      deferred_.add_user_chain(header_.cursor(record));
    } else {
      timeline_.apply(record, entry.key());
    }
  }
  for (SampleBatch& batch : deferred_.take_batches()) release(std::move(batch), consume);
  while (auto batch = held_.pop_until(time)) release(std::move(*batch), consume);
}

void Scanner::release(SampleBatch batch, const Consumer& consume) {
  const Sample* settled = nullptr;  // one that no change comes after, so its state still holds
  for (Sample& sample : batch.samples) {
    const bool after_all_changes = sample.moment > timeline_.newest_change();
    if (after_all_changes && settled != nullptr && settled->tid == sample.tid) {
      sample.state = settled->state;
      continue;
    }
    sample.state = timeline_.state_at(sample.pid, sample.tid, sample.moment);
    if (after_all_changes) settled = &sample;
  }
  consume(std::move(batch));
}

void Scanner::warn_of_losses() {
  const auto warn = [&](uint64_t count, std::string_view what) {
    if (count > 0) diagnostics_.warn(fmt::format("{}: {} {}", header_.file, count, what));
  };
  uint64_t unknown_records = 0;
  RecordType unknown_type{};
  for (const auto& [type, count] : header_.record_counts) {
    if (!record_type_name(type).empty()) continue;
    unknown_records += count;
    unknown_type = type;
  }
  warn(unknown_records,
       fmt::format("records of unknown types, such as {}, were skipped", index_of(unknown_type)));
  warn(strays_, "samples belong to no event of the file and were skipped");
  warn(late_changes_, "records came out of order, so some samples may lack names");
  warn(lost_records_, "records were lost while recording; try a larger perf record -m");
  warn(lost_samples_, "samples were lost while recording");
}

void Scanner::describe(Origin& origin) const {
  origin.lost_samples = lost_samples_;
  origin.has_times = last_sample_time_ != 0;
  if (!origin.has_times) return;
  origin.first_time = first_sample_time_;
  origin.duration_ns = last_sample_time_ - first_sample_time_;
}

}  // namespace proflens
