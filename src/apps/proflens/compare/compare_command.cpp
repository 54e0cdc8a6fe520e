#include <fmt/format.h>

#include <chrono>
#include <filesystem>

#include "apps/proflens/compare/diff_inputs.h"
#include "apps/proflens/compare/diff_outcome.h"
#include "cli/flag_values.h"
#include "exec/progress.h"
#include "io/process.h"
#include "views/diff/sequential.h"
#include "views/diff/text/diff_records.h"

namespace proflens {
namespace {

using Words = std::vector<std::string>;

constexpr size_t max_compared_runs = 400;  // each holds a descriptor
constexpr size_t shown_output_bytes = 1500;

struct CompareRequest {
  std::array<Words, 2> programs;
  size_t max_runs = 100;
  double seconds = 300;
  size_t warm_ups = 1;
  std::string frequency = "1999";
  std::string folder;
};

// Where both programs have a `--` among their own arguments, the one in the middle parts them.
std::array<Words, 2> split_programs(const Words& words) {
  std::vector<Words::const_iterator> marks;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") marks.push_back(word);
  }
  if (marks.size() % 2 == 1) {
    const auto middle = marks[marks.size() / 2];
    if (middle != words.begin() && middle + 1 != words.end()) {
      return {Words(words.begin(), middle), Words(middle + 1, words.end())};
    }
  }
  throw UsageError(marks.size() < 2
                       ? "give two programs: proflens compare -- ./old args -- ./new args"
                       : "cannot tell which -- begins the second program; put one in a script");
}

std::string end_of_output(const File& log) {
  std::string text(std::min<uint64_t>(log.size(), shown_output_bytes), '\0');
  log.read_at(log.size() - text.size(), text);
  // The recorder's last line counts the samples.
  const size_t last = text.rfind("proflens: ");
  if (last != std::string::npos && contains(text.substr(last), " sample")) text.resize(last);
  return std::string(trim(text));
}

// Records each run with `proflens record`, and reads it before the next begins.
class RunRecorder {
 public:
  RunRecorder(const CompareRequest& compare, const DiffRequest& diff, Diagnostics& diagnostics)
      : compare_(compare), diff_(diff), diagnostics_(diagnostics), loader_(diff.load, messages_) {}

  void warm_up(size_t side) {
    if (!record(side)) throw Error(last_failure_);
  }

  std::optional<ProfiledRun> run(size_t side) {
    std::optional<ScratchCopy> recording = record(side);
    if (!recording) return std::nullopt;
    const std::string path = recording->path();
    recordings_[side].push_back(*std::move(recording));
    ProfiledRun run =
        reduce_input(loader_.load(path, diff_read_options(diff_.reduction)), diff_, messages_);
    run.weights.file =
        fmt::format("run {} of {}", recordings_[side].size(), compare_.programs[side][0]);
    // What all runs have to say is said of the first.
    for (std::string message : messages_.take_messages()) {
      if (const size_t at = message.find(path); at != std::string::npos)
        message.replace(at, path.size(), compare_.programs[side][0]);
      if (recordings_[side].size() == 1) diagnostics_.add(message);
    }
    progress_.advance(1);
    return run;
  }

  const std::string& last_failure() const { return last_failure_; }

  std::array<DiffSide, 2> sides() const {
    std::array<DiffSide, 2> sides;
    for (size_t side = 0; side < 2; ++side) {
      for (const ScratchCopy& recording : recordings_[side])
        sides[side].paths.push_back(recording.path());
    }
    return sides;
  }

  void save_to(const std::string& folder) const {
    std::filesystem::create_directories(folder);
    for (size_t side = 0; side < 2; ++side) {
      for (size_t run = 0; run < recordings_[side].size(); ++run) {
        Output out =
            Output::open(fmt::format("{}/{}-{:03}.data", folder, diff_sides[side], run + 1));
        out.write(File::open(recordings_[side][run].path()).read_all());
        out.commit();
      }
    }
  }

 private:
  std::optional<ScratchCopy> record(size_t side) {
    const Words& program = compare_.programs[side];
    Words words{own_program(), "record", "-o", "-", "-F", compare_.frequency};
    if (diff_.load.wall) words.emplace_back("--wall");
    words.emplace_back("--");
    words.insert(words.end(), program.begin(), program.end());
    ScratchCopy recording("");
    const File nothing = File::open("/dev/null");
    const File log = File::scratch();
    const int status = Process(words, &nothing, &recording.file(), &log).wait();
    if (status == exit_success) return recording;
    last_failure_ = fmt::format("`{}` ended with exit code {}", fmt::join(program, " "), status);
    if (const std::string output = end_of_output(log); !output.empty())
      last_failure_ += ". Its output ends:\n" + output;
    return std::nullopt;
  }

  const CompareRequest& compare_;
  const DiffRequest& diff_;
  Diagnostics& diagnostics_;
  Diagnostics messages_;
  Loader loader_;
  std::array<std::vector<ScratchCopy>, 2> recordings_;
  std::string last_failure_;
  Progress progress_{"Runs", Progress::Unit::items, std::nullopt};
};

GatheredDifference gather_runs(RunRecorder& recorder, const CompareRequest& compare,
                               const DiffOptions& options, Diagnostics& diagnostics) {
  const auto start = std::chrono::steady_clock::now();
  for (size_t count = 0; count < 2 * compare.warm_ups; ++count) recorder.warm_up(count % 2);
  const RunSource source{
      .run = [&](size_t side) { return recorder.run(side); },
      .has_time =
          [&] {
            return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() <
                   compare.seconds;
          },
      .align =
          [&](auto& runs) {
            std::array<LoadedSide, 2> sides{{{std::move(runs[0])}, {std::move(runs[1])}}};
            match_moved_code(sides, diagnostics);
            runs = {std::move(sides[0].runs), std::move(sides[1].runs)};
          }};
  try {
    return compare_until_clear(source, options, compare.max_runs);
  } catch (const Error& error) {
    if (recorder.last_failure().empty()) throw;
    throw error.with_advice(recorder.last_failure());
  }
}

void add_compare_flags(CommandLine& line, CompareRequest& compare, Words& words) {
  line.trailing_command("PROGRAMS", words,
                        "After -- the program before, and after another -- the one after");
  line.option(
      "--budget", "SECONDS", [&](const std::string& text) { compare.seconds = parse_amount(text); },
      "Start no more runs after this long (default: 300)");
  line.option("--runs", "N", compare.max_runs, "Or after so many of each program (default: 100)");
  line.option("--warmup", "N", compare.warm_ups,
              "Runs of each that come first, and do not count (default: 1)");
  line.option("-F,--freq", "HZ|max", compare.frequency, "Samples a second (default: 1999)");
  line.option("-o,--output", "DIR", compare.folder, "Keep the recordings in this new folder");
  line.after_parse([&] {
    compare.programs = split_programs(words);
    if (compare.max_runs < 2 || compare.max_runs > max_compared_runs) {
      throw UsageError(fmt::format("--runs must be from 2 to {}", max_compared_runs));
    }
    if (compare.frequency != "max" && parse_integer<int64_t>(compare.frequency).value_or(0) <= 0) {
      throw UsageError("--freq is a whole number above 0, or max");
    }
    if (std::filesystem::exists(compare.folder) &&
        !(std::filesystem::is_directory(compare.folder) &&
          std::filesystem::is_empty(compare.folder))) {
      throw UsageError(compare.folder +
                       " is there already, and runs of two comparisons must not mix");
    }
    if (!compare.folder.empty() && !can_write_in(compare.folder))
      throw UsageError("cannot write in " + compare.folder);
  });
}

int run_compare(CommandLine& line, Console& console) {
  CompareRequest compare;
  DiffRequest request;
  Words words;
  add_compare_flags(line, compare, words);
  add_diff_flags(line, request);
  line.parse();
  if (!request.load.selection.empty())
    throw UsageError("--where, --since and --until are for stores");

  std::optional<RunRecorder> recorder(std::in_place, compare, request, console.diagnostics);
  auto [difference, is_clear] =
      gather_runs(*recorder, compare, request.options, console.diagnostics);
  find_growth_sites(recorder->sides(), request, difference);
  if (!compare.folder.empty()) recorder->save_to(compare.folder);
  const size_t runs = recorder->sides()[0].paths.size();
  if (!recorder->last_failure().empty()) console.diagnostics.warn(recorder->last_failure());
  recorder.reset();  // and with it the line of progress
  if (!is_clear) {
    console.diagnostics.note(fmt::format("stopped after {} runs a side; {} allows more", runs,
                                         runs == compare.max_runs ? "--runs" : "--budget"));
  }
  tell_diff_assumptions(difference, request, console.diagnostics);
  write_difference(console.out, difference, request.style);
  return diff_exit_code(difference);
}

}  // namespace

extern const Command compare_command{
    .name = "compare",
    .summary = "Run two programs in turn, until it is clear what is slower",
    .examples =
        "# Is the second program slower than the first, and where?\n"
        "proflens compare --runs 5 -- ./app -- ./program\n"
        "# For CI: exit 3 if it is more than 2% slower\n"
        "proflens compare --fail-above 2 --runs 5 -- ./app -- ./program\n",
    .run = run_compare};

}  // namespace proflens
