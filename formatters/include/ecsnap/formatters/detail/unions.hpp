// Unions in ECSNAP_FIELDS: the cases of a tagged one, and a warning where the list leaves some of its bytes out.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "ecsnap/formatters/describe.hpp"
#include "ecsnap/formatters/detail/completeness.hpp"

namespace ecsnap::detail {

template <class Tag, class... Values>
constexpr bool is_one_of(const Tag& tag, Values... values) noexcept {
  return ((tag == static_cast<Tag>(values)) || ...);
}

/// Describes all of a `T` as an optional of one member of its union, which is there if `Chosen` says so.
template <class T, class Member, std::size_t Offset, class Chosen>
const TypeInfo& describe_case() {
  static_assert(std::is_trivially_copyable_v<Member>,
                "ecsnap: ECSNAP_CASE takes a trivially copyable member; give any other union a serialize function");
  static const StaticTypeInfo held([] {
    TypeData data{{TypeId::of<T>(), &this_module()}, Kind::optional};
    data.trivial = true;
    data.item = {&made_type_info<Member>};
    data.choice.index = [](const void* value) -> std::size_t { return Chosen()(*static_cast<const T*>(value)); };
    data.choice.get = [](void* value) -> void* { return static_cast<std::byte*>(value) + Offset; };
    data.choice.emplace = [](void* value, std::size_t index) -> void* {
      if (index == 0) return nullptr;
      void* const place = static_cast<std::byte*>(value) + Offset;
      if constexpr (std::is_array_v<Member>) {
        return std::memset(place, 0, sizeof(Member));
      } else {
        return ::new (place) Member(make_default<Member>());
      }
    };
    return data;
  });
  return *held.info;
}

/// Converts to anything, and may throw just where `Marks` is true of that type. So `noexcept` asks about the members
/// of an aggregate, those with no name too.
#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-inline"
#pragma clang diagnostic ignored "-Wundefined-internal"
#endif
template <class Marks>
struct Probe {
  template <class T>
  operator T() const&& noexcept(!Marks::template marks<T>);
};
#if defined(__clang__)
#pragma clang diagnostic pop
#endif

struct MarksNothing {
  template <class T>
  static constexpr bool marks = false;
};
template <std::size_t Size>
struct MarksLarger {
  template <class T>
  static constexpr bool marks = !std::is_empty_v<T> && sizeof(T) > Size;
};
template <class... Items>
struct MarksUnlistedUnion {
  template <class T>
  static constexpr bool marks =
      std::is_union_v<T> && !(std::is_same_v<std::remove_all_extents_t<typename Listed<Items>::Type>, T> || ...);
};

inline constexpr std::size_t anywhere = SIZE_MAX;

/// Whether `Marks` is true of the member at `Place` of an aggregate.
template <class T, class Marks, std::size_t Place, std::size_t... Index>
constexpr bool has_marked(std::index_sequence<Index...> /*members*/) {
  return !requires {
    {
      T { Probe<std::conditional_t<Place == anywhere || Place == Index, Marks, MarksNothing>>{}... }
    }
    noexcept;
  };
}

template <class T, class Members, std::size_t Place, std::size_t Least = 0, std::size_t Most = sizeof(T)>
constexpr std::size_t member_size() {
  constexpr std::size_t middle = (Least + Most) / 2;
  if constexpr (Least == Most) {
    return Least;
  } else if constexpr (has_marked<T, MarksLarger<middle>, Place>(Members())) {
    return member_size<T, Members, Place, middle + 1, Most>();
  } else {
    return member_size<T, Members, Place, Least, middle>();
  }
}

template <class T, std::size_t... Index>
constexpr std::size_t size_of_members(std::index_sequence<Index...> /*members*/) {
  return (member_size<T, std::index_sequence<Index...>, Index>() + ... + 0);
}

/// `Count` starts at the number of values listed, which is too many where several are of one union.
template <class T, std::size_t Count, std::size_t Tries, class... Items>
constexpr bool covers_anonymous_unions() {
  using Members = std::make_index_sequence<Count>;
  if constexpr (Count == 0 || Count > 300 || Tries == 0) {
    return true;
  } else if constexpr (has_marked<T, MarksNothing, anywhere>(Members())) {
    return covers_anonymous_unions<T, Count - 1, Tries - 1, Items...>();
  } else if constexpr (!has_marked<T, MarksUnlistedUnion<Items...>, anywhere>(Members())) {
    return true;
  } else {
    return size_of_members<T>(Members()) <= (sizeof(typename Listed<Items>::Type) + ... + 0);
  }
}

template <class T, class... Items>
constexpr bool covers_unions() {
  constexpr std::size_t listed = (sizeof(typename Listed<Items>::Type) + ... + 0);
  if constexpr (std::is_union_v<T>) {
    return listed >= sizeof(T);
  } else if constexpr (listed >= sizeof(T) || !std::is_aggregate_v<T>) {
    return true;
  } else {
    return covers_anonymous_unions<T, listed_values<T, Items...>(), 8, Items...>();
  }
}

// A warning and not an error, since such a list compiles with earlier releases. g++ is silent about a system header's
// tokens, so ECSNAP_FIELDS declares one of these under the name of the user's first member.
struct PartOfUnion {
  template <class T>
  [[deprecated(
      "ecsnap: ECSNAP_FIELDS lists only a part of a union, so its other members would load as garbage; list each with "
      "ECSNAP_CASE(member, tag, value)")]] PartOfUnion(const T& /*value*/) noexcept {}
};

}  // namespace ecsnap::detail
