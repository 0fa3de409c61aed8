#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <vector>

#include "contender.hpp"

namespace bench {

template <class Fn>
double milliseconds(Fn fn) {
  const auto start = std::chrono::steady_clock::now();
  fn();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values);

struct Figures {
  double save_ms = 0;
  double load_ms = 0;
  double megabytes = 0;
};

// A side that did not run is empty.
struct Comparison {
  std::optional<Figures> ours;
  std::optional<Figures> peer;
};

// Medians of `repeats` rounds, after one that warms the buffers. The sides take turns, so that a change in the
// machine's load falls on both. Either may be null. Throws if any loaded world differs from its source.
Comparison compare(Contender* ours, Contender* peer, std::size_t repeats);

}  // namespace bench
