// Types that are saved as another.
#pragma once

#include <type_traits>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/formatters/detail/field_list.hpp"

namespace ecsnap::detail {

template <class How, class T>
concept SavesWithContext = requires(const T& value, const Context& context) {
  How::save(value, context);
};
template <class How, class T>
concept Saves = SavesWithContext<How, T> || requires(const T& value) {
  How::save(value);
};

template <class T>
concept HasSaveAs = Saves<SaveAs<T>, T>;
template <class T>
concept HasDefaultSaveAs = Saves<DefaultSaveAs<T>, T>;
template <class T>
concept HasEntityTraits = requires(const T& value) {
  EntityTraits<T>::to_entity(value);
};

template <class How, class T>
decltype(auto) call_save(const T& value, [[maybe_unused]] const Context& context) {
  if constexpr (SavesWithContext<How, T>) {
    return How::save(value, context);
  } else {
    return How::save(value);
  }
}

template <class How, class StandIn>
decltype(auto) call_load(StandIn& stand_in, [[maybe_unused]] const Context& context) {
  if constexpr (requires { How::load(std::move(stand_in), context); }) {
    return How::load(std::move(stand_in), context);
  } else {
    return How::load(std::move(stand_in));
  }
}

template <class T>
struct WithoutResult {
  using type = T;
};
template <class T>
struct WithoutResult<Result<T>> {
  using type = T;
};

/// A `Place` says how a `T` is got from, and put at, the address that its description is given. This is the plain one.
template <class T>
struct OwnPlace {
  static const T& get(const void* address) noexcept { return *static_cast<const T*>(address); }
  static Result<void> put(void* address, T& value) {
    move_into(*static_cast<T*>(address), value);
    return {};
  }
};

/// For a value that is saved as it is, and has only a place of its own.
template <class T>
struct AsItself {
  static const T& save(const T& value) noexcept { return value; }
  static T&& load(T&& value) noexcept { return std::move(value); }
};

/// Describes `T` as what `How::save` gives and `How::load` takes.
template <class T, class How, class Place = OwnPlace<T>>
void describe_proxy(TypeData& data) {
  using Saved = std::remove_cvref_t<decltype(call_save<How>(std::declval<const T&>(), {}))>;
  using StandIn = typename WithoutResult<Saved>::type;
  data.item = {&made_type_info<StandIn>};
  data.proxy.save = [](const void* address, const Context& context, Visitor visit) -> Result<bool> {
    const T& value = Place::get(address);
    const Saved& saved = call_save<How>(value, context);
    if constexpr (std::is_same_v<Saved, StandIn>) {
      return visit(const_cast<StandIn*>(std::addressof(saved)));
    } else {
      if (!saved) return failure(saved.error());
      return visit(const_cast<StandIn*>(std::addressof(*saved)));
    }
  };
  data.proxy.load = [](void* address, void* stand_in, const Context& context) -> Result<void> {
    Result<T> loaded = call_load<How>(*static_cast<StandIn*>(stand_in), context);
    if (!loaded) return failure(std::move(loaded).error());
    return Place::put(address, *loaded);
  };
  if constexpr (requires(const StandIn& stand_in) { How::memory_for(stand_in); }) {
    data.proxy.memory_for = [](const void* stand_in) -> std::uint64_t {
      return How::memory_for(*static_cast<const StandIn*>(stand_in));
    };
  }
  data.proxy.save_entities = nullptr;
  if constexpr (std::is_same_v<Saved, Entity> && std::is_same_v<Place, OwnPlace<T>> && !SavesWithContext<How, T>) {
    if constexpr (noexcept(How::save(std::declval<const T&>()))) {
      data.proxy.save_entities = [](const std::byte* values, std::size_t stride, std::size_t count, std::byte* to,
                                    std::size_t to_stride) {
        for (; count != 0; --count, values += stride, to += to_stride) {
          const Entity entity = How::save(*reinterpret_cast<const T*>(values));
          store(to, entity.index);
          store(to + 4, entity.generation);
        }
      };
    }
  }
}

template <class T>
struct AsEntity {
  static Entity save(const T& value) noexcept(noexcept(EntityTraits<T>::to_entity(value))) {
    return EntityTraits<T>::to_entity(value);
  }
  static Result<T> load(Entity entity) { return EntityTraits<T>::from_entity(entity); }
};

[[nodiscard]] Entity entity_of_integer(std::uint64_t bits, std::size_t size) noexcept;
[[nodiscard]] Result<std::uint64_t> integer_of_entity(Entity entity, std::size_t size);
/// An integer that ECSNAP_ENTITY has marked.
template <class T>
struct AsHandle {
  static_assert(std::is_integral_v<T>,
                "ecsnap: ECSNAP_ENTITY marks an integer; teach any other type with EntityTraits");
  static Entity save(T value) noexcept {
    return entity_of_integer(static_cast<std::make_unsigned_t<T>>(value), sizeof(T));
  }
  static Result<T> load(Entity entity) {
    return integer_of_entity(entity, sizeof(T)).map([](std::uint64_t bits) { return static_cast<T>(bits); });
  }
};

}  // namespace ecsnap::detail
