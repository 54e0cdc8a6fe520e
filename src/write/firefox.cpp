// The viewer upgrades older versions and refuses newer ones, so this is version 49, in which each
// thread has its own tables. A table is an object of equally long columns.
#include "write/firefox.h"

#include <algorithm>
#include <array>

#include "base/hash.h"
#include "base/text.h"
#include "exec/parallel.h"
#include "model/waits.h"
#include "query/frames.h"
#include "query/summarize.h"
#include "render/json.h"
#include "write/thread_timelines.h"

namespace proflens {
namespace {

// The first are the FrameKinds, in their order. One must be grey.
constexpr std::array<std::string_view, 8> category_colours{
    "yellow", "green", "orange", "blue", "purple", "lightblue", "grey", "transparent"};
constexpr size_t wait_category = category_colours.size() - 1;

double milliseconds(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

class ColumnTable {
 public:
  explicit ColumnTable(std::initializer_list<const char*> keys)
      : keys_(keys), columns_(keys.size()) {}

  size_t add(std::initializer_list<Json> row) {
    size_t at = 0;
    for (const Json& cell : row) columns_[at++].push_back(cell);
    return length_++;
  }
  Json take() {
    Json table{{"length", length_}};
    for (size_t at = 0; at < keys_.size(); ++at) table[keys_[at]] = std::move(columns_[at]);
    return table;
  }

 private:
  std::vector<const char*> keys_;
  std::vector<Json::array_t> columns_;
  size_t length_ = 0;
};

// What a sample weighs there: milliseconds, bytes, or a count.
struct FirefoxWeights {
  explicit FirefoxWeights(const Profile& profile) {
    const auto unit = find_scaled_unit(shown_sample_type(profile).unit);
    if (!unit) return;
    type = unit->dimension == Dimension::time ? "tracing-ms" : "bytes";
    factor = unit->dimension == Dimension::time ? unit->factor / 1e6 : unit->factor;
  }

  std::string_view type = "samples";
  double factor = 1;
};

class FirefoxThread {
 public:
  FirefoxThread(const FrameView& frames, const Waits& waits)
      : profile_(frames.profile()), frames_(frames), waits_(waits) {}

  Json write(const ThreadTimeline& timeline, const FirefoxWeights& weights) {
    ColumnTable samples{"stack", "time", "weight", "threadCPUDelta"};
    uint64_t ran = 0;  // since the sample before
    ColumnTable markers{"data", "name", "startTime", "endTime", "phase", "category"};
    for (const auto& [start, end, sample] : timeline.spans) {
      const WaitFacts& wait = waits_.of(sample->row);
      samples.add({stack_of(sample->row), milliseconds(start),
                   static_cast<double>(sample->weight) * weights.factor, ran / 1000});
      ran = wait.reason == WaitReason::none ? end - start : 0;
      if (wait.reason == WaitReason::none) continue;
      constexpr int has_start_and_end = 1;
      const Json data{{"type", "Wait"},
                      {"wokenBy", profile_.strings[wait.waker]},
                      {"wokenIn", profile_.strings[wait.waker_function]}};
      markers.add({data, string(name_of(wait.reason)), milliseconds(start), milliseconds(end),
                   has_start_and_end, wait_category});
    }
    Json thread{{"name", timeline.name},
                {"processName", timeline.process_name},
                {"pid", std::to_string(timeline.pid)},
                {"tid", timeline.tid},
                {"isMainThread", timeline.pid == timeline.tid},
                {"processType", "default"},
                {"processStartupTime", 0},
                {"processShutdownTime", nullptr},
                {"registerTime", milliseconds(timeline.spans.front().start)},
                {"unregisterTime", milliseconds(timeline.spans.back().end)},
                {"pausedRanges", Json::array()}};
    thread["samples"] = samples.take();
    thread["samples"]["weightType"] = weights.type;
    thread["markers"] = markers.take();
    thread["stackTable"] = stacks_.take();
    thread["frameTable"] = frame_table_.take();
    thread["funcTable"] = functions_.take();
    thread["resourceTable"] = resources_.take();
    thread["nativeSymbols"] = ColumnTable{"libIndex", "address", "name", "functionSize"}.take();
    Json::array_t strings;
    for (size_t at = 0; at < strings_.size(); ++at)
      strings.emplace_back(strings_[id_at<StringId>(at)]);
    thread["stringArray"] = std::move(strings);
    return thread;
  }

 private:
  struct FrameRow {
    size_t index = 0;
    size_t category = 0;
  };

  size_t string(std::string_view text) { return index_of(strings_.intern(text)); }

  Json resource_of(ModuleId module) {
    constexpr int library = 1;
    if (module == unknown_module) return -1;
    const auto [entry, is_new] = resource_rows_.try_emplace(module);
    if (is_new)
      entry->second = resources_.add(
          {index_of(module) - 1, string(profile_.modules[module].name), nullptr, library});
    return entry->second;
  }

  size_t function_row(std::string_view name, const Function& function) {
    const auto [entry, is_new] = function_rows_.try_emplace(
        {string(name), index_of(function.module), index_of(function.file)});
    if (!is_new) return entry->second;
    const bool is_script =
        function.kind == FrameKind::jit || function.kind == FrameKind::interpreted;
    const Json file =
        function.file == StringId{} ? Json() : Json(string(profile_.strings[function.file]));
    return entry->second =
               functions_.add({string(name), is_script, false, resource_of(function.module), file,
                               function.line == 0 ? Json() : Json(function.line), nullptr});
  }

  FrameRow frame_row(size_t function, size_t category, size_t inline_depth, uint32_t line) {
    const auto [entry, is_new] = frame_rows_.try_emplace({function, category, inline_depth, line});
    if (is_new)
      entry->second = frame_table_.add({function, -1, inline_depth, category, 0, nullptr, nullptr,
                                        line == 0 ? Json() : Json(line), nullptr});
    return {entry->second, category};
  }

  Json below(const Json& caller, FrameRow frame) {
    const auto [entry, is_new] =
        stack_rows_.try_emplace({caller.is_null() ? SIZE_MAX : caller.get<size_t>(), frame.index});
    if (is_new) entry->second = stacks_.add({frame.index, caller, frame.category, 0});
    return entry->second;
  }

  const Json& stack_of(RowId row) {
    const auto [entry, is_new] = of_row_.try_emplace(row);
    if (!is_new) return entry->second;
    std::vector<FrameId> chain;
    frames_.for_each(profile_.stack_of(row), [&](FrameId frame) { chain.push_back(frame); });
    Json stack;
    size_t inline_depth = 0;
    std::ranges::reverse(chain);
    for (const FrameId id : chain) {
      inline_depth = frames_.is_inlined(id) ? inline_depth + 1 : 0;
      const Frame& frame = frames_[id];
      const size_t function =
          function_row(profile_.name_of(frame.function), profile_.functions[frame.function]);
      stack =
          below(stack, frame_row(function, index_of(frames_.kind(id)), inline_depth, frame.line));
    }
    if (waits_.is_wait(row)) {
      const std::string name = fmt::format("[wait: {}]", name_of(waits_.of(row).reason));
      stack = below(stack, frame_row(function_row(name, {}), wait_category, 0, 0));
    }
    return entry->second = stack;
  }

  const Profile& profile_;
  const FrameView& frames_;
  const Waits& waits_;
  StringPool strings_;
  ColumnTable stacks_{"frame", "prefix", "category", "subcategory"};
  ColumnTable frame_table_{"func",          "address",     "inlineDepth",
                           "category",      "subcategory", "nativeSymbol",
                           "innerWindowID", "line",        "column"};
  ColumnTable functions_{"name",     "isJS",       "relevantForJS", "resource",
                         "fileName", "lineNumber", "columnNumber"};
  ColumnTable resources_{"lib", "name", "host", "type"};
  HashMap<RowId, Json> of_row_;
  HashMap<std::array<uint64_t, 2>, size_t> stack_rows_;
  HashMap<std::array<uint64_t, 4>, size_t> frame_rows_;
  HashMap<std::array<uint64_t, 3>, size_t> function_rows_;
  HashMap<ModuleId, size_t> resource_rows_;
};

Json firefox_meta(const Profile& profile) {
  Json categories = Json::array();
  for (size_t at = 0; at < category_colours.size(); ++at) {
    const std::string_view name = at == wait_category ? "wait" : name_of(id_at<FrameKind>(at));
    categories.push_back(
        {{"name", name}, {"color", category_colours[at]}, {"subcategories", {"Other"}}});
  }
  const auto field = [](const char* key, const char* label) {
    return Json{{"key", key}, {"label", label}, {"format", "string"}};
  };
  const Json wait_marker{
      {"name", "Wait"},
      {"display", Json::array({"marker-chart", "marker-table", "timeline-overview"})},
      {"data", Json::array({field("wokenBy", "Woken by"), field("wokenIn", "Woken in")})}};
  // With `symbolicated`, the viewer sends no addresses to a server.
  return {{"version", 24},
          {"preprocessedProfileVersion", 49},
          {"interval", milliseconds(sampling_interval(profile))},
          {"startTime", static_cast<double>(profile.metadata.wall_clock_ns) / 1e6},
          {"sampleUnits", {{"time", "ms"}, {"eventDelay", "ms"}, {"threadCPUDelta", "µs"}}},
          {"processType", 0},
          {"product", base_name(profile.metadata.file)},
          {"symbolicated", true},
          {"markerSchema", Json::array({wait_marker})},
          {"categories", categories}};
}

Json firefox_libraries(const Profile& profile) {
  return json_array(std::span(profile.modules).subspan(1), [](const Module& module) {
    return Json{{"arch", nullptr},
                {"name", module.name},
                {"path", module.path},
                {"debugName", module.name},
                {"debugPath", module.path},
                {"breakpadId", ""},
                {"codeId", module.build_id.empty() ? Json() : Json(module.build_id)}};
  });
}

}  // namespace

void write_firefox(Output& out, const Profile& profile, unsigned jobs) {
  const FrameView frames(profile);
  const Waits waits(profile);
  const FirefoxWeights weights(profile);
  const std::vector<ThreadTimeline> timelines = thread_timelines(profile);
  out.print(R"({{"meta":{},"libs":{},"threads":[)", json_text(firefox_meta(profile)),
            json_text(firefox_libraries(profile)));
  const char* separator = "\n";
  in_order(
      jobs, timelines.size(),
      [&](size_t at) {
        return json_text(FirefoxThread(frames, waits).write(timelines[at], weights));
      },
      [&](const std::string& thread) {
        out.write(std::exchange(separator, ",\n"));
        out.write(thread);
      });
  out.write("\n]}\n");
}

}  // namespace proflens
