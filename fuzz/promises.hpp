// What the targets check, beyond there being no crash.
#pragma once

#include <ecsnap/ecsnap.hpp>
#include <string>
#include <string_view>

#include "game.hpp"

namespace ecsnap::fuzz {

[[noreturn]] void broken(std::string_view promise, std::string_view detail = {});

inline void expect(bool kept, std::string_view promise) {
  if (!kept) broken(promise);
}

template <class T>
T expect(Result<T> result, std::string_view promise) {
  if (!result) broken(promise, result.error().message());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// A refusal must be about the file, and must be safe to print.
void expect_refusal(const Error& error);

/// A backend over a copy of exactly this size, so that AddressSanitizer sees any read past its end.
[[nodiscard]] MemoryBackend backend_of(std::string_view bytes);
/// Mostly with no codec, which is quickest.
[[nodiscard]] std::string saved(const Snapshotter& snap, const Worlds& worlds, Codec codec = Codec::none);
[[nodiscard]] std::string saved(const Snapshot& snapshot, Codec codec = Codec::none);
[[nodiscard]] Codec codec_for(std::uint8_t choice) noexcept;
[[nodiscard]] LoadOptions options_for(std::uint8_t choice);

/// The uncompressed save of a world says all that there is to it, down to the order of its entities.
template <class Store>
void expect_round_trip(const Snapshotter& snap, Store& world, Codec codec) {
  const std::uint64_t hash = expect(snap.hash(world), "what loads has a hash");
  const std::string file = saved(snap, world, codec);
  expect(expect(snap.hash(backend_of(file)), "a save has a hash") == hash, "a world and its save have one hash");
  Store again;
  expect(snap.load(again, backend_of(file), {.threads = 1}), "what was saved loads");
  expect(expect(snap.hash(again), "what loads again has a hash") == hash,
         "what loads saves and loads to the same hash");
}

/// A world that has something to lose, for a load or a merge to be tried on.
template <class Store>
class Victim {
 public:
  Victim(const Snapshotter& snap, std::string file) : snap_(snap), file_(std::move(file)) { reset(); }

  /// Runs `change`. If that fails the world must be as it was, and otherwise it must survive a round trip.
  template <class Change>
  bool attempt(Codec codec, Change change) {
    const auto outcome = change(*world_);
    if (outcome) {
      expect_round_trip(snap_, *world_, codec);
      reset();
    } else {
      expect_refusal(outcome.error());
      expect(saved(snap_, *world_) == before_, "a failed load changes nothing");
    }
    return outcome.has_value();
  }

 private:
  void reset() {
    expect(snap_.load(world_.emplace(), backend_of(file_)), "the victim loads");
    if (before_.empty()) before_ = saved(snap_, *world_);
  }

  const Snapshotter& snap_;
  std::string file_;
  std::string before_;
  std::optional<Store> world_;
};

/// Checks that a snapshot whose values are valid keeps its hash when its hints are dropped.
void expect_same_in_format_1_0(const Snapshot& snapshot);
/// Checks that a snapshot whose values are valid goes through JSON with its hash unchanged.
void expect_lossless_json(const Snapshot& snapshot);

}  // namespace ecsnap::fuzz
