#include "apps/proflens/perf/left_to_perf.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace proflens {
namespace {

// The lists are of words between blanks.
struct RefusedFlags {
  std::string_view commands;
  std::string_view flags;
  std::string_view advice;
};

constexpr auto refused_flags = std::to_array<RefusedFlags>({
    {"report annotate script mem",
     "-D --dump-raw-trace --dump-unsorted-raw-trace --dump-raw-samples --disable-order",
     "`proflens script` lists samples, and other records with its --show-*-events; only perf dumps "
     "their bytes"},
    {"report annotate script mem", "--itrace",
     "only perf decodes hardware traces; `perf inject --itrace` makes samples of them, which "
     "proflens reads"},
    {"script", "--call-trace --call-ret-trace --insn-trace --graph-function --xed --max-blocks",
     "only perf decodes hardware traces and prints their instructions"},
    {"report script mem c2c", "--stitch-lbr", "for deeper stacks, record with --call-graph dwarf"},
    {"report annotate script mem", "--addr2line",
     "leave it out: source lines are read without that program"},
    {"report annotate mem", "--ignore-vmlinux", "name the kernel's symbols with --kallsyms FILE"},
    {"report mem", "-M --disassembler-style --objdump --source --no-source --percent-type",
     "give it to `proflens annotate`"},
    {"report annotate mem", "--prefix --prefix-strip",
     "use `proflens annotate --remap-source OLD=NEW`, or --source-dir DIR"},
    {"report annotate mem", "--asm-raw", "`objdump -d` shows the bytes of instructions"},
    {"report mem", "--tasks", "use `proflens script --show-task-events`"},
    {"report mem", "--mmaps", "use `proflens script --show-mmap-events`"},
    {"report mem", "--pretty", "-T has one layout, which is perf's normal one"},
    {"report mem", "--samples", "`proflens script --symbols NAME` lists a function's samples"},
    {"report mem", "--switch-on --switch-off --show-on-off-events",
     "use --time, with the times that `proflens script --event NAME` shows"},
    {"report mem", "--show-ref-call-graph",
     "show the event that has call chains, with --event NAME"},
    {"report mem", "--socket-filter",
     "use --cpu, with the list that --header-only -I shows for the socket"},
    {"report mem", "--total-cycles", "use -b --sort srcline_from,cycles"},
    {"annotate", "--tui", "use `proflens tui`, which shows the code of any function"},
    {"annotate", "--stdio-color",
     "its text has no colours; `proflens tui` and `proflens html` have"},
    {"annotate", "--group", "annotate one event at a time, with --event NAME"},
    {"annotate", "--data-type --type-stat --insn-stat",
     "`proflens mem report --sort symbol_daddr` names variables; only perf finds their types"},
    {"annotate script buildid-list c2c", "-v --verbose",
     "`proflens info` tells where symbols were found"},
    {"script",
     "-s --script -g --gen-script -l --list -a --all-cpus --dlfilter --dlarg --list-dlfilters",
     "only perf runs scripts and filters; pipe this text into yours"},
    {"script", "--debug-mode", "leave it out: lost and late samples always get a warning"},
    {"script", "-L --Latency", "only perf prints the state of interrupts and preemption"},
    {"script", "--addr-range", "choose functions with --symbols NAME"},
    {"script", "--per-event-dump", "run it once for each event, with --event NAME"},
    {"script", "--guest-code --guestkallsyms --guestmodules --guestmount --guestvmlinux",
     "only perf names a guest's addresses"},
    {"mem", "-T --type-profile",
     "--sort symbol_daddr names variables; only perf finds their types"},
    {"buildid-list", "-m --kernel-maps",
     "only perf lists the running kernel's modules; -k gives the kernel's id"},
    {"c2c", "-g --call-graph", "use `proflens mem report --sort dcacheline,symbol -g`"},
    {"c2c", "-N --node-info",
     "each row lists its CPUs, and `proflens report --header-only -I` those of each node"},
});

bool has_word(std::string_view list, std::string_view wanted) {
  for (std::string_view word; !(word = take_word(list)).empty();) {
    if (word == wanted) return true;
  }
  return false;
}

}  // namespace

void refuse_command_of_perf(std::string_view name) {
  constexpr std::string_view commands =
      "archive bench buildid-cache check config daemon data ftrace inject iostat kallsyms kmem kvm "
      "kwork list lock probe sched stat test timechart trace";
  if (!has_word(commands, name)) return;
  // The backslash gets past `alias perf=proflens`.
  throw UsageError(fmt::format("perf does that, and proflens does not: run `\\perf {}`", name));
}

void refuse_flags_of_perf(std::string_view command, std::span<const std::string> arguments) {
  for (const std::string_view word : arguments) {
    if (word == "--") break;
    if (!word.starts_with('-')) continue;
    const std::string_view flag = word.substr(0, word.find('='));
    for (const RefusedFlags& refused : refused_flags) {
      if (has_word(refused.commands, command) && has_word(refused.flags, flag))
        throw UsageError(fmt::format("{} is not supported: {}", flag, refused.advice));
    }
  }
}

}  // namespace proflens
