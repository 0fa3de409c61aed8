// Descriptions of optional, variant, pair, tuple, bitset and times.
#pragma once

#include <array>
#include <bit>
#include <bitset>
#include <chrono>
#include <optional>
#include <tuple>
#include <variant>

#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/formatters/detail/late_values.hpp"

namespace ecsnap {

template <class A, class B>
requires(detail::Makeable<A>&& detail::Makeable<B> &&
         (detail::HasFactory<A> || detail::HasFactory<B>)) struct Factory<std::pair<A, B>> {
  static std::pair<A, B> make() { return {detail::make_default<A>(), detail::make_default<B>()}; }
};
template <class... Items>
requires((detail::Makeable<Items> && ...) && (detail::HasFactory<Items> || ...)) struct Factory<std::tuple<Items...>> {
  static std::tuple<Items...> make() { return std::tuple<Items...>(detail::make_default<Items>()...); }
};
template <detail::HasFactory Item, std::size_t Count>
struct Factory<std::array<Item, Count>> {
  static std::array<Item, Count> make() { return make(std::make_index_sequence<Count>()); }
  template <std::size_t... Index>
  static std::array<Item, Count> make(std::index_sequence<Index...> /*all*/) {
    return {Factory<typename detail::Repeated<Item, Index>::type>::make()...};
  }
};
template <detail::HasFactory First, class... Rest>
struct Factory<std::variant<First, Rest...>> {
  static auto make() { return std::variant<First, Rest...>(std::in_place_index<0>, Factory<First>::make()); }
};

namespace detail {

template <class Item>
struct Standard<std::optional<Item>> {
  using Optional = std::optional<Item>;

  static const Item& get(const void* address) { return **static_cast<const Optional*>(address); }
  static Result<void> put(void* address, Item& value) {
    static_cast<Optional*>(address)->emplace(std::move(value));
    return {};
  }
  static void* held(void* value) { return MadeLate<Item> ? value : std::addressof(**static_cast<Optional*>(value)); }

  static void describe(TypeData& data) {
    data.kind = Kind::optional;
    data.item = {held_type_info<Item, Standard>()};
    data.choice.index = [](const void* value) -> std::size_t {
      return static_cast<const Optional*>(value)->has_value();
    };
    data.choice.get = &held;
    data.choice.emplace = [](void* value, std::size_t index) -> void* {
      Optional& optional = *static_cast<Optional*>(value);
      optional.reset();
      if (index == 0) return nullptr;
      if constexpr (HasFactory<Item>) optional.emplace(Factory<Item>::make());
      if constexpr (Makeable<Item> && !HasFactory<Item>) optional.emplace();
      return held(value);
    };
  }
};

template <class... Alternatives>
struct Standard<std::variant<Alternatives...>> {
  using Variant = std::variant<Alternatives...>;

  template <std::size_t Index, class Chosen>
  struct Place {
    static const Chosen& get(const void* address) { return *std::get_if<Index>(static_cast<const Variant*>(address)); }
    static Result<void> put(void* address, Chosen& value) {
      static_cast<Variant*>(address)->template emplace<Index>(std::move(value));
      return {};
    }
  };

  template <std::size_t Index>
  static void* get(void* value) {
    if constexpr (MadeLate<std::variant_alternative_t<Index, Variant>>) {
      return value;
    } else {
      return std::get_if<Index>(static_cast<Variant*>(value));
    }
  }
  template <std::size_t Index>
  static void* emplace(void* value) {
    using Chosen = std::variant_alternative_t<Index, Variant>;
    Variant& variant = *static_cast<Variant*>(value);
    if constexpr (HasFactory<Chosen>) variant.template emplace<Index>(Factory<Chosen>::make());
    if constexpr (Makeable<Chosen> && !HasFactory<Chosen>) variant.template emplace<Index>();
    return get<Index>(value);
  }
  template <std::size_t... Index>
  static void add_alternatives(TypeData& data, std::index_sequence<Index...> /*all*/) {
    (FieldList(data).add("", 0, held_type_info<Alternatives, Place<Index, Alternatives>>()), ...);
    ChoiceOps& ops = data.choice;
    ops.index = [](const void* value) { return static_cast<const Variant*>(value)->index(); };
    ops.get = [](void* value) { return std::array{&get<Index>...}[static_cast<Variant*>(value)->index()](value); };
    ops.emplace = [](void* value, std::size_t index) { return std::array{&emplace<Index>...}[index](value); };
  }

  static void describe(TypeData& data) {
    data.kind = Kind::variant;
    add_alternatives(data, std::index_sequence_for<Alternatives...>());
  }
};

template <class Item, std::size_t Count>
struct Immovable<std::array<Item, Count>> {
  static void assign(std::array<Item, Count>& to, std::array<Item, Count>& from) {
    for (std::size_t i = 0; i < Count; ++i) move_into(to[i], from[i]);
  }
};

template <class Tuple>
struct TupleOf {
  static void describe(TypeData& data) {
    data.kind = Kind::tuple;
    const abi::Unmade<Tuple> room;
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      (FieldList(data).add(std::to_string(Index).c_str(),
                           room.offset_of(std::addressof(std::get<Index>(room.object()))),
                           &type_info<std::tuple_element_t<Index, Tuple>>),
       ...);
    }
    (std::make_index_sequence<std::tuple_size_v<Tuple>>());
  }
};
template <class A, class B>
struct Standard<std::pair<A, B>> : TupleOf<std::pair<A, B>> {};
template <class... Items>
struct Standard<std::tuple<Items...>> : TupleOf<std::tuple<Items...>> {};

/// What a bitset is saved as: one number if it fits one, and otherwise an array of them, low bits first.
template <std::size_t Bits>
struct BitWords {
  std::array<std::uint64_t, Bits <= 64 ? 1 : (Bits + 63) / 64> words;
};
template <std::size_t Bits>
struct Standard<BitWords<Bits>> {
  static void describe(TypeData& data) {
    data.hint = std::string(hint::bits) + std::to_string(Bits);
    data.kind = Bits <= 64 ? Kind::u64 : Kind::array;
    if constexpr (Bits > 64) {
      data.item = {&type_info<std::uint64_t>};
      data.count = (Bits + 63) / 64;
    }
  }
};

template <std::size_t Bits>
struct Standard<std::bitset<Bits>> {
  static BitWords<Bits> save(const std::bitset<Bits>& bits) {
    BitWords<Bits> stored{};
    for (std::size_t i = 0; i < Bits; ++i) stored.words[i / 64] |= std::uint64_t{bits[i]} << i % 64;
    return stored;
  }
  static Result<std::bitset<Bits>> load(const BitWords<Bits>& stored) {
    std::bitset<Bits> bits;
    for (std::size_t i = 0; i < Bits; ++i) bits[i] = (stored.words[i / 64] >> i % 64 & 1) != 0;
    if (save(bits).words != stored.words)
      return failure(ErrorCode::incompatible, "a bit is set past the end of the bitset");
    return bits;
  }
  static void describe(TypeData& data) { describe_proxy<std::bitset<Bits>, Standard>(data); }
};

template <class Rep, class Period>
struct Standard<std::chrono::duration<Rep, Period>> {
  static void describe(TypeData& data) {
    static_assert(sizeof(std::chrono::duration<Rep, Period>) == sizeof(Rep));
    data.kind = Kind::duration;
    FieldList(data).add(unit_name(Period::num, Period::den).c_str(), 0, &type_info<Rep>);
  }
};
template <class Clock, class Duration>
struct Standard<std::chrono::time_point<Clock, Duration>> : Standard<Duration> {
  static_assert(sizeof(std::chrono::time_point<Clock, Duration>) == sizeof(Duration));
};

}  // namespace detail
}  // namespace ecsnap
