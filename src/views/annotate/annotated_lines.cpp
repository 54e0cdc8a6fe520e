#include "views/annotate/annotated_lines.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "elf/demangle.h"

namespace proflens {
namespace {

// Lines with no code are shown if they lie between lines with code that are at most this far apart.
constexpr uint32_t longest_context = 12;

}  // namespace

const SourceScope* InlinedFunction::copy_at(const SourcePoint& point) const {
  const SourceScope* copy = nullptr;
  for (const SourceScope* scope = point.scope; scope != nullptr && scope->caller != nullptr;
       scope = scope->caller) {
    if (scope->name == system_name || demangle(scope->name) == name) copy = scope;
  }
  return copy;
}

void AnnotatedLines::add(const SourcePoint& point, AnnotatedInstruction& instruction) {
  std::vector<Step> chain{{point.file, point.line, {}}};
  const SourceScope* scope = point.scope;
  const SourceScope* last = inlined_ ? inlined_->copy_at(point) : nullptr;
  for (; scope != last && scope->caller != nullptr; scope = scope->caller) {
    chain.back().function = scope->name;
    chain.push_back({scope->call_file, scope->call_line, {}});
  }
  if (scope != nullptr && first_line_ == 0) first_line_ = scope->first_line;
  add_chain(chain, instruction.counts, &instruction);
}

void AnnotatedLines::add(const Profile& profile, const SampledLocation& sampled,
                         AnnotatedInstruction* instruction) {
  std::vector<Step> chain;
  for (const Frame& frame : profile.frames_of(sampled.location)) {
    const Function& function = profile.functions[frame.function];
    chain.push_back({profile.strings[frame.file != StringId{} ? frame.file : function.file],
                     frame.line, profile.strings[function.name]});
    first_line_ = function.line;
    if (inlined_ && frame.function == inlined_->id) break;
  }
  add_chain(chain, sampled.counts, instruction);
}

void AnnotatedLines::add_chain(std::span<const Step> chain, const SampleTotals& counts,
                               AnnotatedInstruction* instruction) {
  if (!with_inlines_ && !chain.empty()) chain = chain.last(1);
  std::vector<SourceLineId> counted;
  for (const Step& step : chain) {
    if (step.number == 0) continue;
    const bool is_outermost = &step == &chain.back();
    const SourceLineId id = line_at(step.file, step.number);
    AnnotatedLine& line = annotation_.lines[id];
    if (line.function.empty() || (is_outermost && line.inlined)) {
      line.function = is_outermost ? annotation_.name : demangle(step.function);
      line.inlined = !is_outermost;
    }
    if (counted.empty()) line.self.add(counts);
    if (std::ranges::count(counted, id) == 0) line.inclusive.add(counts);
    counted.push_back(id);
    if (is_outermost && own_file_.empty()) own_file_ = step.file;
    if (instruction == nullptr) continue;
    instruction->line = counted[0];
    if (is_outermost) instruction->outer_line = id;
  }
}

SourceLineId AnnotatedLines::line_at(std::string_view file, uint32_t number) {
  const auto [entry, is_new] = ids_.try_emplace({file, number});
  if (is_new) entry->second = annotation_.lines.add({std::string(file), number});
  return entry->second;
}

void AnnotatedLines::finish(const Binary& binary, const SourcePaths& paths) {
  add_context();
  sort_lines();
  read_texts(binary, paths);
  auto& lines = annotation_.lines;
  for (const SourceLineId id : lines.ids()) {
    if (!lines[id].self.empty()) annotation_.hottest_lines.push_back(id);
  }
  std::ranges::stable_sort(annotation_.hottest_lines, std::greater{},
                           [&](SourceLineId id) { return lines[id].self.weight; });
}

void AnnotatedLines::add_context() {
  std::vector<uint32_t> numbers;
  for (const auto& [place, id] : ids_) {
    if (place.first == own_file_) numbers.push_back(place.second);
  }
  if (numbers.empty()) return;
  if (first_line_ != 0) numbers.push_back(first_line_);
  std::ranges::sort(numbers);
  for (size_t index = 1; index < numbers.size(); ++index) {
    if (numbers[index] - numbers[index - 1] > longest_context) continue;
    for (uint32_t number = numbers[index - 1]; number < numbers[index]; ++number) {
      line_at(own_file_, number);
    }
  }
}

void AnnotatedLines::sort_lines() {
  IdVector<SourceLineId, AnnotatedLine> sorted;
  IdVector<SourceLineId, SourceLineId> moved_to(annotation_.lines.size());
  for (const bool own : {true, false}) {
    for (const auto& [place, id] : ids_) {
      if ((place.first == own_file_) == own)
        moved_to[id] = sorted.add(std::move(annotation_.lines[id]));
    }
  }
  annotation_.lines = std::move(sorted);
  for (AnnotatedInstruction& instruction : annotation_.instructions) {
    for (SourceLineId* id : {&instruction.line, &instruction.outer_line}) {
      if (*id != no_id<SourceLineId>) *id = moved_to[*id];
    }
  }
}

void AnnotatedLines::read_texts(const Binary& binary, const SourcePaths& paths) {
  const BinaryFiles& files = binary.files();
  const ElfFile* image = files.program ? files.program.get() : files.debug.get();
  const auto built = image != nullptr && image->has_own_file()
                         ? File::open_if_regular(image->path())
                         : std::nullopt;
  std::optional<SourceText> source;
  std::vector<std::string_view> texts;
  const std::string* current = nullptr;
  for (AnnotatedLine& line : annotation_.lines) {
    if (current == nullptr || *current != line.file) {
      current = &line.file;
      source =
          files.debug_files->source(line.file, image != nullptr ? image->build_id() : "", paths);
      texts.clear();
      if (source) texts = split(without_byte_order_mark(source->text), '\n');
      if (source && built && source->modified_seconds > built->modified_seconds()) {
        annotation_.changed_files.push_back(line.file);
      }
    }
    if (line.number > texts.size()) continue;
    std::string_view text = texts[line.number - 1];
    if (text.ends_with('\r')) text.remove_suffix(1);
    line.text = text;
  }
}

}  // namespace proflens
