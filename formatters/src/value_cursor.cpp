// Opening a view, and going from one part to the next.
//
// A view knows where its value starts and what its head says, but not where it ends. A cursor needs that end to reach
// the next part, and has three ways to it. The head of a scalar, a string or a list of items of one size gives it. An
// inner cursor that went through all the parts leaves it in the outer one. Otherwise the scanner passes over the value.
#include "ecsnap/formatters/detail/checked_lanes.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "walk.hpp"

namespace ecsnap {
namespace detail {

// The bytes have been checked, so nothing here can fail.
struct ValueOpener::Pass {
  /// Empties `target`, and puts it at these places.
  Pass(ValueView& target, std::uint32_t node, const std::byte* fixed, const std::byte* start,
       const std::byte* side) noexcept
      : view(target), shape({start, target.lanes_->shape_end}) {
    view = ValueView(*view.lanes_);
    view.node_ = node;
    view.fixed_ = fixed;
    view.shape_ = start;
    view.body_ = start;
    view.side_ = side;
  }

  void open_described() noexcept {
    view.kind_ = schema().node(view.node_).kind;
    view.storage_ = ValueView::Storage::described;
    step(schema(), view.node_, view.fixed_, *this);
    view.body_ = shape.next();
  }
  void open_keyed(Kind stored) noexcept {
    view.kind_ = stored;
    view.storage_ = ValueView::Storage::keyed;
    step_keyed(stored, *this);
    view.body_ = shape.next();
  }
  void open_untagged(Kind kind, ValueView::Storage storage) noexcept {
    view.kind_ = kind;
    view.storage_ = storage;
    on_scalar(kind, view.fixed_);
  }

  [[nodiscard]] const Schema& schema() const noexcept { return view.lanes_->schema; }
  std::uint64_t shape_number() noexcept { return shape.varint(); }
  bool malformed() noexcept { return on_null(); }

  bool holds(Kind kind, const std::byte* data, std::uint64_t count) noexcept {
    view.scalars_ = scalar_size(kind) != 0 ? kind : Kind{};
    view.data_ = data;
    view.count_ = static_cast<std::size_t>(count);
    return true;
  }
  [[nodiscard]] Kind item_kind(const Schema::Node& node) const noexcept {
    return schema().node(node.members[0].node).kind;
  }

  bool on_scalar(Kind kind, const std::byte* fixed) noexcept { return holds(kind, fixed, 1); }
  bool on_string(std::uint64_t size) noexcept { return holds({}, view.side_, size); }
  bool on_opaque(std::uint64_t size) noexcept { return on_string(size); }
  bool on_members(std::uint32_t index, const std::byte* fixed) noexcept {
    const Schema::Node& node = schema().node(index);
    if (node.kind == Kind::structure || node.kind == Kind::tuple) return holds({}, fixed, node.members.size());
    return holds(item_kind(node), fixed, node.kind == Kind::array ? node.count : 1);
  }
  bool on_list(const Schema::Node& node, std::uint64_t count) noexcept {
    return holds(item_kind(node), view.side_, count);
  }
  bool on_optional(const Schema::Node& /*node*/, bool present) noexcept { return holds({}, nullptr, present ? 1 : 0); }
  bool on_variant(const Schema::Node& /*node*/, std::size_t chosen) noexcept { return holds({}, nullptr, chosen); }
  bool on_keyed() noexcept {
    Kind stored = tag_of(shape.varint());
    if (stored == tag::hint) {
      view.hint_ = static_cast<std::uint32_t>(shape.varint(view.lanes_->keys.size()));
      stored = tag_of(shape.varint());
    }
    open_keyed(stored);
    return true;
  }

  bool on_keyed_scalar(Kind kind) noexcept { return holds(kind, view.side_, 1); }
  static bool on_object() noexcept { return true; }
  bool on_keyed_list(std::uint64_t count) noexcept { return holds({}, nullptr, count); }
  bool on_packed(Kind item, std::uint64_t count) noexcept { return holds(item, view.side_, count); }
  bool on_decimal() noexcept {
    view.kind_ = Kind::keyed;
    return holds({}, view.side_, 0);
  }
  bool on_null() noexcept {
    view.kind_ = Kind::keyed;
    return true;
  }

  ValueView& view;
  Cursor shape;
};

ECSNAP_DETAIL_FLATTEN ValueView ValueOpener::described(const CheckedLanes& lanes, std::uint32_t node,
                                                       const std::byte* fixed, const std::byte* shape,
                                                       const std::byte* side) noexcept {
  ValueView view(lanes);
  Pass(view, node, fixed, shape, side).open_described();
  return view;
}

ValueView ValueOpener::after_tag(const CheckedLanes& lanes, Kind stored, const std::byte* shape,
                                 const std::byte* side) noexcept {
  ValueView view(lanes);
  Pass(view, 0, nullptr, shape, side).open_keyed(stored);
  return view;
}

}  // namespace detail

using detail::Cursor;
using detail::scalar_size;

namespace {

/// The size that all the items of a list, an array or a packed list have, if they have one.
std::optional<std::size_t> item_size(const ValueView& whole) noexcept {
  if (whole.kind() != Kind::list && whole.kind() != Kind::array) return std::nullopt;
  if (const std::optional<Kind> scalars = whole.scalar_kind()) return scalar_size(*scalars);
  if (whole.is_keyed()) return std::nullopt;
  const detail::Layout& item = whole.schema().layout(whole.node().members[0].node);
  return item.variable ? std::nullopt : std::optional<std::size_t>(item.fixed_size);
}

}  // namespace

ValueCursor::ValueCursor(const ValueView& whole) noexcept
    : whole_(whole), value_(whole), taken_(1), passed_(false), ended_(true) {}

ValueCursor::ValueCursor(const ValueView& whole, ValueCursor* outer) noexcept
    : whole_(whole),
      value_(*whole.lanes_),
      outer_(outer),
      fixed_(whole.fixed_),
      shape_(whole.body_),
      side_(whole.side_),
      count_(whole.count_) {
  if (whole.kind_ == Kind::variant) {
    count_ = 1;
  } else if (whole.kind_ == Kind::opaque) {
    Cursor shape({shape_, whole.lanes_->shape_end});
    count_ = shape.count();
    fixed_ = whole.data_;
    shape_ = shape.next();
    side_ += whole.count_;
  } else if (whole.kind_ <= Kind::enumeration || whole.kind_ == Kind::keyed) {
    count_ = 0;
    ended_ = true;
  }
}

bool ValueCursor::next() noexcept {
  if (ended_) return false;
  if (!passed_) pass_value();
  if (open_next()) {
    ++taken_;
    passed_ = false;
    return true;
  }
  ended_ = true;
  if (outer_ != nullptr) {
    outer_->shape_ = shape_;
    outer_->side_ = side_;
    outer_->passed_ = true;
  }
  return false;
}

bool ValueCursor::advance(std::size_t count) noexcept {
  if (const std::optional<std::size_t> size = item_size(whole_); size && count > 1 && !ended_) {
    if (!passed_) pass_value();
    const std::size_t jump = std::min(count - 1, count_ - taken_);
    const std::byte*& lane = whole_.kind_ == Kind::array && !whole_.is_keyed() ? fixed_ : side_;
    lane += jump * *size;
    taken_ += jump;
    return next();
  }
  for (; count != 0; --count)
    if (!next()) return false;
  return true;
}

ECSNAP_DETAIL_FLATTEN bool ValueCursor::open_next() noexcept {
  using Pass = detail::ValueOpener::Pass;
  const detail::CheckedLanes& lanes = *whole_.lanes_;
  const Kind kind = whole_.kind_;
  if (whole_.is_keyed() && kind == Kind::structure) {
    Cursor shape({shape_, lanes.shape_end});
    const auto key = static_cast<std::size_t>(shape.varint(lanes.keys.size()));
    shape_ = shape.next();
    if (key == 0) return false;
    name_ = lanes.keys[key - 1];
    return Pass(value_, whole_.node_, nullptr, shape_, side_).on_keyed();
  }
  if (taken_ == count_) return false;
  if (whole_.is_keyed() && kind == Kind::list) return Pass(value_, whole_.node_, nullptr, shape_, side_).on_keyed();
  if (whole_.is_keyed()) {
    Pass(value_, whole_.node_, side_, shape_, side_ + scalar_size(whole_.scalars_))
        .open_untagged(whole_.scalars_, ValueView::Storage::packed_item);
    return true;
  }
  if (kind == Kind::opaque) {
    Cursor shape({shape_, lanes.shape_end});
    const std::byte* const entity = fixed_ + shape.varint();
    fixed_ = entity + scalar_size(Kind::entity);
    Pass(value_, whole_.node_, entity, shape.next(), side_).open_untagged(Kind::entity, ValueView::Storage::described);
    return true;
  }

  std::size_t position = 0;
  if (kind == Kind::structure || kind == Kind::tuple) position = taken_;
  if (kind == Kind::variant) position = whole_.count_;
  member_ = &lanes.schema.node(whole_.node_).members[position];
  if (kind == Kind::structure || kind == Kind::duration || kind == Kind::variant) name_ = member_->name;
  // What is held by value has its fixed part within that of the whole, and an item has it in the side lane.
  const std::byte*& lane = kind <= Kind::array ? fixed_ : side_;
  const std::byte* const fixed = lane;
  lane += lanes.schema.layout(member_->node).fixed_size;
  Pass(value_, member_->node, fixed, shape_, side_).open_described();
  return true;
}

void ValueCursor::pass_value() noexcept {
  const detail::CheckedLanes& lanes = *value_.lanes_;
  const Kind kind = value_.kind_;
  passed_ = true;
  shape_ = value_.body_;
  side_ = value_.side_;
  if (kind <= Kind::shared) {
    if (value_.storage_ == ValueView::Storage::keyed) side_ += scalar_size(kind);
    return;
  }
  if (kind == Kind::string) {
    side_ += value_.count_;
    return;
  }
  if (value_.is_null() || (!value_.is_keyed() && !lanes.schema.layout(value_.node_).variable)) return;
  if (const std::optional<std::size_t> size = item_size(value_)) {
    side_ += value_.count_ * *size;
    return;
  }

  // The limits bounded this value when it was checked.
  detail::Budget budget(detail::no_limits);
  detail::ValueReader in({budget});
  in.shape = Cursor({value_.shape_, lanes.shape_end});
  in.side = Cursor({value_.side_, lanes.side_end});
  in.keys = lanes.keys;
  // The node of a keyed part is that of the keyed value around it, which reads any tag.
  detail::Scanner(lanes.schema, in).skip(value_.node_, value_.fixed_);
  shape_ = in.shape.next();
  side_ = in.side.next();
}

ValueBytes detail::ValueAccess::extent(ValueCursor& at) noexcept {
  if (!at.passed_) at.pass_value();
  const ValueView& value = at.value_;
  std::size_t fixed_size = 0;
  if (value.storage_ != ValueView::Storage::keyed)
    fixed_size = value.kind_ <= Kind::shared ? scalar_size(value.kind_) : value.schema().layout(value.node_).fixed_size;
  return {{value.fixed_, fixed_size}, {value.shape_, at.shape_}, {value.side_, at.side_}, value.lanes_->keys};
}

}  // namespace ecsnap
