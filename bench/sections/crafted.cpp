// What the worst files that we can craft take under the tight limits.
#include "crafted/crafted.hpp"

#include "suite.hpp"

#ifdef __linux__

#include <sys/mman.h>
#include <sys/resource.h>

#include <ctime>
#include <ecsnap/entt.hpp>
#include <ecsnap/interchange.hpp>

#include "peak_memory.hpp"

namespace bench {
namespace {

using ecsnap::Result;

constexpr std::size_t largest_file = 1'000'000;
constexpr rlim_t address_space = rlim_t{1} << 30;
constexpr double target_seconds = 1;

// Written by the child, in memory that both processes share.
struct Outcome {
  double seconds;
  bool limited;
  bool out_of_memory;
};

struct Call {
  const char* name;
  // Calls `start` once the world that it goes into is ready. The time includes destroying that world.
  std::function<Result<void>(const std::function<void()>& start)> run;
  std::size_t admitted = 0;  // The largest size so far that no limit refused. A smaller one would tell nothing.
};

class Trial {
 public:
  Trial() {
    void* shared = mmap(nullptr, sizeof(Outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) throw std::bad_alloc();
    outcome_ = static_cast<Outcome*>(shared);
    typed_.limits() = bare_.limits() = ecsnap::Limits::tight();
    ecsnap::crafted::register_targets(typed_);
  }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { munmap(outcome_, sizeof(Outcome)); }

  // A file takes longest just below a limit, so this halves its size until every call admits it, and then closes in.
  void run(const ecsnap::crafted::Recipe& recipe, const std::string& row, Report& report) {
    std::vector<Call> calls = recipe.foreign ? foreign_calls() : snapshot_calls();
    worst_ = {};
    std::size_t size = recipe.most;
    while (!admits(recipe, size, calls) && size > 1) size /= size > std::size_t{1} << 32 ? 1024 : 2;
    for (std::size_t step = size / 2; size != recipe.most && step > size / 16; step /= 2)
      if (admits(recipe, size + step, calls)) size += step;
    report.add_worst_case(row, worst_.call, worst_.seconds, worst_.megabytes, target_seconds);
  }

 private:
  ecsnap::MemoryBackend in() const { return ecsnap::MemoryBackend(std::as_bytes(std::span(file_))); }
  template <class T>
  static Result<void> plain(const Result<T>& result) {
    return result ? Result<void>() : ecsnap::failure(result.error());
  }

  Result<void> load(const ecsnap::Snapshotter& snap) const {
    ecsnap::Model model;
    return plain(snap.load(model, in()));
  }
  // Into a world that holds the file already, so that there is something to compare with.
  template <class World>
  Result<void> again(const ecsnap::Snapshotter& snap, bool merge, const std::function<void()>& start) const {
    World world;
    if (const auto first = snap.load(world, in(), {.world = ""}); !first) return plain(first);
    start();
    return merge ? plain(snap.merge(world, in(), {.world = ""})) : plain(snap.load(world, in(), {.world = ""}));
  }

  std::vector<Call> snapshot_calls() const {
    return {
        {"typed", [this](auto&) { return load(typed_); }},
        {"schema", [this](auto&) { return load(bare_); }},
        {"verify", [this](auto&) { return plain(bare_.verify(in())); }},
        {"hash", [this](auto&) { return plain(bare_.hash(in())); }},
        {"merge", [this](auto& start) { return again<ecsnap::World>(typed_, true, start); }},
        {"merge/schema", [this](auto& start) { return again<ecsnap::World>(bare_, true, start); }},
        {"entt", [this](auto& start) { return again<entt::registry>(bare_, false, start); }},
    };
  }
  std::vector<Call> foreign_calls() const {
    return {{"import", [this](auto&) {
               ecsnap::World world;
               return plain(ecsnap::interchange::load(typed_, world, in()));
             }}};
  }

  bool admits(const ecsnap::crafted::Recipe& recipe, std::size_t size, std::vector<Call>& calls) {
    file_ = recipe.make(size);
    if (file_.size() >= largest_file) return false;
    for (Call& call : calls) {
      if (call.admitted >= size) continue;
      const double megabytes = peak_extra_megabytes([&] { measure(call); }).value_or(0);
      if (outcome_->out_of_memory) throw std::runtime_error(recipe.name + ": " + call.name + " ran out of memory");
      if (!outcome_->limited) call.admitted = size;
      if (outcome_->seconds > worst_.seconds) worst_ = {call.name, outcome_->seconds, worst_.megabytes};
      worst_.megabytes = std::max(worst_.megabytes, megabytes);
    }
    return std::ranges::all_of(calls, [&](const Call& call) { return call.admitted >= size; });
  }

  void measure(const Call& call) const {
    const rlimit memory{address_space, address_space};
    const rlimit time{60, 60};
    if (setrlimit(RLIMIT_AS, &memory) != 0 || setrlimit(RLIMIT_CPU, &time) != 0) throw std::runtime_error("setrlimit");
    std::clock_t began = std::clock();
    const Result<void> result = call.run([&] { began = std::clock(); });
    *outcome_ = {static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC,
                 !result && result.error().code == ecsnap::ErrorCode::limit,
                 !result && result.error().code == ecsnap::ErrorCode::out_of_memory};
  }

  struct Worst {
    const char* call = "";
    double seconds = 0;
    double megabytes = 0;
  };

  ecsnap::Snapshotter typed_;
  ecsnap::Snapshotter bare_;
  std::string file_;
  Outcome* outcome_ = nullptr;
  Worst worst_;
};

}  // namespace

void run_crafted_section(Suite& suite) {
  const auto asked = [](const std::string& row) { return row.starts_with("crafted"); };
  if (std::ranges::none_of(suite.options.rows, asked)) return;
  suite.report.begin_section(
      "The worst call on crafted files under 1 MB, with the tight limits and 1 GiB of addresses.");
  Trial trial;
  for (const ecsnap::crafted::Recipe& recipe : ecsnap::crafted::all_recipes())
    if (const std::string row = "crafted/" + recipe.name; suite.options.selects(row))
      trial.run(recipe, row, suite.report);
}

}  // namespace bench

#else

void bench::run_crafted_section(Suite& /*suite*/) {}

#endif
