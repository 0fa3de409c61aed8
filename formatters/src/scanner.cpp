#include "ecsnap/formatters/detail/scanner.hpp"

#include <functional>

#include "ecsnap/core/detail/failure.hpp"
#include "keyed.hpp"
#include "walk.hpp"

namespace ecsnap::detail {

bool check_count(ValueReader& in, std::uint64_t count, const Layout& layout) {
  const bool fits =
      saturating_product(count, layout.fixed_size) <= in.side.left() && (!layout.variable || count <= in.shape.left());
  return fits ? in.intact() : in.malformed();
}

bool Scanner::pass_row() {
  references_.clear();
  const ByteSpan fixed = in_.fixed.take(schema_.layout().fixed_size);
  finds_references_ = true;
  const bool scanned = in_.fixed.ok() ? value(0, fixed.data()) : in_.malformed();
  finds_references_ = false;
  return scanned;
}

bool Scanner::copy_row(ValueWriter& out) {
  const std::byte* fixed_start = in_.fixed.next();
  const std::byte* side_start = in_.side.next();
  out_ = &out;
  const bool scanned = pass_row();
  out_ = nullptr;
  if (!scanned) return false;

  const ByteSpan fixed(fixed_start, in_.fixed.next());
  const ByteSpan side(side_start, in_.side.next());
  Bytes& fixed_out = out.block.fixed().own();
  fixed_out.append(fixed);
  out.side.append(side);
  for (Reference& reference : references_) {
    const std::less<const std::byte*> before;
    const bool in_fixed = !before(reference.at, fixed.data()) && before(reference.at, fixed.data() + fixed.size());
    reference.at = in_fixed ? fixed_out.end() - fixed.size() + (reference.at - fixed.data())
                            : out.side.end() - side.size() + (reference.at - side.data());
  }
  return true;
}

bool Scanner::copy_keyed(ValueWriter& out) {
  const std::byte* side_start = in_.side.next();
  out_ = &out;
  const bool scanned = keyed(value_tag());
  out_ = nullptr;
  if (scanned) out.side.append({side_start, in_.side.next()});
  return scanned;
}

bool Scanner::copy_shape(std::uint32_t node, const std::byte* fixed, ValueWriter& out) {
  out_ = &out;
  const bool scanned = value(node, fixed);
  out_ = nullptr;
  return scanned;
}

std::uint64_t Scanner::shape_number() {
  const std::uint64_t number = in_.shape.varint();
  if (out_ != nullptr) put_varint(out_->shape, number);
  return number;
}

Kind Scanner::value_tag() {
  std::uint64_t number = in_.shape.varint();
  if (number == static_cast<std::uint64_t>(tag::hint)) [[unlikely]] {
    if (!hint()) in_.shape.fail();
    number = in_.shape.varint();
  }
  if (out_ != nullptr) put_varint(out_->shape, number);
  return tag_of(number);
}

bool Scanner::hint() {
  const auto text = take_key(in_);
  if (!text) return false;
  if (out_ == nullptr) return !finds_references_ || charge_look_up(*text);
  if (!out_->hints) return true;
  if (!put_hint(*out_, *text)) return in_.fail(out_->take_error());
  out_->block.hinted = true;
  return charge_look_up(*text);
}

bool Scanner::scalar(Kind kind, const std::byte* at) {
  if (kind == Kind::boolean) return in_.check_bool(*at);
  if (finds_references_ && kind >= Kind::entity) references_.push_back({kind, const_cast<std::byte*>(at)});
  return true;
}

struct Scanner::Pass {
  Scanner& scanner;

  [[nodiscard]] ValueReader& in() const { return scanner.in_; }
  std::uint64_t shape_number() const { return scanner.shape_number(); }
  bool malformed() const { return in().malformed(); }

  bool on_scalar(Kind kind, const std::byte* fixed) const { return scanner.scalar(kind, fixed); }
  bool on_string(std::uint64_t size) const {
    if (!in().check_string(size)) return false;
    in().side.take(size);
    return in().intact();
  }
  bool on_members(std::uint32_t index, const std::byte* fixed) const {
    return scanner.schema_.layout(index).inner == index ? scanner.members(index, fixed) : scanner.wrapped(index, fixed);
  }
  bool on_list(const Schema::Node& node, std::uint64_t count) const {
    return in().nested([&] { return scanner.list(node.members[0].node, count); });
  }
  bool on_optional(const Schema::Node& node, bool present) const {
    return present ? in().nested([&] { return scanner.item(node.members[0].node); }) : in().intact();
  }
  bool on_variant(const Schema::Node& node, std::size_t chosen) const {
    if (!in().shape.ok()) return malformed();
    const Schema::Member& member = node.members[chosen];
    return in().nested([&] { return scanner.item(member.node); }) || in().within(member.name);
  }
  bool on_keyed() const { return scanner.keyed(scanner.value_tag()); }
  bool on_opaque(std::uint64_t size) const {
    const ByteSpan record = in().side.take(size);
    return in().intact() && scanner.opaque_references(record.size(), record.data());
  }

  bool on_keyed_scalar(Kind kind) const {
    const ByteSpan bytes = in().side.take(scalar_size(kind));
    return in().intact() && scanner.scalar(kind, bytes.data());
  }
  bool on_object() const {
    return in().nested([&] { return scanner.keyed_object(); });
  }
  bool on_keyed_list(std::uint64_t count) const { return on_packed(tag::null, count); }
  bool on_packed(Kind item, std::uint64_t count) const {
    return in().nested([&] { return scanner.keyed_list(item, count); });
  }
  bool on_decimal() const {
    in().side.varint();
    in().side.varint(0xFFFF);
    return in().intact();
  }
  static bool on_null() { return true; }
};

bool Scanner::value(std::uint32_t index, const std::byte* fixed) {
  Pass pass{*this};
  return schema_.layout(index).plain || step(schema_, index, fixed, pass);
}

// Wrappers take no bytes, so they must take no time.
bool Scanner::wrapped(std::uint32_t index, const std::byte* fixed) {
  const Layout& layout = schema_.layout(index);
  return value(layout.inner, fixed + layout.inner_offset) || within_wrappers(index);
}

bool Scanner::within_wrappers(std::uint32_t index) {
  if (schema_.layout(index).inner == index) return false;
  const Schema::Node& node = schema_.node(index);
  const Schema::Member& member = node.members[schema_.layout(index).parts[0].member];
  within_wrappers(member.node);
  return node.kind == Kind::array ? in_.within(std::size_t{0}) : in_.within(member.name);
}

bool Scanner::members(std::uint32_t index, const std::byte* fixed) {
  // Structs do not count as depth, but they take stack as well.
  if (frames_ / 8 > in_.around().budget.limits().depth + 8) return in_.fail(in_.around().budget.depth_refusal());
  ++frames_;
  const ScopeExit leave([&] { --frames_; });
  const Schema::Node& node = schema_.node(index);
  for (const LayoutPart& part : schema_.layout(index).parts) {
    const Schema::Member& member = node.members[part.member];
    const std::size_t stride = schema_.layout(member.node).fixed_size;
    for (std::size_t i = 0; i < std::max(node.count, 1U); ++i) {
      if (value(member.node, fixed + part.offset + i * stride)) continue;
      return node.kind == Kind::array ? in_.within(i) : in_.within(member.name);
    }
  }
  return true;
}

bool Scanner::item(std::uint32_t index) {
  const ByteSpan fixed = in_.side.take(schema_.layout(index).fixed_size);
  return in_.intact() && value(index, fixed.data());
}

bool Scanner::list(std::uint32_t item_node, std::uint64_t count) {
  const Layout& layout = schema_.layout(item_node);
  if (!in_.charge(Cost::elements, count) || !check_count(in_, count, layout)) return false;
  if (layout.plain) {
    in_.side.take(count * layout.fixed_size);
    return true;
  }
  for (std::size_t i = 0; i < count; ++i)
    if (!item(item_node)) return in_.within(i);
  return true;
}

bool Scanner::opaque_references(std::uint64_t size, const std::byte* record) {
  std::uint64_t end = 0;  // Of the entity before.
  for (std::uint64_t left = shape_number(); left != 0; --left) {
    const std::uint64_t gap = shape_number();
    if (!in_.shape.ok() || size - end < 8 || gap > size - end - 8) return in_.malformed();
    scalar(Kind::entity, record + end + gap);
    end += gap + 8;
  }
  return in_.intact();
}

bool Scanner::keyed(Kind kind) {
  Pass pass{*this};
  return in_.intact() && step_keyed(kind, pass);
}

bool Scanner::copy_key(std::string_view key, std::size_t number) {
  const std::size_t known = out_->keys->keys().size();
  const std::uint32_t interned = out_->keys->intern(key, number);
  put_varint(out_->shape, interned + 1ULL);
  // A reader pays for keys when it begins their block, so they count here only on their way into one.
  if (interned == known && out_->keys == &out_->own_keys && !in_.charge_key(known, key.size())) return false;
  return charge_look_up(key);
}

bool Scanner::charge_look_up(std::string_view key) {
  return key.size() < 64 || in_.charge(Cost::work, key.size() / 32);
}

bool Scanner::keyed_object() {
  while (const std::uint64_t number = in_.shape.varint(in_.keys.size())) {
    const std::string_view key = in_.keys[static_cast<std::size_t>(number - 1)];
    const bool taken =
        out_ != nullptr ? copy_key(key, static_cast<std::size_t>(number)) : !finds_references_ || charge_look_up(key);
    if (!taken || !keyed(value_tag())) return in_.within(key);
  }
  if (out_ != nullptr) put_varint(out_->shape, 0);
  return in_.intact();
}

bool Scanner::keyed_list(Kind packed, std::uint64_t count) {
  // Every item takes at least a byte, so they need no count of their own.
  if (is_number(packed)) {
    in_.side.take(saturating_product(count, scalar_size(packed)));
    return in_.intact();
  }
  for (std::size_t i = 0; i < count; ++i)
    if (!keyed(packed != tag::null ? packed : value_tag())) return in_.within(i);
  return in_.intact();
}

}  // namespace ecsnap::detail
