// What reads a file with no types.
#include <sstream>

#include "promises.hpp"
#include "script.hpp"
#include "targets.hpp"

namespace ecsnap::fuzz {

bool run_schema_only(std::string_view input) {
  static const Snapshotter bare = without_types();
  static Victim<World> victim(bare, saved(bare, sample_worlds().back()));
  const Script script(input);
  const LoadOptions options{.limits = small_limits, .threads = 1};

  const Result<Snapshot> snapshot = bare.read(backend_of(script.file), options);
  std::istringstream stream(script.file);
  const Result<SnapshotInfo> verified = bare.verify(StreamBackend(stream), options);
  if (!snapshot) expect_refusal(snapshot.error());
  expect(snapshot || !verified, "what a stream verifies is read from memory");
  const bool loaded = victim.attempt(codec_for(script.choice),
                                     [&](World& world) { return bare.load(world, backend_of(script.file), options); });
  if (!verified) {
    expect_refusal(verified.error());
    return false;
  }
  expect(bare.inspect(backend_of(script.file), options), "what is verified is inspected");
  const std::uint64_t hash = expect(bare.hash(backend_of(script.file)), "what is verified has a hash");
  const std::string converted = saved(*snapshot, codec_for(script.choice));
  expect(expect(bare.hash(backend_of(converted)), "a converted file has a hash") == hash, "a codec changes no hash");
  if (!snapshot->manifest().worlds.empty()) expect_lossless_json(*snapshot);
  return loaded;
}

bool run_salvage(std::string_view input) { return input.empty(); }

}  // namespace ecsnap::fuzz
