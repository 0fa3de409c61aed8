// Text between the string types, whose units are UTF-8, UTF-16 or UTF-32 by their width.
#include "ecsnap/formatters/detail/text.hpp"

#include <boost/locale/utf.hpp>

#include "conversions.hpp"
#include "items.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {
namespace {

namespace utf = boost::locale::utf;

// Shows `use` a value of the character type that has this width.
template <class Use>
auto with_unit(std::size_t width, Use use) {
  if (width == 1) return use(char{});
  return width == 2 ? use(char16_t{}) : use(char32_t{});
}

template <class Unit>
std::basic_string<Unit> units_of(ByteSpan stored) {
  std::basic_string<Unit> units(stored.size() / sizeof(Unit), Unit{});
  copy_numbers(reinterpret_cast<std::byte*>(units.data()), stored.data(), stored.size(), sizeof(Unit));
  return units;
}

template <class To, class From>
std::optional<std::basic_string<To>> recoded(const std::basic_string<From>& from) {
  std::basic_string<To> to;
  for (auto next = from.begin(); next != from.end();) {
    const auto start = next;
    const utf::code_point point = utf::utf_traits<From>::decode(next, from.end());
    if (point != utf::illegal && point != utf::incomplete) {
      utf::utf_traits<To>::encode(point, std::back_inserter(to));
    } else if (sizeof(From) > 1 && sizeof(To) > 1 && static_cast<std::uint32_t>(*start) <= 0xFFFF) {
      to.push_back(static_cast<To>(*start));  // Half a surrogate pair, as in some names of files.
      next = start + 1;
    } else {
      return std::nullopt;
    }
  }
  return to;
}

template <class To, class From>
std::optional<std::basic_string<To>> as_numbers(const std::basic_string<From>& from) {
  std::basic_string<To> to;
  for (const From unit : from) {
    const std::uint64_t number = static_cast<std::make_unsigned_t<From>>(unit);
    if (number >> 8 * sizeof(To) != 0) return std::nullopt;
    to.push_back(static_cast<To>(number));
  }
  return to;
}

bool assign_text(const TypeData& data, void* value, const void* units, std::size_t count, std::size_t width,
                 ValueReader& in) {
  if (data.kind == Kind::string) {
    if (!in.charge_string(count)) return false;
    static_cast<std::string*>(value)->assign(static_cast<const char*>(units), count);
    return true;
  }
  if (!in.charge_list(count, width)) return false;
  data.list.reset(value, count);
  if (count != 0) std::memcpy(data.list.data(value), units, count * width);
  return true;
}

}  // namespace

bool read_text(const TypeInfo& type, void* value, ByteSpan units, std::size_t width, bool surely_text,
               ValueReader& in) {
  const TypeData& data = type.data();
  const std::size_t own_width = data.kind == Kind::string ? 1 : data.item.get().size();
  if (width == own_width && (little_endian_host || width == 1))
    return assign_text(data, value, units.data(), units.size() / width, width, in);
  if (!in.charge(Cost::work, units.size() / width)) return false;
  return with_unit(width, [&]<class From>(From /*unit*/) {
    return with_unit(own_width, [&]<class To>(To /*unit*/) {
      const std::basic_string<From> from = units_of<From>(units);
      auto to = width == own_width ? as_numbers<To>(from) : recoded<To>(from);
      if (!to && !surely_text) to = as_numbers<To>(from);
      if (to) return assign_text(data, value, to->data(), to->size(), own_width, in);
      return in.fail(ErrorCode::incompatible,
                     concat("its text is not valid UTF-", 8 * width, ", and so cannot become UTF-", 8 * own_width));
    });
  });
}

std::optional<std::string> utf8_of(ByteSpan units, std::size_t width) {
  return with_unit(width, [&]<class From>(From /*unit*/) { return recoded<char>(units_of<From>(units)); });
}

std::optional<Bytes> units_of_utf8(std::string_view text, std::size_t width) {
  return with_unit(width, [&]<class To>(To /*unit*/) -> std::optional<Bytes> {
    const auto units = recoded<To>(std::string(text));
    if (!units) return std::nullopt;
    Bytes stored;
    const ByteSpan native = std::as_bytes(std::span(*units));
    copy_numbers(stored.extend(native.size()), native.data(), native.size(), width);
    return stored;
  });
}

}  // namespace ecsnap::detail
