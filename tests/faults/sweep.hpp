// Runs one call again and again, with a fault at each of its steps in turn.
#pragma once

#include "injection.hpp"
#include "support/test.hpp"

namespace ecsnap::test {

struct Trial {
  /// Before each run, with no fault standing.
  std::function<void()> prepare;
  /// It must make nothing of its own, not even a `Location`, since the fault stands.
  std::function<Result<void>()> run;
  /// After each run, with no fault standing.
  std::function<void(const Result<void>& outcome, const Fault& fault)> check;
};

template <class T>
Result<void> outcome_of(Result<T> result) noexcept {
  if (result) return {};
  return failure(std::move(result).error());
}

/// For a result that is kept, since a copy of its value would allocate.
template <class T>
Result<void> outcome_in(const Result<T>& result) noexcept {
  if (result) return {};
  return failure(result.error());
}

inline bool has_code(const Result<void>& outcome, ErrorCode code) { return !outcome && outcome.error().code == code; }

/// The same trial, in which a failure must also name its cause. The late codes say what happened instead.
Trial failing_with(const Trial& trial, ErrorCode code);
/// The same trial, in which a failed run is made again, with no fault and no preparing, and must then pass.
Trial with_retry(const Trial& trial);

struct Swept {
  unsigned struck = 0;
  std::size_t errors = 0;
};

/// Strikes step 0, 1, 2 and so on, until a run has no such step; that one must succeed, and must not be the first. No
/// run may leave a descriptor open. Leaked memory is for the sanitizer to find.
Swept sweep(const Trial& trial, Fault fault);

/// Each allocation fails: once, and from then on.
void sweep_memory(const Trial& trial);
/// Only the first half of that, for a call that is too slow for both.
void sweep_memory_once(const Trial& trial);
/// Each file call fails: once, from then on, and with no memory left to report it. Then the disk fills at each step.
/// Interruptions and short transfers must do no harm at all. `expected` are the kinds of call that have to be met.
void sweep_files(const Trial& trial, unsigned expected);
/// A child process runs the trial and is killed at each file call, and `check` then runs here.
void sweep_kills(const Trial& trial, const std::function<void()>& check);

/// The file is cut, rewritten in place and replaced before each read. `run` must fail or pass `check`, and a
/// replacement must not disturb it.
void sweep_changes(const Trial& trial, const std::filesystem::path& path, const std::string& from,
                   const std::string& to);

/// What `run` does to the disk, in order, with `folder` as "." and the temporary file as "TEMP".
std::string trace_of(const TempFolder& folder, const std::function<Result<void>()>& run);

/// One entity with one component, for sweeps that are about files.
World tiny_world(float x);

}  // namespace ecsnap::test
