// The dwarf workload: indexes generated text with the standard library's templates, which the
// compiler inlines many levels deep. The argument is the CPU time to use, in milliseconds.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <ranges>
#include <regex>
#include <sstream>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

namespace {

using Words = std::vector<std::string>;

Words make_words(std::mt19937& random, size_t count) {
  std::geometric_distribution<size_t> length(0.25);
  std::uniform_int_distribution<int> letter('a', 'h');
  Words words(count);
  for (std::string& word : words) {
    std::generate_n(std::back_inserter(word), 1 + length(random),
                    [&] { return static_cast<char>(letter(random)); });
  }
  return words;
}

template <class Map>
size_t rank_words(const Words& words) {
  Map counts;
  for (const std::string& word : words) ++counts[word];
  std::vector<std::pair<std::string, size_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater{}, [](const auto& entry) { return entry.second; });
  return ranked.front().second;
}

size_t match_words(const Words& words) {
  static const std::regex pattern("(a|b)+[c-f]*(g|h)?");
  auto matches = words | std::views::take(words.size() / 4) |
                 std::views::filter([](const auto& w) { return std::regex_match(w, pattern); });
  return static_cast<size_t>(std::ranges::distance(matches));
}

struct Tree {
  using Pair = std::pair<std::unique_ptr<Tree>, std::unique_ptr<Tree>>;
  std::variant<std::string, Pair> content;
};

std::unique_ptr<Tree> build_tree(Words::iterator first, Words::iterator last) {
  if (last - first == 1) return std::make_unique<Tree>(Tree{*first});
  const auto middle = first + (last - first) / 2;
  std::nth_element(first, middle, last);
  return std::make_unique<Tree>(
      Tree{Tree::Pair{build_tree(first, middle), build_tree(middle, last)}});
}

void print_tree(const Tree& tree, std::ostream& out) {
  std::visit(
      [&]<class Content>(const Content& content) {
        if constexpr (std::is_same_v<Content, std::string>) {
          out << content << ':' << content.size();
        } else {
          print_tree(*content.first, out << '(');
          print_tree(*content.second, out << ' ');
        }
      },
      tree.content);
}

size_t describe_words(Words words) {
  std::ostringstream text;
  print_tree(*build_tree(words.begin(), words.end()), text);
  return text.str().size();
}

}  // namespace

int main(int argc, char** argv) {
  const long milliseconds = argc > 1 ? std::atol(argv[1]) : 1000;
  const std::vector<std::function<size_t(const Words&)>> passes = {
      rank_words<std::map<std::string, size_t>>,
      rank_words<std::unordered_map<std::string, size_t>>, match_words, describe_words};
  std::mt19937 random(1);
  size_t sum = 0;
  while (std::clock() < milliseconds * (CLOCKS_PER_SEC / 1000)) {
    const Words words = make_words(random, 4000);
    for (const auto& pass : passes) sum += pass(words);
  }
  std::printf("%zu\n", sum);
}
