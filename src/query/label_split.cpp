#include "query/label_split.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/hash.h"
#include "base/option.h"
#include "base/text.h"
#include "model/profile_builder.h"

namespace proflens {

std::string label_text(const Profile& profile, const Label& label) {
  if (label.text != StringId{}) return std::string(profile.strings[label.text]);
  const std::string_view unit = profile.strings[label.unit];
  return fmt::format("{}{}{}", label.number, unit.empty() ? "" : " ", unit);
}

std::string label_value(const Profile& profile, const Context& context, std::string_view key) {
  for (const Label& label : profile.label_sets[context.labels]) {
    if (profile.strings[label.key] == key) return label_text(profile, label);
  }
  if (key == "comm") return std::string(profile.strings[context.comm]);
  if (key == "pid" && context.pid >= 0) return std::to_string(context.pid);
  if (key == "tid" && context.tid >= 0) return std::to_string(context.tid);
  return "";
}

std::vector<std::string> label_names(const Profile& profile) {
  std::vector<std::string> names;
  HashSet<StringId> known;
  for (const Row& row : profile.rows) {
    for (const Label& label : profile.label_sets[profile.contexts[row.context].labels]) {
      if (known.insert(label.key).second) names.emplace_back(profile.strings[label.key]);
    }
  }
  return names;
}

void add_root_frames(Profile& profile, const std::function<std::string(const Context&)>& name_of) {
  ProfileBuilder builder(profile);
  IdVector<ContextId, LocationId> roots;
  for (const Context& context : profile.contexts)
    roots.add(builder.named_location(name_of(context)));

  StackTable rooted;
  std::vector<LocationId> chain;
  for (Row& row : profile.rows) {
    const Stack stack = profile.stacks[row.stack];
    chain.assign(stack.begin(), stack.end());
    chain.push_back(roots[row.context]);
    row.stack = rooted.intern(chain);
  }
  profile.stacks = std::move(rooted);
}

void add_label_roots(Profile& profile, std::string_view name) {
  add_root_frames(profile, [&](const Context& context) {
    const std::string value = label_value(profile, context, name);
    return value.empty() ? fmt::format("[no {}]", name) : fmt::format("{}={}", name, value);
  });
}

void split_by_label(Profile& profile, std::string_view name) {
  const std::vector<std::string> names = label_names(profile);
  if (!profile.rows.empty() && std::ranges::count(names, name) == 0) {
    throw Error::in_file(
        profile.metadata.file,
        fmt::format("{}: its samples have no label or field '{}'; choose from comm, pid, tid{}{}",
                    Option::split, name, names.empty() ? "" : ", ", fmt::join(names, ", ")));
  }
  add_label_roots(profile, name);
}

}  // namespace proflens
