#include "exec/executor.h"

#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

namespace proflens {
namespace {

thread_local Executor* current_executor = nullptr;
thread_local const TaskGroup* current_group = nullptr;  // the one that this thread is helping

// Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. No limit is "max" or -1.
std::optional<unsigned> quota_in(const std::filesystem::path& cgroup) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(cgroup / "cpu.max") >> quota >> period)) {
    std::ifstream(cgroup / "cpu.cfs_quota_us") >> quota;
    std::ifstream(cgroup / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>(std::min<int64_t>(((quota - 1) / period) + 1, CPU_SETSIZE));
}

}  // namespace

Executor::Executor() : outer_(std::exchange(current_executor, this)) {}

Executor::~Executor() {
  current_executor = outer_;
  const std::scoped_lock lock(mutex_);
  is_closing_ = true;
  requested_.notify_all();
}

void Executor::add_request(TaskGroup& group, unsigned jobs) {
  const std::scoped_lock lock(mutex_);
  requests_.push_back(&group);
  // Threads start as work backs up, so a small input starts few.
  if (requests_.size() > idle_threads_ && threads_.size() + 1 < jobs) {
    try {
      threads_.emplace_back([this] { serve(); });
      ++idle_threads_;
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do
    }
  }
  requested_.notify_one();
  changed_.notify_all();
}

void Executor::serve() {
  current_executor = this;
  std::unique_lock lock(mutex_);
  while (true) {
    requested_.wait(lock, [this] { return is_closing_ || !requests_.empty(); });
    if (requests_.empty()) return;
    --idle_threads_;
    run_request(requests_.begin(), lock);
    ++idle_threads_;
  }
}

void Executor::run_request(const std::deque<TaskGroup*>::iterator& request,
                           std::unique_lock<std::mutex>& lock) {
  TaskGroup& group = **request;
  requests_.erase(request);
  ++group.active_helpers_;
  lock.unlock();
  const TaskGroup* const before = std::exchange(current_group, &group);
  group.help_();
  current_group = before;
  lock.lock();
  if (--group.active_helpers_ == 0) changed_.notify_all();
}

TaskGroup::TaskGroup(unsigned jobs, std::function<void()> help)
    : executor_(current_executor != nullptr ? current_executor : &own_executor_.emplace()),
      parent_(current_group),
      jobs_(jobs),
      help_(std::move(help)) {}

void TaskGroup::ask_for_helper() { executor_->add_request(*this, jobs_); }

bool TaskGroup::descends_from(const TaskGroup& ancestor) const {
  return parent_ != nullptr && (parent_ == &ancestor || parent_->descends_from(ancestor));
}

void TaskGroup::wait() {
  std::unique_lock lock(executor_->mutex_);
  std::deque<TaskGroup*>& requests = executor_->requests_;
  std::erase(requests, this);
  while (active_helpers_ > 0) {
    const auto nested = std::ranges::find_if(
        requests, [this](const TaskGroup* group) { return group->descends_from(*this); });
    nested == requests.end() ? executor_->changed_.wait(lock)
                             : executor_->run_request(nested, lock);
  }
}

std::optional<unsigned> cgroup_cpu_quota(const std::string& root) {
  std::optional<unsigned> least;
  std::ifstream memberships(root + "/proc/self/cgroup");
  // A line is "0::/a/b" in version 2, and "4:cpu,cpuacct:/a/b" in version 1.
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    const std::filesystem::path mount =
        std::filesystem::path(root + "/sys/fs/cgroup") / controllers;
    // Any ancestor may set the limit. In a container, the top one is the container's own.
    for (auto cgroup = std::filesystem::path(path).relative_path();;
         cgroup = cgroup.parent_path()) {
      if (const auto quota = quota_in(mount / cgroup))
        least = std::min(*quota, least.value_or(*quota));
      if (cgroup.empty()) break;
    }
  }
  return least;
}

unsigned available_cores() {
  cpu_set_t allowed;
  const unsigned cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? static_cast<unsigned>(CPU_COUNT(&allowed))
                             : std::max(1U, std::thread::hardware_concurrency());
  return std::min(cores, cgroup_cpu_quota("").value_or(cores));
}

}  // namespace proflens
