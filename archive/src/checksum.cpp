#include "ecsnap/archive/detail/checksum.hpp"

#include <xxhash.h>
#ifdef ECSNAP_XXHASH_DISPATCH
#include <xxh_x86dispatch.h>  // Renames the plain functions.
#endif

#include "ecsnap/core/detail/bytes.hpp"

static_assert(XXH_VERSION_NUMBER >= 800, "XXH3 gives stable values from xxHash 0.8.0 on");

namespace ecsnap::detail {
namespace {

#ifdef ECSNAP_XXHASH_DISPATCH
// The first long input makes xxHash choose its instructions, without a lock. That must not happen on two workers.
void choose_instructions() noexcept {
  static const std::array<std::byte, 256> input{};
  [[maybe_unused]] static const std::uint64_t once = XXH3_64bits(input.data(), input.size());
}
#else
void choose_instructions() noexcept {}
#endif

XXH3_state_t* as_state(void* state) noexcept { return static_cast<XXH3_state_t*>(state); }

}  // namespace

std::uint64_t checksum(ByteSpan bytes, std::uint64_t seed) noexcept {
  choose_instructions();
  return seed == 0 ? XXH3_64bits(bytes.data(), bytes.size()) : XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::array<std::uint8_t, 16> wide_checksum(ByteSpan bytes) noexcept {
  choose_instructions();
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  std::array<std::uint8_t, 16> result{};
  store<std::uint64_t>(reinterpret_cast<std::byte*>(result.data()), hash.low64);
  store<std::uint64_t>(reinterpret_cast<std::byte*>(result.data() + 8), hash.high64);
  return result;
}

Checksummer::Checksummer() : state_(XXH3_createState()) {
  if (!state_) fail_allocation();
  choose_instructions();
  reset();
}

void Checksummer::Free::operator()(void* state) const noexcept { XXH3_freeState(as_state(state)); }

void Checksummer::reset() noexcept { XXH3_64bits_reset(as_state(state_.get())); }

void Checksummer::add(ByteSpan bytes) noexcept {
  if (!bytes.empty()) XXH3_64bits_update(as_state(state_.get()), bytes.data(), bytes.size());
}

std::uint64_t Checksummer::value() const noexcept { return XXH3_64bits_digest(as_state(state_.get())); }

}  // namespace ecsnap::detail
