#pragma once

#include <deque>
#include <optional>
#include <string>

#include "debug_files/search_paths.h"
#include "io/file.h"
#include "io/input.h"
#include "io/scratch_folder.h"
#include "load/bundle_archive.h"
#include "model/profile.h"
#include "symbolize/binary_store.h"

namespace proflens {

// A profile to read, and the binaries to read it with. For a bundle, both are the ones inside it.
class OpenedInput {
 public:
  OpenedInput(Input input, std::string format, BinaryStore binaries);

  Input& input() { return *input_; }
  BinaryStore& binaries() { return binaries_; }
  const std::string& format() const { return format_; }  // empty to detect it
  // After reading: replaces scratch paths, and names the members that hold each module.
  void restore_names(Profile& profile);

 private:
  // Names for nameless copies, for readers that need paths. All that SIGKILL can leave behind is a
  // folder of dead links.
  class LinkFolder {
   public:
    LinkFolder() = default;
    LinkFolder(const LinkFolder&) = delete;
    LinkFolder& operator=(const LinkFolder&) = delete;
    ~LinkFolder();

    std::string add(const std::string& subfolder, std::string_view name, ScratchCopy copy);

   private:
    ScratchFolder folder_;
    std::deque<ScratchCopy> copies_;
    std::vector<std::string> subfolders_;
  };

  void open_bundle();
  std::string link(const std::string& subfolder, std::string_view name, const BundleMember& member);
  void rename_module(Module& module, const std::string& path);

  std::optional<Input> input_;
  std::string format_;
  BinaryStore binaries_;
  std::shared_ptr<const PackedFiles> packed_;
  std::optional<LinkFolder> links_;
  struct NamedFile {
    std::string path;  // on the machine that packed it
    std::string member;
  };
  std::map<std::string, NamedFile> named_by_link_;
};

}  // namespace proflens
