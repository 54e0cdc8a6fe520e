#include "apps/proflens/convert/compiler_input.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace proflens {
namespace {

// Each build of a program is a binary of its own, and a store may have many.
const Module& hottest_binary(const Profile& profile, const LoadOptions& load,
                             Diagnostics& diagnostics) {
  const auto given = load.paths.binary.empty() ? nullptr : ElfFile::open(load.paths.binary);
  const auto is_given = [&](const Module& module) {
    return !given ||
           (module.build_id.empty() ? base_name(module.path) == base_name(load.paths.binary)
                                    : module.build_id == given->build_id());
  };
  const bool has_given = std::ranges::any_of(profile.modules, is_given);
  IdVector<ModuleId, Weight> weights(profile.modules.size());
  Weight total = 0;
  for (const RowId row : profile.rows.ids()) {
    if (profile.stack_of(row).empty()) continue;
    const ModuleId id = profile.mapping_of(profile.stack_of(row).front()).module;
    const Module& module = profile.modules[id];
    add_weight(total, profile.weight_of(row));
    if (module.kind == ModuleKind::user && (!has_given || is_given(module)))
      add_weight(weights[id], profile.weight_of(row));
  }
  const auto most = std::ranges::max_element(weights);
  if (*most <= 0) {
    throw Error::in_file(profile.metadata.file,
                         "it has no samples at addresses of a program or library");
  }
  const Module& module = profile.modules[id_at<ModuleId>(most - weights.begin())];
  if (std::ranges::count_if(weights, [](Weight weight) { return weight > 0; }) > 1) {
    diagnostics.note(fmt::format(
        "this is the profile of {}, which has {:.1f}% of the samples; choose another binary with "
        "{} or {}",
        printable(module.path), percent_of(*most, total), Option::dsos, Option::binary));
  }
  return module;
}

void require_code(const Binary& binary) {
  const std::string& path = binary.module().path;
  if (!binary.files().program) {
    throw Error::in_file(path, fmt::format("the recorded build was not found; see {}, {} and {}",
                                           Option::binary, Option::symfs, Option::debug_dir));
  }
  if (binary.status() == SymbolStatus::stripped) {
    throw Error::in_file(path,
                         fmt::format("it is stripped; name the folder of its symbols with {} DIR",
                                     Option::debug_dir));
  }
}

}  // namespace

void convert_for_compiler(Output& out, std::span<const std::string> inputs, Loader& loader,
                          WriteCompilerProfile write) {
  refuse_repeated_standard_input(inputs);
  // Only the order of symbols has a use for callers.
  const ReadOptions read_options{.stacks = write == write_symbol_order,
                                 .function_bounds = false,
                                 .branches_if_recorded = BranchUse::as_samples_with_runs};
  auto [first, binaries] = loader.load_profile(inputs.front(), read_options);
  const Module& module = hottest_binary(first, loader.options(), loader.diagnostics());
  const Binary& binary = binaries.open(module);
  require_code(binary);

  ExecutionCounts counts;
  counts.add(first, module, binaries);
  for (const std::string& path : inputs.subspan(1)) {
    const Profile next = loader.load_profile(path, read_options).data;
    if (next.details.rows_are_branches != first.details.rows_are_branches) {
      throw Error::in_file(
          path,
          fmt::format("only one of it and {} has branch stacks, so their counts cannot be added",
                      inputs.front()));
    }
    counts.add(next, module, binaries);
  }
  if (first.details.rows_are_branches && counts.runs.empty() && write != write_symbol_order) {
    throw Error::in_file(inputs.front(),
                         "its branch stacks do not tell which code ran; record all kinds of "
                         "branches, with perf record -b");
  }
  write(out, {binary, counts, first.events.front().name, loader.options().jobs});
}

}  // namespace proflens
