// Finds the base of a class that adds no member to it.
#pragma once

#include <cstddef>
#include <type_traits>

#include "ecsnap/formatters/detail/field_list.hpp"

namespace ecsnap::detail {

#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wundefined-inline"
#pragma clang diagnostic ignored "-Wundefined-internal"
#else
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
#endif

/// Where a `T` ends, without the padding in which a derived class may put members.
template <class T>
constexpr std::size_t used_size() {
  struct Followed {
    [[no_unique_address]] T value;
    char next;
  };
  return offsetof(Followed, next);
}

/// Whether `Base` is a base of `T`, and has all of its members.
template <class Base, class T>
concept AllOf = std::is_base_of_v<Base, T> && !std::is_same_v<Base, T> && !std::is_abstract_v<Base> &&
                !std::is_abstract_v<T> && sizeof(Base) == sizeof(T) && used_size<Base>() == used_size<T>();

// C++ cannot name a base, but initialising an aggregate converts to it. That conversion defines `noted_base`.
template <class T>
struct BaseKey {
  friend auto noted_base(BaseKey key);
};
template <class T, class Base>
struct BaseNote {
  friend auto noted_base(BaseKey<T> /*key*/) { return static_cast<Base*>(nullptr); }
  using type = void;
};
template <class T>
struct BaseFinder {
  template <class Base, class = typename std::enable_if_t<AllOf<Base, T>, BaseNote<T, Base>>::type>
  operator Base() const&&;
};

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

template <class T>
concept AggregateOfBase = std::is_class_v<T> && std::is_aggregate_v<T> && requires {
  T{BaseFinder<T>{}};
};

/// Gives a null pointer to the base that has all the members of `T`, or nothing. Of a class that is no aggregate, only
/// a base that a macro describes can be found.
template <class T>
auto whole_base() {
  if constexpr (AggregateOfBase<T>) {
    return noted_base(BaseKey<T>());
  } else if constexpr (requires { requires AllOf<NearestListed<T>, T>; }) {
    return static_cast<NearestListed<T>*>(nullptr);
  }
}
template <class T>
using WholeBase = std::remove_pointer_t<decltype(whole_base<T>())>;

}  // namespace ecsnap::detail
