#include "query/thread_split.h"

#include <algorithm>

#include "base/option.h"
#include "query/label_split.h"

namespace proflens {
namespace {

void require_threads(const Profile& profile) {
  const auto has_thread = [](const Context& context) {
    return context.comm != StringId{} || context.tid >= 0;
  };
  if (!profile.rows.empty() && std::ranges::none_of(profile.contexts, has_thread)) {
    throw Error::in_file(profile.metadata.file,
                         fmt::format("{}: its samples do not name their threads", Option::split));
  }
}

std::string root_frame_name(const Profile& profile, const Context& context, ThreadSplit split) {
  const auto number = [](int32_t id) { return id < 0 ? "?" : std::to_string(id); };
  std::string name(profile.strings[context.comm]);
  std::ranges::replace(name, ' ', '_');
  if (split >= ThreadSplit::pid) name += '-' + number(context.pid);
  if (split >= ThreadSplit::tid) name += '/' + number(context.tid);
  return name;
}

}  // namespace

std::optional<ThreadSplit> thread_split_named(std::string_view word) {
  if (word == "comm") return ThreadSplit::comm;
  if (word == "pid") return ThreadSplit::pid;
  if (word == "tid") return ThreadSplit::tid;
  return std::nullopt;
}

void split_by_labels(Profile& profile, ThreadSplit split) {
  require_threads(profile);
  for (Context& context : profile.contexts) {
    std::vector<Label> labels = profile.label_sets[context.labels];
    if (context.comm != StringId{})
      labels.push_back({profile.strings.intern("comm"), context.comm});
    if (split >= ThreadSplit::pid && context.pid >= 0) {
      labels.push_back({.key = profile.strings.intern("pid"), .number = context.pid});
    }
    if (split >= ThreadSplit::tid && context.tid >= 0) {
      labels.push_back({.key = profile.strings.intern("tid"), .number = context.tid});
    }
    context.labels = profile.label_sets.add(std::move(labels));
  }
}

void split_by_root_frames(Profile& profile, ThreadSplit split) {
  require_threads(profile);
  add_root_frames(profile,
                  [&](const Context& context) { return root_frame_name(profile, context, split); });
}

}  // namespace proflens
