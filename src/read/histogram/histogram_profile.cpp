#include "read/histogram/histogram_profile.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "binary/demangle.h"
#include "model/profile_builder.h"

namespace proflens {
namespace {

// Shares are distinct already, so they skip ProfileBuilder's merging.
class HistogramProfileMaker {
 public:
  HistogramProfileMaker(const ProgramText& text, const CountMeaning& meaning,
                        const ReadContext& context, bool has_calls)
      : text_(text),
        needs_(context.needs),
        mode_(meaning.in_kernel ? CpuMode::kernel : CpuMode::user),
        function_of_symbol_(text.symbols.size(), no_id<FunctionId>) {
    add_measure({"samples", "count"}, 1);
    if (meaning.nanoseconds != 0) {
      profile_.measure = add_measure({"cpu", "nanoseconds"}, meaning.nanoseconds);
      profile_.origin.period_measure = profile_.measures[profile_.measure];
      profile_.origin.period = meaning.nanoseconds;
    }
    if (has_calls) calls_ = add_measure({"calls", "count"}, 0);
    profile_.contexts.add({.mode = mode_});
    add_module(meaning.in_kernel);
  }

  void add_share(const Histogram::Share& share) {
    const auto width = static_cast<uint32_t>(share.bucket.width == 1 ? 0 : share.bucket.width);
    add_counts(add_location(share.bucket.address, width, share.function), share.bucket.count);
  }

  void add_nameless(std::string_view name, Weight count) {
    if (count != 0) add_counts(ProfileBuilder(profile_).named_location(name), count);
  }

  void add_arc(const CallArc& arc) {
    const std::array chain{arc_end(arc.to), arc_end(arc.from)};
    add_row(std::span(chain).first(needs_.stacks ? 2 : 1), 0);
    profile_.weights[calls_].back() = arc.calls;
  }

  Profile finish() && { return std::move(profile_); }

 private:
  MeasureId add_measure(Measure measure, int64_t per_count) {
    weight_per_count_.add(per_count);
    return ProfileBuilder(profile_).add_measure(std::move(measure));
  }

  void add_module(bool in_kernel) {
    Module module{.path = text_.elf    ? text_.elf->path()
                          : text_.aout ? text_.aout->path()
                                       : text_.path,
                  .build_id = text_.elf ? text_.elf->build_id() : "",
                  .kind = in_kernel ? ModuleKind::kernel : ModuleKind::user,
                  .symbol_status = SymbolStatus::found,
                  .symbol_file = text_.path};
    module.name = base_name(module.path);
    if (in_kernel) {
      module.anchor_symbol = text_.symbols.front().name;
      module.anchor_address = text_.symbols.front().start;
    }
    mapping_ = profile_.mappings.add({.module = profile_.modules.add(module),
                                      .start = text_.base,
                                      .end = text_.symbols.back().end,
                                      .absolute = true});
  }

  FunctionId function_of(size_t index) {
    FunctionId& id = function_of_symbol_[index];
    if (id != no_id<FunctionId>) return id;
    const TextSymbol& symbol = text_.symbols[index];
    const char strong = symbol.type == 'T' ? 'g' : 'l';
    return id = profile_.functions.add(
               {.name = profile_.strings.intern(demangle(symbol.name, needs_.parameters)),
                .system_name = profile_.strings.intern(symbol.name),
                .module = profile_.mappings[mapping_].module,
                .start = symbol.start,
                .end = symbol.end,
                .binding = symbol.type == 'W' || symbol.type == 'w' ? 'w' : strong});
  }

  LocationId add_location(uint64_t address, uint32_t width, size_t symbol) {
    const LocationId id = profile_.locations.add(
        {.address = address, .mapping = mapping_, .width = width, .mode = mode_});
    const Frame frame{function_of(symbol)};
    profile_.set_frames(id, {&frame, 1});
    return id;
  }

  LocationId arc_end(uint64_t address) {
    const auto [entry, is_new] = arc_ends_.try_emplace(address);
    if (is_new) {
      const TextSymbol* symbol = text_.function_at(address);
      entry->second = symbol != nullptr ? add_location(address, 0, symbol - text_.symbols.data())
                                        : ProfileBuilder(profile_).named_location("[unknown]");
    }
    return entry->second;
  }

  void add_counts(LocationId location, Weight count) { add_row({&location, 1}, count); }

  void add_row(Stack stack, Weight count) {
    profile_.rows.add({.stack = profile_.stacks.intern(stack)});
    for (const MeasureId measure : profile_.measures.ids()) {
      profile_.weights[measure].add(multiply_weight(count, weight_per_count_[measure]));
    }
  }

  const ProgramText& text_;
  const Needs& needs_;
  CpuMode mode_;
  Profile profile_;
  MappingId mapping_{};
  MeasureId calls_{};
  IdVector<MeasureId, int64_t> weight_per_count_;
  std::vector<FunctionId> function_of_symbol_;
  std::map<uint64_t, LocationId> arc_ends_;
};

}  // namespace

Profile histogram_profile(const Histogram& histogram, const CountMeaning& meaning,
                          const ReadContext& context, std::span<const CallArc> arcs) {
  HistogramProfileMaker maker(histogram.text(), meaning, context, !arcs.empty());
  for (const Histogram::Share& share : histogram.shares()) maker.add_share(share);
  maker.add_nameless("[outside the text]", histogram.outside());
  maker.add_nameless("[unknown]", histogram.unknown());
  for (const CallArc& arc : arcs) maker.add_arc(arc);
  return std::move(maker).finish();
}

}  // namespace proflens
