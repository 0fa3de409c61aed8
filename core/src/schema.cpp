#include "ecsnap/core/schema.hpp"

#include <algorithm>
#include <set>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap {
namespace {

using detail::fail;
using Node = Schema::Node;

constexpr std::uint64_t largest_fixed_size = std::uint64_t{1} << 30;
constexpr std::uint32_t deepest_by_value = 64;

template <class Named>
Result<void> check_names(const std::vector<Named>& items) {
  std::set<std::string_view> seen;
  for (const Named& item : items) {
    if (item.name.size() > detail::longest_key) return fail(ErrorCode::corrupt, "a name is too long");
    if (!seen.insert(item.name).second) return fail(ErrorCode::corrupt, detail::quote(item.name), " is named twice");
  }
  return {};
}

bool has_right_members(const Node& node, std::span<const Node> nodes) {
  const std::size_t count = node.members.size();
  const auto first = [&] { return nodes[node.members[0].node].kind; };
  switch (node.kind) {
    case Kind::structure:
    case Kind::tuple: return true;
    case Kind::variant: return count >= 1;
    case Kind::enumeration: return count == 1 && detail::is_integer(first());
    case Kind::duration: return count == 1 && detail::is_number(first());
    case Kind::array:
    case Kind::list:
    case Kind::optional: return count == 1;
    default: return count == 0 && node.kind >= Kind::boolean && node.kind <= Kind::opaque;
  }
}

Result<void> check_node(const Node& node, std::span<const Node> nodes) {
  if (node.hint.size() > detail::longest_key) return fail(ErrorCode::corrupt, "a hint is too long");
  for (const Schema::Member& member : node.members) {
    if (member.hint.size() > detail::longest_key) return fail(ErrorCode::corrupt, "a hint is too long");
    if (member.node >= nodes.size()) return fail(ErrorCode::corrupt, "a member has no type");
    if (nodes[member.node].kind == Kind::opaque) return fail(ErrorCode::corrupt, "a member is opaque");
  }
  if (!has_right_members(node, nodes) || (node.kind != Kind::array && node.count != 0) ||
      (node.kind != Kind::enumeration && !node.enumerators.empty())) {
    return fail(ErrorCode::corrupt, "a node of kind ", to_string(node.kind), " has the wrong members");
  }
  for (const Schema::Enumerator& enumerator : node.enumerators) {
    const unsigned bits = 8 * detail::scalar_size(nodes[node.members[0].node].kind);
    if (bits < 64 && enumerator.value >> bits != 0) return fail(ErrorCode::corrupt, "an enumerator is out of range");
  }
  if (node.kind != Kind::tuple) ECSNAP_TRY(check_names(node.members));
  return check_names(node.enumerators);
}

class LayoutMaker {
 public:
  explicit LayoutMaker(std::span<const Node> nodes) : layouts(nodes.size()), nodes_(nodes), heights_(nodes.size()) {}

  // A type that holds itself by value runs into the bound on depth.
  Result<void> make(std::uint32_t index, std::uint32_t depth) {
    if (depth + std::max(heights_[index], 1U) > deepest_by_value)
      return fail(ErrorCode::corrupt, "types nest too deeply");
    if (heights_[index] != 0) return {};
    const Node& node = nodes_[index];
    detail::Layout layout{.inner = index};
    std::uint32_t height = 1;
    if (node.kind < Kind::enumeration || node.kind > Kind::array) {
      layout.fixed_size = detail::scalar_size(node.kind);
      layout.variable = layout.fixed_size == 0;
      layout.plain = detail::is_number(node.kind);
    } else if (node.kind != Kind::array || node.count != 0) {
      const std::uint64_t repeats = node.kind == Kind::array ? node.count : 1;
      for (std::uint32_t i = 0; i < node.members.size(); ++i) {
        const std::uint32_t child = node.members[i].node;
        ECSNAP_TRY(make(child, depth + 1));
        const std::uint64_t size = layout.fixed_size + repeats * layouts[child].fixed_size;
        if (size > largest_fixed_size) return fail(ErrorCode::corrupt, "a type is larger than 1 GiB");
        if (!layouts[child].plain) layout.parts.push_back({i, layout.fixed_size});
        layout.fixed_size = static_cast<std::uint32_t>(size);
        layout.variable |= layouts[child].variable;
        height = std::max(height, heights_[child] + 1);
      }
      layout.plain = layout.parts.empty();
      if (layout.parts.size() == 1 && repeats == 1) {
        const detail::Layout& only = layouts[node.members[layout.parts[0].member].node];
        layout.inner = only.inner;
        layout.inner_offset = layout.parts[0].offset + only.inner_offset;
      }
    }
    layouts[index] = std::move(layout);
    heights_[index] = height;
    return {};
  }

  std::vector<detail::Layout> layouts;

 private:
  std::span<const Node> nodes_;
  std::vector<std::uint32_t> heights_;  // 0 until a node is laid out.
};

void append_text(const Schema& schema, std::uint32_t index, std::vector<std::uint32_t>& open, std::string& out) {
  constexpr std::size_t longest = 600;
  const Node& node = schema.node(index);
  if (std::ranges::find(open, index) != open.end() || open.size() > 16) {
    out += "...";
    return;
  }
  const bool braces = node.kind == Kind::structure;
  if (!braces) out += to_string(node.kind);
  if (!braces && node.members.empty()) return;
  out += braces ? '{' : '<';
  open.push_back(index);
  for (const Schema::Member& member : node.members) {
    if (&member != node.members.data()) out += ", ";
    if (out.size() > longest) {
      out += "...";
      break;
    }
    if (!member.name.empty()) out += detail::printable(member.name) + ": ";
    append_text(schema, member.node, open, out);
  }
  open.pop_back();
  if (node.kind == Kind::array) out += detail::concat(", ", node.count);
  out += braces ? '}' : '>';
}

}  // namespace

std::string_view to_string(Kind kind) noexcept {
  constexpr std::string_view names[] = {"unknown",  "bool",    "i8",     "u8",    "i16",      "u16",    "i32",
                                        "u32",      "i64",     "u64",    "f32",   "f64",      "entity", "shared",
                                        "string",   "enum",    "struct", "tuple", "duration", "array",  "list",
                                        "optional", "variant", "keyed",  "opaque"};
  return names[kind <= Kind::opaque ? static_cast<std::size_t>(kind) : 0];
}

// Shares no count with anything, so that making one cannot fail.
Schema::Schema() {
  static const Data empty{{Node{}}, {detail::Layout{}}};
  data_ = std::shared_ptr<const Data>(std::shared_ptr<const Data>(), &empty);
}

Result<Schema> Schema::make(std::vector<Node> nodes) {
  if (nodes.empty()) return fail(ErrorCode::corrupt, "a schema has no nodes");
  for (const Node& node : nodes) ECSNAP_TRY(check_node(node, nodes));
  LayoutMaker maker(nodes);
  for (std::uint32_t i = 0; i < nodes.size(); ++i) ECSNAP_TRY(maker.make(i, 0));
  return Schema(std::make_shared<const Data>(Data{std::move(nodes), std::move(maker.layouts)}));
}

Schema detail::keyed_schema() { return *Schema::make({{.kind = Kind::keyed}}); }

bool Schema::contains(Kind kind) const noexcept {
  return std::ranges::any_of(nodes(), [&](const Node& one) { return one.kind == kind; });
}

Schema Schema::without_hints() const {
  Data plain = *data_;
  for (Node& node : plain.nodes) {
    node.hint.clear();
    for (Member& member : node.members) member.hint.clear();
  }
  return Schema(std::make_shared<const Data>(std::move(plain)));
}

std::string Schema::text(std::uint32_t index) const {
  std::string out;
  std::vector<std::uint32_t> open;
  append_text(*this, index, open, out);
  return out;
}

}  // namespace ecsnap
