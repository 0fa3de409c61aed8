// Whether a description that nobody asked for would compile. Where it would not, the type has no default formatter and
// may still get a hand-written one.
#pragma once

#include <tuple>
#include <type_traits>
#include <variant>

#include "ecsnap/formatters/detail/late_values.hpp"

namespace ecsnap::detail {

/// `Open` has the types that are being asked about already.
template <class T, class... Open>
constexpr bool describable();

template <class T, class... Open>
constexpr bool describable_item() {
  if constexpr (Makeable<T> || ItemParts<T>::late) {
    return describable<T, Open...>();
  } else {
    return false;
  }
}

template <class T, class... Open>
constexpr bool describable_parts() {
  if constexpr (std::is_array_v<T>) {
    return describable<std::remove_extent_t<T>, Open...>();
  } else if constexpr (requires {
                         std::tuple_size<T>::value;
                         typename T::value_type;
                       }) {
    return describable<typename T::value_type, Open...>();
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return (describable<std::tuple_element_t<Index, T>, Open...>() && ...);
    }
    (std::make_index_sequence<std::tuple_size<T>::value>());
  } else if constexpr (requires { std::variant_size<T>::value; }) {
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return (describable_item<std::variant_alternative_t<Index, T>, Open...>() && ...);
    }
    (std::make_index_sequence<std::variant_size<T>::value>());
  } else if constexpr (requires { typename T::mapped_type; }) {
    return describable_item<std::pair<typename T::key_type, typename T::mapped_type>, Open...>();
  } else if constexpr (requires { typename T::value_type; }) {
    return describable_item<typename T::value_type, Open...>();
  } else if constexpr (requires { requires !std::is_polymorphic_v<typename T::element_type>; }) {
    return describable_item<std::remove_const_t<typename T::element_type>, Open...>();
  } else {
    return true;
  }
}

#if defined(BOOST_PFR_CORE_NAME_ENABLED) && BOOST_PFR_CORE_NAME_ENABLED
/// Whether a pair of braces between the values stands for just one, as it does not where a C array starts.
template <class T, std::size_t... Before, std::size_t... After>
constexpr bool braces_take_one(std::index_sequence<Before...> /*before*/, std::index_sequence<After...> /*after*/) {
  if constexpr (requires {
                  T{typename Repeated<AnyValue, Before>::type{}..., {}, typename Repeated<AnyValue, After>::type{}...};
                }) {
    return true;
  } else {
    // Only now, since a value in braces may compile a container's copy.
    return requires {
      T{typename Repeated<AnyValue, Before>::type{}..., {AnyValue{}}, typename Repeated<AnyValue, After>::type{}...};
    };
  }
}

/// Boost.PFR counts each item of a C array as a member, and then does not compile.
template <class T, std::size_t... Index>
constexpr bool has_no_array(std::index_sequence<Index...> members) {
  constexpr std::size_t count = sizeof...(Index);
  if constexpr (count > 200) {
    return false;
  } else {
    return !takes<T, AnyValue>(members) ||
           (braces_take_one<T>(std::make_index_sequence<Index>(), std::make_index_sequence<count - Index - 1>()) &&
            ...);
  }
}

template <class T, class... Open>
constexpr bool describable_members() {
  using Members = std::make_index_sequence<boost::pfr::tuple_size_v<T>>;
  if constexpr (!has_no_array<T>(Members())) {
    return false;
  } else {
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return (describable<boost::pfr::tuple_element_t<Index, T>, Open...>() && ...);
    }
    (Members());
  }
}
#else
template <class T, class... Open>
constexpr bool describable_members();
#endif

template <class T>
concept DescribedByUser = HasFields<T> || HasSaveAs<T> || HasEntityTraits<T> || Keyed<T>;

template <class T, class... Open>
constexpr bool describable() {
  if constexpr (std::is_const_v<T> || std::is_reference_v<T> || std::is_pointer_v<T>) {
    return false;
  } else if constexpr ((std::is_same_v<T, Open> || ...) || Scalar<T> || DescribedByUser<T>) {
    return true;
  } else if constexpr (IsStandard<T> || DerivesContainer<T>) {
    return describable_parts<T, T, Open...>();
  } else if constexpr (HasOwnDescription<T>) {
    return true;
  } else if constexpr (Inherits<T>) {
    return describable<WholeBase<T>, T, Open...>();
  } else if constexpr (Reflected<T>) {
    return describable_members<T, T, Open...>();
  } else {
    return false;
  }
}

template <class T>
constexpr bool has_default_formatter() {
  if constexpr (DescribedByUser<T> || (HasOwnDescription<T> && !is_container<T>)) {
    return true;
  } else {
    return describable_item<T>();
  }
}

}  // namespace ecsnap::detail
