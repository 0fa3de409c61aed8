#include "timing.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {
namespace {

template <class Fn>
double milliseconds(Fn fn) {
  const auto start = std::chrono::steady_clock::now();
  fn();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

Figures run_round(Contender& contender, const std::string& side) {
  Figures figures;
  figures.save_ms = milliseconds([&] { figures.megabytes = static_cast<double>(contender.save()) / 1e6; });
  figures.load_ms = milliseconds([&] { contender.load(); });
  if (const std::string difference = contender.difference(); !difference.empty()) {
    throw std::runtime_error(side + " loaded a wrong world: " + difference);
  }
  contender.discard();
  return figures;
}

std::optional<Figures> medians(std::vector<Figures> rounds) {
  if (rounds.empty()) return std::nullopt;
  const auto median = [&](double Figures::*figure) {
    std::sort(rounds.begin(), rounds.end(), [&](const Figures& a, const Figures& b) { return a.*figure < b.*figure; });
    return (rounds[(rounds.size() - 1) / 2].*figure + rounds[rounds.size() / 2].*figure) / 2;
  };
  return Figures{median(&Figures::save_ms), median(&Figures::load_ms), median(&Figures::megabytes)};
}

}  // namespace

Comparison compare(Contender* ours, Contender* peer, std::size_t repeats) {
  std::vector<Figures> our_rounds, peer_rounds;
  for (std::size_t round = 0; round <= repeats; ++round) {
    if (round == 1) {
      our_rounds.clear();
      peer_rounds.clear();
    }
    if (ours != nullptr) our_rounds.push_back(run_round(*ours, "ecsnap"));
    if (peer != nullptr) peer_rounds.push_back(run_round(*peer, "the peer"));
  }
  return {medians(our_rounds), medians(peer_rounds)};
}

}  // namespace bench
