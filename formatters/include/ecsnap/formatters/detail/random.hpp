// Descriptions of the random engines, as lists of numbers that mean the same to every standard library, and of the
// distributions, as the text of their own stream operators. docs/format.md gives the lists.
#pragma once

#include <cstring>
#include <istream>
#include <ostream>
#include <random>
#include <span>

#include "ecsnap/formatters/detail/containers.hpp"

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
  static void describe(TypeData& data) { describe_proxy<Engine, Standard<Engine>>(data); }
};

template <class Word, Word A, Word C, Word M>
struct Standard<std::linear_congruential_engine<Word, A, C, M>>
    : EngineOf<std::linear_congruential_engine<Word, A, C, M>> {
  using Engine = std::linear_congruential_engine<Word, A, C, M>;

  static Words save(const Engine& engine) { return words_of(to_text(engine)); }
  static Result<Engine> load(const Words& words) {
    if (words.size() != 1 || !all_within(words, Engine::min(), Engine::max())) return bad_random_state();
    return from_text<Engine>(text_of_words(words));
  }
};

template <class Engine>
requires requires { Engine::tempering_u + Engine::xor_mask; }
struct Standard<Engine> : EngineOf<Engine> {
  static constexpr std::size_t size = Engine::state_size;

  static Words save(const Engine& engine) {
    std::size_t drawn = 0;
#ifdef _LIBCPP_VERSION
    // libc++ does not print its position, which is its last member. It only makes the bytes equal those of libstdc++.
    std::memcpy(&drawn, reinterpret_cast<const std::byte*>(&engine + 1) - sizeof drawn, sizeof drawn);
#endif
    return rewind_twister(words_of(to_text(engine)),
                          {Engine::word_size, size, Engine::shift_size, Engine::mask_bits, Engine::xor_mask},
                          drawn % size);
  }
  static Result<Engine> load(Words words) {
    if (words.size() != size + 1 || words.back() >= size) return bad_random_state();
    const std::span<const std::uint64_t> state(words.data(), size);
    if (!all_within(state, 0, Engine::max()) || all_within(state.subspan(1), 0, 0)) return bad_random_state();
    const std::uint64_t drawn = std::exchange(words.back(), size);  // Only libstdc++ reads this last number.
    Result<Engine> engine = from_text<Engine>(text_of_words(words));
    if (engine) engine->discard(drawn);
    return engine;
  }
};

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
    if (words.size() != R + 1 || words.back() > 1 || !all_within(words, 0, Engine::max())) return bad_random_state();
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
    return from_text<Engine>(to_text(*base) + " " + text_of_words(std::span(words).last(Own)));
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
    : AdaptorOf<std::shuffle_order_engine<Base, K>, Base, K + 1, Base::min(), Base::max()> {};

template <class Distribution>
requires requires(Distribution& one, const typename Distribution::param_type& parameters) {
  typename Distribution::param_type::distribution_type;
  one.param(parameters);
  one.reset();
}
struct Standard<Distribution> {
  static std::string save(const Distribution& value) { return to_text(value); }
  static Result<Distribution> load(const std::string& text) {
    // The text of these starts with a count, by which the library allocates.
    if constexpr (
        requires(Distribution & one) { one.probabilities(); } || requires(Distribution & one) { one.intervals(); }) {
      const Words start = words_of(text.substr(0, text.find(' ')));
      if (start.empty() || start[0] > text.size()) return bad_random_state();
    }
    return from_text<Distribution>(text);
  }
  static void describe(TypeData& data) { describe_proxy<Distribution, Standard>(data); }
};

}  // namespace ecsnap::detail
