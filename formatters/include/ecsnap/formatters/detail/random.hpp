// Descriptions of the random engines, as lists of numbers that mean the same to every standard library, and of the
// distributions, mostly as the text of their own stream operators. docs/format.md gives the lists.
#pragma once

#include <istream>
#include <ostream>
#include <random>
#include <span>

#include "ecsnap/core/detail/costs.hpp"
#include "ecsnap/formatters/detail/containers.hpp"
#include "ecsnap/formatters/detail/wrappers.hpp"

namespace ecsnap::detail {

using Words = std::vector<std::uint64_t>;

[[nodiscard]] std::string print_text(const void* value, void (*print)(std::ostream&, const void*));
[[nodiscard]] bool scan_text(const std::string& text, void* value, void (*scan)(std::istream&, void*));
[[nodiscard]] Words words_of(const std::string& text);
[[nodiscard]] std::string text_of_words(std::span<const std::uint64_t> words);
[[nodiscard]] bool all_within(std::span<const std::uint64_t> words, std::uint64_t low, std::uint64_t high) noexcept;
[[nodiscard]] tl::unexpected<Error> bad_random_state();

struct Twister {
  std::size_t bits, size, shift, mask_bits;
  std::uint64_t xor_mask;
};
/// Turns what a twister printed into its state when it last began a round, and the number of draws since. `drawn` is
/// that number where the text does not give it.
[[nodiscard]] Words rewind_twister(Words printed, const Twister& twister, std::size_t drawn);

template <class T>
std::string to_text(const T& value) {
  return print_text(&value, [](std::ostream& out, const void* one) { out << *static_cast<const T*>(one); });
}
template <class T>
Result<T> from_text(const std::string& text) {
  T value;
  if (scan_text(text, &value, [](std::istream& in, void* one) { in >> *static_cast<T*>(one); })) return value;
  return bad_random_state();
}

template <class Engine>
struct EngineOf {
  static void describe(TypeData& data) {
    describe_proxy<Engine, Standard<Engine>>(data);
    data.proxy.work = work_cost::random_engine + 16 * sizeof(Engine);  // It passes through a stream, as text.
  }
};

template <class Word, Word A, Word C, Word M>
struct Standard<std::linear_congruential_engine<Word, A, C, M>>
    : EngineOf<std::linear_congruential_engine<Word, A, C, M>> {
  using Engine = std::linear_congruential_engine<Word, A, C, M>;

  static Words save(const Engine& engine) { return words_of(to_text(engine)); }
  static Result<Engine> load(const Words& words) {
    if (words.size() != 1 || !all_within(words, (Engine::min)(), (Engine::max)())) return bad_random_state();
    return from_text<Engine>(text_of_words(words));
  }
};

template <class Engine>
struct TwisterOf : EngineOf<Engine> {
  static constexpr std::size_t size = Engine::state_size;

  static Words save(const Engine& engine) {
    return rewind_twister(words_of(to_text(engine)),
                          {Engine::word_size, size, Engine::shift_size, Engine::mask_bits, Engine::xor_mask},
                          abi::unprinted_position(engine) % size);
  }
  static Result<Engine> load(Words words) {
    if (words.size() != size + 1 || words.back() >= size) return bad_random_state();
    const std::span<const std::uint64_t> state(words.data(), size);
    if (!all_within(state, 0, (Engine::max)()) || all_within(state.subspan(1), 0, 0)) return bad_random_state();
    const std::uint64_t drawn = std::exchange(words.back(), size);  // Only libstdc++ reads this last number.
    Result<Engine> engine = from_text<Engine>(text_of_words(words));
    if (engine) engine->discard(drawn);
    return engine;
  }
};

template <class Word, std::size_t W, std::size_t N, std::size_t M, std::size_t R, Word A, std::size_t U, Word D,
          std::size_t S, Word B, std::size_t T, Word C, std::size_t L, Word F>
struct Standard<std::mersenne_twister_engine<Word, W, N, M, R, A, U, D, S, B, T, C, L, F>>
    : TwisterOf<std::mersenne_twister_engine<Word, W, N, M, R, A, U, D, S, B, T, C, L, F>> {};

template <class Word, std::size_t W, std::size_t S, std::size_t R>
struct Standard<std::subtract_with_carry_engine<Word, W, S, R>>
    : EngineOf<std::subtract_with_carry_engine<Word, W, S, R>> {
  using Engine = std::subtract_with_carry_engine<Word, W, S, R>;

  static Words save(const Engine& engine) {
    Words words = words_of(to_text(engine));
    // libstdc++ prints its ring as it lies, and then where it starts.
    if (words.size() == R + 2) std::rotate(words.data(), words.data() + words.back(), words.data() + R);
    words.resize(R + 1);
    return words;
  }
  static Result<Engine> load(const Words& words) {
    if (words.size() != R + 1 || words.back() > 1 || !all_within(words, 0, (Engine::max)())) return bad_random_state();
    return from_text<Engine>(text_of_words(words) + " 0");
  }
};

/// The numbers of the base engine, and then `Own` more, each from `Low` to `High`.
template <class Engine, class Base, std::size_t Own, std::uint64_t Low, std::uint64_t High>
struct AdaptorOf : EngineOf<Engine> {
  static Words save(const Engine& engine) {
    Words words = Standard<Base>::save(engine.base());
    const Words printed = words_of(to_text(engine));
    words.insert(words.end(), printed.end() - Own, printed.end());
    return words;
  }
  static Result<Engine> load(const Words& words) {
    if (words.size() < Own || !all_within(std::span(words).last(Own), Low, High)) return bad_random_state();
    const Result<Base> base = Standard<Base>::load(Words(words.begin(), words.end() - Own));
    if (!base) return bad_random_state();
    Result<Engine> engine = from_text<Engine>(to_text(*base) + " " + text_of_words(std::span(words).last(Own)));
    // libc++'s text leaves out a twister's position, without which the next save would have other bytes.
    if (engine) const_cast<Base&>(engine->base()) = *base;
    return engine;
  }
};
template <class Base, std::size_t P, std::size_t R>
struct Standard<std::discard_block_engine<Base, P, R>>
    : AdaptorOf<std::discard_block_engine<Base, P, R>, Base, 1, 0, R> {};
template <class Base, std::size_t W, class Word>
struct Standard<std::independent_bits_engine<Base, W, Word>>
    : AdaptorOf<std::independent_bits_engine<Base, W, Word>, Base, 0, 0, 0> {};
template <class Base, std::size_t K>
struct Standard<std::shuffle_order_engine<Base, K>>
    : AdaptorOf<std::shuffle_order_engine<Base, K>, Base, K + 1, (Base::min)(), (Base::max)()> {};

/// What libstdc++ prints at one place in the text of a distribution, and so what it asserts when it reads that.
enum class Printed : std::uint8_t {
  nothing_more,
  any_real,
  positive,
  degrees,              ///< Of freedom, whose half must not be 0.
  probability,          ///< From 0 to 1.
  probability_above_0,  ///< Likewise, but not 0.
  probability_within,   ///< Neither 0 nor 1.
  count,                ///< A result that is not negative.
  positive_count,
  lower_bound,   ///< Any result.
  upper_bound,   ///< A result that is not below the lower bound.
  normal_state,  ///< The whole text of a normal distribution.
  gamma_state,   ///< The whole text of a gamma distribution.
};
using PrintedParts = std::array<Printed, 4>;

/// Says whether libstdc++ can read `text` and pass its assertions. `next` reads one result of the distribution.
[[nodiscard]] bool is_in_range(const std::string& text, const PrintedParts& parts, bool integers,
                               long double (*next)(std::istream&));

template <class Distribution>
inline constexpr PrintedParts printed_parts = {};
template <>
inline constexpr PrintedParts printed_parts<std::bernoulli_distribution> = {Printed::probability};
template <class T>
inline constexpr PrintedParts printed_parts<std::uniform_int_distribution<T>> = {Printed::lower_bound,
                                                                                 Printed::upper_bound};
template <class T>
inline constexpr PrintedParts printed_parts<std::uniform_real_distribution<T>> = {Printed::lower_bound,
                                                                                  Printed::upper_bound};
template <class T>
inline constexpr PrintedParts printed_parts<std::binomial_distribution<T>> = {Printed::count, Printed::probability,
                                                                              Printed::normal_state};
template <class T>
inline constexpr PrintedParts printed_parts<std::negative_binomial_distribution<T>> = {
    Printed::positive_count, Printed::probability_above_0, Printed::gamma_state};
template <class T>
inline constexpr PrintedParts printed_parts<std::geometric_distribution<T>> = {Printed::probability_within};
template <class T>
inline constexpr PrintedParts printed_parts<std::poisson_distribution<T>> = {Printed::positive, Printed::normal_state};
template <class T>
inline constexpr PrintedParts printed_parts<std::exponential_distribution<T>> = {Printed::positive};
template <class T>
inline constexpr PrintedParts printed_parts<std::gamma_distribution<T>> = {Printed::gamma_state};
template <class T>
inline constexpr PrintedParts printed_parts<std::normal_distribution<T>> = {Printed::normal_state};
template <class T>
inline constexpr PrintedParts printed_parts<std::lognormal_distribution<T>> = {Printed::any_real, Printed::any_real,
                                                                               Printed::normal_state};
template <class T>
inline constexpr PrintedParts printed_parts<std::chi_squared_distribution<T>> = {Printed::degrees,
                                                                                 Printed::gamma_state};
template <class T>
inline constexpr PrintedParts printed_parts<std::fisher_f_distribution<T>> = {
    Printed::degrees, Printed::degrees, Printed::gamma_state, Printed::gamma_state};
template <class T>
inline constexpr PrintedParts printed_parts<std::student_t_distribution<T>> = {Printed::degrees, Printed::normal_state,
                                                                               Printed::gamma_state};

template <class Distribution>
requires requires(Distribution& one, const typename Distribution::param_type& parameters) {
  requires std::is_same_v<typename Distribution::param_type::distribution_type, Distribution>;
  one.param(parameters);
  one.reset();
}
struct Standard<Distribution> {
  static std::string save(const Distribution& value) { return to_text(value); }
  static Result<Distribution> load(const std::string& text) {
    using Drawn = typename Distribution::result_type;
    const auto next = [](std::istream& in) {
      Drawn number{};
      in >> number;
      return static_cast<long double>(number);
    };
    if (abi::asserts_parameters && !is_in_range(text, printed_parts<Distribution>, std::is_integral_v<Drawn>, next))
      return bad_random_state();
    return from_text<Distribution>(text);
  }
  static void describe(TypeData& data) { EngineOf<Distribution>::describe(data); }
};

// The sampling distributions have no state but their tables. Their text is not used: libstdc++ reads the densities
// that it printed as weights, and allocates by a count that it does not check.

/// Whether none is negative, and their sum is positive and finite.
[[nodiscard]] bool are_weights(std::span<const double> weights) noexcept;

template <class Integer>
struct Standard<std::discrete_distribution<Integer>> {
  using Distribution = std::discrete_distribution<Integer>;

  static std::vector<double> save(const Distribution& value) { return value.probabilities(); }
  static Result<Distribution> load(const std::vector<double>& weights) {
    if (!are_weights(weights)) return bad_random_state();
    return Distribution(weights.begin(), weights.end());
  }
  static void describe(TypeData& data) { describe_proxy<Distribution, Standard>(data); }
};

template <class Distribution, bool Linear>
struct PiecewiseOf {
  using Tables = std::pair<std::vector<double>, std::vector<double>>;

  static Tables save(const Distribution& value) {
    const auto bounds = value.intervals();
    const auto densities = value.densities();
    return {{bounds.begin(), bounds.end()}, {densities.begin(), densities.end()}};
  }
  static Result<Distribution> load(const Tables& tables) {
    const std::vector<double>& bounds = tables.first;
    std::vector<double> weights = tables.second;
    if (bounds.size() < 2 || weights.size() != bounds.size() - (Linear ? 0 : 1)) return bad_random_state();
    for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
      const double width = bounds[i + 1] - bounds[i];
      if (!are_weights({&width, 1})) return bad_random_state();
      if constexpr (!Linear) weights[i] *= width;
    }
    if (!are_weights(weights)) return bad_random_state();
    const std::vector<typename Distribution::result_type> own(bounds.begin(), bounds.end());
    return Distribution(own.begin(), own.end(), weights.begin());
  }
  static void describe(TypeData& data) { describe_proxy<Distribution, PiecewiseOf>(data); }
};
template <class Real>
struct Standard<std::piecewise_constant_distribution<Real>>
    : PiecewiseOf<std::piecewise_constant_distribution<Real>, false> {};
template <class Real>
struct Standard<std::piecewise_linear_distribution<Real>>
    : PiecewiseOf<std::piecewise_linear_distribution<Real>, true> {};

}  // namespace ecsnap::detail
