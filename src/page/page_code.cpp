#include "page/page_code.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "exec/parallel.h"
#include "render/json.h"
#include "views/annotate/annotation_output.h"

namespace proflens {
namespace {

constexpr size_t inlined_functions_for_each_host = 10;  // on average

// The part of a function's samples that each function inlined into it has.
std::vector<FunctionSamples> inlined_parts(const Profile& profile, const FunctionSamples& host) {
  std::map<FunctionId, FunctionSamples> parts;
  for (const SampledLocation& sampled : host.locations) {
    for (const Frame& frame : profile.frames_of(sampled.location)) {
      if (frame.function == host.function) continue;
      FunctionSamples& part = parts[frame.function];
      if (!part.locations.empty() && part.locations.back().location == sampled.location) continue;
      part.function = host.function;
      part.inlined = frame.function;
      part.counts.add(sampled.counts);
      part.locations.push_back(sampled);
    }
  }
  std::vector<FunctionSamples> listed;
  listed.reserve(parts.size());
  for (auto& [function, part] : parts) listed.push_back(std::move(part));
  return listed;
}

struct ChosenCode {
  std::vector<FunctionSamples> functions;
  std::map<FunctionId, std::vector<FunctionKeyId>> inlined_in;
};

ChosenCode choose_code(const Profile& profile, const PathProfile& paths, EventId event,
                       size_t count) {
  ChosenCode chosen{samples_by_function(profile, event)};
  std::erase_if(chosen.functions, [&](const FunctionSamples& host) {
    return host.counts.weight <= 0 || profile.functions[host.function].is_placeholder();
  });
  chosen.functions.resize(std::min(count, chosen.functions.size()));
  std::vector<FunctionSamples> parts;
  for (const FunctionSamples& host : chosen.functions) {
    std::vector<FunctionKeyId>& inlined = chosen.inlined_in[host.function];
    for (FunctionSamples& part : inlined_parts(profile, host)) {
      inlined.push_back(paths.key_of_function[part.inlined]);
      parts.push_back(std::move(part));
    }
    std::ranges::sort(inlined);
  }
  std::ranges::stable_sort(parts, {}, [&](const FunctionSamples& part) {
    return std::pair(-part.counts.weight, paths.key_of_function[part.inlined]);
  });
  parts.resize(std::min(parts.size(), inlined_functions_for_each_host * chosen.functions.size()));
  std::ranges::move(parts, std::back_inserter(chosen.functions));
  return chosen;
}

Json source_files_json(const Annotation& annotation) {
  Json files = Json::array();
  const std::string* current = nullptr;
  for (const AnnotatedLine& line : annotation.lines) {
    if (current == nullptr || *current != line.file) {
      current = &line.file;
      files.push_back({{"path", line.file},
                       {"changed", std::ranges::count(annotation.changed_files, line.file) > 0},
                       {"lines", Json::array()}});
    }
    files.back()["lines"].push_back({{"number", line.number},
                                     {"text", line.text ? Json(*line.text) : Json()},
                                     {"inlined", line.inlined},
                                     {"self", line.self.weight},
                                     {"inclusive", line.inclusive.weight}});
  }
  return files;
}

Json instruction_json(const AnnotatedInstruction& instruction) {
  const auto line_json = [](SourceLineId id) {
    return id == no_id<SourceLineId> ? Json() : Json(id);
  };
  return {{"address", fmt::format("{:x}", instruction.address)},
          {"text", instruction_text(instruction)},
          {"weight", instruction.counts.weight},
          {"line", line_json(instruction.line)},
          {"outerLine", line_json(instruction.outer_line)}};
}

}  // namespace

std::vector<PageCode> hottest_code(Profile& profile, const PathProfile& paths,
                                   BinaryStore& binaries, const AnnotationOptions& options,
                                   size_t count, unsigned jobs) {
  std::vector<PageCode> codes;
  for (size_t series = 0; series < paths.series.size(); ++series) {
    profile.sample_type = paths.series[series].column;
    const ChosenCode chosen = choose_code(profile, paths, paths.series[series].event, count);
    const size_t first = codes.size();
    codes.resize(first + chosen.functions.size());
    parallel_for(jobs, chosen.functions.size(), [&](size_t at) {
      const FunctionSamples& samples = chosen.functions[at];
      const bool is_inlined = samples.inlined != no_id<FunctionId>;
      codes[first + at] = {
          .series = series,
          .function_key = paths.key_of_function[is_inlined ? samples.inlined : samples.function],
          .host = paths.key_of_function[samples.function],
          .inlined_in_host = chosen.inlined_in.at(samples.function),
          .annotation = annotate(profile, samples, binaries, options)};
    });
  }
  std::erase_if(codes, [](const PageCode& code) {
    return code.annotation.lines.empty() && code.annotation.instructions.empty();
  });
  return codes;
}

Json page_code_json(const PageCode& code, const std::function<size_t(FunctionKeyId)>& routine_of) {
  return {{"series", code.series},
          {"routine", routine_of(code.function_key)},
          {"host", routine_of(code.host)},
          {"inlinedInHost", json_array(code.inlined_in_host, routine_of)},
          {"weight", code.annotation.counts.weight},
          {"whyNoInstructions", code.annotation.why_no_code},
          {"files", source_files_json(code.annotation)},
          {"instructions", json_array(code.annotation.instructions, instruction_json)}};
}

}  // namespace proflens
