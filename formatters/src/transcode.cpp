#include "ecsnap/formatters/detail/scanner.hpp"
#include "keyed.hpp"
#include "walk.hpp"

namespace ecsnap::detail {
namespace {

/// A pass of walk.hpp.
class Transcoder {
 public:
  Transcoder(const Schema& schema, ValueReader& in, ValueWriter& out) noexcept : schema_(schema), in_(in), out_(out) {}

  bool value(std::uint32_t index, const std::byte* fixed) {
    const Schema::Node& node = schema_.node(index);
    const Layout& layout = schema_.layout(index);
    // Nothing else bounds how many values of no size a schema can multiply.
    if (layout.fixed_size == 0 && !layout.variable && !in_.charge_items(1, 8)) return false;
    if (!in_.charge(Cost::work, 16 + node.enumerators.size())) return false;
    return step(schema_, index, fixed, *this);
  }

  std::uint64_t shape_number() { return in_.shape.varint(); }
  bool malformed() { return in_.malformed(); }

  bool on_scalar(Kind kind, const std::byte* fixed) {
    put_tag(out_, kind);
    out_.side.append({fixed, scalar_size(kind)});
    return true;
  }
  bool on_string(std::uint64_t size) {
    const ByteSpan text = in_.side.take(size);
    put_tag(out_, Kind::string);
    put_varint(out_.shape, text.size());
    out_.side.append(text);
    return in_.intact();
  }
  bool on_opaque(std::uint64_t size) {
    const std::byte* const record = in_.side.next();
    return on_string(size) && Scanner(schema_, in_).opaque_references(size, record);
  }
  bool on_keyed() { return Scanner(schema_, in_).copy_keyed(out_); }
  bool on_members(std::uint32_t index, const std::byte* fixed) {
    const Schema::Node& node = schema_.node(index);
    switch (node.kind) {
      case Kind::enumeration:
        return put_enumerator(out_, node.enumerators, schema_.node(node.members[0].node).kind, fixed);
      case Kind::tuple: return put_list(out_, node.members.size(), tag::null, [&] { return members(node, fixed); });
      case Kind::array: return array(node, fixed);
      default: return put_object(out_, [&] { return members(node, fixed); });
    }
  }
  bool on_list(const Schema::Node& node, std::uint64_t count) {
    return hint(node.hint) && list(node.members[0].node, count);
  }
  bool on_optional(const Schema::Node& node, bool present) {
    if (!present) {
      put_tag(out_, tag::null);
      return in_.intact();
    }
    const std::uint32_t item_node = node.members[0].node;
    const auto write_item = [&] { return item(item_node); };
    return schema_.node(item_node).kind == Kind::optional ? put_list(out_, 1, tag::null, write_item) : write_item();
  }
  bool on_variant(const Schema::Node& node, std::size_t position) {
    const Schema::Member& chosen = node.members[position];
    return hint(chosen.hint) && charge_name(chosen.name) &&
           put_single(out_, chosen.name, [&] { return item(chosen.node); });
  }

 private:
  // A name is stored once, and is looked up for each value.
  bool charge_name(std::string_view name) {
    return in_.charge(Cost::work, name.size() / 4 + (out_.keys->keys().size() > 64 ? 64 : 0));
  }

  bool hint(std::string_view text) { return text.empty() || (charge_name(text) && put_hint(out_, text)); }

  bool item(std::uint32_t node) {
    const ByteSpan fixed = in_.side.take(schema_.layout(node).fixed_size);
    return in_.intact() && value(node, fixed.data());
  }

  bool members(const Schema::Node& node, const std::byte* fixed) {
    for (const Schema::Member& member : node.members) {
      if ((node.kind != Kind::tuple && !(charge_name(member.name) && put_key(out_, member.name))) ||
          !value(member.node, fixed))
        return false;
      fixed += schema_.layout(member.node).fixed_size;
    }
    return true;
  }

  bool array(const Schema::Node& node, const std::byte* fixed) {
    const std::uint32_t item_node = node.members[0].node;
    return put_list(out_, node.count, tag::null, [&] {
      for (std::size_t i = 0; i < node.count; ++i)
        if (!value(item_node, fixed + i * schema_.layout(item_node).fixed_size)) return false;
      return true;
    });
  }

  bool list(std::uint32_t item_node, std::uint64_t count) {
    const Kind kind = schema_.node(item_node).kind;
    if (!check_count(in_, count, schema_.layout(item_node))) return false;
    return put_list(out_, count, is_number(kind) ? kind : tag::null, [&] {
      if (is_number(kind)) out_.side.append(in_.side.take(count * scalar_size(kind)));
      for (std::uint64_t i = 0; !is_number(kind) && i < count; ++i)
        if (!item(item_node)) return false;
      return true;
    });
  }

  const Schema& schema_;
  ValueReader& in_;
  ValueWriter& out_;
};

}  // namespace

bool transcode(const Schema& schema, std::uint32_t node, const std::byte* fixed, ValueReader& in, ValueWriter& out) {
  return Transcoder(schema, in, out).value(node, fixed) || (in.ok() && in.fail(out.take_error()));
}

}  // namespace ecsnap::detail
