#include "write/page_columns.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace proflens {
namespace {

void append_page_number(std::string& bytes, uint64_t number, size_t width) {
  for (size_t byte = 0; byte < width; ++byte) bytes += static_cast<char>(number >> 8 * byte);
}

void append_page_column(std::string& bytes, const std::vector<uint64_t>& numbers) {
  const uint64_t largest = numbers.empty() ? 0 : std::ranges::max(numbers);
  size_t width = 1;
  while (width < 8 && largest >> 8 * width != 0) width *= 2;
  append_page_number(bytes, width, 4);
  append_page_number(bytes, numbers.size(), 4);
  for (const uint64_t number : numbers) {
    append_page_number(
        bytes, width < 8 ? number : std::bit_cast<uint64_t>(static_cast<double>(number)), width);
  }
  bytes.resize((bytes.size() + 7) / 8 * 8);
}

}  // namespace

PageColumns page_columns(const PathProfile& paths, const PageClock& clock) {
  const PathTree& tree = paths.tree;
  PageColumns columns;
  const auto add = [&](const auto& items, auto&& value) {
    std::vector<uint64_t> numbers;
    numbers.reserve(items.size());
    for (const auto& item : items) numbers.push_back(value(item));
    append_page_column(columns.bytes, numbers);
  };
  add(tree.routine, index_of<RoutineId>);

  std::vector<uint64_t> lengths{1};
  std::vector<uint64_t> shared{0};
  for (size_t tip = 1; tip < tree.tips.size(); ++tip) {
    const size_t top = index_of(tree.tips[id_at<TipId>(tip - 1)]) + 1;
    const PathId fork = tree.parent[id_at<PathId>(top)];
    const TipId host = tree.next_tip[fork];
    const size_t below_fork = index_of(tree.tips[host]) - index_of(fork);
    shared.push_back(shared[index_of(host)] + lengths[index_of(host)] - below_fork);
    lengths.push_back(index_of(tree.tips[id_at<TipId>(tip)]) + 1 - top);
    columns.depth = std::max(columns.depth, shared.back() + lengths.back());
  }
  shared.push_back(0);
  append_page_column(columns.bytes, lengths);
  append_page_column(columns.bytes, shared);

  for (const PathSeries& series : paths.series) {
    size_t last = 0;
    add(series.samples, [&](const PathSample& sample) {
      const size_t tip = index_of(tree.next_tip[sample.path]);
      return tip - std::exchange(last, tip);
    });
    add(series.samples, [](const PathSample& sample) { return sample.thread; });
    add(series.samples,
        [&](const PathSample& sample) { return (sample.time - clock.start) / clock.step; });
    add(series.samples, [](const PathSample& sample) { return sample.weight; });
  }
  return columns;
}

}  // namespace proflens
