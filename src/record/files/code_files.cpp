#include "record/files/code_files.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <filesystem>

#include "base/text.h"
#include "debug_files/debug_file_finder.h"
#include "debug_files/kept_files.h"
#include "symbolize/binary_store.h"

namespace proflens {
namespace {

constexpr std::string_view vdso_path = "[vdso]";

std::shared_ptr<const ElfFile> elf_in(const File& file) {
  return ElfFile::open(fmt::format("/proc/self/fd/{}", file.descriptor()));
}

std::string build_id_in(const File& file) {
  const auto elf = elf_in(file);
  return elf ? elf->build_id() : "";
}

// A layered file system may show other numbers than the kernel recorded for the same file.
bool may_be_the_file_of(const MapRecord& map, const File& file) {
  if (!map.build_id.empty()) return same_build(map.build_id, build_id_in(file));
  struct stat status{};
  fstat(file.descriptor(), &status);
  return status.st_ino == map.identity.inode ||
         status.st_dev != makedev(map.identity.device_major, map.identity.device_minor);
}

std::shared_ptr<const ElfFile> own_vdso(Diagnostics& diagnostics) {
  const Module vdso{
      .path = std::string(vdso_path), .name = std::string(vdso_path), .kind = ModuleKind::vdso};
  return BinaryStore({}, diagnostics).open(vdso).files().program;
}

}  // namespace

std::optional<File> CodeFiles::open_mapped(const MapRecord& map) const {
  const std::string path(map.path);
  // The first takes privileges. The others but the last two need a process that still runs.
  std::vector<std::string> candidates{
      proc_.path(map.pid, fmt::format("map_files/{:x}-{:x}", map.start, map.end)),
      proc_.path(map.pid, "root" + path), path};
  std::error_code ignored;
  if (const std::string program = proc_.path(map.pid, "exe");
      std::filesystem::read_symlink(program, ignored) == path) {
    candidates.push_back(program);
  }
  if (!map.build_id.empty()) candidates.push_back(kept_binary_path(cache_.folder(), map.build_id));
  for (const std::string& candidate : candidates) {
    auto file = File::open_if_regular(candidate);
    if (file && may_be_the_file_of(map, *file)) return file;
  }
  return std::nullopt;
}

std::shared_ptr<CodeFile> CodeFiles::mapped_by(const MapRecord& map) {
  if (known_.size() >= next_sweep_) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.use_count() == 1; });
    next_sweep_ = known_.size() + 256;
  }
  // A 32-bit process has another vdso, of no use here.
  const bool is_vdso = map.path == vdso_path && map.start > UINT32_MAX;
  // Without an id from the kernel, only the file itself tells whether we know it.
  std::optional<File> file = map.build_id.empty() && !is_vdso ? open_mapped(map) : std::nullopt;
  const std::string key = fmt::format("{}\n{} {} {} {}", map.path, map.build_id, map.identity.inode,
                                      file ? file->modified_ns() : 0, is_vdso);
  std::shared_ptr<CodeFile>& code = known_[key];
  if (code && (code->file || code->binary || is_vdso)) return code;
  if (!code) code = std::make_shared<CodeFile>(CodeFile{std::string(map.path), map.build_id});
  if (is_vdso) {
    const auto vdso = own_vdso(diagnostics_);
    code->build_id = vdso ? vdso->build_id() : "";
    return code;
  }
  code->file = map.build_id.empty() ? std::move(file) : open_mapped(map);
  if (code->file && map.build_id.empty()) code->build_id = build_id_in(*code->file);
  return code;
}

const std::shared_ptr<const Binary>& CodeFiles::sampled(CodeFile& code) {
  if (code.binary) return code.binary;
  BinaryFiles files;
  if (code.file) files.program = keep_and_read(code, *std::exchange(code.file, std::nullopt));
  if (code.path == vdso_path && !code.build_id.empty()) files.program = keep_and_read_vdso();
  if (!code.build_id.empty()) sampled_[code.path] = {code.build_id};
  code.binary = std::make_shared<Binary>(Module{.path = code.path, .build_id = code.build_id},
                                         std::move(files), diagnostics_);
  return code.binary;
}

// We read our copy if we can, since nobody will write into that.
std::shared_ptr<const ElfFile> CodeFiles::keep_and_read(const CodeFile& code, File file) {
  constexpr uint64_t largest_quick_copy = 16 << 20;
  const auto if_same_build = [id = code.build_id](std::shared_ptr<const ElfFile> elf) {
    return elf && same_build(id, elf->build_id()) ? std::move(elf) : nullptr;
  };
  const std::string path = code.build_id.empty()
                               ? kept_recorded_path(cache_.folder(), recording_id_, code.path)
                               : kept_binary_path(cache_.folder(), code.build_id);
  // A smaller copy with the same id is a stripped one.
  if (!code.build_id.empty() && cache_.has(path, file.size())) {
    if (auto kept = if_same_build(ElfFile::open(path))) return kept;
  }
  auto original = if_same_build(elf_in(file));
  if (!original) return if_same_build(ElfFile::open(path));  // it has been written over
  if (file.size() > largest_quick_copy) {
    in_background(std::async(
        std::launch::async, [this, path, source = std::move(file)] { cache_.keep(source, path); }));
    return original;
  }
  auto kept = cache_.keep(file, path) ? if_same_build(ElfFile::open(path)) : nullptr;
  return kept ? kept : original;
}

std::shared_ptr<const ElfFile> CodeFiles::keep_and_read_vdso() {
  auto vdso = own_vdso(diagnostics_);
  const std::string path = kept_binary_path(cache_.folder(), vdso->build_id());
  if (!cache_.has(path, 1)) cache_.keep(vdso->bytes(), path);
  return vdso;
}

void CodeFiles::sampled_kernel() {
  if (std::exchange(has_sampled_kernel_, true)) return;
  const std::string id = proc_.kernel_build_id();
  if (id.empty()) return;
  sampled_["[kernel.kallsyms]"] = {id, true};
  const std::string path = kept_kallsyms_path(cache_.folder(), id);
  if (!cache_.is_on() || cache_.has(path, 1)) return;
  in_background(std::async(std::launch::async, [this, path] {
    const std::string symbols = proc_.kernel_symbols();
    // To a user who may not know them, all addresses read as 0.
    const auto is_known = [](std::string_view line) {
      return parse_integer<uint64_t>(take_word(line), 16) > 0U;
    };
    if (std::ranges::any_of(split(symbols, '\n'), is_known)) cache_.keep(symbols, path);
  }));
}

void CodeFiles::in_background(std::future<void> work) {
  std::erase_if(copying_, [](const std::future<void>& copy) {
    return copy.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  copying_.push_back(std::move(work));
}

BuildIdTable CodeFiles::finish() {
  copying_.clear();
  return sampled_;
}

}  // namespace proflens
