// JSON files, gzip and model folders under faults.
#include <zlib.h>

#include <cstdlib>
#include <ecsnap/interchange.hpp>

#include "sweep.hpp"

namespace ecsnap::test {

// zlib would call malloc, which no fault reaches.
int own_inflate_init(z_stream* stream, int bits, const char* version, int size) __asm__("inflateInit2_");
int own_inflate_init(z_stream* stream, int bits, const char* version, int size) {
  static const auto real = hidden(own_inflate_init, "inflateInit2_");
  stream->zalloc = [](void*, uInt count, uInt each) {
    return Injection::error_for(calls::allocate) == 0 ? std::calloc(count, each) : nullptr;
  };
  stream->zfree = [](void*, void* memory) { std::free(memory); };
  return real(stream, bits, version, size);
}

namespace {

namespace fs = std::filesystem;

void write_gzipped(const fs::path& path, const std::string& bytes) {
  gzFile file = gzopen(path.c_str(), "wb");
  REQUIRE(gzfwrite(bytes.data(), bytes.size(), 1, file) == 1);
  REQUIRE(gzclose(file) == Z_OK);
}

struct Exchanging {
  Exchanging() {
    snap.components().add<Position>("game.position");
    earlier = must(snap.capture(tiny_world(7), {.attachments = {{"gone", as_bytes("7")}}}));
    later = must(snap.capture(tiny_world(1), {.attachments = {{"icon", as_bytes("1")}}}));
  }

  Trial loading() {
    return {
        [this] { live = tiny_world(7); }, [this] { return outcome_of(interchange::load(snap, live, target)); },
        [this](const Result<void>& outcome, const Fault&) { REQUIRE(same_world(live, tiny_world(outcome ? 1 : 7))); }};
  }

  /// Whether the model is the later one. It must be one of the two, with that one's attachment.
  [[nodiscard]] bool holds_later() const {
    World world;
    const LoadResult loaded = must(interchange::load(snap, world, target));
    const bool is_later = loaded.attachments.contains("icon");
    REQUIRE(loaded.attachments.size() == 1);
    REQUIRE(as_string(loaded.attachments.begin()->second) == (is_later ? "1" : "7"));
    REQUIRE(same_world(world, tiny_world(is_later ? 1 : 7)));
    return is_later;
  }

  [[nodiscard]] bool tidy() const { return std::distance(fs::directory_iterator(path), {}) == 3; }

  Trial writing_folder() {
    return {[this] {
              if (!fs::exists(path / "attachments/gone") || !tidy())
                REQUIRE_OK(interchange::write_folder(earlier, path));
              REQUIRE(tidy());
            },
            [this] { return interchange::write_folder(later, path); },
            [this](const Result<void>& outcome, const Fault& fault) {
              const bool late = has_code(outcome, ErrorCode::not_durable);
              REQUIRE(holds_later() == (outcome || late));
              // Clearing up takes calls and memory too. What stays is cleared by the next write.
              if (!late && !fault.lasting && !fault.then_no_memory) REQUIRE(tidy());
            }};
  }

  Snapshotter snap;
  Snapshot earlier;
  Snapshot later;
  World live;
  TempFolder folder;
  const fs::path path = folder / "save";
  const Location target = path;
};

TEST_CASE_METHOD(Exchanging, "Writing JSON survives each failure") {
  const std::string text = must(interchange::to_json(later));
  const Trial trial{
      [&] { write_file(path, "earlier"); }, [&] { return interchange::write_json(later, target); },
      [&](const Result<void>& outcome, const Fault&) {
        REQUIRE(read_file(path) == (outcome || has_code(outcome, ErrorCode::not_durable) ? text : "earlier"));
        REQUIRE(folder.listing() == "save");
      }};
  sweep_memory(trial);
  sweep_files(trial, calls::open | calls::write | calls::sync | calls::close | calls::rename);
}

TEST_CASE_METHOD(Exchanging, "Loading JSON survives each failure") {
  REQUIRE_OK(interchange::write_json(later, target));
  sweep_memory(loading());
  sweep_files(loading(), calls::open | calls::read);
}

TEST_CASE_METHOD(Exchanging, "Loading gzipped JSON survives each failure") {
  // With the spaces it takes several reads, so zlib needs its window.
  write_gzipped(path, must(interchange::to_json(snap, tiny_world(1))) + std::string(5000, ' '));
  sweep_memory(loading());
  sweep_files(loading(), calls::open | calls::read);
}

TEST_CASE_METHOD(Exchanging, "Salvaging a gzipped save never takes a fault for the end of the data") {
  write_gzipped(path, save_bytes(snap, tiny_world(1), {.codec = Codec::none}));
  // Only the length in the gzip trailer is lost.
  fs::resize_file(path, fs::file_size(path) - 4);
  MemoryBackend out;
  Result<SalvageResult> result;
  const Trial trial{[&] { out = MemoryBackend(); },
                    [&] { return outcome_in(result = interchange::salvage(target, out)); },
                    [&](const Result<void>& outcome, const Fault&) {
                      if (!outcome) return;
                      REQUIRE(result->complete());
                      REQUIRE_OK(load_bytes(snap, live, as_string(out.bytes())));
                      REQUIRE(same_world(live, tiny_world(1)));
                    }};
  sweep_memory_once(trial);
  sweep_files(trial, calls::open | calls::read);
}

// JSON has no checksum, so the start of one file and the end of another would parse.
TEST_CASE_METHOD(Exchanging, "JSON that changes during a load gives an error or one whole version") {
  const auto text = [](char digit) {
    const std::string entity =
        std::string(R"(, "components": {"game.position": {"y": 2, "z": 3, "x": )") + digit + "}}}";
    return R"({"ecsnap": 1, "entities": [{"id": 0)" + entity + std::string(150'000, ' ') + R"(, {"id": 1)" + entity +
           "]}";
  };
  Trial trial = loading();
  trial.check = [&](const Result<void>& outcome, const Fault&) {
    REQUIRE(live.size() == (outcome ? 2U : 1U));
    if (outcome) REQUIRE(*live.get<Position>({0, 0}) == *live.get<Position>({1, 0}));
  };
  sweep_changes(trial, path, text('1'), text('2'));
}

TEST_CASE_METHOD(Exchanging, "Writing a model folder survives a failure of each allocation") {
  sweep_memory(writing_folder());
}

TEST_CASE_METHOD(Exchanging, "Writing a model folder survives a failure of each file call") {
  sweep_files(writing_folder(), calls::open | calls::write | calls::sync | calls::close | calls::rename |
                                    calls::make_folder | calls::remove);
}

TEST_CASE_METHOD(Exchanging, "A process that is killed at any step of writing a model folder leaves a whole one") {
  std::array<int, 2> found{};
  sweep_kills(writing_folder(), [&] { ++found[holds_later() ? 1 : 0]; });
  CHECK(found[0] != 0);
  CHECK(found[1] != 0);
}

TEST_CASE_METHOD(Exchanging, "Loading a model folder survives each failure") {
  REQUIRE_OK(interchange::write_folder(later, path));
  sweep_memory(loading());
  sweep_files(loading(), calls::open | calls::read);
}

TEST_CASE_METHOD(Exchanging, "A model folder whose replacement was cut short loads as the new one, or not at all") {
  REQUIRE_OK(interchange::write_folder(earlier, path));
  const Fault fault{.calls = calls::rename, .nth = 1};
  const Result<void> written = [&] {
    const Injection injection(fault);
    return interchange::write_folder(later, path);
  }();
  REQUIRE_ERROR(written, ErrorCode::not_durable, ".ecsnap-pending");
  sweep_files(loading(), calls::open | calls::read | calls::look);
}

TEST_CASE_METHOD(Exchanging, "A first model folder is made whole or not at all, whichever file call fails") {
  const Trial trial{[&] { fs::remove_all(path); }, [&] { return interchange::write_folder(later, path); },
                    [&](const Result<void>& outcome, const Fault&) {
                      if (outcome) REQUIRE(tidy());
                      if (!outcome) REQUIRE(contains(outcome.error().message(), "Input/output error"));
                      const bool made = outcome || has_code(outcome, ErrorCode::not_durable);
                      REQUIRE((made ? holds_later() : folder.listing().empty()));
                    }};
  CHECK(sweep(failing_with(trial, ErrorCode::io), {calls::on_files}).errors != 0);
}

TEST_CASE_METHOD(Exchanging, "A model's files reach the disk before they count") {
  const Snapshot plain = must(snap.capture(tiny_world(1)));
  const auto staged = [](const std::string& name) {
    const std::string file = " ./save/.ecsnap-staging/" + name + ", ";
    return "write" + file + "sync" + file + "close" + file;
  };
  CHECK(trace_of(folder, [&] { return interchange::write_folder(plain, path); }) ==
        "make ./save, sync ., make ./save/.ecsnap-staging, " + staged("worlds-world.json") +
            staged("ecsnap-model.json") +
            "sync ./save/.ecsnap-staging, rename to ./save/.ecsnap-pending, sync ./save, "
            "make ./save/worlds, sync ./save, rename to ./save/worlds/world.json, sync ./save/worlds, "
            "rename to ./save/ecsnap-model.json, sync ./save");
}

}  // namespace
}  // namespace ecsnap::test
