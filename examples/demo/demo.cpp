// Saves and loads a large world with each codec. The components and their registration are in bench/workload/.
#include <charconv>
#include <chrono>
#include <cstdio>
#include <ecsnap/ecsnap.hpp>
#include <string>
#include <string_view>

#include "workload/history.hpp"
#include "workload/world.hpp"

namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

bool fail(const char* codec, const std::string& reason) {
  std::fprintf(stderr, "demo: %s: %s\n", codec, reason.c_str());
  return false;
}

bool round_trip(const ecsnap::Snapshotter& snap, const ecsnap::World& world, const char* name, ecsnap::Codec codec) {
  ecsnap::MemoryBackend out;
  auto start = Clock::now();
  if (auto saved = snap.save(world, out, {.codec = codec}); !saved) return fail(name, saved.error().message());
  const double save_ms = milliseconds_since(start);

  ecsnap::World copy;
  ecsnap::MemoryBackend in{out.bytes()};
  start = Clock::now();
  if (auto loaded = snap.load(copy, in); !loaded) return fail(name, loaded.error().message());
  const double load_ms = milliseconds_since(start);

  const std::string difference = workload::first_difference(world, copy, workload::Components<ecsnap::World>{});
  if (!difference.empty()) return fail(name, difference);

  std::printf("%-8s%10.1f%10.1f%10.2f\n", name, save_ms, load_ms, static_cast<double>(out.bytes().size()) / 1e6);
  return true;
}

bool parse_count(std::string_view text, std::size_t& count) {
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, count);
  return result.ec == std::errc{} && result.ptr == end && count <= 100'000'000;
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t entities = workload::default_entities;
  if (argc > 2 || (argc == 2 && !parse_count(argv[1], entities))) {
    std::fprintf(stderr, "usage: demo [ENTITIES, at most 100000000]\n");
    return 2;
  }

  ecsnap::Snapshotter snap;
  workload::register_components(snap);
  ecsnap::World world;
  workload::populate(world, entities);

  std::printf("Saving and loading %zu entities in memory, checksums on.\n\n", entities);
  std::printf("%-8s%10s%10s%10s\n", "codec", "save ms", "load ms", "MB");
  const bool passed = round_trip(snap, world, "none", ecsnap::Codec::none) &&
                      round_trip(snap, world, "lz4", ecsnap::Codec::lz4) &&
                      round_trip(snap, world, "zstd", ecsnap::Codec::zstd);
  if (!passed) return 1;
  std::printf("\nEach loaded world has the same handles, values and order as the saved one.\n");
  return 0;
}
