#include "symbolize/binary_store.h"

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <optional>

#include "debug_files/search_paths.h"
#include "symbolize/binary.h"
#include "symbolize/file_finder.h"
#include "symbolize/program_text.h"

namespace proflens {

struct BinaryStore::Cache {
  struct Entry {
    std::once_flag found;
    std::optional<Binary> binary;
  };

  Cache(SearchPaths where, Diagnostics& messages)
      : paths(std::move(where)), diagnostics(messages) {}

  // The caller holds the mutex.
  Entry& entry_of(const Module& module, bool may_download) {
    const ModuleOrigin& origin = module.origin;
    return entries[fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{} {} {} {} {}", module.build_id,
                               module.path, module.name, origin.root, origin.mapped_file,
                               origin.kernel_build_id, origin.kcore_dir, module.from_other_host,
                               module.was_replaced, module.anchor_address, origin.recording_id,
                               may_download)];
  }

  const SearchPaths paths;
  Diagnostics& diagnostics;
  FileFinder finder{paths, diagnostics};
  std::mutex mutex;
  std::map<std::string, Entry> entries;
};

BinaryStore::BinaryStore(SearchPaths paths, Diagnostics& diagnostics)
    : cache_(std::make_shared<Cache>(std::move(paths), diagnostics)) {}

BinaryStore BinaryStore::downloading(std::optional<std::set<std::string>> keys) const {
  BinaryStore copy = *this;
  copy.downloadable_ = std::move(keys);
  return copy;
}

BinaryStore BinaryStore::searching(SearchPaths paths) const {
  return BinaryStore(std::move(paths), cache_->diagnostics).downloading(downloadable_);
}

const Binary& BinaryStore::open(const Module& module) {
  const bool may_download =
      paths().debuginfod && (!downloadable_ || downloadable_->contains(download_key(module)));
  std::unique_lock lock(cache_->mutex);
  Cache::Entry& entry = cache_->entry_of(module, may_download);
  lock.unlock();
  std::call_once(entry.found, [&] {
    entry.binary.emplace(module, cache_->finder.find(module, may_download), cache_->diagnostics);
  });
  return *entry.binary;
}

void BinaryStore::adopt(const Module& module, const std::shared_ptr<const ProgramText>& text) {
  for (const bool may_download : {false, true}) {
    std::unique_lock lock(cache_->mutex);
    Cache::Entry& entry = cache_->entry_of(module, may_download);
    lock.unlock();
    std::call_once(entry.found, [&] {
      BinaryFiles files{.program = text->elf, .debug_files = &debug_files(), .text = text};
      entry.binary.emplace(module, std::move(files), cache_->diagnostics);
    });
  }
}

const DebugFileFinder& BinaryStore::debug_files() const { return cache_->finder.debug_files(); }

const SearchPaths& BinaryStore::paths() const { return cache_->paths; }

}  // namespace proflens
