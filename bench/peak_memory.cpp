#include "peak_memory.hpp"

#if defined(__linux__) && defined(__GLIBC__)

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <stdexcept>
#include <string>
#include <system_error>

namespace bench {
namespace {

double status_megabytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return std::stod(line.substr(key.size())) * 1024 / 1e6;
  }
  throw std::runtime_error("no " + key + " in /proc/self/status");
}

// A child's high-water mark starts at its resident size, whatever the parent's was.
[[noreturn]] void measure_and_exit(const std::function<void()>& action, int pipe_end) {
  try {
    const double before = status_megabytes("VmRSS:");
    action();
    const double extra = status_megabytes("VmHWM:") - before;
    if (write(pipe_end, &extra, sizeof extra) == sizeof extra) _exit(0);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
  }
  _exit(1);
}

}  // namespace

std::optional<double> peak_extra_megabytes(const std::function<void()>& action) {
  // Freed pages that are still resident would be reused without showing.
  malloc_trim(0);

  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  const pid_t child = fork();
  if (child == 0) measure_and_exit(action, ends[1]);
  close(ends[1]);

  double extra = 0;
  const bool measured = read(ends[0], &extra, sizeof extra) == sizeof extra;
  close(ends[0]);
  if (child > 0) waitpid(child, nullptr, 0);
  if (!measured) throw std::runtime_error("the process that measures memory failed");
  return extra;
}

}  // namespace bench

#else

std::optional<double> bench::peak_extra_megabytes(const std::function<void()>&) { return std::nullopt; }

#endif
