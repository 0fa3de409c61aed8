// Whether ECSNAP_FIELDS names all of an aggregate. If it can be initialised with one more value than was listed, no.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace ecsnap::detail {

template <class Member>
struct SkippedMember;
template <class Base>
struct ListedBase;

// Declared only: they appear in no code that runs. The qualifiers lose to a member's own converting constructor.
#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-inline"
#pragma clang diagnostic ignored "-Wundefined-internal"
#endif
struct AnyValue {
  template <class T>
  operator T() const&&;
};
struct AnyReference {
  template <class T>
  operator T&() const&&;
};
template <class Derived, class... Only>
struct AnyBase {
  template <class T>
  requires(std::is_base_of_v<T, Derived> && !std::is_same_v<T, Derived> &&
           (sizeof...(Only) == 0 || std::is_empty_v<T> || (std::is_base_of_v<Only, T> || ...)))
  operator T() const&&;
};
#if defined(__clang__)
#pragma clang diagnostic pop
#endif

/// What one item of the list is: a member of `Owner`, a skipped member, or a base.
template <class Item>
struct Listed;
template <class Member, class Class>
struct Listed<Member Class::*> {
  using Type = Member;
  using Owner = Class;
  using Base = Class;
  static constexpr std::size_t size = sizeof(Member);
  // An array takes one value for each element.
  static constexpr std::size_t values = sizeof(Member) / sizeof(std::remove_all_extents_t<Member>);
};
template <class Member>
struct Listed<SkippedMember<Member>> {
  using Type = std::conditional_t<std::is_reference_v<Member>, void*, Member>;
  using Owner = void;
  using Base = void;
  static constexpr std::size_t size = 0;  // It may be a bit-field or a reference.
  static constexpr std::size_t values =
      sizeof(Member) / sizeof(std::conditional_t<std::is_array_v<Member>, std::remove_all_extents_t<Member>, Member>);
};
template <class Class>
struct Listed<ListedBase<Class>> {
  using Type = Class;
  using Owner = void;
  using Base = Class;
  static constexpr std::size_t size = std::is_empty_v<Class> ? 0 : sizeof(Class);
  static constexpr std::size_t values = 0;
};

/// Names `T` once for each index of a pack.
template <class T, std::size_t Index>
struct Repeated {
  using type = T;
};

template <class T, class Value, std::size_t... Index>
constexpr bool takes(std::index_sequence<Index...> /*count*/) {
  return requires { T{typename Repeated<Value, Index>::type{}...}; };
}

template <class T, std::size_t Count, std::size_t... Extra>
constexpr bool takes_more(std::index_sequence<Extra...> /*tries*/) {
  return ((takes<T, AnyValue>(std::make_index_sequence<Count + 1 + Extra>()) ||
           takes<T, AnyReference>(std::make_index_sequence<Count + 1 + Extra>())) ||
          ...);
}

template <class T, class Base, std::size_t Count = 0>
constexpr std::size_t leading() {
  if constexpr (Count < 16 && takes<T, Base>(std::make_index_sequence<Count + 1>())) {
    return leading<T, Base, Count + 1>();
  } else {
    return Count;
  }
}

/// How many values initialise what is listed of an aggregate.
template <class T, class... Items>
constexpr std::size_t listed_values() {
  constexpr std::size_t found_bases = leading<T, AnyBase<T>>();
  constexpr std::size_t named_bases = ((Listed<Items>::values == 0 ? 1 : 0) + ... + 0);
  return (std::max)(found_bases, named_bases) +
         ((std::is_same_v<typename Listed<Items>::Owner, T> || std::is_void_v<typename Listed<Items>::Owner>
               ? Listed<Items>::values
               : 0) +
          ... + 0);
}

template <class T, class... Items>
constexpr bool lists_own_members() {
  if constexpr (!std::is_aggregate_v<T> || std::is_union_v<T>) {
    return true;
  } else {
    constexpr std::size_t found_bases = leading<T, AnyBase<T>>();
    constexpr std::size_t values = listed_values<T, Items...>();
    if constexpr (found_bases != leading<T, AnyBase<T, void, typename Listed<Items>::Base...>>()) {
      return false;
    } else if constexpr (values > 8192) {
      return true;  // More than a compiler can be asked about.
    } else if constexpr (takes<T, AnyValue>(std::make_index_sequence<values>())) {
      return !takes<T, AnyValue>(std::make_index_sequence<values + 1>());
    } else {
      // A later member has no default, so one more value may not be enough.
      return !takes_more<T, values>(std::make_index_sequence<32>());
    }
  }
}

template <class T, class... Items>
constexpr bool lists_every_member() {
  if constexpr ((Listed<Items>::size + ... + 0) == sizeof(T)) {
    return true;
  } else {
    // A base whose members are listed directly is checked too.
    return lists_own_members<T, Items...>() && (lists_own_members<typename Listed<Items>::Owner, Items...>() && ...);
  }
}

}  // namespace ecsnap::detail
