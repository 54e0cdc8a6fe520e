#include "fleet/storage/batch_writer.h"

#include "fleet/storage/calendar.h"

namespace proflens {
namespace {

// Larger batches share more, but writing or reading one takes about three times this much memory.
constexpr size_t max_held_bytes = size_t{256} << 20;
// Roughly, with their indexes. A stack's new leaf stands for the locations and names that it
// brings.
constexpr size_t held_bytes_per_sample = 20;
constexpr size_t held_bytes_per_stack = 128;
constexpr size_t held_bytes_per_profile = 4096;

}  // namespace

void BatchWriter::add(const Batch& source, std::span<const int32_t> profiles) {
  if (profiles.empty()) return;
  OpenBatch& open = by_day_[day_text(source.profiles.at(profiles.front()).facts.recorded)];
  const MergedIds ids = open.tables.add_tables(source.tables);
  for (const StackId id : ids.stacks.ids()) {
    if (index_of(ids.stacks[id]) < open.stack_count) continue;
    ++open.stack_count;
    held_bytes_ += held_bytes_per_stack + source.tables.stacks[id].size_bytes();
  }

  const StoredSampleTable& from = source.samples;
  StoredSampleTable& to = open.batch.samples;
  for (const int32_t number : profiles) {
    held_bytes_ += held_bytes_per_profile;
    for (Series& series : open.batch.profiles.emplace_back(source.profiles.at(number)).series) {
      const size_t first = to.weight.size();
      for (size_t at = series.first_sample; at < series.end_sample; ++at) {
        to.stack.push_back(static_cast<int32_t>(ids.stacks[id_at<StackId>(from.stack[at])]));
        to.context.push_back(
            static_cast<int32_t>(ids.contexts[id_at<ContextId>(from.context[at])]));
        to.weight.push_back(from.weight[at]);
      }
      series.first_sample = first;
      series.end_sample = to.weight.size();
      held_bytes_ += (series.end_sample - first) * held_bytes_per_sample;
    }
  }
  if (held_bytes_ > max_held_bytes) flush();
}

void BatchWriter::flush() {
  while (!by_day_.empty()) {
    const auto node = by_day_.extract(by_day_.begin());
    OpenBatch& open = node.mapped();
    const size_t count = open.batch.profiles.size();
    open.batch.tables = std::move(open.tables).finish();
    write_batch(store_, node.key(), std::move(open.batch));
    published_profiles_ += count;
  }
  held_bytes_ = 0;
}

}  // namespace proflens
