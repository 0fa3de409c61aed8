#include "value_printer.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "json_numbers.hpp"

namespace ecsnap::detail {
namespace {

const UsualKinds* usual_items(const UsualKinds* usual) noexcept { return usual == nullptr ? nullptr : &usual->items(); }

Entity stored_entity(const std::byte* stored) noexcept {
  return {load<std::uint32_t>(stored), load<std::uint32_t>(stored + 4)};
}

}  // namespace

Result<void> ValuePrinter::print(const ValueView& whole, const UsualKinds* usual) {
  keys_.clear();
  ValueCursor at(whole);
  if (!value(at, usual) && !walk_.ok()) return failure(walk_.take_error());
  return {};
}

bool ValuePrinter::value(ValueCursor& at, const UsualKinds* usual) {
  const ValueView& view = at.value();
  if (!view.is_keyed()) return described(at, usual);
  return style_ == Style::exact && has_hint_wrapper(view) ? hinted(at, usual) : keyed(at, usual);
}

bool ValuePrinter::described(ValueCursor& at, const UsualKinds* usual) {
  const ValueView& view = at.value();
  switch (view.kind()) {
    case Kind::string: out_.put_bytes(text_of(view.bytes())); return true;
    case Kind::opaque: return opaque(at);
    case Kind::enumeration: return enumerator(view);
    case Kind::optional: return optional(at, usual);
    case Kind::structure:
    case Kind::duration:
    case Kind::variant: return members(at, usual);
    case Kind::list:
      if (const auto text = is_text(view) ? string_of_text(view, walk_.limits()) : std::nullopt) {
        out_.put_string(*text);
        return true;
      }
      return items(at, usual);
    case Kind::tuple:
    case Kind::array: return items(at, usual);
    default: scalar(view.kind(), view.bytes().data()); return true;
  }
}

bool ValuePrinter::optional(ValueCursor& at, const UsualKinds* usual) {
  if (at.value().is_null()) {
    out_.put("null");
    return true;
  }
  const bool listed = style_ == Style::exact && walk_.is_listed(at.value());
  if (listed) out_.put('[');
  ValueCursor held = at.parts();
  if (held.next() && !walk_.deeper([&] { return value(held, listed ? usual_items(usual) : usual); })) return false;
  if (listed) out_.put(']');
  return !held.next();
}

bool ValuePrinter::enumerator(const ValueView& view) {
  const Schema::Enumerator* named = view.enumerator();
  if (named == nullptr) {
    bare_scalar(view.scalar_kind().value_or(Kind::u8), view.bytes().data());
  } else {
    out_.put_bytes(named->name);
  }
  const std::size_t searched = view.node().enumerators.size();
  return walk_.charge(Cost::elements, (searched + (named == nullptr ? 0 : named->name.size())) / 64);
}

bool ValuePrinter::opaque(ValueCursor& at) {
  out_.put("{\"$hex\": ");
  out_.put_hex(text_of(at.value().bytes()));
  bool any = false;
  const bool listed = walk_.each_part(at, [&](const ValueCursor& entity) {
    out_.put(std::exchange(any, true) ? ", " : ", \"$entities\": [");
    out_.put_number(entity.offset());
    return !out_.stopped();
  });
  if (listed) out_.put(any ? "]}" : "}");
  return listed;
}

std::string_view ValuePrinter::usual_hint(const ValueView& view, const UsualKinds& usual) {
  if (view.kind() == Kind::list || view.kind() == Kind::array) return usual.list_hint();
  ValueCursor member = view.parts();
  if (view.kind() != Kind::structure || !member.next()) return {};
  const std::string_view hint = usual.member(EscapedKey(member.name())).alternative_hint();
  if (hint != view.hint()) return {};
  // The member is passed over an extra time, and so again for each such object around it.
  const bool paid = walk_.charge(Cost::work, ValueAccess::extent(member).shape.size());
  return paid && !member.next() ? hint : std::string_view();
}

bool ValuePrinter::hinted(ValueCursor& at, const UsualKinds* usual) {
  const std::string_view hint = at.value().hint();
  if (usual != nullptr && !hint.empty() && usual_hint(at.value(), *usual) == hint) return keyed(at, usual);
  out_.put('{');
  out_.put_key(hint_key(hint));
  if (!walk_.ok() || !walk_.charge(Cost::elements, hint.size() / 64) || !walk_.deeper([&] { return keyed(at, usual); }))
    return false;
  out_.put('}');
  return true;
}

bool ValuePrinter::keyed(ValueCursor& at, const UsualKinds* usual) {
  const ValueView& view = at.value();
  const Kind kind = view.kind();
  if (kind == Kind::structure) return members(at, usual);
  if (kind == Kind::list) return items(at, usual);
  if (is_text(view)) return keyed_text(view, usual);
  if (kind == Kind::array) {
    const Kind item = view.scalar_kind().value_or(Kind::u8);
    const bool wrapped = style_ == Style::exact && (usual == nullptr || !usual->is_packed(item));
    if (wrapped) open_wrapper(item);
    if (!scalars(view)) return false;
    if (wrapped) out_.put('}');
  } else if (kind == Kind::string) {
    out_.put_bytes(text_of(view.bytes()));
  } else if (const std::optional<ValueView::Decimal> decimal = view.decimal()) {
    print_decimal({decimal->digits, decimal->exponent}, out_);
  } else if (kind == Kind::keyed) {
    out_.put("null");
  } else if (style_ != Style::exact || kind == Kind::boolean) {
    scalar(kind, view.bytes().data());
  } else {
    keyed_number(view, usual);
  }
  return true;
}

bool ValuePrinter::keyed_text(const ValueView& text, const UsualKinds* usual) {
  const std::optional<std::string> unicode = string_of_text(text, walk_.limits());
  const std::string key = text_key(text.scalar_kind().value_or(Kind::u8));
  const bool wrapped = style_ == Style::exact && (usual == nullptr || !unicode || usual->text_wrapper() != key);
  if (wrapped) {
    out_.put('{');
    out_.put_key(key);
  }
  if (unicode) out_.put_string(*unicode);
  if (!unicode && !scalars(text)) return false;
  if (wrapped) out_.put('}');
  return true;
}

// An entity and a pointer count as numbers here, and always have their wrapper.
void ValuePrinter::keyed_number(const ValueView& view, const UsualKinds* usual) {
  const Kind kind = view.kind();
  if (usual != nullptr && is_number(kind)) {
    std::array<char, longest_number> room{};
    const std::string_view text(room.data(), write_number(kind, view.bytes().data(), room.data()));
    if (usual->implies(kind, text)) return out_.put(text);
  }
  open_wrapper(kind);
  bare_scalar(kind, view.bytes().data());
  out_.put('}');
}

bool ValuePrinter::members(ValueCursor& at, const UsualKinds* usual) {
  const bool checks_keys = style_ == Style::exact && at.value().is_keyed();
  const std::size_t first_key = keys_.size();
  out_.put('{');
  bool whole = walk_.each_part(at, [&](ValueCursor& member) {
    if (member.index() != 0) out_.put(", ");
    const bool plain = out_.put_plain_key(member.name());
    if (!plain) out_.put_key(EscapedKey(member.name()));
    if (checks_keys) {
      keys_.push_back(member.name());
      // Now and then before the end too, so that one key that comes over and over takes little memory.
      constexpr std::size_t many = 1024;
      if (member.index() >= many && std::has_single_bit(member.index()) && !check_keys_differ(first_key)) return false;
    }
    const UsualKinds* inner = usual;
    if (usual != nullptr) inner = plain ? &usual->member(member.name()) : &usual->member(EscapedKey(member.name()));
    return value(member, inner) && !out_.stopped();
  });
  whole = whole && (!checks_keys || check_keys_differ(first_key));
  keys_.resize(first_key);
  if (whole) out_.put('}');
  return whole;
}

bool ValuePrinter::check_keys_differ(std::size_t first) {
  const std::span<std::string_view> keys = std::span(keys_).subspan(first);
  if (keys.size() < 2) return true;
  std::ranges::sort(keys);
  const auto again = std::ranges::adjacent_find(keys);
  return again == keys.end() ||
         walk_.fail(ErrorCode::corrupt, concat("the key ", quote(escape_key(*again)), " is repeated"));
}

bool ValuePrinter::items(ValueCursor& at, const UsualKinds* usual) {
  if (at.value().scalar_kind()) return scalars(at.value());
  const UsualKinds* inner = usual_items(usual);
  out_.put('[');
  const bool whole = walk_.each_part(at, [&](ValueCursor& item) {
    if (item.index() != 0) out_.put(", ");
    return value(item, inner) && !out_.stopped();
  });
  if (whole) out_.put(']');
  return whole;
}

bool ValuePrinter::scalars(const ValueView& list) {
  const Kind kind = list.scalar_kind().value_or(Kind::u8);
  const ByteSpan stored = list.bytes();
  return walk_.deeper([&] {
    out_.put('[');
    for (std::size_t at = 0; at < stored.size(); at += scalar_size(kind)) {
      if (out_.stopped() || !walk_.charge(Cost::elements, 1)) return false;
      if (at != 0) out_.put(", ");
      scalar(kind, &stored[at]);
    }
    out_.put(']');
    return true;
  });
}

void ValuePrinter::scalar(Kind kind, const std::byte* stored) {
  const bool wrapped =
      style_ == Style::plain && (kind == Kind::shared || (kind == Kind::entity && stored_entity(stored) != Entity{}));
  if (wrapped) open_wrapper(kind);
  bare_scalar(kind, stored);
  if (wrapped) out_.put('}');
}

void ValuePrinter::bare_scalar(Kind kind, const std::byte* stored) {
  if (is_number(kind)) return out_.written(write_number(kind, stored, out_.room()));
  if (kind == Kind::boolean) return out_.put(*stored != std::byte{0} ? "true" : "false");
  if (kind == Kind::shared) {
    met_pointer_ = met_pointer_ || load<std::uint32_t>(stored) != 0;
    return out_.put_number(load<std::uint32_t>(stored));
  }
  const Entity entity = stored_entity(stored);
  if (entity == Entity{}) return out_.put("null");
  if (alive_ && alive_(entity)) return out_.put_number(entity.index);
  out_.put_string(entity_text(entity));
}

void ValuePrinter::open_wrapper(Kind kind) {
  out_.put("{\"$");
  out_.put(name_in_json(kind));
  out_.put("\": ");
}

}  // namespace ecsnap::detail

namespace ecsnap::interchange {

Result<bool> JsonPrinter::append(const ValueView& value, std::string& text, const JsonValueOptions& options) noexcept {
  detail::StringBackend out(text, budget_.limits().memory_bytes);
  return write(value, out, options);
}

Result<bool> JsonPrinter::write(const ValueView& value, ISnapshotBackend& out,
                                const JsonValueOptions& options) noexcept {
  return detail::guarded([&]() -> Result<bool> {
    detail::TextOutput text(out, options.longest);
    ECSNAP_TRY(detail::ValuePrinter(text, budget_, options.style, options.alive).print(value));
    text.flush();
    ECSNAP_TRY(text.status());
    return !text.stopped();
  });
}

}  // namespace ecsnap::interchange
