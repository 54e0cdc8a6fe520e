#include "record/kernel/refusal.h"

#include <fmt/core.h>
#include <linux/perf_event.h>

#include <cerrno>
#include <cstring>

namespace proflens {
namespace {

struct CauseAndCure {
  std::string cause;
  std::string command;
};

CauseAndCure lack_of_permission(const Refusal& refusal) {
  const bool with_kernel = !refusal.attribute.has(AttributeFlag::exclude_kernel);
  const int needed = refusal.tid == -1 ? 0 : (with_kernel ? 1 : 2);
  if (refusal.paranoia > needed) {
    constexpr std::array<std::string_view, 3> forbidden{"recording whole CPUs",
                                                        "sampling the kernel", "all recording"};
    return {fmt::format("perf_event_paranoid is {}, which forbids {}", *refusal.paranoia,
                        forbidden.at(needed)),
            fmt::format("sudo sysctl kernel.perf_event_paranoid={}", needed)};
  }
  if (refusal.tid > 0) {
    return {
        fmt::format("process {} is another user's, or has changed its credentials", refusal.tid),
        "sudo !!"};
  }
  return {"a security module such as SELinux forbids it", "sudo !!"};
}

CauseAndCure cause_and_cure(const Refusal& refusal) {
  const std::string event = derived_event_name(refusal.attribute);
  switch (refusal.error_number) {
    case EACCES: return lack_of_permission(refusal);
    case EPERM:
      return {"a filter of system calls forbids it, as in a container",
              "docker run --cap-add PERFMON ..."};
    case ENOSYS:
      return {"this kernel or sandbox has no perf events", "docker run --runtime runc ..."};
    case EMFILE:
      return {"each thread takes a file descriptor for each event and CPU",
              "sudo prlimit -p $$ --nofile=1048576"};
    default: break;
  }
  if (refusal.attribute.type == PERF_TYPE_SOFTWARE)
    return {"the kernel cannot sample " + event, ""};
  return {fmt::format("this processor or virtual machine cannot sample {}", event),
          "proflens record -e cpu-clock ..."};
}

}  // namespace

Error explain_refusal(const Refusal& refusal) {
  const auto [cause, command] = cause_and_cure(refusal);
  const char* name = strerrorname_np(refusal.error_number);
  const Error error(fmt::format("cannot record: {} (perf_event_open: {})", cause,
                                name != nullptr ? name : "unknown error"));
  return command.empty() ? error : error.with_advice("To mend it: " + command);
}

}  // namespace proflens
