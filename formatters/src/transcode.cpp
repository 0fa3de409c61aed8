#include "ecsnap/formatters/detail/scanner.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {
namespace {

class Transcoder {
 public:
  Transcoder(const Schema& schema, ValueReader& in, ValueWriter& out) noexcept : schema_(schema), in_(in), out_(out) {}

  bool value(std::uint32_t index, const std::byte* fixed) {
    const Schema::Node& node = schema_.node(index);
    const Layout& layout = schema_.layout(index);
    // Nothing else bounds how many values of no size a schema can multiply.
    if (layout.fixed_size == 0 && !layout.variable && !in_.charge_items(1, 8)) return false;
    if (!in_.charge(Cost::work, 16 + node.enumerators.size())) return false;
    switch (node.kind) {
      case Kind::string:
      case Kind::opaque: return bytes(node.kind == Kind::opaque);
      case Kind::keyed: return Scanner(schema_, in_).copy_keyed(out_);
      case Kind::enumeration:
        return put_enumerator(out_, node.enumerators, schema_.node(node.members[0].node).kind, fixed);
      case Kind::structure:
      case Kind::duration: return put_object(out_, [&] { return members(node, fixed); });
      case Kind::tuple: return put_list(out_, node.members.size(), tag::null, [&] { return members(node, fixed); });
      case Kind::array: return array(node, fixed);
      case Kind::list: return hint(node.hint) && list(node.members[0].node);
      case Kind::optional: return optional(node.members[0].node);
      case Kind::variant: {
        const Schema::Member& chosen =
            node.members[static_cast<std::size_t>(in_.shape.varint(node.members.size() - 1))];
        return hint(chosen.hint) && charge_name(chosen.name) &&
               put_single(out_, chosen.name, [&] { return item(chosen.node); });
      }
      default:
        put_tag(out_, node.kind);
        out_.side.append({fixed, layout.fixed_size});
        return true;
    }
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

  bool bytes(bool opaque) {
    const ByteSpan text = in_.side.take(in_.shape.varint());
    put_tag(out_, Kind::string);
    put_varint(out_.shape, text.size());
    out_.side.append(text);
    return in_.intact() && (!opaque || Scanner(schema_, in_).opaque_references(text.size(), text.data()));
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

  bool list(std::uint32_t item_node) {
    const std::uint64_t count = in_.shape.varint();
    const Kind kind = schema_.node(item_node).kind;
    if (!check_count(in_, count, schema_.layout(item_node))) return false;
    return put_list(out_, count, is_number(kind) ? kind : tag::null, [&] {
      if (is_number(kind)) out_.side.append(in_.side.take(count * scalar_size(kind)));
      for (std::uint64_t i = 0; !is_number(kind) && i < count; ++i)
        if (!item(item_node)) return false;
      return true;
    });
  }

  bool optional(std::uint32_t item_node) {
    if (in_.shape.varint(1) == 0) {
      put_tag(out_, tag::null);
      return in_.intact();
    }
    const auto write_item = [&] { return item(item_node); };
    return schema_.node(item_node).kind == Kind::optional ? put_list(out_, 1, tag::null, write_item) : write_item();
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
