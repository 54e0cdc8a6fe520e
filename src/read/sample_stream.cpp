#include "read/sample_stream.h"

#include <algorithm>

namespace proflens {

SampleStream::SampleStream(const ReadOptions& read_options) : read_options_(read_options) {
  builder_.add_sample_type({"samples", "count"});
  profile_.sample_type = builder_.add_sample_type({"period", "count"});
  profile_.metadata.has_stacks = profile_.metadata.has_times = true;
}

EventId SampleStream::event(std::string_view name, std::string_view unit, int rank) {
  if (const auto known = events_.find(name); known != events_.end()) return known->second;
  ranks_.add(rank);
  const EventId id =
      profile_.events.add({.name = std::string(name), .period_unit = std::string(unit)});
  events_.emplace(name, id);
  return id;
}

ContextId SampleStream::context(EventId event, const SampleSource& source) {
  Context context{.event = event};
  if (read_options_.threads) {
    context.comm = context.last_comm = source.thread_name;
    context.pid = source.pid;
    context.tid = source.tid;
  }
  if (read_options_.cpus) context.cpu = source.cpu;
  if (read_options_.labels && !source.labels.empty())
    context.labels = builder_.labels(source.labels);
  return builder_.context(context);
}

StackId SampleStream::unknown_stack() {
  if (unknown_stack_ == no_id<StackId>) {
    const LocationId location = builder_.named_location("[unknown]");
    unknown_stack_ = profile_.stacks.intern({&location, 1});
  }
  return unknown_stack_;
}

void SampleStream::add(const TimedRows::Sample& sample) {
  if (const std::vector<int32_t>& wanted = read_options_.only_cpus; !wanted.empty()) {
    const int32_t cpu = profile_.contexts[sample.context].cpu;
    if (cpu >= 0 && std::ranges::count(wanted, cpu) == 0) return;
  }
  rows_.add(sample);
}

void SampleStream::order_events() {
  std::vector<EventId> order;
  for (const EventId id : profile_.events.ids()) order.push_back(id);
  std::ranges::stable_sort(order, {}, [&](EventId id) { return ranks_[id]; });
  auto events = std::exchange(profile_.events, {});
  IdVector<EventId, EventId> new_ids(events.size());
  for (const EventId id : order) new_ids[id] = profile_.events.add(std::move(events[id]));
  for (Context& context : profile_.contexts) context.event = new_ids[context.event];
}

Profile SampleStream::finish() && {
  rows_.finish();
  if (profile_.events.empty()) event("cpu", "count");
  order_events();
  std::ranges::stable_sort(profile_.intervals, {}, &Interval::thread);
  return std::move(profile_);
}

Profile with_only_event_as_sample_type(Profile profile) {
  if (profile.events.size() != 1) return profile;
  const Event event = std::exchange(profile.events, {}).front();
  profile.sample_types.back() = sample_type_with_scaled_unit(event.name, event.period_unit);
  if (event.name == profile.sample_types.front().name) {
    profile.sample_types.erase(profile.sample_types.begin());
    profile.weights.erase(profile.weights.begin());
    profile.sample_type = {};
  }
  return profile;
}

}  // namespace proflens
