#include "layouts.hpp"

namespace ecsnap::c {
namespace {

/// Each function gives null for a type that has no data.
class DescribedLayout {
 public:
  DescribedLayout(ColumnRoom& room, const Schema& schema) noexcept : room_(room), schema_(schema) {}

  /// `under_null` says that a null may be around the value.
  std::unique_ptr<Column> column(std::uint32_t index, bool under_null, bool is_pair = false) {
    const Schema::Node& node = schema_.node(index);
    const auto& layout = schema_.layout(index);
    if ((layout.fixed_size == 0 && !layout.variable) || ++count > most_columns) return nullptr;
    if (open_.size() >= deepest_column || std::ranges::count(open_, index) != 0) return json_column(room_);
    open_.push_back(index);
    std::unique_ptr<Column> made = node.members.empty() ? leaf(node) : nested(node, under_null, is_pair);
    open_.pop_back();
    return made;
  }

  std::size_t count = 0;

 private:
  std::unique_ptr<Column> leaf(const Schema::Node& node) {
    switch (node.kind) {
      case Kind::boolean: return bool_column(room_);
      case Kind::entity: return entity_column(room_);
      case Kind::shared: return pointer_column(room_);
      case Kind::string: return text_column(room_);
      case Kind::opaque: return text_column(room_, true);
      case Kind::keyed: return json_column(room_);
      default: return number_column(room_, node.kind);
    }
  }

  std::unique_ptr<Column> nested(const Schema::Node& node, bool under_null, bool is_pair) {
    switch (node.kind) {
      case Kind::enumeration: return names_column(room_, node);
      case Kind::duration: return duration(node.members[0]);
      case Kind::optional: return optional(node.members[0].node);
      case Kind::variant: return variant_column(room_, node, parts(node, true, false));
      case Kind::array:
      case Kind::list: return list(node, under_null);
      default: return fields_column(room_, parts(node, under_null, is_pair));
    }
  }

  Columns parts(const Schema::Node& node, bool under_null, bool is_pair) {
    Columns all;
    std::size_t offset = 0;
    for (const Schema::Member& member : node.members) {
      const std::size_t position = all.size();
      if (Column* part = all.emplace_back(column(member.node, under_null)).get()) {
        part->name = node.kind == Kind::tuple ? concat(position) : member.name;
        if (is_pair && node.kind == Kind::tuple && node.members.size() == 2)
          part->name = position == 0 ? "key" : "value";
        part->offset = offset;
      }
      offset += schema_.layout(member.node).fixed_size;
    }
    return all;
  }

  std::unique_ptr<Column> duration(const Schema::Member& number) {
    static const std::map<std::string_view, std::string_view> formats = {
        {"s", "tDs"}, {"ms", "tDm"}, {"us", "tDu"}, {"ns", "tDn"}};
    const Kind kind = schema_.node(number.node).kind;
    const auto format = formats.find(number.name);
    const bool is_arrows = format != formats.end() && kind <= Kind::i64;
    std::unique_ptr<Column> made =
        is_arrows ? number_column(room_, Kind::i64, format->second) : number_column(room_, kind);
    made->converts = is_arrows && kind != Kind::i64;
    if (!is_arrows) made->unit = number.name;
    return made;
  }

  std::unique_ptr<Column> optional(std::uint32_t item) {
    std::unique_ptr<Column> held = column(item, true);
    if (!held) held = presence_column(room_);
    if (held->has_own_null) held = box_column(room_, std::move(held));
    held->in_optional = held->has_own_null = true;
    return held;
  }

  std::unique_ptr<Column> list(const Schema::Node& node, bool under_null) {
    const std::uint32_t index = node.members[0].node;
    const Kind kind = schema_.node(index).kind;
    if (node.kind == Kind::list && node.hint == "text" && (kind == Kind::u8 || kind == Kind::u16 || kind == Kind::u32))
      return text_column(room_);
    const bool is_fixed = node.kind == Kind::array && !under_null && node.count <= INT32_MAX;
    std::unique_ptr<Column> item = column(index, false, node.hint == "map");
    if (!item) return length_column(room_);
    return list_column(room_, std::move(item), is_fixed ? node.count : 0, schema_.layout(index).fixed_size);
  }

  ColumnRoom& room_;
  const Schema& schema_;
  std::vector<std::uint32_t> open_;
};

}  // namespace

Result<std::unique_ptr<Column>> columns_for(ColumnRoom& room, const Schema& schema) {
  DescribedLayout layout(room, schema);
  std::unique_ptr<Column> whole = layout.column(0, false);
  if (layout.count > most_columns) return fail(ErrorCode::limit, "its type has more than ", most_columns, " columns");
  if (whole && schema.node().kind != Kind::structure) return box_column(room, std::move(whole));
  return whole;
}

}  // namespace ecsnap::c
