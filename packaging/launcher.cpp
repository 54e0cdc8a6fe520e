// The tarball's bin/NAME. It is linked statically, and starts libexec/proflens/NAME with the loader
// and the libraries in lib/proflens, so that the host's C library does not matter. It sets no
// variable, which would reach the pager and other child programs.
#include <sys/auxv.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

namespace {

int fail(const char* path) {
  std::fprintf(stderr, "proflens: cannot run %s: %s\nKeep the tarball's folders together.\n", path,
               std::strerror(errno));
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  std::vector<char> resolved(PATH_MAX);
  if (realpath(started_as, resolved.data()) == nullptr) return fail(started_as);
  const std::string self = resolved.data();
  const std::string folder = self.substr(0, self.rfind('/'));
  const std::string loader = folder + "/../lib/proflens/proflens-loader";
  const std::string program = folder + "/../libexec/proflens" + self.substr(folder.size());

  // The classic tools are chosen by argv[0].
  std::vector<const char*> words{loader.c_str(), "--library-path", "$ORIGIN/../../lib/proflens",
                                 "--argv0",      argv[0],          program.c_str()};
  words.insert(words.end(), argv + 1, argv + argc + 1);
  execv(loader.c_str(), const_cast<char**>(words.data()));
  return fail(loader.c_str());
}
