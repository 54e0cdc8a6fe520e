// What a reader accepts goes on through some views, which trust a profile's ids and weights.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "load/loader.h"
#include "load/store/transfer.h"
#include "perf_data/header_text.h"
#include "perf_data/trace/tracepoint.h"
#include "query/call_tree/path_profile.h"
#include "read/text/cost_file.h"
#include "target.h"
#include "views/c2c/contended_lines.h"
#include "views/groups/group_rules.h"
#include "views/report/tables.h"
#include "views/script/script.h"
#include "views/top/top.h"

namespace proflens::fuzz {
namespace {

// The input's size chooses the flags, so that a case is a file that the program can read too.
bool chooses(const Case& input, unsigned choice) { return (input.bytes.size() >> choice & 1) != 0; }

ReadOptions read_options_of(const Case& input) {
  if (!chooses(input, 3)) return {.stacks = chooses(input, 0), .addresses = false};
  return {.recorded_chains = chooses(input, 0),
          .threads = true,
          .cpus = true,
          .cgroups = true,
          .labels = true,
          .time_step = 1000,
          .samples = chooses(input, 5),
          .lines = true,
          .inlines = true,
          .all_events = chooses(input, 4)};
}

LoadOptions options_of(const Case& input, std::string_view format) {
  LoadOptions options{.paths = {.roots = {input.folder}}, .input_format = std::string(format)};
  for (const auto& [name, path] :
       {std::pair("/program", &options.paths.binary), std::pair("/map", &options.paths.map)}) {
    if (is_regular_file(input.folder + name)) *path = input.folder + name;
  }
  options.short_names = chooses(input, 1);
  options.wall = format == "perf" && chooses(input, 5) && chooses(input, 6);
  return options;
}

void view(const Profile& profile, BinaryStore& binaries, Diagnostics& /*diagnostics*/) {
  if (profile.metadata.perf) header_text(*profile.metadata.perf);
  summarize(profile, Granularity::line, true);
  top_view(profile, {.with_calls = true});
  const ReportOptions options{
      .order = {ReportField::children, ReportField::comm, ReportField::dso, ReportField::symbol},
      .has_callers = IdVector<EventId, bool>(profile.events.size(), true)};
  report_tables(ReportInput(profile, options, binaries));
  path_profile(profile, 1);
}

void view(const FlatProfile& flat_profile, BinaryStore& /*binaries*/, Diagnostics& diagnostics) {
  top_view(flat_profile, {.with_calls = flat_profile.has_calls}, diagnostics);
  path_profile(flat_profile);
}

void load_and_view(const Case& input, std::string_view format) {
  Diagnostics diagnostics;
  Loader loader(options_of(input, format), diagnostics);
  auto loaded = loader.load_with_binaries(input.path, read_options_of(input));
  std::visit([&](const auto& data) { view(data, loaded.binaries, diagnostics); }, loaded.data);
}

void fuzz_format(const Format& format, const Case& input) {
  Input file = Input::open(input.path);
  format.detect(file);
  load_and_view(input, format.name);
}

// Branch stacks, memory accesses, tracepoints and the records that are no samples.
void fuzz_perf_details(const Case& input) {
  ReadOptions read_options{
      .threads = true, .labels = true, .all_events = true, .memory = true, .trace_text = true};
  read_options.branches =
      id_at<BranchUse>(input.bytes.size() / 8 % (index_of(BranchUse::listed) + 1));
  read_options.samples = !takes_branches_as_samples(read_options);
  for (uint32_t type = 1; type <= index_of(RecordType::finished_round); ++type)
    read_options.listed_records.push_back(type);
  Diagnostics diagnostics;
  auto [profile, binaries] =
      Loader({.paths = {.roots = {input.folder}}, .input_format = "perf"}, diagnostics)
          .load_profile(input.path, read_options);
  header_text(*profile.metadata.perf, true);
  find_contended_lines(profile, {});

  ReportOptions options{.children = false,
                        .has_callers = IdVector<EventId, bool>(profile.events.size(), false)};
  for (size_t row = 0; row < index_of(label_field(0)); ++row)
    options.order.push_back(id_at<ReportField>(row));
  report_tables(ReportInput(profile, options, binaries));
  ScriptEventStyle every_field;
  for (size_t field = 0; field < script_field_names.size(); ++field)
    every_field.fields.set(id_at<ScriptField>(field), true);
  const ScriptStyle style{
      .events = IdVector<EventId, ScriptEventStyle>(profile.events.size(), every_field)};
  Output text;
  ScriptWriter(text, 1).add(std::move(profile), binaries, style, UINT64_MAX);
}

// The input is the text of one format, and is its own sample.
void fuzz_trace_format(const Case& input) {
  constexpr uint16_t id = 301;
  PerfHeader header;
  header.add_event({.type = 2, .config = id}, {"", header.order, ""});
  TracingData data(header);
  data.formats[id] = {"system", input.bytes};
  const auto tracepoint = Tracepoint::of(header, data, header.events[0], [](uint64_t address) {
    return KernelFunction{"name", address};
  });
  for (const bool is_zero : {true, false}) {
    std::string raw = is_zero ? std::string(256, '\0')
                              : "id" + std::string(input.bytes) + std::string(1 << 15, '\1');
    std::memcpy(raw.data(), &id, sizeof id);
    tracepoint->text(raw);
  }
}

void fuzz_rules(const Case& input) {
  const GroupRules rules = read_group_rules(input.path);
  const auto kernel = rules.group_of({"tcp_sendmsg", "vmlinux", "net/tcp.c", "", true});
  const auto user = rules.group_of({"main", "a.out", "/src/main.c", "a.out", false});
  if (index_of(std::max(kernel, user)) >= rules.names().size()) std::abort();
}

// The stream differs from build to build, so an input says which bits of a true one to flip.
void fuzz_transfer(const Case& input) {
  const std::string path = input.folder + "/sent";
  Diagnostics diagnostics;
  diagnostics.warn("a warning");
  Output sent;
  send_profile(sent, Loader({}, diagnostics).load_profile(path, {}).data, diagnostics);
  std::string stream = sent.text();
  if (chooses(input, 0)) stream.resize(input.bytes.size());
  for (size_t at = 0; at < std::min(stream.size(), input.bytes.size()); ++at) {
    stream[at] = static_cast<char>(stream[at] ^ input.bytes[at]);
  }
  const File pipe = File::scratch();
  pipe.write(stream);
  lseek(pipe.descriptor(), 0, SEEK_SET);
  receive_profile(pipe, diagnostics);
}

}  // namespace

Targets profile_targets() {
  Targets targets{
      {"bundle", [](const Case& input) { load_and_view(input, ""); }},
      {"costs", [](const Case& input) { read_costs(input.path, {"runs/a.pb.gz", "7"}); }},
      {"perf-details", fuzz_perf_details},
      {"rules", fuzz_rules},
      {"trace-format", fuzz_trace_format},
      {"transfer", fuzz_transfer}};
  for (const Format* format : all_formats()) {
    targets[std::string(format->name)] = [=](const Case& input) { fuzz_format(*format, input); };
  }
  return targets;
}

}  // namespace proflens::fuzz
