// Saves and loads through a standard stream that fails or throws.
#include "sweep.hpp"

namespace ecsnap::test {
namespace {

constexpr unsigned stream_calls = calls::read | calls::write | calls::sync | calls::look | calls::resize;

/// Its calls count as file calls, with `seekoff` as a look and `seekpos` as a resize.
struct FaultyBuffer final : std::stringbuf {
  [[nodiscard]] bool refuses(unsigned call) const {
    if (Injection::error_for(call) == 0) return false;
    if (throws) throw std::runtime_error("the cable is out");
    return true;
  }
  std::streamsize xsgetn(char* to, std::streamsize size) override {
    return refuses(calls::read) ? 0 : std::stringbuf::xsgetn(to, size);
  }
  std::streamsize xsputn(const char* from, std::streamsize size) override {
    return refuses(calls::write) ? 0 : std::stringbuf::xsputn(from, size);
  }
  int sync() override { return refuses(calls::sync) ? -1 : 0; }
  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode side) override {
    return refuses(calls::look) ? pos_type(-1) : std::stringbuf::seekoff(offset, from, side);
  }
  pos_type seekpos(pos_type to, std::ios::openmode side) override {
    return refuses(calls::resize) ? pos_type(-1) : std::stringbuf::seekpos(to, side);
  }

  bool throws = false;
};

struct Streaming {
  void start(const std::string& bytes) {
    buffer.str(bytes);
    stream.clear();
    stream.exceptions(std::ios::badbit);  // Even so, no call may throw.
    backend.emplace(stream);
    live = tiny_world(7);
  }

  void sweep_stream(const Trial& trial, unsigned expected) {
    sweep_memory(trial);
    const Trial named{trial.prepare, trial.run, [&](const Result<void>& outcome, const Fault& fault) {
                        // To give no bytes is how a stream says that it has ended.
                        const bool ended =
                            has_code(outcome, ErrorCode::truncated) || has_code(outcome, ErrorCode::empty);
                        if (!outcome && (buffer.throws || !ended)) {
                          REQUIRE_ERROR(outcome, ErrorCode::io, buffer.throws ? "the cable is out" : "the stream");
                          REQUIRE(stream.bad());
                        }
                        trial.check(outcome, fault);
                      }};
    for (const bool throws : {false, true}) {
      buffer.throws = throws;
      for (const bool lasting : {false, true}) {
        const Swept swept = sweep(named, {stream_calls, EIO, lasting});
        CHECK((swept.errors != 0 && (swept.struck & expected) == expected));
      }
    }
  }

  const Snapshotter snap = game_snapshotter();
  const World world = tiny_world(1);
  const SaveOptions options{.codec = Codec::lz4, .threads = 1, .attachments = {{"icon", as_bytes("pixels")}}};
  const std::string saved = save_bytes(snap, world, options);
  FaultyBuffer buffer;
  std::iostream stream{&buffer};
  std::optional<StreamBackend> backend;
  World live;
};

TEST_CASE_METHOD(Streaming, "A save to a stream survives each failure, and half a save is never flushed") {
  sweep_stream({[&] { start(""); }, [&] { return outcome_of(snap.save(world, *backend, options)); },
                [&](const Result<void>& outcome, const Fault&) {
                  const std::string given = buffer.str();
                  REQUIRE((outcome ? given == saved : saved.starts_with(given)));
                  if (!outcome && !given.empty()) REQUIRE_FALSE(backend->flush());
                }},
               calls::write | calls::sync);
}

TEST_CASE_METHOD(Streaming, "A load from a stream survives each failure") {
  sweep_stream(
      {[&] { start(saved); }, [&] { return outcome_of(snap.load(live, *backend, {.threads = 1})); },
       [&](const Result<void>& outcome, const Fault&) { REQUIRE(same_world(live, tiny_world(outcome ? 1 : 7))); }},
      calls::read);
}

TEST_CASE_METHOD(Streaming, "Seeking to an attachment in a stream survives each failure") {
  Result<std::vector<std::byte>> icon;
  sweep_stream({[&] { start(saved); }, [&] { return outcome_in(icon = snap.read_attachment(*backend, "icon")); },
                [&](const Result<void>& outcome, const Fault&) {
                  if (outcome) REQUIRE(as_string(*icon) == "pixels");
                }},
               calls::read | calls::look | calls::resize);
}

TEST_CASE_METHOD(Streaming, "A save that follows a load in one stream never lands on what was loaded") {
  buffer.throws = GENERATE(false, true);
  const Trial trial{
      [&] {
        start(saved);
        REQUIRE_OK(snap.load(live, *backend));
      },
      [&] { return outcome_of(snap.save(world, *backend, options)); },
      [&](const Result<void>& outcome, const Fault&) { REQUIRE((buffer.str() == (outcome ? saved + saved : saved))); }};
  CHECK(sweep(failing_with(trial, ErrorCode::io), {calls::resize}).errors != 0);
}

}  // namespace
}  // namespace ecsnap::test
