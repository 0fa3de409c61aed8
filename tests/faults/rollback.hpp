// A rollback game of fixed-size components, for any store.
#pragma once

#include "sweep.hpp"

namespace ecsnap::test {

struct Frame {
  std::int64_t number;
};
ECSNAP_FIELDS(Frame, number);

/// Plays until all is warm, and then goes on with every allocation refused inside the history's own calls.
/// `step` must do the same again after some ticks, and so make no world larger than one before.
inline void require_no_allocation(History& history, const std::function<void(History::Tick)>& step,
                                  const std::function<std::uint64_t()>& hash) {
  constexpr History::Tick warm_from = 40;
  std::vector<std::uint64_t> hashes;
  for (History::Tick tick = 0; tick < 2 * warm_from; ++tick) {
    const Fault refusal{tick < warm_from ? 0 : calls::allocate | calls::map, ENOMEM, true};
    const auto watched = [&](Result<void> (History::*call)(History::Tick), History::Tick at) {
      Result<void> outcome;
      unsigned struck = 0;
      {
        const Injection injection(refusal);
        outcome = (history.*call)(at);
        struck = injection.struck();
      }
      INFO((call == &History::capture ? "capture of " : "restore of ") << at);
      REQUIRE(struck == 0);
      REQUIRE_OK(outcome);
    };
    step(tick);
    watched(&History::capture, tick);
    hashes.push_back(hash());
    if (tick < 3) continue;
    watched(&History::restore, tick - 3);
    REQUIRE(hash() == hashes[static_cast<std::size_t>(tick - 3)]);
    for (History::Tick again = tick - 2; again <= tick; ++again) {
      step(again);
      watched(&History::capture, again);
    }
    REQUIRE(hash() == hashes.back());
  }
}

}  // namespace ecsnap::test
