#include <sys/utsname.h>
#include <unistd.h>

#include <cstdio>

#include "cli/command.h"
#include "read/histogram/linux_profile.h"
#include "views/classic/kernel_counters.h"
#include "views/classic/readprofile_text.h"

namespace proflens {
namespace {

constexpr const char* kernel_profile_path = "/proc/profile";

struct ReadprofileOptions {
  std::string map;
  std::string profile = kernel_profile_path;
  std::optional<std::string> image;
  std::optional<uint64_t> limit;
  std::optional<int32_t> multiplier;
  int verbosity = 0;
  bool info = false;
  bool reset = false;
  bool native_order = false;
  bool version = false;
  ReadprofileStyle style;
};

ReadprofileOptions parse_readprofile(CommandLine& line) {
  ReadprofileOptions options;
  ReadprofileStyle& style = options.style;
  line.option("-m,--mapfile", "FILE", options.map,
              "System.map or kallsyms (default: /boot/System.map, /boot/System.map-RELEASE)");
  line.option("-p,--profile", "FILE", options.profile, "The counters (default: /proc/profile)");
  line.flag("-i,--info", options.info, "Print only the size of a bucket");
  line.flag("-v,--verbose", [&] { ++options.verbosity; }, "Add addresses; twice for instructions");
  line.flag("-a,--all", style.all, "List functions without ticks too");
  line.flag("-b,--histbin", style.buckets_only, "List buckets instead of functions");
  line.flag("-s,--counters", style.with_buckets, "List the buckets under each function");
  line.flag("-n,--no-auto", options.native_order, "Take the byte order to be this machine's");
  line.flag("--legacy-bins", style.like_util_linux,
            "Count as util-linux does: a function's last bucket goes to the next function");
  line.flag("-V,--version", options.version, "Print the version");
  line.section("Instructions (-v -v)");
  line.option("-k,--vmlinux", "FILE", options.image, "The kernel's image (default: vmlinux)");
  line.option("-l,--limit", "N", options.limit, "Only of functions with more ticks (default: 0)");
  line.section("The running kernel (root only)");
  line.flag("-r,--reset", options.reset, "Zero its counters, whatever -p names");
  line.option("-M,--multiplier", "N", options.multiplier, "Zero them and set the tick multiplier");
  line.parse();
  if ((options.image || options.limit) && options.verbosity < 2) {
    throw UsageError("-k and -l are for instruction profiling, which needs -v -v");
  }
  style.addresses = options.verbosity > 0;
  style.instruction_limit =
      static_cast<Weight>(std::min<uint64_t>(options.limit.value_or(0), INT64_MAX));
  return options;
}

std::string default_system_map() {
  constexpr const char* plain = "/boot/System.map";
  if (access(plain, R_OK) == 0) return plain;
  utsname system{};
  uname(&system);
  return fmt::format("{}-{}", plain, system.release);
}

void list_kernel_profile(const ReadprofileOptions& options, Console& console) {
  ReadprofileStyle style = options.style;
  const LinuxBins bins = style.like_util_linux ? LinuxBins::util_linux : LinuxBins::right;
  Input input = Input::open(options.profile);
  const LinuxProfile profile = read_linux_profile(input, bins, !options.native_order);
  if (profile.order != std::endian::native) {
    std::fputs("readprofile: Assuming reversed byte order. Use -n to force native byte order.\n",
               stderr);
  }
  if (options.info) {
    console.out.print("Sampling_step: {}\n", profile.step());
    return;
  }
  const bool by_instruction =
      options.verbosity > 1 && !style.buckets_only && !style.like_util_linux;
  const Histogram histogram = divide_linux_profile(
      profile, read_symbol_map(options.map.empty() ? default_system_map() : options.map), bins,
      by_instruction ? Histogram::Detail::buckets : Histogram::Detail::functions,
      console.diagnostics);
  std::optional<InstructionTicks> instructions;
  if (by_instruction) {
    style.instructions = &instructions.emplace(histogram, options.image.value_or("vmlinux"));
  }
  write_readprofile(console.out, histogram, profile.words(), style);
}

int run_readprofile(CommandLine& line, Console& console) {
  const ReadprofileOptions options = parse_readprofile(line);
  if (options.version) {
    console.out.write("readprofile from proflens " PROFLENS_VERSION "\n");
  } else if (options.reset || options.multiplier) {
    reset_kernel_counters(kernel_profile_path, options.multiplier);
  } else {
    list_kernel_profile(options, console);
  }
  return exit_success;
}

}  // namespace

extern const Command readprofile_command{
    .name = "readprofile",
    .summary = "Ticks by function or instruction in Linux's /proc/profile",
    .examples =
        "# The ten busiest functions of a kernel booted with profile=2\n"
        "proflens readprofile -m /proc/kallsyms | sort -nr | head\n",
    .run = run_readprofile,
    .classic = true,
    .usage_exit_code = exit_bad_input};

}  // namespace proflens
