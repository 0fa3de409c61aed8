#include "sweep.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;

int open_descriptors() {
  int count = 0;
  for (int descriptor = 0; descriptor < 32; ++descriptor) count += ::fcntl(descriptor, F_GETFD) != -1 ? 1 : 0;
  return count;
}

}  // namespace

Trial failing_with(const Trial& trial, ErrorCode code) {
  return {trial.prepare, trial.run, [trial, code](const Result<void>& outcome, const Fault& fault) {
            if (!outcome && !has_code(outcome, ErrorCode::changed) && !has_code(outcome, ErrorCode::not_durable))
              REQUIRE(outcome.error().code == code);
            trial.check(outcome, fault);
          }};
}

Trial with_retry(const Trial& trial) {
  return {trial.prepare, trial.run, [trial](const Result<void>& outcome, const Fault& fault) {
            trial.check(outcome, fault);
            if (outcome) return;
            INFO("on the next try");
            REQUIRE_OK(trial.run());
            trial.check({}, {});
          }};
}

Swept sweep(const Trial& trial, Fault fault) {
  Swept swept;
  const int descriptors = open_descriptors();
  for (fault.nth = 0;; ++fault.nth) {
    trial.prepare();
    Result<void> outcome;
    unsigned struck = 0;
    {
      const Injection injection(fault);
      outcome = trial.run();
      struck = injection.struck();
    }
    INFO("step " << fault.nth << ", of kind " << struck << ", with errno " << fault.error
                 << (fault.lasting ? " from then on" : " once") << (fault.then_no_memory ? " and then no memory" : "")
                 << ": " << (outcome ? "no error" : outcome.error().message()));
    REQUIRE(open_descriptors() == descriptors);
    trial.check(outcome, fault);
    if (struck == 0) {
      REQUIRE_OK(outcome);
      REQUIRE(fault.nth != 0);
      return swept;
    }
    swept.struck |= struck;
    swept.errors += outcome ? 0 : 1;
  }
}

void sweep_memory(const Trial& trial) {
  for (const bool lasting : {false, true})
    CHECK(sweep(failing_with(trial, ErrorCode::out_of_memory), {calls::allocate, ENOMEM, lasting}).errors != 0);
}

void sweep_memory_once(const Trial& trial) {
  CHECK(sweep(failing_with(trial, ErrorCode::out_of_memory), {calls::allocate, ENOMEM}).errors != 0);
}

void sweep_files(const Trial& trial, unsigned expected) {
  const unsigned transfers = calls::read | calls::write;
  for (const bool lasting : {false, true}) {
    const Swept swept = sweep(failing_with(trial, ErrorCode::io), {calls::on_files, EIO, lasting});
    CHECK((swept.struck & expected) == expected);
    CHECK(swept.errors != 0);
    if ((expected & transfers) != 0) CHECK(sweep(trial, {transfers, short_transfer, lasting}).errors == 0);
  }
  CHECK(sweep(trial, {.calls = calls::on_files, .then_no_memory = true}).errors != 0);
  CHECK(sweep(trial, {calls::open | transfers | calls::sync | calls::close | calls::resize, EINTR}).errors == 0);
  if ((expected & calls::rename) == 0) return;
  const unsigned take_space =
      calls::open | calls::write | calls::sync | calls::close | calls::rename | calls::resize | calls::make_folder;
  CHECK(sweep(failing_with(trial, ErrorCode::io), {take_space, ENOSPC, true}).errors != 0);
}

void sweep_kills(const Trial& trial, const std::function<void()>& check) {
  Fault fault{.calls = calls::on_files & ~calls::look, .first = [] { std::raise(SIGKILL); }};
  for (;; ++fault.nth) {
    trial.prepare();
    const pid_t child = ::fork();
    if (child == 0) {
      const Injection injection(fault);
      ::_exit(trial.run() ? 0 : 1);
    }
    INFO("killed at step " << fault.nth);
    int status = 0;
    REQUIRE(child != -1);
    REQUIRE(::waitpid(child, &status, 0) == child);
    if (status == 0) break;
    REQUIRE((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    check();
  }
  trial.check({}, fault);
  CHECK(fault.nth >= 5);
}

void sweep_changes(const Trial& trial, const fs::path& path, const std::string& from, const std::string& to) {
  const Trial afresh{[&] {
                       write_file(path, from);
                       fs::last_write_time(path, fs::last_write_time(path) - std::chrono::seconds(1));
                       trial.prepare();
                     },
                     trial.run, trial.check};
  const auto errors = [&](const std::function<void()>& change) {
    return sweep(afresh, {.calls = calls::read, .error = 0, .first = change}).errors;
  };
  CHECK(errors([&] { fs::resize_file(path, 0); }) != 0);
  CHECK(errors([&] { fs::resize_file(path, from.size() / 2); }) != 0);
  CHECK(errors([&] { write_file(path, to); }) != 0);
  const fs::path other = path.string() + ".new";
  CHECK(errors([&] {
          write_file(other, to);
          fs::rename(other, path);
        }) == 0);
}

std::string trace_of(const TempFolder& folder, const std::function<Result<void>()>& run) {
  std::vector<std::string> trace;
  const Fault none;
  const Result<void> outcome = [&] {
    const Injection injection(none, &trace);
    return run();
  }();
  REQUIRE_OK(outcome);
  trace.erase(std::unique(trace.begin(), trace.end()), trace.end());
  const std::string name = folder.path().filename().string();
  std::string all;
  for (std::string& line : trace) {
    if (const std::size_t at = line.find(name); at != std::string::npos)
      line.replace(line.find('/'), at + name.size() - line.find('/'), ".");
    if (line.ends_with(".tmp")) line = line.substr(0, line.rfind('/') + 1) + "TEMP";
    all += (all.empty() ? "" : ", ") + line;
  }
  return all;
}

World tiny_world(float x) {
  World world;
  world.add(world.create(), Position{x, 2, 3});
  return world;
}

}  // namespace ecsnap::test
