// In the self-contained program the linker puts these in place of dlopen() and dlerror(). A library
// of the host would bring the host's C library into a process that has another one linked in.

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" void* __wrap_dlopen(const char* /*name*/, int /*flags*/) { return nullptr; }

extern "C" const char* __wrap_dlerror() {
  return "the self-contained program loads no libraries; use the tarball or the Debian package";
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
