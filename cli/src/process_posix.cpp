#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "process.hpp"

namespace ecsnap::cli {

std::vector<std::string> start_process(int argc, char** argv) {
  // A closed pipe and a file size limit then fail a write, and temporary files are removed.
  (void)std::signal(SIGPIPE, SIG_IGN);
  (void)std::signal(SIGXFSZ, SIG_IGN);
  return {argv + std::min(argc, 1), argv + argc};
}

bool is_terminal(Stream stream) { return ::isatty(static_cast<int>(stream)) != 0; }

bool is_escaping_terminal(Stream stream) { return is_terminal(stream); }

bool is_file(Stream stream) {
  struct stat status {};
  return ::fstat(static_cast<int>(stream), &status) == 0 && S_ISREG(status.st_mode);
}

bool is_broken_pipe(Stream stream) {
  pollfd pipe{.fd = static_cast<int>(stream), .events = POLLOUT, .revents = 0};
  return ::poll(&pipe, 1, 0) == 1 && (pipe.revents & (POLLERR | POLLHUP)) != 0;
}

std::filesystem::path path_of(Stream stream) {
  return stream == Stream::in ? "/dev/stdin" : stream == Stream::out ? "/dev/stdout" : "/dev/stderr";
}

}  // namespace ecsnap::cli
