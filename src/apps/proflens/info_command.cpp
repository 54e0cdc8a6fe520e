#include <fmt/format.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "perf_data/header.h"
#include "render/facts.h"
#include "symbolize/missing_symbols.h"
#include "symbolize/symbol_advice.h"
#include "views/info/module_shares.h"

namespace proflens {
namespace {

void add_perf_facts(const PerfHeader& header, Facts& facts) {
  for (const auto& [fact, feature] : {std::pair{"host", Feature::host_name},
                                      {"kernel", Feature::os_release},
                                      {"architecture", Feature::architecture},
                                      {"perf_version", Feature::perf_version}}) {
    const std::string text(header.feature_text(feature));
    if (!text.empty()) facts.add_input(fact, text);
  }
  const auto throttled = header.record_counts.find(RecordType::throttle);
  facts.add_input(
      "times_throttled",
      static_cast<int64_t>(throttled == header.record_counts.end() ? 0 : throttled->second));
}

void add_profile_facts(const Profile& profile, BinaryStore& binaries, Facts& facts) {
  const ProfileMetadata& metadata = profile.metadata;
  facts.add_input("file", metadata.file);
  facts.add_input("format", metadata.format);
  facts.add_input("call_stacks", metadata.has_stacks ? "yes" : "no");
  if (metadata.duration_ns > 0)
    facts.add_input("seconds", static_cast<double>(metadata.duration_ns) / 1e9);
  facts.add_input("lost_samples", static_cast<int64_t>(metadata.lost_samples));
  if (metadata.perf) add_perf_facts(*metadata.perf, facts);

  for (const EventId event : profile.events.ids()) {
    for (const SampleTypeId id : profile.sample_types.ids()) {
      facts.add_total(profile.events[event].name, profile.sample_types[id],
                      profile.total(id, event));
    }
  }
  for (const auto& [name, count] : metadata.other_records) facts.add("other", name, "count", count);
  const IdVector<ModuleId, Weight> unnamed = unnamed_self_weights(profile);
  for (const auto& [id, percent] : module_shares(profile)) {
    const Module& module = profile.modules[id];
    const std::string& name = module.path.empty() ? module.name : module.path;
    facts.add("binary", name, "self", Percent{percent});
    facts.add("binary", name, "symbols", std::string(describe(module.symbol_status)));
    if (!module.build_id.empty()) facts.add("binary", name, "build_id", module.build_id);
    if (!module.symbol_file.empty() && module.symbol_file != name) {
      facts.add("binary", name, "symbol_file", module.symbol_file);
    }
    if (module.symbol_status > SymbolStatus::found && unnamed[id] != 0) {
      facts.add("binary", name, "unnamed",
                Percent{percent_of(unnamed[id], profile.total(profile.sample_type))});
      const std::string next_step = next_step_for_symbols(profile, module, binaries);
      facts.add("binary", name, "next_step",
                fmt::format("{}", fmt::join(split(next_step, '\n'), ". ")));
    }
  }
}

void add_flat_profile_facts(const FlatProfile& flat_profile, Facts& facts) {
  facts.add_input("file", flat_profile.file);
  facts.add_input("format", flat_profile.format);
  facts.add_input("call_stacks", "no");
  facts.add_input("functions", static_cast<int64_t>(flat_profile.entries.size()));
  facts.add_input("calls", static_cast<int64_t>(flat_profile.calls.size()));
  facts.add_total(flat_profile.sample_type.name, flat_profile.sample_type, flat_profile.total);
}

int run_info(CommandLine& line, Console& console) {
  std::string path;
  LoadOptions options;
  TableFormat format = TableFormat::text;
  add_input_flags(line, path);
  add_format_flag(line, format);
  add_load_flags(line, options);
  line.parse();

  Loader loader(options, console.diagnostics);
  auto [data, binaries] = loader.load_with_binaries(path, {.all_events = true});
  Facts facts;
  if (const auto* profile = std::get_if<Profile>(&data)) {
    add_profile_facts(*profile, binaries, facts);
  } else {
    add_flat_profile_facts(std::get<FlatProfile>(data), facts);
  }
  facts.write(console.out, format);
  return exit_success;
}

}  // namespace

extern const Command info_command{.name = "info",
                                  .summary = "Show a profile's events, totals, losses and binaries",
                                  .examples =
                                      "# What was recorded, and which binaries lack symbols\n"
                                      "proflens info perf.data\n"
                                      "# The sample types that --sample-index can choose\n"
                                      "proflens info heap.pb.gz\n",
                                  .run = run_info};

}  // namespace proflens
