#include "read/histogram/histogram_profile.h"

#include <array>

#include "model/profile_builder.h"

namespace proflens {

Profile histogram_profile(const Histogram& histogram, const CountMeaning& meaning,
                          const ReadContext& context, std::span<const CallArc> arcs) {
  Profile profile;
  ProfileBuilder builder(profile);
  builder.add_sample_type({"samples", "count"});
  if (meaning.nanoseconds != 0) {
    profile.metadata.period_sample_type = {"cpu", "nanoseconds"};
    profile.metadata.period = meaning.nanoseconds;
    profile.sample_type = builder.add_sample_type(profile.metadata.period_sample_type);
  }
  if (!arcs.empty()) builder.add_sample_type({"calls", "count"});

  // A share lies inside its function, so the symbolizer arrives at the same one.
  const ProgramText& text = histogram.text();
  const Module module = text.module(meaning.in_kernel ? ModuleKind::kernel : ModuleKind::user);
  context.binaries.adopt(module, histogram.shared_text());
  const MappingId mapping = builder.mapping({.module = builder.module(module),
                                             .start = text.base,
                                             .end = text.symbols.back().end,
                                             .absolute = true});
  const CpuMode mode = meaning.in_kernel ? CpuMode::kernel : CpuMode::user;
  const ContextId circumstances = builder.context({.mode = mode});
  const auto locate = [&](uint64_t address, uint64_t width) {
    return builder.location({.address = address,
                             .mapping = mapping,
                             .width = static_cast<uint32_t>(width == 1 ? 0 : width),
                             .mode = mode});
  };
  const auto add_samples = [&](LocationId location, Weight count) {
    const std::array<Weight, 3> weights{count, multiply_weight(count, meaning.nanoseconds), 0};
    builder.add_row(profile.stacks.intern({&location, 1}), circumstances, weights);
  };

  for (const auto& [bucket, function] : histogram.shares()) {
    add_samples(locate(bucket.address, bucket.width), bucket.count);
  }
  if (histogram.outside() != 0) {
    add_samples(builder.named_location("[outside the text]"), histogram.outside());
  }
  if (histogram.unknown() != 0)
    add_samples(builder.named_location("[unknown]"), histogram.unknown());
  for (const CallArc& arc : arcs) {
    const std::array chain{locate(arc.to, 0), locate(arc.from, 0)};
    std::array<Weight, 3> weights{};
    weights[profile.sample_types.size() - 1] = arc.calls;
    const Stack stack = std::span(chain).first(context.read_options.stacks ? 2 : 1);
    builder.add_row(profile.stacks.intern(stack), circumstances, weights);
  }
  return profile;
}

}  // namespace proflens
