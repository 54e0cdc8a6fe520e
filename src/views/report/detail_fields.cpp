#include "views/report/detail_fields.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/hash.h"
#include "model/data_source.h"
#include "views/report/keys.h"

namespace proflens {
namespace {

using Keys = const ReportKeys&;
using At = const FrameOccurrence&;

constexpr size_t address_width = 22;  // with its level
constexpr uint64_t cache_line_bytes = 64;

template <size_t Width>
size_t fixed_width(Keys /*keys*/, At /*at*/) {
  return Width;
}

enum class End : uint8_t { target, source };  // in the order of a branch's stack

template <End Which>
FrameOccurrence end_of(Keys keys, At at) {
  return keys.frame_of_stack(at, index_of(Which));
}

template <End Which, SymbolOffset Offset>
std::string branch_place_text(Keys keys, At at) {
  const FrameOccurrence end = end_of<Which>(keys, at);
  // perf tries every privilege level for an end of a branch, and the hypervisor's last.
  const bool is_unmapped = keys.frame(end).module == unknown_module;
  return keys.place_text(end, is_unmapped ? 'H' : keys.level(end), Offset);
}

template <End Which>
constexpr FieldSpec branch_module(std::string_view name, std::string_view title) {
  return {.name = name,
          .title = title,
          .kind = FieldKind::stack_key,
          .name_at = [](Keys keys, At at) { return keys.module_name(end_of<Which>(keys, at)); },
          .placeholder = "[unknown]",
          .details = KeyDetails::branch};
}

template <End Which>
constexpr FieldSpec branch_symbol(std::string_view name, std::string_view title) {
  return {
      .name = name,
      .title = title,
      .kind = FieldKind::stack_key,
      .identity_at = [](Keys keys, At at) { return keys.symbol_identity(end_of<Which>(keys, at)); },
      .text_at = branch_place_text<Which, SymbolOffset::never>,
      .fit = FieldFit::cut,
      .details = KeyDetails::branch};
}

template <End Which>
constexpr FieldSpec branch_address(std::string_view name, std::string_view title) {
  return {.name = name,
          .title = title,
          .kind = FieldKind::stack_key,
          .needs = &ReadOptions::addresses,
          .identity_at = [](Keys keys,
                            At at) { return keys.address_identity(end_of<Which>(keys, at)); },
          .text_at = branch_place_text<Which, SymbolOffset::unless_zero>,
          .fit = FieldFit::cut,
          .details = KeyDetails::branch};
}

template <End Which>
constexpr FieldSpec branch_line(std::string_view name, std::string_view title) {
  return {.name = name,
          .title = title,
          .kind = FieldKind::stack_key,
          .needs = &ReadOptions::lines,
          .name_at = [](Keys keys, At at) { return keys.source_line(end_of<Which>(keys, at)); },
          .fit = FieldFit::cut,
          .details = KeyDetails::branch};
}

// For a key whose text is all that there is to it.
template <auto TextAt>
uint64_t text_identity(Keys keys, At at) {
  return Hash{}(TextAt(keys, at));
}

template <auto TextAt>
constexpr FieldSpec branch_flag(std::string_view name, std::string_view title) {
  return {.name = name,
          .title = title,
          .identity_at = text_identity<TextAt>,
          .text_at = TextAt,
          .details = KeyDetails::branch};
}

std::string mispredict_text(Keys keys, At at) {
  const BranchFlags flags = keys.details(at).branch;
  if (flags.is_predicted()) return "N";
  return flags.is_mispredicted() ? "Y" : "N/A";
}

std::string abort_text(Keys keys, At at) { return keys.details(at).branch.is_abort() ? "A" : "."; }

std::string transaction_text(Keys keys, At at) {
  return keys.details(at).branch.is_in_transaction() ? "T" : ".";
}

std::string cycles_text(Keys keys, At at) {
  const uint32_t cycles = keys.details(at).branch.cycles();
  return cycles == 0 ? "-" : std::to_string(cycles);
}

template <auto Member>
uint64_t of_access(Keys keys, At at) {
  return keys.details(at).access.*Member;
}

template <auto Member>
constexpr FieldSpec latency(std::string_view name, std::string_view title, bool is_summed) {
  return {.name = name,
          .title = title,
          .identity_at = of_access<Member>,
          .text_at = [](Keys keys, At at) { return std::to_string(of_access<Member>(keys, at)); },
          .width_at = fixed_width<12>,
          .details = KeyDetails::memory,
          .is_summed = is_summed};
}

template <auto Member, size_t Width>
constexpr FieldSpec page_size(std::string_view name, std::string_view title) {
  return {.name = name,
          .title = title,
          .identity_at = of_access<Member>,
          .text_at = [](Keys keys, At at) { return page_size_text(of_access<Member>(keys, at)); },
          .width_at = fixed_width<Width>,
          .details = KeyDetails::memory};
}

template <std::string (DataSource::*Text)() const>
std::string source_text(Keys keys, At at) {
  return (DataSource(keys.details(at).access.source).*Text)();
}

template <std::string (DataSource::*Text)() const, size_t Width>
constexpr FieldSpec of_source(std::string_view name, std::string_view title,
                              FieldFit fit = FieldFit::pad_or_cut) {
  return {.name = name,
          .title = title,
          .identity_at = text_identity<source_text<Text>>,
          .text_at = source_text<Text>,
          .fit = fit,
          .width_at = [](Keys keys,
                         At at) { return std::max(Width, source_text<Text>(keys, at).size()); },
          .details = KeyDetails::memory};
}

std::string data_address_text(Keys keys, At at, uint64_t address) {
  const Module& module = keys.profile().modules[keys.details(at).data.module];
  std::string text = is_kernel(module.kind) ? "[k] " : "[.] ";
  append_report_address(text, address);
  return text;
}

// Of the address, rounded down to a multiple of `Step`.
template <uint64_t Step>
std::string data_text(Keys keys, At at) {
  const SampleDetails& details = keys.details(at);
  const uint64_t excess = details.access.address % Step;
  std::string text = data_address_text(keys, at, details.access.address - excess);
  if (details.data.symbol == StringId{} || details.data.offset < excess) return text;
  return fmt::format("{}{}+{:#x}", text.substr(0, 4), keys.text(details.data.symbol),
                     details.data.offset - excess);
}

// A variable is the same in every process that has it, wherever it was loaded.
template <uint64_t Step>
uint64_t data_identity(Keys keys, At at) {
  const SampleDetails& details = keys.details(at);
  const uint64_t excess = details.access.address % Step;
  if (details.data.symbol == StringId{} || details.data.offset < excess)
    return details.access.address - excess;
  return Hash{}(std::array<uint64_t, 3>{
      index_of(details.data.module), index_of(details.data.symbol), details.data.offset - excess});
}

template <uint64_t Step>
constexpr FieldSpec data_place(std::string_view name, std::string_view title) {
  return {.name = name,
          .title = title,
          .identity_at = data_identity<Step>,
          .text_at = data_text<Step>,
          .fit = FieldFit::cut,
          .width_at =
              [](Keys keys, At at) {
                return keys.text(keys.details(at).data.symbol).size() + address_width;
              },
          .details = KeyDetails::memory};
}

std::string_view data_module_name(Keys keys, At at) {
  return keys.module_name(keys.details(at).data.module);
}

constexpr auto detail_table = std::to_array<FieldSpec>({
    {.name = "addr",
     .title = "Address",
     .kind = FieldKind::frame_key,
     .needs = &ReadOptions::addresses,
     .identity_at = [](Keys keys, At at) { return keys.frame(at).address; },
     .text_at = [](Keys keys, At at) { return fmt::format("{:#x}", keys.frame(at).address); },
     .width_at = fixed_width<18>},
    {.name = "trace",
     .title = "Trace output",
     .name_at = [](Keys keys, At at) { return keys.text(keys.details(at).trace); },
     .placeholder = "N/A",
     .fit = FieldFit::cut,
     .details = KeyDetails::trace},

    branch_module<End::source>("dso_from", "Source Shared Object"),
    branch_module<End::target>("dso_to", "Target Shared Object"),
    branch_symbol<End::source>("symbol_from", "Source Symbol"),
    branch_symbol<End::target>("symbol_to", "Target Symbol"),
    branch_line<End::source>("srcline_from", "From Source:Line"),
    branch_line<End::target>("srcline_to", "To Source:Line"),
    branch_address<End::source>("addr_from", "Source Address"),
    branch_address<End::target>("addr_to", "Target Address"),
    branch_flag<mispredict_text>("mispredict", "Branch Mispredicted"),
    branch_flag<abort_text>("abort", "Transaction abort"),
    branch_flag<transaction_text>("in_tx", "Branch in transaction"),
    {.name = "cycles",
     .title = "Basic Block Cycles",
     .needs = &ReadOptions::branch_cycles,
     .identity_at = [](Keys keys, At at) -> uint64_t { return keys.details(at).branch.cycles(); },
     .text_at = cycles_text,
     .details = KeyDetails::branch},

    latency<&MemoryAccess::latency>("local_weight", "Local Weight", false),
    latency<&MemoryAccess::latency>("weight", "Weight", true),
    latency<&MemoryAccess::instruction_latency>("local_ins_lat", "Local INSTR Latency", false),
    latency<&MemoryAccess::instruction_latency>("ins_lat", "INSTR Latency", true),
    latency<&MemoryAccess::stage_cycles>("local_p_stage_cyc", "Local Pipeline Stage Cycle", false),
    latency<&MemoryAccess::stage_cycles>("p_stage_cyc", "Pipeline Stage Cycle", true),
    data_place<1>("symbol_daddr", "Data Symbol"),
    data_place<cache_line_bytes>("dcacheline", "Data Cacheline"),
    {.name = "dso_daddr",
     .title = "Data Object",
     .name_at = data_module_name,
     .placeholder = "[unknown]",
     .width_at =
         [](Keys keys, At at) {
           return data_module_name(keys, at).empty() ? 16 : data_module_name(keys, at).size();
         },
     .details = KeyDetails::memory},
    {.name = "symbol_iaddr",
     .title = "Code Symbol",
     .kind = FieldKind::frame_key,
     .needs = &ReadOptions::addresses,
     .identity_at = [](Keys keys, At at) { return keys.address_identity(at); },
     .text_at = [](Keys keys,
                   At at) { return keys.place_text(at, keys.level(at), SymbolOffset::always); },
     .fit = FieldFit::cut},
    {.name = "phys_daddr",
     .title = "Data Physical Address",
     .identity_at = of_access<&MemoryAccess::physical_address>,
     .text_at =
         [](Keys keys, At at) {
           return data_address_text(keys, at, keys.details(at).access.physical_address);
         },
     .width_at = fixed_width<address_width>,
     .details = KeyDetails::memory},
    of_source<&DataSource::level_text, 24>("mem", "Memory access"),
    of_source<&DataSource::snoop_text, 12>("snoop", "Snoop"),
    of_source<&DataSource::tlb_text, 22>("tlb", "TLB access"),
    of_source<&DataSource::lock_text, 6>("locked", "Locked", FieldFit::cut),
    of_source<&DataSource::blocked_text, 10>("blocked", "Blocked", FieldFit::cut),
    page_size<&MemoryAccess::data_page_size, address_width>("data_page_size", "Data Page Size"),
    page_size<&MemoryAccess::code_page_size, 6>("code_page_size", "Code Page Size"),
});

template <size_t... Index>
constexpr auto label_rows(std::index_sequence<Index...> /*indexes*/) {
  return std::array{FieldSpec{.name_at = [](Keys keys, At at) { return keys.label(Index, at); },
                              .fit = FieldFit::right_aligned,
                              .details = KeyDetails::label}...};
}

constexpr auto label_table = label_rows(std::make_index_sequence<max_label_keys>());

}  // namespace

std::span<const FieldSpec> detail_fields() { return detail_table; }
std::span<const FieldSpec> label_fields() { return label_table; }

}  // namespace proflens
