// The Firefox Profiler's two formats: "gecko", as the browser writes it, and "processed", as the
// viewer and samply do. Both have threads, with tables of samples, stacks and frames.
#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "read/format.h"
#include "read/json/firefox/slabs.h"
#include "read/json/firefox/stacks.h"
#include "read/json/json_outline.h"

namespace proflens {
namespace firefox {
namespace {

constexpr int64_t newest_processed_version = 70;
constexpr int64_t newest_gecko_version = 36;
constexpr double millisecond = 1e6;

double number_member(JsonValue object, std::string_view key) {
  double number = 0;
  return object[key].get(number) == simdjson::SUCCESS ? number : 0;
}

class FirefoxReader {
 public:
  FirefoxReader(const std::string& file, const ReadContext& context)
      : place_{file},
        stream_(context.read_options),
        // A store of its own, since the loader may yet find that a file is not the recorded one.
        binaries_(context.binaries.searching(context.binaries.paths())) {}

  Profile read(JsonValue root) && {
    try {
      place_.enter("meta");
      start_ms_ = number_member(root["meta"], "startTime");
      add_process(root, "", 0);
    } catch (const simdjson::simdjson_error& problem) {
      throw place_.error(problem);
    }
    Profile profile = with_only_event_as_sample_type(std::move(stream_).finish());
    ProfileMetadata& metadata = profile.metadata;
    metadata.has_thread_ids = true;
    if (start_ms_ > 0 && start_ms_ * millisecond < static_cast<double>(limits::time_ns)) {
      metadata.wall_clock_ns =
          std::llround(start_ms_ * millisecond) + static_cast<int64_t>(metadata.first_time);
    }
    if (markers_ > 0) metadata.other_records.emplace_back("markers", markers_);
    if (counters_ > 0) metadata.other_records.emplace_back("counters", counters_);
    return profile;
  }

 private:
  // What the threads of a process have in common.
  struct Process {
    JsonValue meta;
    std::optional<JsonValue> shared;
    Libraries libraries;
    std::optional<Strings> strings;
    std::optional<Stacks> stacks;
  };

  void add_process(JsonValue root, const std::string& path, int depth) {
    constexpr int max_depth = 16;
    place_.within = path;
    place_.enter("meta and libs");
    Process process{root["meta"], member(root, "shared"),
                    Libraries(member(root, "libs"), stream_.builder(), binaries_)};
    if (const auto counters = member(root, "counters"))
      counters_ += static_cast<int64_t>(counters->get_array().size());
    if (process.shared) {
      place_.within = path + "shared.";
      place_.enter("stringArray");
      process.strings.emplace((*process.shared)["stringArray"], place_);
      if (member(*process.shared, "stackTable")) {
        process.stacks.emplace(*process.shared, process.shared, *process.strings, process.libraries,
                               stream_, place_);
      }
    }
    place_.within = path;
    place_.enter("threads");
    size_t index = 0;
    for (const JsonValue thread : root["threads"]) {
      place_.within = fmt::format("{}threads[{}].", path, index++);
      add_thread(thread, process);
    }
    const std::optional<JsonValue> children = member(root, "processes");
    if (!children) return;
    index = 0;
    for (const JsonValue child : *children) {
      if (depth == max_depth)
        throw Error::in_file(place_.file, "processes are nested deeper than the limit of 16");
      add_process(child, fmt::format("{}processes[{}].", path, index++), depth + 1);
    }
  }

  // samply writes "123.1" for the second task that had the id 123.
  int32_t task_id(std::optional<JsonValue> value, std::string_view otherwise) {
    std::string text(otherwise);
    if (value) text = value->is_string() ? std::string(*value) : simdjson::minify(*value);
    const auto id = parse_integer<int32_t>(std::string_view(text).substr(0, text.find('.')));
    if (id && *id >= 0) return *id;
    return made_up_ids_.try_emplace(text, static_cast<int32_t>(made_up_ids_.size() + 1))
        .first->second;
  }

  SampleSource source_of(JsonValue thread) {
    SampleSource source{.pid = task_id(member(thread, "pid"), ""),
                        .tid = task_id(member(thread, "tid"), place_.within),
                        .thread_name = stream_.intern(text_member(thread, "name"))};
    if (const std::string_view process = text_member(thread, "processName"); !process.empty()) {
      source.labels.push_back({stream_.intern("process"), stream_.intern(process)});
    }
    return source;
  }

  void add_thread(JsonValue thread, Process& process) {
    std::optional<Libraries> libraries;
    std::optional<Strings> strings;
    std::optional<Stacks> stacks;
    if (!process.stacks) {
      place_.enter("stringArray");
      if (const auto own = member(thread, "libs"))
        libraries.emplace(own, stream_.builder(), binaries_);
      if (!process.strings) {
        const std::optional<JsonValue> array = member(thread, "stringArray");
        strings.emplace(array ? *array : thread["stringTable"].value(), place_);
      }
      stacks.emplace(thread, process.shared, strings ? *strings : *process.strings,
                     libraries ? *libraries : process.libraries, stream_, place_);
    }
    const SampleSource source = source_of(thread);
    place_.enter("samples");
    add_samples(thread["samples"], {}, source, process.meta, stacks ? *stacks : *process.stacks);
    for (const auto& [key, event] :
         {std::pair{"jsAllocations", "alloc"}, {"nativeAllocations", "malloc"}}) {
      place_.enter(key);
      if (const auto table = member(thread, key)) {
        add_samples(*table, event, source, process.meta, stacks ? *stacks : *process.stacks);
      }
    }
    if (const auto markers = member(thread, "markers")) {
      const std::optional<JsonValue> rows = member(*markers, "data");
      if (rows && rows->is_array()) markers_ += static_cast<int64_t>(rows->get_array().size());
    }
  }

  // Nanoseconds in a unit of threadCPUDelta; 0 where it counts cycles, or is not there.
  static double cpu_time_unit(JsonValue meta) {
    const std::optional<JsonValue> units = member(meta, "sampleUnits");
    const std::string_view unit = units ? text_member(*units, "threadCPUDelta") : "";
    if (unit == "ns") return 1;
    return unit == "\u00b5s" || unit == "\u03bcs" || unit == "us" ? 1e3 : 0;
  }

  // `allocations` names the event, for a table of those.
  void add_samples(JsonValue table, std::string_view allocations, const SampleSource& source,
                   JsonValue meta, Stacks& stacks) {
    const NumberColumn stack_rows(table, "stack");
    const NumberColumn times(table, "time");
    const NumberColumn time_deltas(table, "timeDeltas");
    const NumberColumn weights(table, "weight");
    const NumberColumn cpu_times(table, "threadCPUDelta");
    if (std::max(times.size(), time_deltas.size()) != stack_rows.size()) {
      throw place_.error("each sample needs a stack and a time");
    }
    if (stack_rows.empty()) return;
    const std::string_view type = text_member(table, "weightType");
    const bool is_time = type == "tracing-ms";
    const bool is_size = type == "bytes" || !allocations.empty();
    if (!is_time && !is_size && !type.empty() && type != "samples") {
      throw place_.error(fmt::format("the weightType '{}' is not known", type));
    }
    const EventId event =
        is_size   ? stream_.event(allocations.empty() ? "space" : allocations, "bytes", 3)
        : is_time ? stream_.event("duration", "nanoseconds", 1)
                  : stream_.event("samples", "count", 0);
    const ContextId context = stream_.context(event, source);
    const double cpu_unit = cpu_times.empty() || is_time ? 0 : cpu_time_unit(meta);
    const ContextId cpu_context =
        cpu_unit > 0 ? stream_.context(stream_.event("cpu-time", "nanoseconds", 2), source)
                     : context;

    for (size_t row = 0; row < stack_rows.size(); ++row)
      stacks.announce_sampled(stack_rows.index(row));
    // A child process counts from its own start.
    const double start = number_member(meta, "startTime") - start_ms_;
    double time = 0;
    for (size_t row = 0; row < stack_rows.size(); ++row) {
      place_.index = row;
      time = times.empty() ? time + time_deltas[row] : times[row];
      const double weight = std::isnan(weights[row]) ? 1 : weights[row];
      if (!allocations.empty() && weight < 0) continue;  // a free
      TimedRows::Sample sample{.stack = stacks.at(stack_rows.index(row)),
                               .context = context,
                               .weight = place_.rounded(is_time ? weight * millisecond : weight),
                               .time = static_cast<uint64_t>(std::max<int64_t>(
                                   place_.rounded((start + time) * millisecond), 0))};
      if (!is_time && !is_size) sample.count = sample.weight;
      stream_.add(sample);
      if (cpu_times[row] * cpu_unit > 0) {
        stream_.add(
            {sample.stack, cpu_context, place_.rounded(cpu_times[row] * cpu_unit), sample.time});
      }
    }
  }

  JsonPlace place_;
  SampleStream stream_;
  BinaryStore binaries_;
  double start_ms_ = 0;  // since 1970
  HashMap<std::string, int32_t> made_up_ids_;
  int64_t markers_ = 0;
  int64_t counters_ = 0;
};

// Empty for a version that is known.
std::string newer_version_of(JsonValue root) {
  const std::optional<JsonValue> meta = member(root, "meta");
  if (!meta) return "";
  const double processed = number_member(*meta, "preprocessedProfileVersion");
  const double version = processed > 0 ? processed : number_member(*meta, "version");
  const int64_t newest = processed > 0 ? newest_processed_version : newest_gecko_version;
  if (version <= static_cast<double>(newest)) return "";
  return fmt::format("version {:.0f} of Firefox's {} format is not laid out like those up to {}",
                     version, processed > 0 ? "processed" : "gecko", newest);
}

Match detect_firefox(Input& input) {
  const bool is_firefox = input.peek(slabs_magic.size()) == slabs_magic ||
                          outline_json(input).kind == JsonKind::firefox;
  return is_firefox ? Match::certain : Match::no;
}

AnyProfile read_firefox(Input& input, const ReadContext& context) {
  std::string text = read_padded_json(input);
  if (text.starts_with(slabs_magic)) text = json_of_slabs(text, input.name());
  const JsonDocument document(input.name(), std::move(text));
  // The old developer tools wrap it.
  const JsonValue root = member(document.root(), "profile").value_or(document.root());
  try {
    return FirefoxReader(input.name(), context).read(root);
  } catch (const Error& problem) {
    const std::string newer = newer_version_of(root);
    if (newer.empty()) throw;
    throw Error::in_file(input.name(), fmt::format("{}: {}", newer, problem.cause()));
  }
}

}  // namespace
}  // namespace firefox

extern const Format firefox_format{"firefox", firefox::detect_firefox, firefox::read_firefox};

}  // namespace proflens
