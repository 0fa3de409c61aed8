#include "timing.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {
namespace {

Figures run_round(Contender& contender, const std::string& side) {
  Figures figures;
  figures.save_ms = milliseconds([&] { figures.megabytes = static_cast<double>(contender.save()) / 1e6; });
  contender.disturb();
  figures.load_ms = milliseconds([&] { contender.load(); });
  if (const std::string difference = contender.difference(); !difference.empty()) {
    throw std::runtime_error(side + " loaded a wrong world: " + difference);
  }
  contender.discard();
  return figures;
}

std::optional<Figures> medians(const std::vector<Figures>& rounds) {
  if (rounds.empty()) return std::nullopt;
  const auto median_of = [&](double Figures::*figure) {
    std::vector<double> values(rounds.size());
    std::ranges::transform(rounds, values.begin(), figure);
    return median(values);
  };
  return Figures{median_of(&Figures::save_ms), median_of(&Figures::load_ms), median_of(&Figures::megabytes)};
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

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
