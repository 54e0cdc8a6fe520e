#include "record/live_recording.h"

namespace proflens {

void RecentStretches::add(std::string names_and_maps, std::string records) {
  bytes_ += names_and_maps.size() + records.size();
  stretches_.push_back({std::move(names_and_maps), std::move(records)});
  while (stretches_.size() > max_count_ || (bytes_ > max_bytes_ && stretches_.size() > 1)) {
    bytes_ -= stretches_.front().names_and_maps.size() + stretches_.front().records.size();
    stretches_.pop_front();
  }
}

std::string RecentStretches::records() const {
  std::string records = stretches_.empty() ? "" : stretches_.front().names_and_maps;
  for (const Stretch& stretch : stretches_) records += stretch.records;
  return records;
}

LiveRecording::LiveRecording(const RecordOptions& options, size_t seconds, Diagnostics& diagnostics)
    : recorder_(options, diagnostics),
      head_(pipe_head(recorder_.events(), describing_features(recorder_.events(), {}, "proflens"))),
      stretches_(seconds, 32 << 20),
      thread_([this] {
        std::exception_ptr failure;
        try {
          record_until_stopped();
        } catch (...) {
          failure = std::current_exception();
        }
        const std::scoped_lock lock(mutex_);
        failure_ = failure;
        has_ended_ = true;
        changed_.notify_all();
      }) {}

LiveRecording::~LiveRecording() { stop(); }

void LiveRecording::stop() {
  stop_pipe_.write_end = File(-1, "");
  if (thread_.joinable()) thread_.join();
}

void LiveRecording::record_until_stopped() {
  std::string records;
  recorder_.start([&](const Round& round) {
    records += round.records;
    append_record(records, RecordType::finished_round, 0, "");
  });
  std::string names_and_maps = recorder_.begin_anew();
  for (bool goes_on = true; goes_on;) {
    const Recorder::Pause pause =
        recorder_.run(stop_pipe_.read_end.descriptor(), monotonic_now() + (1000 * millisecond));
    goes_on = pause == Recorder::Pause::deadline;
    std::string next_names_and_maps = goes_on ? recorder_.begin_anew() : "";
    if (!goes_on) recorder_.finish();
    const std::scoped_lock lock(mutex_);
    stretches_.add(std::exchange(names_and_maps, next_names_and_maps), std::exchange(records, {}));
    name_changes_ = recorder_.name_changes() + (goes_on ? 0 : 1);
    has_newer_ = pause != Recorder::Pause::woken;
    has_ended_ = !goes_on;
    changed_.notify_all();
  }
}

std::optional<LiveRecording::Window> LiveRecording::next_window() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return has_newer_ || has_ended_; });
  if (failure_) std::rethrow_exception(failure_);
  if (!std::exchange(has_newer_, false)) return std::nullopt;
  return Window{head_ + stretches_.records(), stretches_.count(), name_changes_, has_ended_};
}

}  // namespace proflens
