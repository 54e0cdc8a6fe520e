#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "apps/proflens/perf/perf_flags.h"
#include "apps/proflens/script/field_choice.h"
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "perf_data/header_text.h"
#include "query/events.h"
#include "query/short_names.h"
#include "views/script/script.h"

namespace proflens {
namespace {

struct ScriptRequest {
  std::string path;
  LoadOptions load;
  ScriptFieldChoice fields;
  ScriptStyle style;
  std::vector<uint32_t> listed_records;
  bool hides_chains = false;
  bool mangled_names = false;
  bool header = false;
  bool header_only = false;
  bool show_topology = false;
};

void add_record_list_flags(CommandLine& line, std::vector<uint32_t>& listed) {
  using enum RecordType;
  const auto add = [&](const std::string& kind, const std::vector<RecordType>& types,
                       const std::string& what) {
    const auto list = [&listed, types] {
      for (const RecordType type : types) listed.push_back(static_cast<uint32_t>(type));
    };
    line.flag("--show-" + kind + "-events", list, "Also print " + what);
  };
  line.section("Other records");
  add("task", {comm, RecordType::fork, RecordType::exit}, "when threads begin, are named and end");
  add("mmap", {RecordType::mmap, mmap2}, "what is mapped");
  add("switch", {context_switch, context_switch_cpu_wide}, "context switches");
  add("lost", {lost}, "where records were lost");
  add("namespace", {namespaces}, "the namespaces of threads");
  add("cgroup", {cgroup}, "new cgroups");
  add("bpf", {ksymbol, bpf_event}, "BPF programs as they come and go");
  add("text-poke", {text_poke}, "changes to the kernel's code");
  add("round", {finished_round}, "the marks between perf's rounds");
}

void parse_script_flags(CommandLine& line, ScriptRequest& request) {
  ScriptStyle& style = request.style;
  add_input_flags(line, request.path);
  line.repeatable(
      "-F,--fields", "FIELD,...", [&](const std::string& list) { request.fields.add(list); },
      fmt::format("Of {}; or +FIELD and -FIELD", fmt::join(script_field_names, ", ")));
  line.flag("-G,--hide-call-graph", request.hides_chains, "Print the sampled address only");
  line.option("--max-stack", "N", style.max_stack, "Print at most N frames (default: 127)");
  line.repeatable("--stop-bt", "NAME,...", add_names(style.last_functions),
                  "End each stack at the first of these functions");
  line.flag("--ns", style.nanoseconds, "Print times with nine decimals");
  const auto count_from = [&](TimeOrigin origin) {
    if (style.time_origin != TimeOrigin::clock && style.time_origin != origin)
      throw UsageError("give --reltime or --deltatime, not both");
    style.time_origin = origin;
  };
  line.flag(
      "--reltime", [&] { count_from(TimeOrigin::first_sample); },
      "Count times from the first sample");
  line.flag(
      "--deltatime", [&] { count_from(TimeOrigin::previous_sample); },
      "Count each time from the sample before");
  line.flag("--full-source-path", style.full_source_paths, "Name source files with their folders");
  line.flag("--show-kernel-path", style.kernel_path, "Name the kernel by the file of its symbols");
  add_demangle_flags(line, request.mangled_names);
  line.option("--switch-on", "EVENT", style.switch_on,
              "Print samples only after one of this event");
  line.option("--switch-off", "EVENT", style.switch_off, "And not after one of this");
  line.flag("--show-on-off-events", style.shows_switches, "Print those two samples too");
  line.flag("--header", request.header, "Start with what the recording says about itself");
  line.flag("--header-only", request.header_only, "Print only that");
  line.flag("-I,--show-info", request.show_topology,
            "Add the processors, caches and memory to the header");
  add_force_flag(line);
  add_record_list_flags(line, request.listed_records);
  add_load_flags(line, request.load);
  line.parse();
  request.header |= request.show_topology;
  if (style.shows_switches && style.switch_on.empty() && style.switch_off.empty())
    throw UsageError("--show-on-off-events needs --switch-on or --switch-off");
}

ReadOptions script_read_options(const ScriptRequest& request) {
  using enum ScriptField;
  const ScriptFieldChoice& fields = request.fields;
  const bool prints_chains = !request.hides_chains && fields.may_show(ip, true);
  ReadOptions options{.stacks = prints_chains,
                      .recorded_chains = true,
                      .threads = true,
                      .cpus = true,
                      .cgroups = fields.is_named(cgroup),
                      .samples = true,
                      .lines = fields.is_named(srcline),
                      .inlines = prints_chains,
                      .inlines_only_unwound = true,
                      .function_bounds = false,
                      .all_events = true,
                      .trace_text = fields.may_show(trace, true),
                      .listed_records = request.listed_records};
  for (size_t index = 0; index < script_field_names.size(); ++index) {
    const auto field = id_at<ScriptField>(index);
    if (branch_script_fields.has(field) && fields.is_named(field))
      options.branches = BranchUse::listed;
    options.memory |= memory_script_fields.has(field) && fields.may_show(field, true);
  }
  return options;
}

void require_what_is_printed(const ScriptRequest& request, const ProfileMetadata& metadata) {
  if (metadata.perf) return;
  if (!metadata.has_times) {
    throw Error::in_file(metadata.file,
                         fmt::format("this {} input has sums and no single samples to list; "
                                     "`proflens convert --to folded` prints its stacks",
                                     metadata.format));
  }
  if (request.header) throw Error::in_file(metadata.file, "--header needs a perf.data file");
  if (!request.listed_records.empty())
    throw Error::in_file(metadata.file, "only perf.data has records other than samples");
}

// Their names may be typed in any way that --event takes.
void find_switch_events(const Profile& profile, ScriptStyle& style) {
  for (std::string* name : {&style.switch_on, &style.switch_off}) {
    if (!name->empty()) *name = profile.events[find_counted(profile, *name).second.front()].name;
  }
}

int run_script(CommandLine& line, Console& console) {
  ScriptRequest request;
  parse_script_flags(line, request);
  if (request.header_only) {
    const auto header = read_perf_header(request.path, request.load, false, console.diagnostics);
    console.out.write(header_text(*header, request.show_topology));
    return exit_success;
  }

  ScriptWriter writer(console.out, request.load.jobs);
  const auto print = [&](Profile part, BinaryStore& binaries, uint64_t complete_before) {
    require_what_is_printed(request, part.metadata);
    if (request.mangled_names) restore_mangled_names(part);
    request.style.events = request.fields.styles(part, request.hides_chains);
    find_switch_events(part, request.style);
    if (std::exchange(request.header, false))
      console.out.write(header_text(*part.metadata.perf, request.show_topology));
    writer.add(std::move(part), binaries, request.style, complete_before);
  };
  Loader(request.load, console.diagnostics)
      .load_in_parts(request.path, script_read_options(request), print);
  if (writer.late_samples() > 0) {
    console.diagnostics.warn(fmt::format(
        "{}: {} of the samples came over a round late, and could not be printed in order",
        request.path, writer.late_samples()));
  }
  return exit_success;
}

}  // namespace

extern const Command script_command{.name = "script",
                                    .summary = "Print each sample, as perf script does",
                                    .examples =
                                        "# Every sample with its stack\n"
                                        "proflens script perf.data\n"
                                        "# One line a sample, with chosen fields\n"
                                        "proflens script -G -F comm,tid,time,ip,sym perf.data\n",
                                    .run = run_script};

}  // namespace proflens
