#include "views/timeline/timeline_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/option.h"
#include "base/text.h"
#include "query/summarize.h"
#include "render/prose.h"
#include "render/weight_text.h"
#include "views/timeline/strips.h"

namespace proflens {
namespace {

constexpr size_t thread_label_width = 23;  // the kernel's longest name and thread id
constexpr size_t strip_indent = thread_label_width + 8;
constexpr size_t max_episodes_listed = 4;

std::string duration_text(uint64_t nanoseconds) {
  const auto seconds = static_cast<double>(nanoseconds) / 1e9;
  if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
  return seconds >= 0.01 ? fmt::format("{:.0f} ms", seconds * 1e3)
                         : fmt::format("{:.2g} ms", seconds * 1e3);
}

std::string thread_label(const Profile& profile, ThreadId id) {
  const Thread& thread = profile.threads[id];
  const std::string_view name = profile.strings[thread.name];
  if (thread.tid < 0) return std::string(name.empty() ? "thread" : name);
  return fmt::format("{}{}{}", name, name.empty() ? "" : " ", thread.tid);
}

char group_letter(size_t number) { return number < 26 ? static_cast<char>('A' + number) : '*'; }

class TimelineText {
 public:
  TimelineText(Output& out, const Profile& profile, const TimelineStyle& style)
      : out_(out),
        profile_(profile),
        style_(style),
        axis_(recording_axis(profile, style.width - strip_indent)) {}

  void write(std::span<const EpisodeGroup> all) {
    const auto groups =
        all.first(style_.max_groups == 0 ? all.size() : std::min(all.size(), style_.max_groups));
    write_strips();
    write_marks(groups);
    write_scale();
    write_legend();
    if (all.empty())
      out_.write("\nNo episodes: no span differs from the rest by more than sampling explains.\n");
    for (size_t number = 0; number < groups.size(); ++number)
      write_group(groups[number], group_letter(number));
    if (groups.size() < all.size()) {
      out_.print("\nAnd the episodes of {}, which {} csv lists.\n",
                 count_of(all.size() - groups.size(), "more function"), Option::format);
    }
  }

 private:
  void write_row(std::string_view label, std::string_view share, std::string_view cells) {
    const std::string row = fmt::format("{:{}.{}} {:>6} {}", printable(label), thread_label_width,
                                        thread_label_width, share, cells);
    out_.print("{}\n", std::string_view(row).substr(0, row.find_last_not_of(' ') + 1));
  }

  // One processor's worth where weights are times, and else the highest of all.
  double full_column(std::span<const Strip> strips) const {
    const auto unit = find_scaled_unit(shown_sample_type(profile_).unit);
    if (unit && unit->dimension == Dimension::time)
      return static_cast<double>(axis_.duration) / static_cast<double>(axis_.columns) /
             unit->factor;
    return highest_column(strips);
  }

  static double highest_column(std::span<const Strip> strips) {
    double highest = 0;
    for (const Strip& strip : strips) {
      for (const Strip::Weights& column : strip.columns) highest = std::max(highest, column[0]);
    }
    return highest;
  }

  void write_strips() {
    std::vector<Strip> strips = thread_strips(profile_, axis_);
    const Strip sum = sum_of_strips(strips, axis_);
    out_.print("{}: {}, {}\n\n", printable(profile_.metadata.file),
               duration_text(profile_.metadata.duration_ns), count_of(strips.size(), "thread"));
    const double full = full_column(strips);
    const auto write_strip = [&](std::string_view label, const Strip& strip, double its_full) {
      const std::vector<std::string> cells = strip_cells(strip, its_full);
      for (const std::string& cell : cells) letters_ += cell.size() == 1 ? cell : "";
      write_row(label,
                fmt::format("{:.1f}%", sum.running > 0 ? 100 * strip.running / sum.running : 0),
                fmt::to_string(fmt::join(cells, "")));
    };
    write_row("thread", "ran", "");
    const size_t all = strips.size();
    if (all > 1) write_strip("all threads", sum, std::max(full, highest_column({&sum, 1})));
    if (style_.max_threads != 0) {
      constexpr double least_share = 0.005;
      if (all > style_.max_threads)
        std::erase_if(strips, [&](const Strip& strip) {
          return strip.running < least_share * sum.running && &strip != strips.data();
        });
      strips.resize(std::min(strips.size(), style_.max_threads));
    }
    std::ranges::sort(strips, {}, [&](const Strip& strip) {
      const Thread& thread = profile_.threads[strip.thread];
      return std::tuple(thread.pid, thread.tid, strip.thread);
    });
    for (const Strip& strip : strips)
      write_strip(thread_label(profile_, strip.thread), strip, full);
    if (strips.size() < all)
      write_row(fmt::format("and {} less busy", all - strips.size()), "", "");
  }

  // Short episodes go on top of long ones.
  void write_marks(std::span<const EpisodeGroup> groups) {
    std::vector<std::pair<const Episode*, char>> marks;
    for (size_t number = groups.size(); number-- > 0;) {
      for (const Episode& episode : groups[number].episodes)
        marks.emplace_back(&episode, group_letter(number));
    }
    const auto columns_of = [&](const Episode& episode) {
      return axis_.column_at(episode.end) - axis_.column_at(episode.start) + 1;
    };
    std::ranges::stable_sort(marks, std::greater{},
                             [&](const auto& mark) { return columns_of(*mark.first); });
    std::string row(axis_.columns, ' ');
    for (const auto& [episode, letter] : marks)
      row.replace(axis_.column_at(episode->start), columns_of(*episode), columns_of(*episode),
                  letter);
    if (!marks.empty()) write_row("episodes", "", row);
  }

  // At multiples of 1, 2 or 5 times a power of ten.
  void write_scale() {
    constexpr double columns_a_mark = 8;
    const double least =
        static_cast<double>(axis_.duration) / static_cast<double>(axis_.columns) * columns_a_mark;
    const double power = std::pow(10.0, std::floor(std::log10(std::max(least, 1.0))));
    double step = power;
    for (const double factor : {2, 5, 10}) step = step < least ? power * factor : step;
    std::string row;
    for (uint64_t mark = 0; static_cast<double>(mark) * step < static_cast<double>(axis_.duration);
         ++mark) {
      const double time = static_cast<double>(mark) * step;
      const size_t column = axis_.column_at(axis_.start + static_cast<uint64_t>(time));
      const std::string text = fmt::format("|{:g}", time / 1e9);
      if (column >= row.size() && column + text.size() <= axis_.columns)
        row.append(column - row.size(), ' ').append(text);
    }
    write_row("seconds", "", row);
  }

  void write_legend() {
    std::vector<std::string> words;
    for (size_t reason = 1; reason < wait_reason_names.size(); ++reason) {
      const char letter = letter_of(id_at<WaitReason>(reason));
      if (letters_.find(letter) != std::string::npos)
        words.push_back(fmt::format("{} {}", letter, wait_reason_names[reason]));
    }
    if (!words.empty())
      out_.print("Bars are running time. Letters are waits: {}.\n", fmt::join(words, ", "));
  }

  std::string threads_text(const EpisodeGroup& group) const {
    constexpr size_t max_named = 3;
    std::vector<ThreadId> threads;
    for (const Episode& episode : group.episodes) {
      for (const ThreadId thread : episode.threads) {
        if (std::ranges::count(threads, thread) == 0) threads.push_back(thread);
      }
    }
    return first_few_in_words(threads, max_named, [&](ThreadId thread) {
      return printable(thread_label(profile_, thread));
    });
  }

  void write_group(const EpisodeGroup& group, char letter) {
    const Subject& subject = group.subject;
    const bool is_wait = subject.wait != WaitReason::none;
    const size_t count = group.episodes.size();
    uint64_t time = 0;
    for (const Episode& episode : group.episodes) time += episode.end - episode.start;
    out_.print("\n{}  {}{}\n", letter, printable(profile_.strings[subject.function]),
               is_wait ? fmt::format(" waits ({})", name_of(subject.wait)) : "");
    out_.print("   {} of {}{}{}, in {}\n", count_of(count, "episode"), count > 1 ? "about " : "",
               duration_text(time / count),
               group.period != 0 ? ", every " + duration_text(group.period) : "",
               threads_text(group));
    out_.print("   {:.1f}% of {} inside, {:.1f}% outside{}\n", group.percent_inside,
               is_wait ? "the threads' time" : "the samples", group.percent_outside,
               subject.is_self && !is_wait ? ", not counting its calls" : "");
    const Episode& worst = *std::ranges::max_element(group.episodes, {}, &Episode::stalled_threads);
    if (worst.stalled) {
      out_.print("   meanwhile {} waited in {} ({})\n", count_of(worst.stalled_threads, "thread"),
                 printable(profile_.strings[worst.stalled->function]),
                 name_of(worst.stalled->wait));
    }
    for (const Episode& episode :
         std::span(group.episodes).first(std::min(count, max_episodes_listed))) {
      out_.print("   {:7.3f} to {:.3f} s   {} {}\n",
                 static_cast<double>(episode.start - axis_.start) / 1e9,
                 static_cast<double>(episode.end - axis_.start) / 1e9, Option::time,
                 time_range_text(episode.start, episode.end));
    }
    if (count > max_episodes_listed)
      out_.print("   and {} more, which {} csv lists\n", count - max_episodes_listed,
                 Option::format);
  }

  Output& out_;
  const Profile& profile_;
  const TimelineStyle& style_;
  TimeAxis axis_;
  std::string letters_;  // of the waits that the strips show
};

}  // namespace

std::string time_range_text(uint64_t start, uint64_t end) {
  constexpr uint64_t second = 1'000'000'000;
  return fmt::format("{}.{:09},{}.{:09}", start / second, start % second, end / second,
                     end % second);
}

Table episode_table(const Profile& profile, std::span<const EpisodeGroup> groups) {
  struct Listed {
    EpisodeGroup group;  // with just this episode
    size_t number = 0;
  };
  std::vector<Listed> listed;
  for (size_t number = 0; number < groups.size(); ++number) {
    const EpisodeGroup& group = groups[number];
    for (const Episode& episode : group.episodes) {
      listed.push_back(
          {{group.subject, {episode}, group.percent_inside, group.percent_outside, group.period},
           number});
    }
  }
  std::ranges::stable_sort(listed, {},
                           [](const Listed& each) { return each.group.episodes[0].start; });
  return labelled_table(listed, [&](const Listed& each) -> LabelledRow {
    const Subject& subject = each.group.subject;
    const Episode episode = each.group.episodes.empty() ? Episode{} : each.group.episodes[0];
    const auto since_start = [&](uint64_t time) {
      return static_cast<int64_t>(time - profile.metadata.first_time);
    };
    std::vector<std::string> threads;
    threads.reserve(episode.threads.size());
    for (const ThreadId thread : episode.threads) threads.push_back(thread_label(profile, thread));
    const Subject stalled = episode.stalled.value_or(Subject{});
    return {
        {"start", "", since_start(episode.start)},
        {"end", "", since_start(episode.end)},
        {"function", "", std::string(profile.strings[subject.function])},
        {"state", "", std::string(name_of(subject.wait))},
        {"measure", "", std::string(subject.is_self ? "self" : "inclusive")},
        {"percent_inside", "", Percent{percent_of(episode.weight, episode.total)}},
        {"percent_outside", "", Percent{each.group.percent_outside}},
        {"threads", "", fmt::to_string(fmt::join(threads, ", "))},
        {"group", "", count_cell(each.number + 1)},
        {"period", "", cell_if(each.group.period != 0, static_cast<int64_t>(each.group.period))},
        {"stalled_function", "",
         cell_if(episode.stalled.has_value(), std::string(profile.strings[stalled.function]))},
        {"stalled_reason", "",
         cell_if(episode.stalled.has_value(), std::string(name_of(stalled.wait)))},
        {"time", "", time_range_text(episode.start, episode.end)}};
  });
}

void write_timeline(Output& out, const Profile& profile, std::span<const EpisodeGroup> groups,
                    const TimelineStyle& style) {
  TimelineText(out, profile, style).write(groups);
}

}  // namespace proflens
