// Whatever fails, a path holds the old save or the new one.
#include <sys/resource.h>

#include <csignal>

#include "sweep.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;

constexpr unsigned replacing = calls::open | calls::sync | calls::close | calls::rename | calls::look;
constexpr fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;

struct Saving {
  Saving() { snap.components().add<Position>("game.position"); }

  Result<void> save() const { return outcome_of(snap.save(world, target, options)); }

  Result<void> save_mapped() const {
    auto out = MmapBackend::create(path);
    return out ? outcome_of(snap.save(world, *out, options)) : outcome_of(std::move(out));
  }

  /// Enough bytes to start a worker, and to be written in several calls.
  void enlarge(std::size_t size = 400'000) {
    filler.resize(size);
    options.attachments = {{"filler", as_bytes(filler)}};
  }

  Trial replacement(bool mapped = false) {
    after = save_bytes(snap, world, options);
    return {[this] {
              write_file(path, before);
              fs::permissions(path, owner_only);
            },
            [this, mapped] { return mapped ? save_mapped() : save(); },
            [this](const Result<void>& outcome, const Fault&) {
              const bool replaced = outcome || has_code(outcome, ErrorCode::not_durable);
              REQUIRE((read_file(path) == (replaced ? after : before)));
              REQUIRE(fs::status(path).permissions() == owner_only);
              REQUIRE(folder.listing() == "slot");
            }};
  }

  ~Saving() { CHECK(mapped_bytes() == mapped_at_start); }

  const std::ptrdiff_t mapped_at_start = mapped_bytes();
  Snapshotter snap;
  const World world = tiny_world(1);
  TempFolder folder;
  const fs::path path = folder / "slot";
  const Location target = path;
  const LoadSource source = path;
  SaveOptions options{.threads = 1};
  std::string filler;
  std::string before = "the earlier save";
  std::string after;
};

TEST_CASE_METHOD(Saving, "A save to a path survives a failure of each allocation") {
  options.codec = GENERATE(Codec::none, Codec::lz4, Codec::zstd);
  options.threads = GENERATE(1U, 3U);
  CAPTURE(options.codec, options.threads);
  if (options.threads.count != 1) enlarge();
  sweep_memory(replacement());
}

TEST_CASE_METHOD(Saving, "A save to a path survives a failure of each file call") {
  options.codec = GENERATE(Codec::none, Codec::lz4, Codec::zstd);
  options.threads = GENERATE(1U, 3U);
  CAPTURE(options.codec, options.threads);
  if (options.threads.count != 1) enlarge();
  sweep_files(replacement(), replacing | calls::write | calls::set_mode);
}

TEST_CASE_METHOD(Saving, "A save to a mapping survives each failure") {
  options.codec = Codec::none;
  options.threads = 3;
  enlarge();
  sweep_memory(replacement(true));
  sweep_files(replacement(true), replacing | calls::resize | calls::map);
}

TEST_CASE_METHOD(Saving, "A second save to a mapping keeps the first, whatever fails") {
  options.codec = Codec::none;
  before = save_bytes(snap, world, options);
  Trial trial = replacement();
  after = before + before;
  std::optional<MmapBackend> out;
  trial.prepare = [&] {
    out.emplace(must(MmapBackend::create(path)));
    must(snap.save(world, *out, options));
    fs::permissions(path, owner_only);
  };
  trial.run = [&] {
    Result<void> saved = outcome_of(snap.save(world, *out, options));
    out.reset();
    return saved;
  };
  sweep_files(trial, replacing | calls::resize | calls::map);
}

TEST_CASE_METHOD(Saving, "A process that is killed at any step of a save leaves a whole one") {
  const bool mapped = GENERATE(false, true);
  options.codec = Codec::none;
  enlarge(100'000);
  Trial trial = replacement(mapped);
  trial.check = [&](const Result<void>&, const Fault&) { REQUIRE((read_file(path) == after)); };
  int old_ones = 0;
  int new_ones = 0;
  sweep_kills(trial, [&] {
    const std::string found = read_file(path);
    REQUIRE((found == before || found == after));
    ++(found == before ? old_ones : new_ones);
    REQUIRE_OK(trial.run());
    REQUIRE((read_file(path) == after));
  });
  CHECK(old_ones != 0);
  CHECK(new_ones != 0);
}

TEST_CASE_METHOD(Saving, "The system's own refusal to grow a file costs no save") {
  const Trial trial = replacement(GENERATE(false, true));
  rlimit usual{};
  REQUIRE(::getrlimit(RLIMIT_FSIZE, &usual) == 0);
  for (std::size_t room = 0; room < after.size(); room += 61) {
    trial.prepare();
    const rlimit small{room, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &small);
    const Result<void> saved = trial.run();
    ::setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    REQUIRE_ERROR(saved, ErrorCode::io, "too large");
    trial.check(saved, {});
  }
  REQUIRE_OK(trial.run());
}

// The second close ends the claim that tells a clean-up that the file is in use.
TEST_CASE_METHOD(Saving, "A save reaches the disk before its name does, and so does each new folder") {
  CHECK(trace_of(folder, [&] { return save(); }) ==
        "write ./TEMP, sync ./TEMP, close ./TEMP, rename to ./slot, close ./slot, sync .");
  CHECK(trace_of(folder, [&] { return save_mapped(); }) ==
        "resize ./TEMP, sync the mapping, resize ./TEMP, sync ./TEMP, close ./TEMP, rename to ./slot, close ./slot, "
        "sync .");
  CHECK(trace_of(folder, [&] { return outcome_of(snap.save(world, folder / "a/b/slot")); }) ==
        "make ./a, sync ., make ./a/b, sync ./a, "
        "write ./a/b/TEMP, sync ./a/b/TEMP, close ./a/b/TEMP, rename to ./a/b/slot, close ./a/b/slot, sync ./a/b");
}

TEST_CASE_METHOD(Saving, "A failed save leaves no folder that a later one would take to be durable") {
  const Location inside = folder / "a/slot";
  const auto save_inside = [&] { return outcome_of(snap.save(world, inside, options)); };
  const Trial trial{[&] { fs::remove_all(folder / "a"); }, save_inside,
                    [&](const Result<void>& outcome, const Fault& fault) {
                      REQUIRE(fs::exists(inside.path()) == (outcome || has_code(outcome, ErrorCode::not_durable)));
                      if (fault.calls == calls::sync && fault.nth == 0)
                        REQUIRE(contains(trace_of(folder, save_inside), "sync ., "));
                    }};
  sweep(trial, {calls::sync});
  sweep_files(trial, replacing | calls::write | calls::make_folder);
}

TEST_CASE_METHOD(Saving, "A folder that cannot be synced gives not_durable, with or without memory for the message") {
  const Trial trial = replacement(GENERATE(false, true));
  const Fault fault{.calls = calls::sync, .then_no_memory = GENERATE(false, true), .nth = 1};
  trial.prepare();
  const Result<void> saved = [&] {
    const Injection injection(fault);
    return trial.run();
  }();
  REQUIRE_ERROR(saved, ErrorCode::not_durable, fault.then_no_memory ? "memory" : "power cut");
  trial.check(saved, fault);
}

struct Loading : Saving {
  Trial loading(bool mapped = false) {
    before = save_bytes(snap, world, options);
    write_file(path, before);
    return {
        [this] { live = tiny_world(7); },
        [this, mapped] {
          if (!mapped) return outcome_of(snap.load(live, source, {.threads = options.threads}));
          auto in = MmapBackend::open(path);
          return in ? outcome_of(snap.load(live, *in, {.threads = options.threads})) : outcome_of(std::move(in));
        },
        [this](const Result<void>& outcome, const Fault&) { REQUIRE(same_world(live, tiny_world(outcome ? 1 : 7))); }};
  }

  World live;
};

TEST_CASE_METHOD(Loading, "A load from a path survives each failure") {
  options.codec = GENERATE(Codec::none, Codec::lz4, Codec::zstd);
  CAPTURE(options.codec);
  options.threads = options.codec == Codec::lz4 ? 1 : 3;
  enlarge(options.threads.count == 1 ? 1000 : 400'000);
  sweep_memory(loading());
  if (options.codec == Codec::lz4) sweep_files(loading(), calls::open | calls::read | calls::close);
}

TEST_CASE_METHOD(Loading, "A load from a mapping survives each failure") {
  sweep_memory(loading(true));
  sweep_files(loading(true), calls::open | calls::map);
}

TEST_CASE_METHOD(Loading, "A file that changes during a load gives an error or one whole version") {
  options.codec = Codec::none;
  Trial trial = loading();
  trial.check = [&](const Result<void>& outcome, const Fault&) {
    REQUIRE((outcome ? same_world(live, world) || same_world(live, tiny_world(2)) : !!same_world(live, tiny_world(7))));
  };
  sweep_changes(trial, path, before, save_bytes(snap, tiny_world(2), options));
}

}  // namespace
}  // namespace ecsnap::test
