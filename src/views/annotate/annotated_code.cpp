#include "views/annotate/annotated_code.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace proflens {
namespace {

AnnotatedCodeLine source_code_line(const AnnotatedLine& line, bool with_file, Weight weight) {
  const std::string file = with_file || !line.text ? std::string(base_name(line.file)) + ':' : "";
  return {true, file + std::to_string(line.number), line.text.value_or(""), weight};
}

void add_code_lines(const Annotation& annotation, AnnotatedCode& code) {
  const auto is_elsewhere = [&](const AnnotatedLine& line) {
    return line.file != annotation.lines.front().file;
  };
  for (const AnnotatedLine& line : annotation.lines) {
    code.source.push_back(source_code_line(line, is_elsewhere(line), line.self.weight));
  }
  SourceLineId shown = no_id<SourceLineId>;
  for (const AnnotatedInstruction& each : annotation.instructions) {
    if (each.line != no_id<SourceLineId> && std::exchange(shown, each.line) != each.line) {
      const AnnotatedLine& line = annotation.lines[each.line];
      code.instructions.push_back(source_code_line(line, is_elsewhere(line), 0));
    }
    const std::string target = each.target_name.empty() ? "" : " <" + each.target_name + ">";
    code.instructions.push_back(
        {false, fmt::format("{:x}", each.address), each.text + target, each.counts.weight});
  }
}

}  // namespace

CodeAnnotator::CodeAnnotator(Profile& profile, const PathProfile& paths, BinaryStore& binaries,
                             AnnotationOptions options)
    : profile_(profile), paths_(paths), binaries_(binaries), options_(std::move(options)) {}

void CodeAnnotator::choose(size_t series) {
  if (std::exchange(series_, series) == series) return;
  profile_.sample_type = paths_.series[series].column;
  functions_ = samples_by_function(profile_, paths_.series[series].event);
}

const FunctionSamples* CodeAnnotator::host_of(FunctionKeyId function_key) const {
  const auto has_key = [&](FunctionId id) { return paths_.key_of_function[id] == function_key; };
  const auto own = std::ranges::find_if(functions_, has_key, &FunctionSamples::function);
  if (own != functions_.end()) return &*own;
  const FunctionSamples* host = nullptr;
  Weight most = 0;
  for (const FunctionSamples& function : functions_) {
    Weight weight = 0;
    for (const auto& [location, counts] : function.locations) {
      const auto frames = profile_.frames_of(location);
      if (std::ranges::any_of(frames, has_key, &Frame::function)) weight += counts.weight;
    }
    if (weight > most) host = &function;
    most = std::max(most, weight);
  }
  return host;
}

AnnotatedCode CodeAnnotator::annotate_function(FunctionKeyId function_key) const {
  AnnotatedCode code{series_, function_key};
  const FunctionSamples* host = host_of(function_key);
  if (host == nullptr || !profile_.functions[host->function].resolved) {
    code.problem = host == nullptr ? "It has no samples of its own." : "It has no symbol.";
    return code;
  }
  const Annotation annotation = annotate(profile_, *host, binaries_, options_);
  add_code_lines(annotation, code);
  if (code.source.empty() && code.instructions.empty()) {
    code.problem = "The profile has no addresses or lines to annotate.";
  } else if (!annotation.why_no_code.empty()) {
    code.problem = annotation.why_no_code;
  } else if (paths_.key_of_function[host->function] != function_key) {
    code.problem = "Inlined into " + annotation.name;
  }
  return code;
}

void CodeAnnotator::prepare() {
  choose(0);
  if (!functions_.empty()) annotate_function(paths_.key_of_function[functions_.front().function]);
}

AnnotatedCode CodeAnnotator::code_of(size_t series, FunctionKeyId function_key) {
  choose(series);
  return annotate_function(function_key);
}

}  // namespace proflens
