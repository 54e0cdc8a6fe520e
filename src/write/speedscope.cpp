#include "write/speedscope.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "query/named_stacks.h"
#include "render/json.h"
#include "render/table.h"
#include "render/weight_text.h"

namespace proflens {
namespace {

std::string speedscope_frame(std::string_view name, std::string_view file) {
  Json frame{{"name", name}};
  if (!file.empty()) frame["file"] = file;
  return json_text(frame);
}

std::string_view speedscope_unit(std::string_view unit) {
  constexpr std::array<std::string_view, 5> known{"nanoseconds", "microseconds", "milliseconds",
                                                  "seconds", "bytes"};
  return std::ranges::count(known, unit) > 0 ? unit : "none";
}

}  // namespace

// The file is three long arrays, which are written as they are made.
void write_speedscope(Output& out, const Profile& profile, unsigned jobs) {
  const NamedStacks stacks = name_stacks(profile, speedscope_frame, jobs);
  const SampleType& sample_type = profile.sample_types[profile.sample_type];
  Weight total = 0;
  std::vector<std::string> indexes(stacks.names.size());  // as text; empty for unused names
  for (const NamedStacks::Path& path : stacks.paths) {
    if (path.weight < 0)
      throw Error::in_file(profile.metadata.file, "speedscope cannot show negative weights");
    add_weight(total, path.weight);
    for (size_t depth = path.shared; depth < path.frames.size(); ++depth) {
      indexes[stacks.name_at(path, depth)].resize(1);
    }
  }

  const std::string title = json_string(base_name(profile.metadata.file));
  out.write(R"({"$schema":"https://www.speedscope.app/file-format-schema.json",)");
  out.print(R"("exporter":"proflens","name":{},"shared":{{"frames":[)", title);
  for (size_t name = 0, used = 0; name < indexes.size(); ++name) {
    if (indexes[name].empty()) continue;
    out.print("{}\n{}", used == 0 ? "" : ",", stacks.names[name]);
    indexes[name] = std::to_string(used++) + ',';
  }
  out.print(R"(]}},"profiles":[{{"type":"sampled","name":{},"unit":"{}",)",
            json_string(sample_type.name), speedscope_unit(sample_type.unit));
  out.print(R"("startValue":0,"endValue":{},"samples":[)",
            exact_decimal(total, sample_type.decimals));
  std::string sample;
  std::string weights;
  for (const NamedStacks::Path& path : stacks.paths) {
    sample = weights.empty() ? "\n[" : ",\n[";
    for (size_t depth = 0; depth < path.frames.size(); ++depth) {
      sample += indexes[stacks.name_at(path, depth)];
    }
    sample.back() = ']';
    out.write(sample);
    weights += (weights.empty() ? "" : ",") + exact_decimal(path.weight, sample_type.decimals);
  }
  out.print("],\n\"weights\":[{}]}}]}}\n", weights);
}

}  // namespace proflens
