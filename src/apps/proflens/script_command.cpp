#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "perf_data/header_text.h"
#include "views/script/script.h"

namespace proflens {
namespace {

// What -F says: a list of fields, or changes to the default one.
struct ScriptFieldChoice {
  bool replaces_default = false;
  ScriptFields added;
  ScriptFields removed;

  bool shows(ScriptField field, bool by_default) const {
    return added.has(field) || (by_default && !replaces_default && !removed.has(field));
  }
};

ScriptFieldChoice parse_script_fields(const std::string& list) {
  const std::vector<std::string> names{"comm",  "pid", "tid", "cpu",    "time", "period",
                                       "event", "ip",  "sym", "symoff", "dso",  "trace"};
  ScriptFieldChoice choice;
  bool has_sign = false;
  for (std::string_view word : split(list, ',')) {
    word = trim(word);
    const bool removes = word.starts_with('-');
    const bool is_signed = removes || word.starts_with('+');
    const std::string name = lower_case(word.substr(is_signed ? 1 : 0));
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      throw UsageError(fmt::format(
          "'{}' is not one of comm, pid, tid, cpu, time, period, event, ip, sym, symoff, dso{}",
          name, suggestion(name, names)));
    }
    (removes ? choice.removed : choice.added).set(id_at<ScriptField>(found - names.begin()), true);
    (is_signed ? has_sign : choice.replaces_default) = true;
  }
  if (has_sign && choice.replaces_default) {
    throw UsageError("give either a list of fields, or only +FIELD and -FIELD");
  }
  if (choice.added.has(ScriptField::symoff) && !choice.shows(ScriptField::sym, true)) {
    throw UsageError("symoff needs sym");
  }
  return choice;
}

ScriptEventStyle script_event_style(const Profile& profile, const Event& sampled,
                                    const ScriptFieldChoice& choice, bool hide_chains) {
  // An event that we made, or of another format, has what the recording as a whole has.
  const Attribute* recorded = nullptr;
  bool has_chains = profile.metadata.has_stacks;
  if (profile.metadata.perf) {
    const auto& events = profile.metadata.perf->events;
    const auto found = std::ranges::find(events, sampled.name, &PerfEvent::name);
    if (found != events.end()) {
      recorded = &found->attribute;
      has_chains = found->has_callers();
    }
  }
  const bool has_cpu =
      recorded != nullptr
          ? recorded->has(SampleField::cpu)
          : std::ranges::any_of(profile.contexts, [](auto& c) { return c.cpu >= 0; });
  const bool has_time = recorded == nullptr || recorded->has(SampleField::time);
  if (choice.added.has(ScriptField::cpu) && !has_cpu) {
    throw Error::in_file(profile.metadata.file,
                         "the field cpu needs CPUs in the samples (perf record --sample-cpu)");
  }
  if (choice.added.has(ScriptField::time) && !has_time) {
    throw Error::in_file(profile.metadata.file,
                         "the field time needs times in the samples (perf record -T)");
  }

  using enum ScriptField;
  ScriptEventStyle style{.chains = has_chains && !hide_chains};
  const auto show = [&](ScriptField field, bool by_default) {
    style.fields.set(field, choice.shows(field, by_default));
  };
  for (const ScriptField field : {comm, tid, event, sym, symoff, dso}) show(field, true);
  show(pid, false);
  show(cpu, has_cpu);
  show(ScriptField::time, has_time);
  show(period, !sampled.is_tracepoint);
  show(ip, !sampled.is_tracepoint || style.chains);
  return style;
}

void require_single_samples(const ProfileMetadata& metadata) {
  if (metadata.perf || metadata.has_times) return;
  throw Error::in_file(metadata.file,
                       fmt::format("this {} input has sums and no single samples to list; "
                                   "`proflens convert --to folded` prints its stacks",
                                   metadata.format));
}

int run_script(CommandLine& line, Console& console) {
  std::string path;
  LoadOptions load_options;
  ScriptFieldChoice choice;
  ScriptStyle style;
  bool hide_chains = false;
  bool header = false;
  add_input_flags(line, path);
  line.option(
      "-F,--fields", "FIELD,...",
      [&](const std::string& list) { choice = parse_script_fields(list); },
      "Of comm, pid, tid, cpu, time, period, event, ip, sym, symoff, dso; or +FIELD and -FIELD");
  line.flag("-G,--hide-call-graph", hide_chains, "Print the sampled address only");
  line.option("--max-stack", "N", style.max_stack, "Print at most N frames (default: 127)");
  line.flag("--ns", style.nanoseconds, "Print times with nine decimals");
  line.flag("--header", header, "Start with what the recording says about itself");
  line.flag("-f,--force", [] {}, "Asks perf to read another user's file, as this always does");
  add_load_flags(line, load_options);
  line.parse();
  // As in perf, --inline only asks for the default: inlined frames in stacks that were unwound.
  if (load_options.filters.inlines == true) load_options.filters.inlines.reset();

  const bool prints_chains = !hide_chains && choice.shows(ScriptField::ip, true);
  const ReadOptions read_options{.stacks = prints_chains,
                                 .recorded_chains = true,
                                 .threads = true,
                                 .cpus = true,
                                 .samples = true,
                                 .inlines = prints_chains,
                                 .inlines_only_unwound = true,
                                 .function_bounds = false,
                                 .all_events = true};
  ScriptWriter writer(console.out, load_options.jobs);
  const auto print = [&](Profile part, BinaryStore& binaries, uint64_t complete_before) {
    require_single_samples(part.metadata);
    style.events.clear();
    for (const Event& event : part.events) {
      style.events.add(script_event_style(part, event, choice, hide_chains));
      if (event.is_tracepoint && choice.shows(ScriptField::trace, true)) {
        console.diagnostics.note("the fields of tracepoints are not printed");
      }
    }
    if (header && !part.metadata.perf) {
      throw Error::in_file(part.metadata.file, "--header needs a perf.data file");
    }
    if (std::exchange(header, false)) console.out.write(header_text(*part.metadata.perf));
    writer.add(std::move(part), binaries, style, complete_before);
  };
  Loader(load_options, console.diagnostics).load_in_parts(path, read_options, print);
  if (writer.late_samples() > 0) {
    console.diagnostics.warn(fmt::format(
        "{}: {} of the samples came over a round late, and could not be printed in order", path,
        writer.late_samples()));
  }
  return exit_success;
}

}  // namespace

extern const Command script_command{"script", "Print each sample, as perf script does",
                                    "proflens script -F comm,tid,time,ip,sym perf.data",
                                    run_script};

}  // namespace proflens
