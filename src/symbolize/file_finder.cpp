#include "symbolize/file_finder.h"

#include <elf.h>
#include <fmt/core.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

#include "base/cursor.h"
#include "base/text.h"
#include "debug_files/kept_files.h"
#include "debug_files/search_paths.h"
#include "elf/debug_sections.h"
#include "elf/elf_file.h"
#include "elf/elf_symbols.h"
#include "io/compression.h"

namespace proflens {
namespace {

// Where our recorder would have put its copy of a file that has no build id.
std::string recorded_copy_of(const Module& module) {
  const uint64_t id = module.origin.recording_id;
  return id == 0 ? "" : kept_recorded_path(kept_files_folder(), id, module.path);
}

std::unique_ptr<ElfFile> running_vdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands the address over as an integer.
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr || header->e_ident[EI_CLASS] != ELFCLASS64) return nullptr;
  const size_t size = header->e_shoff + (size_t{header->e_shnum} * header->e_shentsize);
  return ElfFile::from_bytes({reinterpret_cast<const char*>(header), size}, "[vdso]");
}

std::string kernel_release_of(const Module& kernel) {
  if (!kernel.origin.kernel_release.empty()) return kernel.origin.kernel_release;
  utsname system{};
  uname(&system);
  return system.release;
}

}  // namespace

// Collects one module's files from the candidates offered to it, best candidates first.
class FileFinder::Search {
 public:
  Search(const Module& wanted, bool may_guess)
      : module(wanted), may_trust_paths(may_guess), build_id(wanted.build_id) {}

  // Returns whether the file is of the wanted build.
  bool offer(const std::shared_ptr<const ElfFile>& file) {
    if (!file) return false;
    if ((!build_id.empty() || files.program) && !same_build(build_id, file->build_id())) {
      files.why_missing = SymbolStatus::wrong_build;
      return false;
    }
    build_id = file->build_id();
    if (!files.program && file->has_code()) {
      files.program = file;
    } else if (!files.debug && (has_dwarf(*file) || (has_symtab(*file) && !has_symbols()))) {
      files.debug = file;
    }
    return true;
  }
  void offer_path(const std::string& path) {
    if (complete() || !may_trust_paths) return;
    offer(module.kind == ModuleKind::kernel_module ? ElfFile::open_compressed(path)
                                                   : ElfFile::open(path));
  }
  bool complete() const { return files.program && (files.debug || has_dwarf(*files.program)); }
  bool has_symbols() const { return files.debug || (files.program && has_symtab(*files.program)); }

  const Module& module;
  const bool may_trust_paths;
  std::string build_id;  // the recorded one, or else that of the first file accepted
  BinaryFiles files;
};

FileFinder::FileFinder(const SearchPaths& paths, Diagnostics& diagnostics)
    : paths_(paths),
      diagnostics_(diagnostics),
      roots_(paths.roots),
      debug_dirs_(paths.debug_dirs),
      debuginfod_(paths.debuginfod, diagnostics) {
  if (!paths.build_id_cache.empty()) caches_.push_back(paths.build_id_cache);
  for (const std::string& root : roots_) caches_.push_back(root + "/.debug");
  const char* home = std::getenv("HOME");
  if (caches_.empty() && home != nullptr) caches_.push_back(std::string(home) + "/.debug");
  if (std::string kept = kept_files_folder(); !kept.empty()) caches_.push_back(std::move(kept));
  if (roots_.empty()) roots_.emplace_back();
}

BinaryFiles FileFinder::find(const Module& module, bool may_download) {
  const bool user_vouches = paths_.trust_local_files || !paths_.roots.empty();
  const bool is_doubtful =
      module.build_id.empty() && (module.from_other_host || module.was_replaced);
  Search search(module, !is_doubtful || user_vouches);
  search.files.may_download = may_download;
  if (!search.may_trust_paths) {
    search.files.why_missing =
        module.was_replaced ? SymbolStatus::replaced : SymbolStatus::other_host;
  }
  const bool user_overrides = module.kind == ModuleKind::kernel && !paths_.vmlinux.empty();
  if (paths_.packed && !user_overrides) find_packed(search);
  if (search.files.symbol_list.empty() && !search.has_symbols()) find_locally(search);
  if (search.files.symbol_list.empty()) find_last_resorts(search);
  search.files.debug_files = &debug_files_;
  search.files.kernel_lists = &kernel_lists_;
  return std::move(search.files);
}

void FileFinder::find_packed(Search& search) const {
  const auto packed = [&](std::string_view role) {
    return paths_.packed->find(packed_key(role, search.module));
  };
  if (const PackedFile* file = packed("program")) {
    search.files.program = ElfFile::from_view(file->bytes, file->name);
    if (search.files.program) search.build_id = search.files.program->build_id();
  }
  if (const PackedFile* file = packed("debug")) {
    search.files.debug = ElfFile::from_view(file->bytes, file->name);
  }
  if (const PackedFile* file = packed("symbols")) {
    search.files.symbol_list = file->name;
    search.files.packed_symbol_list = file->bytes;
  }
}

// Only what symbols and unwinding need is downloaded here. DWARF waits until it is asked for.
void FileFinder::find_last_resorts(Search& search) {
  BinaryFiles& files = search.files;
  if (files.may_download && !files.program && !is_kernel(search.module.kind)) {
    search.offer(ElfFile::open(debuginfod_.program(search.build_id)));
  }
  if (files.may_download && !search.has_symbols() && search.module.kind != ModuleKind::vdso) {
    search.offer(ElfFile::open(debuginfod_.debug_file(search.build_id)));
  }
  if (!search.has_symbols() && files.program) {
    files.debug = mini_debug_info(*files.program, diagnostics_);
  }
}

void FileFinder::find_locally(Search& search) {
  const Module& module = search.module;
  switch (module.kind) {
    case ModuleKind::user: find_program(search); break;
    case ModuleKind::vdso: find_vdso(search); break;
    case ModuleKind::kernel: find_kernel(search); break;
    case ModuleKind::kernel_module: find_kernel_module(search); break;
    case ModuleKind::jit: search.files.symbol_list = find_jit_map(module); break;
    default: break;
  }
}

// Our own files may be a container's too, but only a build id can tell.
std::vector<std::string> FileFinder::roots_of(const Module& module) const {
  if (module.origin.root.empty() || !paths_.roots.empty()) return roots_;
  if (module.build_id.empty()) return {module.origin.root};
  return {module.origin.root, ""};
}

void FileFinder::find_program(Search& search) {
  const Module& module = search.module;
  const std::string path(without_deleted_mark(module.path));
  const bool was_deleted = path != module.path;
  const bool same_name = base_name(paths_.binary) == base_name(path) ||
                         base_name(paths_.binary) == base_name(module.path);
  if (const std::shared_ptr<const ElfFile> named = ElfFile::open(paths_.binary)) {
    const bool same_id = !module.build_id.empty() && same_build(module.build_id, named->build_id());
    if (same_name || same_id || module.path.empty()) search.offer(named);
  }
  if (!search.files.program) search.offer(ElfFile::open(recorded_copy_of(module)));
  for (const std::string& root : roots_of(module)) {
    const std::string prefix = root.empty() || path.starts_with('/') ? root : root + '/';
    if (!search.files.program) search.offer_path(prefix + module.path);
    // What lies there on this machine is the replacement, unless its build id says otherwise.
    if (!search.files.program && was_deleted &&
        (!paths_.roots.empty() || !module.build_id.empty())) {
      search.offer_path(prefix + path);
    }
  }
  if (!search.files.program) search.offer_path(module.origin.mapped_file);
  find_by_build_id(search);
  find_debug_file(search);
}

void FileFinder::find_vdso(Search& search) {
  find_by_build_id(search);
  const bool is_ours = search.module.name == "[vdso]" &&
                       (!search.module.from_other_host || paths_.trust_local_files);
  if (!search.files.program && (is_ours || !search.build_id.empty())) search.offer(running_vdso());
}

void FileFinder::find_kernel(Search& search) {
  search.files.symbol_list = paths_.kallsyms.empty() ? paths_.map : paths_.kallsyms;
  if (!paths_.vmlinux.empty()) {
    const std::shared_ptr<const ElfFile> image = ElfFile::open(paths_.vmlinux);
    if (!image) throw Error::in_file(paths_.vmlinux, "not an ELF file; vmlinuz will not do");
    if (search.offer(image)) return;
    diagnostics_.warn(fmt::format("{}: not used, since its build id is not the recorded {}",
                                  paths_.vmlinux, search.build_id));
  }
  if (search.module.path == paths_.binary) search.offer(ElfFile::open(paths_.binary));
  if (!search.files.symbol_list.empty() || search.has_symbols()) return;
  find_by_build_id(search);
  const std::string release = kernel_release_of(search.module);
  for (const std::string& root : roots_) {
    for (const std::string& path :
         {"/boot/vmlinux-" + release, "/usr/lib/debug/boot/vmlinux-" + release,
          "/usr/lib/debug/boot/vmlinux-" + release + ".debug",
          "/lib/modules/" + release + "/build/vmlinux",
          "/usr/lib/debug/lib/modules/" + release + "/vmlinux"}) {
      search.offer_path(root + path);
    }
    if (!search.build_id.empty()) search.offer_path(root + "/boot/vmlinux");
  }
  if (!search.build_id.empty()) search.offer_path("vmlinux");
  if (search.has_symbols()) return;
  const std::vector<std::string> lists = kallsyms_candidates(search, search.build_id);
  if (!lists.empty()) search.files.symbol_list = lists.front();
  find_kernel_memory(search);
}

void FileFinder::find_kernel_module(Search& search) {
  search.files.symbol_list = paths_.kallsyms;
  if (!paths_.kallsyms.empty()) return;
  find_program(search);
  if (search.has_symbols()) return;
  for (const std::string& list :
       kallsyms_candidates(search, search.module.origin.kernel_build_id)) {
    if (!File::open_if_regular(list) ||
        !contains(kernel_lists_.text_of(list), search.module.name)) {
      continue;
    }
    search.files.symbol_list = list;
    return find_kernel_memory(search);
  }
}

// It has the code at the addresses of the kallsyms beside it.
void FileFinder::find_kernel_memory(Search& search) const {
  const std::string& folder = search.module.origin.kcore_dir;
  if (folder.empty() || search.files.symbol_list != folder + "/kallsyms") return;
  if (auto memory = ElfFile::open(folder + "/kcore")) search.files.program = std::move(memory);
}

void FileFinder::find_by_build_id(Search& search) {
  if (search.build_id.empty()) return;
  const std::string subpath = "/.build-id/" + build_id_subpath(search.build_id);
  for (const std::string& cache : caches_) {
    for (const char* name : {"/elf", "/vdso", "", "/debug"}) {
      search.offer_path(fmt::format("{}{}{}", cache, subpath, name));
    }
  }
  for (const std::string& root : roots_) {
    search.offer_path(fmt::format("{}/usr/lib/debug{}.debug", root, subpath));
  }
  if (const std::string& root = search.module.origin.root; !root.empty()) {
    search.offer_path(fmt::format("{}/usr/lib/debug{}.debug", root, subpath));
  }
  if (search.complete()) return;
  for (const std::string& path : debug_dirs_.paths_of(search.build_id)) search.offer_path(path);
}

void FileFinder::find_debug_file(Search& search) const {
  if (search.complete() || !search.files.program) return;
  const ElfFile& program = *search.files.program;
  const std::string path(without_deleted_mark(search.module.path));
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  const ElfSection* section = program.section(".gnu_debuglink");
  const std::string_view link = section != nullptr ? section->bytes : "";
  const std::string_view name = link.substr(0, link.find('\0'));

  std::vector<std::string> candidates;
  for (const std::string& root : roots_of(search.module)) {
    candidates.push_back(fmt::format("{}{}{}", root, folder, name));
    candidates.push_back(fmt::format("{}{}.debug/{}", root, folder, name));
    candidates.push_back(fmt::format("{}/usr/lib/debug{}{}", root, folder, name));
    candidates.push_back(fmt::format("{}/usr/lib/debug{}.debug", root, path));
    candidates.push_back(fmt::format("{}/usr/lib/debug{}", root, path));
    // A compressed module's debug file is not compressed.
    if (const size_t ending = path.rfind(".ko."); ending != std::string::npos) {
      candidates.push_back(fmt::format("{}/usr/lib/debug{}.ko", root, path.substr(0, ending)));
    }
  }
  for (const std::string& debug_dir : paths_.debug_dirs) {
    candidates.push_back(fmt::format("{}/{}", debug_dir, name));
  }
  for (const std::string& candidate : candidates) {
    const std::shared_ptr<const ElfFile> file = ElfFile::open(candidate);
    if (!file) continue;
    // Without a build id, only the link's checksum ties a debug file to its program.
    const bool tied =
        !search.build_id.empty() ||
        (link.size() >= 8 &&
         crc32_of(file->bytes()) == load<uint32_t>(link.end() - 4, program.byte_order()));
    if (tied && search.offer(file) && search.complete()) return;
  }
}

// Those that exist, the closest to the recording first.
std::vector<std::string> FileFinder::kallsyms_candidates(const Search& search,
                                                         const std::string& build_id) const {
  const Module& module = search.module;
  std::vector<std::string> lists;
  if (!module.origin.kcore_dir.empty()) lists.push_back(module.origin.kcore_dir + "/kallsyms");
  for (const std::string& cache : caches_) {
    if (!build_id.empty()) lists.push_back(kept_kallsyms_path(cache, build_id));
  }
  for (const std::string& root : roots_) {
    if (!search.may_trust_paths || !is_regular_file(root + "/proc/kallsyms")) continue;
    const auto notes = File::open_if_regular(root + "/sys/kernel/notes");
    const std::string running =
        notes ? build_id_in_notes(notes->read_all(), std::endian::native) : "";
    const bool fits = build_id.empty() || running.empty()
                          ? !root.empty() || !module.from_other_host || paths_.trust_local_files
                          : same_build(build_id, running);
    if (fits) lists.push_back(root + "/proc/kallsyms");
  }
  std::erase_if(lists, [](const std::string& path) { return !is_regular_file(path); });
  return lists;
}

std::string FileFinder::find_jit_map(const Module& module) const {
  // In a container, a runtime names its map after the pid that it has there.
  std::vector<std::string> names{module.path};
  if (module.origin.inner_pid != 0 && module.path == perf_map_path(module.jit_pid)) {
    names.insert(names.begin(), perf_map_path(module.origin.inner_pid));
  }
  std::vector<std::string> candidates;
  for (const std::string& root : paths_.roots) {
    for (const std::string& name : names) {
      candidates.push_back(root + name);
      candidates.push_back(fmt::format("{}/{}", root, base_name(name)));
    }
  }
  candidates.push_back(recorded_copy_of(module));
  candidates.push_back(module.origin.root + names.front());
  candidates.push_back(module.path);
  const auto found = std::ranges::find_if(
      candidates, [](const std::string& path) { return File::open_if_regular(path).has_value(); });
  return found != candidates.end() ? *found : "";
}

}  // namespace proflens
