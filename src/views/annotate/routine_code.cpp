#include "views/annotate/routine_code.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "exec/parallel.h"
#include "query/call_tree/path_weights.h"

namespace proflens {
namespace {

RoutineCodeLine source_code_line(const AnnotatedLine& line, bool with_file, Weight weight) {
  const std::string file = with_file || !line.text ? std::string(base_name(line.file)) + ':' : "";
  return {true, file + std::to_string(line.number), line.text.value_or(""), weight};
}

void add_code_lines(const Annotation& annotation, RoutineCode& code) {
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

RoutineAnnotator::RoutineAnnotator(Profile& profile, const PathProfile& paths,
                                   BinaryStore& binaries, AnnotationOptions options)
    : profile_(profile), paths_(paths), binaries_(binaries), options_(std::move(options)) {}

void RoutineAnnotator::choose(size_t series) {
  if (std::exchange(series_, series) == series) return;
  profile_.sample_type = paths_.series[series].column;
  functions_ = samples_by_function(profile_, paths_.series[series].event);
}

const FunctionSamples* RoutineAnnotator::host_of(RoutineId routine) const {
  const auto is_routine = [&](FunctionId id) { return paths_.routine_of[id] == routine; };
  const auto own = std::ranges::find_if(functions_, is_routine, &FunctionSamples::function);
  if (own != functions_.end()) return &*own;
  const FunctionSamples* host = nullptr;
  Weight most = 0;
  for (const FunctionSamples& function : functions_) {
    Weight weight = 0;
    for (const auto& [location, counts] : function.locations) {
      const auto frames = profile_.frames_of(location);
      if (std::ranges::any_of(frames, is_routine, &Frame::function)) weight += counts.weight;
    }
    if (weight > most) host = &function;
    most = std::max(most, weight);
  }
  return host;
}

RoutineCode RoutineAnnotator::annotate_routine(RoutineId routine) const {
  RoutineCode code{series_, routine};
  const FunctionSamples* host = host_of(routine);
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
  } else if (paths_.routine_of[host->function] != routine) {
    code.problem = "Inlined into " + annotation.name;
  }
  return code;
}

void RoutineAnnotator::prepare() {
  choose(0);
  if (!functions_.empty()) annotate_routine(paths_.routine_of[functions_.front().function]);
}

RoutineCode RoutineAnnotator::code_of(size_t series, RoutineId routine) {
  choose(series);
  return annotate_routine(routine);
}

std::vector<RoutineCode> RoutineAnnotator::hottest(size_t series, size_t count, unsigned jobs) {
  choose(series);
  const auto weights = PathWeights(paths_, series).by_routine();
  std::vector<RoutineId> routines;
  for (const RoutineId id : weights.ids()) {
    if (weights[id].self > 0) routines.push_back(id);
  }
  std::ranges::stable_sort(routines, {}, [&](RoutineId id) { return -weights[id].self; });
  std::vector<RoutineCode> codes(std::min(count, routines.size()));
  parallel_for(jobs, codes.size(), [&](size_t at) { codes[at] = annotate_routine(routines[at]); });
  std::erase_if(codes, [](const RoutineCode& code) {
    return code.source.empty() && code.instructions.empty();
  });
  return codes;
}

}  // namespace proflens
