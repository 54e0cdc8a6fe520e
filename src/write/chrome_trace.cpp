#include "write/chrome_trace.h"

#include <fmt/compile.h>

#include <algorithm>

#include "base/hash.h"
#include "model/waits.h"
#include "query/frames.h"
#include "render/table.h"
#include "write/thread_timelines.h"

namespace proflens {
namespace {

// Slices are known by the members of JSON that say what they are.
class SliceNames {
 public:
  explicit SliceNames(const Profile& profile)
      : profile_(profile), frames_(profile), waits_(profile) {}

  // Outermost first.
  void chain_of(RowId row, std::vector<StringId>& chain) {
    chain.clear();
    if (const WaitFacts& wait = waits_.of(row); wait.reason != WaitReason::none)
      chain.push_back(of_wait(wait));
    frames_.for_each(profile_.stack_of(row),
                     [&](FrameId frame) { chain.push_back(of_frame(frame)); });
    std::ranges::reverse(chain);
  }
  std::string_view operator[](StringId id) const { return texts_[id]; }

 private:
  StringId of_frame(FrameId frame) {
    const FunctionId function = frames_[frame].function;
    const FrameKind kind = frames_.kind(frame);
    const auto [entry, is_new] = known_.try_emplace((index_of(function) << 8) | index_of(kind));
    if (is_new)
      entry->second = texts_.intern(fmt::format(
          R"("name":{},"cat":"{}")", json_string(profile_.name_of(function)), name_of(kind)));
    return entry->second;
  }

  StringId of_wait(const WaitFacts& wait) {
    std::string text = fmt::format(R"("name":"{}","cat":"wait")", name_of(wait.reason));
    if (wait.waker != StringId{}) {
      text += fmt::format(R"(,"args":{{"woken_by":{},"woken_in":{}}})",
                          json_string(profile_.strings[wait.waker]),
                          json_string(profile_.strings[wait.waker_function]));
    }
    return texts_.intern(text);
  }

  const Profile& profile_;
  FrameView frames_;
  Waits waits_;
  StringPool texts_;
  HashMap<uint64_t, StringId> known_;
};

struct TraceSlice {
  StringId name;
  uint64_t start;
  uint64_t end;
};

// By their starts, callers first: viewers need that order for slices that begin together.
std::vector<TraceSlice> slices_of(const ThreadTimeline& timeline, SliceNames& names) {
  std::vector<TraceSlice> slices;
  std::vector<size_t> open;
  std::vector<StringId> chain;
  for (const TimedSpan& span : timeline.spans) {
    if (span.end == span.start) continue;
    names.chain_of(span.sample->row, chain);
    size_t kept = 0;
    const auto goes_on = [&](const TraceSlice& slice) {
      return slice.name == chain[kept] && slice.end == span.start;
    };
    for (; kept < std::min(open.size(), chain.size()) && goes_on(slices[open[kept]]); ++kept)
      slices[open[kept]].end = span.end;
    for (open.resize(kept); kept < chain.size(); ++kept) {
      open.push_back(slices.size());
      slices.push_back({chain[kept], span.start, span.end});
    }
  }
  return slices;
}

}  // namespace

void write_chrome_trace(Output& out, const Profile& profile, unsigned /*jobs*/) {
  SliceNames names(profile);
  out.write(R"({"displayTimeUnit":"ms","traceEvents":[)");
  const char* separator = "\n";
  std::string text;
  for (const ThreadTimeline& timeline : thread_timelines(profile)) {
    const std::string thread = fmt::format(R"("pid":{},"tid":{})", timeline.pid, timeline.tid);
    for (const auto& [key, name] :
         {std::pair{"process_name", timeline.process_name}, {"thread_name", timeline.name}}) {
      out.print(R"({}{{"ph":"M","name":"{}",{},"args":{{"name":{}}}}})",
                std::exchange(separator, ",\n"), key, thread, json_string(name));
    }
    for (const auto& [name, start, end] : slices_of(timeline, names)) {
      text.clear();
      // In microseconds.
      fmt::format_to(std::back_inserter(text),
                     FMT_COMPILE(",\n{{\"ph\":\"X\",{},{},\"ts\":{}.{:03},\"dur\":{}.{:03}}}"),
                     names[name], thread, start / 1000, start % 1000, (end - start) / 1000,
                     (end - start) % 1000);
      out.write(text);
    }
  }
  out.write("\n]}\n");
}

}  // namespace proflens
