// Folded stacks: on each line the frames from the root, joined by ';', then a blank and a weight.
#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/option.h"
#include "base/text.h"
#include "io/line_reader.h"
#include "model/profile_builder.h"
#include "read/format.h"
#include "read/input_limits.h"

namespace proflens {
namespace {

constexpr int max_folded_decimals = 6;

struct FoldedLine {
  std::string_view frames;
  Weight weight = 0;
  int decimals = 0;
};

std::optional<FoldedLine> split_folded(std::string_view line) {
  const size_t blank = line.find_last_of(" \t");
  if (blank == std::string_view::npos) return std::nullopt;
  const std::string_view frames = trim(line.substr(0, blank));
  const std::string_view number = line.substr(blank + 1);
  if (const auto whole = parse_integer<Weight>(number)) return FoldedLine{frames, *whole};
  const auto value = parse_decimal(number);
  if (!value) return std::nullopt;
  int decimals = 0;
  double scaled = *value;
  while (decimals < max_folded_decimals && std::abs(scaled - std::round(scaled)) > 1e-7) {
    scaled = *value * std::pow(10.0, ++decimals);
  }
  if (std::abs(scaled) >= 0x1p63) return std::nullopt;
  return FoldedLine{frames, std::llround(scaled), decimals};
}

// "//anon 3", "#func 3" and "# io;work 3" are stacks, and "# took 3" is not.
bool is_folded_comment(std::string_view line) {
  if (!line.starts_with('#') && !line.starts_with("//")) return false;
  const std::string_view mark = line.substr(0, line.find_first_of(" \t"));
  return ((mark == "#" || mark == "//") && !contains(line, ";")) || !split_folded(line);
}

// A sample with no frames is a blank and its weight.
std::string_view without_trailing_blanks(std::string_view line) {
  while (!line.empty() && is_blank(line.back())) line.remove_suffix(1);
  return line;
}

// py-spy names a process by its command line, line ends included: `process 7:"python3 -c ..."`.
bool begins_with_process(std::string_view line) {
  return line.starts_with("process ") && contains(line, ":\"");
}

bool ends_inside_command(std::string_view line) {
  if (!begins_with_process(line)) return false;
  const size_t last_process = line.rfind(";process ") + 1;  // 0 if there is no other
  const size_t open = line.find(":\"", last_process);
  if (open == std::string_view::npos) return false;
  const std::string_view command = line.substr(open + 2);
  const auto parts = split_folded(without_trailing_blanks(command));
  return !contains(command, "\";") && !(parts && parts->frames.ends_with('"'));
}

class FoldedReader {
 public:
  explicit FoldedReader(Input& input) : lines_(input) {
    builder_.add_sample_type({"samples", "count"});
    profile_.metadata.has_stacks = true;
  }

  Profile read() && {
    const ContextId context = builder_.context({});
    while (const auto next = lines_.next()) {
      const std::string_view line = without_trailing_blanks(with_rest_of_command(*next));
      if (line.empty() || is_folded_comment(trim(line))) continue;
      const auto parts = split_folded(line);
      if (!parts) throw lines_.error("expected frames joined by ';', then a space and a count");
      const Weight weight = in_common_scale(*parts);
      builder_.add_row(intern_stack(parts->frames), context, {&weight, 1});
    }
    return std::move(profile_);
  }

 private:
  std::string_view with_rest_of_command(std::string_view line) {
    if (!ends_inside_command(line)) return line;
    joined_ = line;
    while (true) {
      const auto next = lines_.next();
      if (!next) throw lines_.error("the quoted command of a process is never closed");
      if (joined_.size() > limits::name_bytes) throw lines_.error(name_too_long());
      (joined_ += '\n') += *next;
      if (contains(*next, "\"") && !ends_inside_command(joined_)) return joined_;
    }
  }

  Weight times_ten(Weight weight) const {
    if (__builtin_mul_overflow(weight, 10, &weight)) {
      throw lines_.error(
          "with the decimals of some weights, others need more than 64 bits; round the weights");
    }
    return weight;
  }

  Weight in_common_scale(FoldedLine line) {
    int& decimals = profile_.sample_types.front().decimals;
    for (; decimals < line.decimals; ++decimals) {
      for (Weight& weight : profile_.weights.front()) weight = times_ten(weight);
    }
    for (; line.decimals < decimals; ++line.decimals) line.weight = times_ten(line.weight);
    return line.weight;
  }

  // Lines are mostly sorted, so the frames shared with the line before need no lookup.
  StackId intern_stack(std::string_view frames) {
    const size_t shared = common_prefix(frames);
    while (!ends_.empty() && ends_.back() >= shared) ends_.pop_back();
    path_.resize(ends_.size());
    for (size_t start = ends_.empty() ? 0 : ends_.back() + 1; start < frames.size();) {
      const size_t end = std::min(frames.find(';', start), frames.size());
      if (end > start) {
        if (path_.size() == limits::stack_depth) throw lines_.error(stack_too_deep());
        path_.push_back(location_named(frames.substr(start, end - start)));
        ends_.push_back(end);
      }
      start = end + 1;
    }
    previous_.assign(frames);
    stack_.assign(path_.rbegin(), path_.rend());
    return profile_.stacks.intern(stack_);
  }

  size_t common_prefix(std::string_view frames) const {
    constexpr size_t step = 16;
    const size_t most = std::min(frames.size(), previous_.size());
    size_t shared = 0;
    while (shared + step <= most && std::memcmp(&frames[shared], &previous_[shared], step) == 0) {
      shared += step;
    }
    return shared;
  }

  LocationId location_named(std::string_view name) {
    if (const auto known = locations_.find(name); known != locations_.end()) return known->second;
    if (name.size() > limits::name_bytes) throw lines_.error(name_too_long());
    const LocationId location = builder_.named_location(trim(name));
    locations_.emplace(profile_.strings[profile_.strings.intern(name)], location);
    return location;
  }

  LineReader lines_;
  Profile profile_;
  ProfileBuilder builder_{profile_};
  HashMap<std::string_view, LocationId> locations_;
  std::string joined_;
  std::string previous_;
  std::vector<LocationId> path_;  // of the previous line, from the root
  std::vector<size_t> ends_;      // where each of those names ends in it
  std::vector<LocationId> stack_;
};

// As difffolded.pl writes them. But a name may end in a number too.
bool has_two_counts(const Profile& profile) {
  return profile.rows.size() > 1 && std::ranges::all_of(profile.rows, [&](const Row& row) {
           const Stack stack = profile.stacks[row.stack];
           return !stack.empty() &&
                  split_folded(profile.name_of(profile.frames_of(stack[0])[0].function));
         });
}

Match detect_folded(Input& input) {
  size_t stacks = 0;
  size_t others = 0;
  for (const std::string_view line : head_lines(input)) {
    if (is_folded_comment(trim(line))) continue;
    if (stacks + others == 0 && begins_with_process(line)) return Match::possible;
    const bool has_weight = split_folded(without_trailing_blanks(line)).has_value();
    ++(has_weight || contains(line, ";") ? stacks : others);
  }
  return stacks > 0 && stacks >= others ? Match::possible : Match::no;
}

AnyProfile read_folded(Input& input, const ReadContext& context) {
  Profile profile = FoldedReader(input).read();
  if (!context.is_format_named && has_two_counts(profile)) {
    throw Error::in_file(input.name(),
                         fmt::format("every line ends in two numbers, as in a comparison of two "
                                     "profiles; give one profile, or {} folded if the first number "
                                     "belongs to a function's name",
                                     Option::input_format));
  }
  return profile;
}

}  // namespace

extern const Format folded_format{
    .name = "folded", .detect = detect_folded, .read = read_folded, .is_typed = true};

}  // namespace proflens
