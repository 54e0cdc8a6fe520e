#include "symbolize/binary.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>

#include "elf/debug_sections.h"
#include "elf/elf_symbols.h"
#include "elf/symbol_list.h"
#include "symbolize/kernel_lists.h"
#include "symbolize/plan9_aout.h"
#include "symbolize/program_text.h"

namespace proflens {
namespace {

void append_symbols(std::vector<Symbol>& all, std::vector<Symbol> more) {
  if (all.empty()) all.swap(more);
  all.insert(all.end(), more.begin(), more.end());
}

// A debug file keeps its segments' addresses but not their offsets. A mapping that is as long as
// an executable segment is taken to be that segment.
std::optional<uint64_t> address_by_segment_size(const ElfFile& debug, const Mapping& mapping,
                                                uint64_t address) {
  for (const uint64_t page : {uint64_t{4} << 10, uint64_t{16} << 10, uint64_t{64} << 10}) {
    for (const ElfSegment& segment : debug.segments()) {
      const uint64_t start = segment.address & ~(page - 1);
      const uint64_t end = (segment.address + segment.memory_size + page - 1) & ~(page - 1);
      if (segment.executable && end - start == mapping.end - mapping.start) {
        return address - mapping.start + start;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Binary::Binary(Module module, BinaryFiles files, Diagnostics& diagnostics)
    : module_(std::move(module)), files_(std::move(files)), diagnostics_(diagnostics) {
  if (files_.program && !files_.text && !is_kernel(module_.kind)) {
    stripped_code_.emplace(files_.program, module_.name, diagnostics);
  }
}

Binary::~Binary() = default;

const Binary::Loaded& Binary::loaded() const {
  std::call_once(load_once_, [this] {
    loaded_.status = SymbolStatus::found;
    if (module_.kind == ModuleKind::unknown || module_.kind == ModuleKind::anonymous) {
      loaded_.status = SymbolStatus::not_needed;
    } else if (module_.kind == ModuleKind::kernel_stub) {
      loaded_.table = SymbolTable({{0, UINT64_MAX, module_.name}});
    } else if (files_.text) {
      load_program_text(loaded_);
    } else if (!files_.symbol_list.empty()) {
      loaded_.file = files_.symbol_list;
      loaded_.list = files_.packed_symbol_list ? *files_.packed_symbol_list : read_list(loaded_);
      module_.kind == ModuleKind::jit ? load_jit_map(loaded_) : load_kernel_list(loaded_);
    } else if (files_.program || files_.debug) {
      load_elf_symbols(loaded_);
    } else {
      loaded_.status = files_.why_missing;
    }
  });
  return loaded_;
}

std::string_view Binary::read_list(Loaded& loaded) const {
  if (module_.kind != ModuleKind::jit) return files_.kernel_lists->text_of(loaded.file);
  // A copy, since a runtime may rewrite its map at any time.
  return loaded.jit_text = File::open(loaded.file).read_all();
}

void Binary::load_elf_symbols(Loaded& loaded) const {
  const bool use_debug = files_.debug && (!files_.program || has_symtab(*files_.debug));
  const ElfFile& named = use_debug ? *files_.debug : *files_.program;
  std::vector<Symbol> symbols = elf_symbols(named, SHT_SYMTAB);
  if (symbols.empty() && module_.kind != ModuleKind::vdso) {
    loaded.has_go_names = go_table() != nullptr;
    // Go's own code has no .eh_frame, so a program with one has C in it, which lacks names.
    const bool is_all_go = loaded.has_go_names && files_.program->unwind_index().bytes.empty();
    if (!is_all_go) loaded.status = SymbolStatus::stripped;
  }
  if (files_.program) {
    // A .symtab repeats all of .dynsym, unless it was stripped down to fewer entries.
    const ElfSection* full = named.section(".symtab");
    const ElfSection* exported = files_.program->section(".dynsym");
    if (full == nullptr || exported == nullptr || full->size < exported->size) {
      append_symbols(symbols, elf_symbols(*files_.program, SHT_DYNSYM));
    }
    append_symbols(symbols, plt_symbols(*files_.program, loaded.names));
  }
  relocate_kernel(symbols, loaded);
  loaded.file = named.path();
  loaded.table = SymbolTable(std::move(symbols));
}

void Binary::load_program_text(Loaded& loaded) const {
  const ProgramText& text = *files_.text;
  loaded.file = text.path;
  if (text.elf) loaded.relocation = text.relocation_from(*text.elf);
  std::vector<Symbol> symbols;
  for (const TextSymbol& symbol : text.symbols) {
    if (symbol.end == symbol.start) continue;
    symbols.push_back({symbol.start - loaded.relocation, symbol.end - loaded.relocation,
                       symbol.name, binding_of_type(symbol.type)});
  }
  loaded.table = SymbolTable(std::move(symbols));
}

void Binary::load_kernel_list(Loaded& loaded) const {
  const bool is_module = module_.kind == ModuleKind::kernel_module;
  std::vector<Symbol> symbols =
      kallsyms_symbols(loaded.list, is_module ? std::string_view(module_.name) : "", loaded.file);
  if (std::ranges::all_of(symbols, [](const Symbol& symbol) { return symbol.start == 0; })) {
    loaded.status = symbols.empty() ? SymbolStatus::missing : SymbolStatus::hidden;
    return;
  }
  relocate_kernel(symbols, loaded);
  loaded.table = SymbolTable(std::move(symbols));
  if (!is_module) return;
  // A module starts at a page, with its code.
  constexpr uint64_t page = 4096;
  const auto listed = loaded.table.symbols();
  const auto first_code = std::ranges::find_if(listed, &Symbol::is_code);
  if (first_code != listed.end()) loaded.module_base = first_code->start & ~(page - 1);
  const auto anchor = module_.anchor_address != 0
                          ? kallsyms_address(loaded.list, module_.anchor_symbol)
                          : std::nullopt;
  loaded.is_same_boot = !anchor || *anchor == module_.anchor_address;
}

void Binary::load_jit_map(Loaded& loaded) const {
  if (is_jit_dump(loaded.list)) {
    loaded.jit_dump = std::make_unique<JitDump>(loaded.list, loaded.file, diagnostics_);
    return;
  }
  const JitMap map = read_jit_map(loaded.list);
  if (map.bad_lines > 0) {
    diagnostics_.warn(fmt::format("{}: {} lines are not \"START SIZE NAME\" and were left out",
                                  loaded.file, map.bad_lines));
  }
  loaded.table = SymbolTable::newest_wins(map.symbols);
}

void Binary::relocate_kernel(std::span<const Symbol> symbols, Loaded& loaded) const {
  if (module_.anchor_address == 0 || module_.kind == ModuleKind::kernel_module) return;
  const auto anchor = std::ranges::find(symbols, module_.anchor_symbol, &Symbol::name);
  if (anchor != symbols.end()) loaded.relocation = module_.anchor_address - anchor->start;
}

std::optional<uint64_t> Binary::link_address(const Mapping& mapping, uint64_t address) const {
  if (module_.kind == ModuleKind::kernel || files_.text) return address - loaded().relocation;
  if (mapping.absolute) return address;
  if (!files_.symbol_list.empty()) {
    // Each boot, and each loading, puts a module somewhere else.
    const uint64_t base = loaded().module_base.value_or(mapping.start);
    const bool is_in_place = loaded().is_same_boot && base >= mapping.start && base < mapping.end;
    return is_in_place ? address : address - mapping.start + base;
  }
  if (module_.kind == ModuleKind::kernel_module) return address - mapping.start;
  if (files_.program) return files_.program->address_of_offset(mapping.offset_of(address));
  if (files_.debug) return address_by_segment_size(*files_.debug, mapping, address);
  return std::nullopt;
}

const Symbol* Binary::symbol_at(uint64_t address, uint32_t generation) const {
  const Loaded& known = loaded();
  if (const Symbol* go = known.has_go_names ? stripped_code_->go_function_at(address) : nullptr)
    return go;
  if (!known.jit_dump) return known.table.find(address);
  const JitCode* code = known.jit_dump->find(address, generation);
  return code != nullptr ? &code->symbol : nullptr;
}

const Symbol* Binary::unnamed_function_at(uint64_t address) const {
  return stripped_code_ ? stripped_code_->unnamed_function_at(address) : nullptr;
}

const GoTable* Binary::go_table() const {
  return stripped_code_ ? stripped_code_->go_table() : nullptr;
}

bool Binary::has_source_points(SourceDetail detail) const {
  if (aout() != nullptr) return detail == SourceDetail::scopes_and_lines;
  return debug_info() != nullptr || go_table() != nullptr;
}

SourcePoints Binary::locate(std::span<const uint64_t> addresses, SourceDetail detail,
                            unsigned jobs) const {
  if (aout() != nullptr) return aout()->locate(addresses);
  if (debug_info() != nullptr) return debug_info()->locate(addresses, detail, jobs);
  if (go_table() != nullptr) return go_table()->locate(addresses, detail, jobs);
  return {std::vector<SourcePoint>(addresses.size()), {}};
}

// kallsyms has run-time addresses, which are the image's only if the kernel was not moved.
bool Binary::addresses_fit_image() const {
  if (files_.symbol_list.empty()) return true;
  if (files_.program && files_.program->type() == ET_CORE)
    return true;  // the running kernel's memory
  if (!files_.program || module_.kind != ModuleKind::kernel) return false;
  const std::vector<Symbol> linked = elf_symbols(*files_.program, SHT_SYMTAB);
  const auto anchor = std::ranges::find(linked, module_.anchor_symbol, &Symbol::name);
  return module_.anchor_address == 0 ||
         (anchor != linked.end() && anchor->start == module_.anchor_address - loaded().relocation);
}

const Plan9Aout* Binary::aout() const { return files_.text ? files_.text->aout.get() : nullptr; }

const DebugInfo* Binary::debug_info() const {
  std::call_once(debug_info_once_, [this] {
    if (files_.debug_files == nullptr || !addresses_fit_image()) return;
    std::shared_ptr<const ElfFile> file = files_.program;
    if (files_.debug && (!file || has_dwarf(*files_.debug))) file = files_.debug;
    if (!file) return;
    if (!has_dwarf(*file)) {
      const std::string id = file->build_id();
      file = files_.debug_files->find(
          {.key = "dwarf " + id, .build_id = id, .may_download = files_.may_download},
          [&](const auto& other) { return other->build_id() == id && has_dwarf(*other); });
    }
    if (!file) return;
    debug_info_ = std::make_unique<DebugInfo>(module_, file, *files_.debug_files, diagnostics_);
  });
  return debug_info_.get();
}

}  // namespace proflens
