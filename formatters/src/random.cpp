#include "ecsnap/formatters/detail/random.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <deque>
#include <locale>
#include <numeric>
#include <sstream>

namespace ecsnap::detail {
namespace {

struct RangeChecker {
  long double real() {
    if (!integers) return next(in);
    double number = 0;
    in >> number;
    return number;
  }

  bool normal_state() {
    bool has_saved_draw = false;
    return all({Printed::any_real, Printed::positive}) && in >> has_saved_draw &&
           (!has_saved_draw || one(Printed::any_real));
  }

  bool one(Printed part) {
    switch (part) {
      case Printed::nothing_more: return true;
      case Printed::normal_state: return normal_state();
      case Printed::gamma_state: return all({Printed::positive, Printed::any_real, Printed::normal_state});
      case Printed::lower_bound: lowest = next(in); return true;
      case Printed::upper_bound: return next(in) >= lowest;
      case Printed::count: return next(in) >= 0;
      case Printed::positive_count: return next(in) > 0;
      default: return fits(part, real());
    }
  }
  static bool fits(Printed part, long double number) {
    switch (part) {
      case Printed::positive: return number > 0;
      case Printed::degrees: return number >= FLT_MIN;
      case Printed::probability: return number >= 0 && number <= 1;
      case Printed::probability_above_0: return number > 0 && number <= 1;
      case Printed::probability_within: return number > 0 && number < 1;
      default: return true;
    }
  }
  bool all(const PrintedParts& parts) {
    return std::ranges::all_of(parts, [&](Printed part) { return one(part) && !in.fail(); });
  }

  std::istringstream in;
  bool integers;
  long double (*next)(std::istream&);
  long double lowest = 0;
};

}  // namespace

bool is_in_range(const std::string& text, const PrintedParts& parts, bool integers,
                 long double (*next)(std::istream&)) {
  RangeChecker checker{std::istringstream(text), integers, next};
  checker.in.imbue(std::locale::classic());
  return checker.all(parts);
}

std::string print_text(const void* value, void (*print)(std::ostream&, const void*)) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  print(out, value);
  return out.str();
}

bool scan_text(const std::string& text, void* value, void (*scan)(std::istream&, void*)) {
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  scan(in, value);
  return !in.fail();
}

Words words_of(const std::string& text) {
  Words words;
  (void)scan_text(text, &words, [](std::istream& in, void* out) {
    for (std::uint64_t word = 0; in >> word;) static_cast<Words*>(out)->push_back(word);
  });
  return words;
}

std::string text_of_words(std::span<const std::uint64_t> words) {
  std::string text;
  for (const std::uint64_t word : words) text.append(text.empty() ? "" : " ").append(std::to_string(word));
  return text;
}

bool all_within(std::span<const std::uint64_t> words, std::uint64_t low, std::uint64_t high) noexcept {
  return std::ranges::all_of(words, [&](std::uint64_t word) { return word >= low && word <= high; });
}

bool are_weights(std::span<const double> weights) noexcept {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  return sum > 0 && std::isfinite(sum) && std::ranges::all_of(weights, [](double weight) { return weight >= 0; });
}

tl::unexpected<Error> bad_random_state() {
  return failure(ErrorCode::incompatible, "it is not the state of this random engine or distribution");
}

Words rewind_twister(Words printed, const Twister& twister, std::size_t drawn) {
  const std::size_t size = twister.size;
  std::size_t ahead = drawn;  // How far the printed words are past the start of the round.
  if (printed.size() > size) {
    // libstdc++ works out a whole round at its start.
    drawn = static_cast<std::size_t>(printed[size] % size);
    ahead = printed[size] == size ? 0 : size;
  }
  printed.resize(size);
  const std::uint64_t top = std::uint64_t{1} << (twister.bits - 1);
  const std::uint64_t low = (std::uint64_t{1} << twister.mask_bits) - 1;
  // Each step of the recurrence joins the high bits of one word with the low bits of the next, and can be undone.
  std::deque<std::uint64_t> words(printed.begin(), printed.end());
  const auto joined = [&] {
    const std::uint64_t twisted = words[size - 1] ^ words[twister.shift - 1];
    return (twisted & top) == 0 ? twisted << 1 : (twisted ^ twister.xor_mask) << 1 | 1;
  };
  for (std::size_t step = 0; step < ahead; ++step) {
    words.push_front(joined() & ~low);
    words[0] |= joined() & low;
  }
  Words state(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(size));
  state.push_back(drawn);
  return state;
}

}  // namespace ecsnap::detail
