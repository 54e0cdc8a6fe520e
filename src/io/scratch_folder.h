#pragma once

#include <string>

namespace proflens {

// A new folder in the temporary directory that only its user may enter. It is removed with all
// that it holds; a signal that ends the program removes it too, if it holds only files.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }  // absolute
  // Leaves it for the user.
  void keep();

 private:
  std::string path_;
  bool is_kept_ = false;
};

}  // namespace proflens
