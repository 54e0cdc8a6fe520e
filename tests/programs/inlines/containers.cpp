// Over ten thousand instructions, most of them inlined from the standard library.
#include <algorithm>
#include <deque>
#include <map>
#include <vector>

template <class T>
long shuffle_about(int count) {
  std::deque<T> queue;
  std::map<T, std::vector<int>> places;
  for (int index = 0; index < count; ++index) {
    queue.insert(queue.begin() + (index / 2), static_cast<T>(index * 7919));
    places[queue.front()].push_back(index);
  }
  std::stable_sort(queue.begin(), queue.end(), [](T left, T right) { return left > right; });
  return static_cast<long>(queue.back()) + static_cast<long>(places.size());
}

int main(int count, char** /*words*/) {
  return static_cast<int>(shuffle_about<short>(count) + shuffle_about<double>(count) +
                          shuffle_about<long>(count));
}
