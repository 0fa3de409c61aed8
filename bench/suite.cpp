#include "suite.hpp"

#include <stdexcept>

#include "timing.hpp"

namespace bench {

void Suite::run_row(const std::string& name, const ContenderFactory& ours, const ContenderFactory& peer,
                    const Targets& targets, std::size_t rounds_per_repeat) {
  if (!options.selects(name)) return;
  try {
    const std::unique_ptr<Contender> our_side = options.ours ? ours() : nullptr;
    const std::unique_ptr<Contender> peer_side = options.peers ? peer() : nullptr;
    report.add_comparison(name, compare(our_side.get(), peer_side.get(), options.repeats * rounds_per_repeat), targets);
  } catch (const std::exception& error) {
    throw std::runtime_error(name + ": " + error.what());
  }
}

}  // namespace bench
