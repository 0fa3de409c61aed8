// A load fills in default values. A type that has none, and whose `SaveAs::load` makes it, is described instead by the
// place that will hold it, which stays empty until the stand-in has been read.
#pragma once

#include <array>
#include <new>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "ecsnap/formatters/describe.hpp"

namespace ecsnap::detail {

template <class T>
concept MadeLate = !Makeable<T> && HasSaveAs<T>;

template <class T, class Place>
const TypeInfo& placed_type_info() {
  static const StaticTypeInfo held([] {
    TypeData data = describe<T>();
    data.trivial = false;
    describe_proxy<T, SaveAs<T>, Place>(data);
    return data;
  });
  return *held.info;
}

/// Gives the description of what an optional, a variant or a pointer holds. `Place` is used if that is made late, and
/// the holder's `get` and `emplace` must then give the holder's own address.
template <class T, class Place>
constexpr auto held_type_info() noexcept {
  if constexpr (MadeLate<T>) {
    return &placed_type_info<T, Place>;
  } else {
    return &made_type_info<T>;
  }
}

/// The parts of an item that are made one by one: the key and the value of a map's, and otherwise the item itself.
template <class Item>
struct ItemParts {
  static constexpr std::size_t count = 1;
  static constexpr bool late = MadeLate<Item>;
  template <std::size_t Index>
  static Item& get(Item& item) noexcept {
    return item;
  }
};
template <class A, class B>
requires(!HasSaveAs<std::pair<A, B>> && !Makeable<std::pair<A, B>>) struct ItemParts<std::pair<A, B>> {
  static constexpr std::size_t count = 2;
  static constexpr bool late = (MadeLate<A> || Makeable<A>)&&(MadeLate<B> || Makeable<B>);
  template <std::size_t Index>
  static auto& get(std::pair<A, B>& item) noexcept {
    return std::get<Index>(item);
  }
};

/// Room for an item or a row that a load is reading. The item comes first, so its description also saves a real one.
template <class Item>
class Late {
  using Parts = ItemParts<Item>;
  template <std::size_t Index>
  using Part = std::remove_reference_t<decltype(Parts::template get<Index>(std::declval<Item&>()))>;

 public:
  Late() : Late(nullptr) {
    each_part([&]<std::size_t Index>() {
      if constexpr (!MadeLate<Part<Index>>) {
        ::new (static_cast<void*>(part<Index>(this))) Part<Index>(make_default<Part<Index>>());
        made_[Index] = true;
      }
    });
  }
  Late(const Late&) = delete;
  Late& operator=(const Late&) = delete;
  ~Late() {
    each_part([&]<std::size_t Index>() { this->template unmake<Index>(); });
  }

  [[nodiscard]] bool whole() const noexcept { return made_.front() && made_.back(); }

  static const TypeInfo& info() {
    static const StaticTypeInfo held(&describe_room);
    return *held.info;
  }

 private:
  // Once this has run, the destructor will.
  explicit Late(std::nullptr_t) noexcept {}

  template <std::size_t Index>
  struct Place {
    static const Part<Index>& get(const void* address) noexcept { return *part<Index>(address); }
    static Result<void> put(void* address, Part<Index>& value) {
      Late& late = *static_cast<Late*>(address);
      late.template unmake<Index>();
      ::new (static_cast<void*>(part<Index>(address))) Part<Index>(std::move(value));
      late.made_[Index] = true;
      return {};
    }
  };

  template <class Visit>
  static void each_part(Visit visit) {
    visit.template operator()<0>();
    if constexpr (Parts::count == 2) visit.template operator()<1>();
  }
  template <std::size_t Index>
  static Part<Index>* part(const void* address) noexcept {
    return std::addressof(Parts::template get<Index>(*static_cast<Item*>(const_cast<void*>(address))));
  }
  template <std::size_t Index>
  void unmake() noexcept {
    if (std::exchange(made_[Index], false)) std::destroy_at(part<Index>(this));
  }

  static TypeData describe_room() {
    TypeData data{make_unmoved_type<Late>(), Kind::tuple};
    if constexpr (Parts::count == 1) {
      data = placed_type_info<Item, Place<0>>().data();
    } else {
      const abi::Unmade<Item> room;
      each_part([&]<std::size_t Index>() {
        const char* const name = Index == 0 ? "0" : "1";
        if constexpr (MadeLate<Part<Index>>) {
          FieldList(data).add(name, 0, &placed_type_info<Part<Index>, Place<Index>>);
        } else {
          FieldList(data).add(name, room.offset_of(part<Index>(std::addressof(room.object()))),
                              &type_info<Part<Index>>);
        }
      });
    }
    // It has the item's name, which a variant around the container stores.
    static const TypeKey key{spelling_of<Item>(), TypeId::of<Late>().hash(), sizeof(Late), alignof(Late)};
    data.value = make_unmoved_type<Late>();
    data.value.id = TypeId(key);
    data.construct = &construct_defaults<Late>;
    return data;
  }

  alignas(Item) std::byte room_[sizeof(Item)];
  std::array<bool, Parts::count> made_{};
};

}  // namespace ecsnap::detail
