#include "symbolize/binary_store.h"

#include <fmt/core.h>

#include <deque>
#include <map>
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

  Cache(const SearchPaths& paths, Diagnostics& diagnostics) : finder(paths, diagnostics) {}

  // The caller holds the mutex.
  Entry& entry_of(const Module& module, bool may_download) {
    return entries[fmt::format("{}\n{}\n{}\n{} {} {} {}", module.build_id, module.path, module.name,
                               module.from_other_host, module.was_replaced, module.anchor_address,
                               may_download)];
  }

  FileFinder finder;
  std::mutex mutex;
  std::map<std::string, Entry> entries;
  std::deque<BinaryStore> bundles;
};

BinaryStore::BinaryStore(SearchPaths paths, Diagnostics& diagnostics)
    : paths_(std::move(paths)),
      diagnostics_(diagnostics),
      cache_(std::make_shared<Cache>(paths_, diagnostics)) {}

BinaryStore::BinaryStore(const BinaryStore& shared, std::set<std::string> downloadable)
    : paths_(shared.paths_),
      diagnostics_(shared.diagnostics_),
      cache_(shared.cache_),
      downloadable_(std::move(downloadable)) {}

BinaryStore::~BinaryStore() = default;

const Binary& BinaryStore::open(const Module& module) {
  std::unique_lock lock(cache_->mutex);
  for (BinaryStore& bundle : cache_->bundles) {
    if (!contains(module.symbol_file, bundle.paths().packed->archive + ':')) continue;
    lock.unlock();
    return bundle.open(module);
  }
  const bool may_download =
      paths_.debuginfod && (!downloadable_ || downloadable_->contains(download_key(module)));
  Cache::Entry& entry = cache_->entry_of(module, may_download);
  lock.unlock();
  std::call_once(entry.found, [&] {
    entry.binary.emplace(module, cache_->finder.find(module, may_download), diagnostics_);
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
      entry.binary.emplace(module, std::move(files), diagnostics_);
    });
  }
}

const DebugFileFinder& BinaryStore::debug_files() const { return cache_->finder.debug_files(); }

BinaryStore& BinaryStore::add_bundle(SearchPaths paths) {
  const std::scoped_lock lock(cache_->mutex);
  BinaryStore& bundle = cache_->bundles.emplace_back(std::move(paths), diagnostics_);
  bundle.downloadable_ = downloadable_;
  return bundle;
}

}  // namespace proflens
