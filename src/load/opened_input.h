#pragma once

#include <deque>
#include <optional>
#include <string>

#include "base/input.h"
#include "binary/binary_store.h"
#include "binary/packed_files.h"
#include "binary/scratch_copy.h"
#include "model/profile.h"

namespace proflens {

// A profile to read, and the binaries to read it with. For a bundle, both are the ones inside it.
class OpenedInput {
 public:
  OpenedInput(const std::string& path, std::string format, BinaryStore& binaries);

  Input& input() { return *input_; }
  BinaryStore& binaries() { return *binaries_; }
  const std::string& format() const { return format_; }  // empty to detect it
  // After reading: replaces scratch paths, and marks the modules that came from the bundle.
  void restore_names(Profile& profile) const;

 private:
  // Names for nameless copies, for readers that need paths. All that an abrupt end can leave behind
  // is a folder of dead links.
  class LinkFolder {
   public:
    LinkFolder();
    LinkFolder(const LinkFolder&) = delete;
    LinkFolder& operator=(const LinkFolder&) = delete;
    ~LinkFolder();

    std::string add(const std::string& subfolder, std::string_view name, const PackedFile& file);

   private:
    std::string path_;
    std::deque<ScratchCopy> copies_;
  };

  void open_bundle();
  std::string link(const std::string& subfolder, std::string_view name, const PackedFile& file);

  std::optional<Input> input_;
  std::string format_;
  BinaryStore* binaries_;
  std::shared_ptr<const PackedFiles> packed_;
  std::optional<LinkFolder> links_;
  std::map<std::string, std::string> packed_path_of_link_;
};

}  // namespace proflens
