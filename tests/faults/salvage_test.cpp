// A fault is never taken for damage: salvage fails, or keeps all that it would have kept.
#include "sweep.hpp"

namespace ecsnap::test {
namespace {

constexpr unsigned copying = calls::open | calls::read | calls::write | calls::sync | calls::rename;

struct Salvaging {
  Salvaging() { snap.components().add<Position>("game.position"); }

  /// `found` tells what the call has written and reported.
  Trial trial(const std::function<Result<void>()>& run, const std::function<std::string()>& found) {
    write_file(damaged, bytes);
    REQUIRE_OK(run());
    return {[this] {
              if (read_file(out) != "earlier") write_file(out, "earlier");
            },
            run,
            [this, found, expected = found()](const Result<void>& outcome, const Fault&) {
              if (outcome) REQUIRE((found() == expected));
              if (!has_code(outcome, ErrorCode::not_durable))
                REQUIRE((read_file(out) != "earlier") == outcome.has_value());
              REQUIRE((read_file(damaged) == bytes));
              REQUIRE(folder.listing() == "damaged out");
            }};
  }

  /// Ticks 0 to 3, of which 0 and 2 are keyframes.
  void write_journal(const std::filesystem::path& path) const {
    Journal journal = must(Journal::open(snap, path, {.keep_all = true, .keyframe_interval = 2, .threads = 1}));
    for (Tick tick = 0; tick < 4; ++tick) REQUIRE_OK(journal.append(tiny_world(static_cast<float>(tick)), tick));
  }

  Snapshotter snap;
  TempFolder folder;
  const std::filesystem::path damaged = folder / "damaged";
  const std::filesystem::path out = folder / "out";
  const Location from = damaged;
  const Location to = out;
  const SalvageOptions options{.codec = Codec::none, .threads = 1};
  std::string bytes;
};

TEST_CASE_METHOD(Salvaging, "Salvaging a save survives each failure") {
  // Only a compressed file has parity.
  const bool repairable = GENERATE(false, true);
  CAPTURE(repairable);
  bytes = save_bytes(snap, tiny_world(1),
                     {.codec = repairable ? Codec::lz4 : Codec::none, .attachments = {{"icon", as_bytes("pixels")}}});
  bytes.at(bytes.find("pixels")) = '?';
  Result<SalvageResult> result;
  const Trial salvaging = trial([&] { return outcome_in(result = snap.salvage(from, to, options)); },
                                [&] { return result->message() + read_file(out); });
  REQUIRE(result->repaired == repairable);
  REQUIRE(result->lost_attachments.size() == (repairable ? 0U : 1U));
  World world;
  REQUIRE_OK(snap.load(world, out));
  REQUIRE(same_world(world, tiny_world(1)));
  sweep_memory(salvaging);
  if (!repairable) sweep_files(salvaging, copying);
}

TEST_CASE_METHOD(Salvaging, "Salvaging a journal survives each failure") {
  write_journal(damaged);
  bytes = read_file(damaged);
  {
    // The first frame's header is rebuilt, and the last frame is lost.
    const JournalReader reader = must(JournalReader::open(damaged));
    bytes.at(reader.frames().front().offset) ^= 1;
    bytes.back() ^= 1;
  }
  Result<JournalSalvage> result;
  const auto found = [&] {
    std::string all =
        std::to_string(result->frames_kept) + " frames, " + std::to_string(result->gaps.size()) + " gaps:";
    JournalReader reader = must(JournalReader::open(out));
    for (const JournalFrame& frame : reader.frames()) {
      World world;
      REQUIRE_OK(snap.load(world, must(reader.snapshot(frame.tick))));
      REQUIRE(same_world(world, tiny_world(static_cast<float>(frame.tick))));
      all += " " + std::to_string(frame.tick);
    }
    return all;
  };
  const Trial salvaging = trial([&] { return outcome_in(result = salvage_journal(damaged, out)); }, found);
  REQUIRE(found() == "3 frames, 2 gaps: 0 1 2");
  sweep_memory_once(salvaging);
  sweep_files(salvaging, copying);
}

TEST_CASE_METHOD(Salvaging, "No failure lets a write replace a file that it must refuse") {
  const World world = tiny_world(1);
  World part;
  std::function<Result<void>()> write;
  unsigned struck = calls::allocate | calls::on_files;
  SECTION("a journal") {
    struck = calls::allocate;  // A file that cannot be read is no journal, so that a save can replace it.
    write_journal(out);
    write = [&] { return outcome_of(snap.save(world, to, {.codec = Codec::none, .threads = 1})); };
  }
  SECTION("the input of a salvage") {
    write_file(out, save_bytes(snap, world) + "more");
    write = [&] { return outcome_of(snap.salvage(to, to, options)); };
  }
  SECTION("the file that the world is a part of") {
    REQUIRE_OK(snap.save(world, out));
    REQUIRE_OK(snap.load(part, out, {.subset = Subset().without<Position>()}));
    write = [&] { return outcome_of(snap.save(part, to, {.codec = Codec::none, .threads = 1})); };
  }
  bytes = read_file(out);
  Result<void> written;
  const Trial refused{[] {},
                      [&] {
                        written = write();
                        return Result<void>();
                      },
                      [&](const Result<void>&, const Fault&) {
                        REQUIRE_FALSE(written);
                        REQUIRE((read_file(out) == bytes));
                      }};
  sweep(refused, {struck});
  CHECK(has_code(written, ErrorCode::invalid_argument));
}

}  // namespace
}  // namespace ecsnap::test
