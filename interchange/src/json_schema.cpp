// Types are nested where they are used. A node that is used again has a label, and is then named by that.
#include "json_schema.hpp"

#include <algorithm>
#include <map>

#include "ecsnap/core/detail/tags.hpp"
#include "json_fields.hpp"
#include "json_hints.hpp"
#include "json_numbers.hpp"
#include "json_parser.hpp"
#include "text_output.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::string_view role_names[] = {"none", "parent", "name", "key"};

bool has_members(Kind kind) { return kind >= Kind::enumeration && kind <= Kind::variant; }
bool names_members(Kind kind) { return (kind >= Kind::structure && kind <= Kind::duration) || kind == Kind::variant; }

class TypePrinter {
 public:
  TypePrinter(const Schema& schema, std::uint64_t deepest)
      : schema_(schema), deepest_(deepest), uses_(schema.nodes().size()), labels_(schema.nodes().size()) {
    ++uses_[0];
    for (const Schema::Node& node : schema.nodes())
      for (const Schema::Member& one : node.members) ++uses_[one.node];
  }

  Json print(std::uint32_t index, std::uint64_t depth) {
    const Schema::Node& node = schema_.node(index);
    if (!has_members(node.kind)) return print_leaf(node);
    if (labels_[index] != 0) return Json::string(concat("@", labels_[index]));
    if ((too_deep |= depth > deepest_)) return {};
    Json type = Json::object();
    if (uses_[index] > 1) type.add("label", Json::string(concat("@", labels_[index] = ++last_label_)));

    // Pairs, since the order of members matters and tools sort the keys of an object.
    Json members = Json::array();
    Json read_only = Json::array();
    for (const Schema::Member& one : node.members) {
      if (one.read_only)
        read_only.add(node.kind == Kind::tuple ? Json::number(members.items.size()) : Json::string(one.name));
      Json& pair = members.add(Json::array());
      pair.add(Json::string(one.name));
      pair.add(print(one.node, depth + 3));
      if (!one.hint.empty()) pair.add(Json::string(one.hint));
    }
    const bool several = names_members(node.kind);
    type.add(std::string(name_in_json(node.kind)), std::move(several ? members : members.items[0].items[1]));
    if (several && !read_only.items.empty()) type.add("readOnly", std::move(read_only));
    if (node.kind == Kind::array) type.add("count", Json::number(node.count));
    if (!node.hint.empty()) type.add("hint", Json::string(node.hint));
    if (node.kind != Kind::enumeration) return type;
    Json& values = type.add("values", Json::object());
    for (const Schema::Enumerator& one : node.enumerators) {
      std::array<std::byte, 8> stored{};
      store(stored.data(), one.value);
      std::array<char, longest_number> text{};
      char* const end = write_number(schema_.node(node.members[0].node).kind, stored.data(), text.data());
      values.add(escape_key(one.name), {Json::Type::number, {text.data(), end}});
    }
    return type;
  }

  bool too_deep = false;

 private:
  static Json print_leaf(const Schema::Node& node) {
    Json type = Json::string(name_in_json(node.kind));
    if (node.hint.empty()) return type;
    put_in_wrapper(type, "type");
    type.add("hint", Json::string(node.hint));
    return type;
  }

  const Schema& schema_;
  std::uint64_t deepest_;
  std::vector<std::uint32_t> uses_;
  std::vector<std::uint32_t> labels_;
  std::uint32_t last_label_ = 0;
};

class TypeParser {
 public:
  Result<std::uint32_t> parse(const Json& type) {
    const auto index = static_cast<std::uint32_t>(nodes.size());
    if (type.type == Json::Type::string) {
      if (const auto labelled = labels_.find(type.text); labelled != labels_.end()) return labelled->second;
      const Kind kind = kind_named(type.text);
      if (kind == tag::null || has_members(kind))
        return refuse(type, quote(type.text), " is no type, and no earlier label");
      nodes.push_back({.kind = kind});
      return index;
    }
    ECSNAP_TRY_VALUE(hint, text_in(member(type, "hint")));
    if (const Json* leaf = member(type, "type")) {
      ECSNAP_TRY(check_members(type, {"type", "hint"}));
      const Kind kind = kind_named(leaf->text);
      if (kind == tag::null || has_members(kind)) return must_be(*leaf, "the name of a type, such as 'u64'");
      nodes.push_back({.kind = kind, .hint = std::move(hint)});
      return index;
    }
    ECSNAP_TRY(check_members(type, {"enumeration", "structure", "tuple", "duration", "array", "list", "optional",
                                    "variant", "label", "readOnly", "count", "values", "hint"}));
    const auto is_kind = [](const Json& one) { return has_members(kind_named(one.key)); };
    if (std::ranges::count_if(type.items, is_kind) != 1) return refuse(type, "a type must be of exactly one kind");
    const Json& body = *std::ranges::find_if(type.items, is_kind);
    nodes.push_back({.kind = kind_named(body.key)});
    if (const Json* label = member(type, "label"); label != nullptr && !labels_.emplace(label->text, index).second)
      return refuse(*label, "the label ", quote(label->text), " is repeated");

    Schema::Node node{.kind = nodes[index].kind, .hint = std::move(hint)};
    ECSNAP_TRY(add_members(type, body, node));
    ECSNAP_TRY_VALUE(count, count_in(node.kind == Kind::array ? member(type, "count") : nullptr, UINT32_MAX));
    node.count = static_cast<std::uint32_t>(count);
    ECSNAP_TRY_VALUE(values,
                     items_in(node.kind == Kind::enumeration ? member(type, "values") : nullptr, Json::Type::object));
    for (const Json& value : values) {
      const Kind integer = nodes[node.members[0].node].kind;
      std::array<std::byte, 8> stored{};
      if (!is_integer(integer) || !number_from_json(value, integer, stored.data()))
        return must_be(value, "a value of the enumeration's integer");
      node.enumerators.push_back({unescape_key(value.key), load<std::uint64_t>(stored.data())});
    }
    nodes[index] = std::move(node);
    return index;
  }

  std::vector<Schema::Node> nodes;

 private:
  Result<void> add_members(const Json& type, const Json& body, Schema::Node& node) {
    const bool tuple = node.kind == Kind::tuple;
    if (!names_members(node.kind)) {
      ECSNAP_TRY_VALUE(item, parse(body));
      node.members.push_back({{}, item});
      return {};
    }
    const bool pairs = body.type != Json::Type::object;
    ECSNAP_TRY_VALUE(members, items_in(&body, pairs ? Json::Type::array : Json::Type::object));
    ECSNAP_TRY_VALUE(read_only, items_in(member(type, "readOnly"), Json::Type::array));
    std::set<std::string> locked;
    for (const Json& one : read_only) locked.insert(bytes_in(one).value_or(one.text));
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Json& one = members[i];
      const bool hinted = pairs && one.items.size() == 3;
      if (pairs && (one.type != Json::Type::array || (one.items.size() != 2 && !hinted)))
        return must_be(one, "[name, type] or [name, type, hint]");
      ECSNAP_TRY_VALUE(hint, text_in(hinted ? &one.items[2] : nullptr));
      ECSNAP_TRY_VALUE(name, pairs ? text_in(one.items.data()) : unescape_key(one.key));
      ECSNAP_TRY_VALUE(item, parse(pairs ? one.items[1] : one));
      node.members.push_back({name, item, locked.contains(tuple ? std::to_string(i) : name), hint});
    }
    return {};
  }

  std::map<std::string, std::uint32_t> labels_;
};

}  // namespace

Result<Json> pool_to_json(const PoolInfo& info, Format format, const Limits& limits) {
  Json entry = Json::object();
  TypePrinter printer(info.schema, deepest_json(limits) - 16);
  entry.add("type", printer.print(0, 0));
  if (printer.too_deep) return failure(Budget(limits).depth_refusal().within("its schema"));
  if (info.version != 0) entry.add("version", Json::number(info.version));
  if (!info.owner.empty()) entry.add("owner", Json::string(info.owner));
  // Release 1.0 takes any number, but only the words that it knows.
  const SceneRole last_named = format == Format::v1_0 ? SceneRole::name : SceneRole::key;
  if (const auto role = static_cast<std::size_t>(info.role); role != 0)
    entry.add("role", info.role <= last_named ? Json::string(role_names[role]) : Json::number(role));
  if (!info.role_field.empty()) entry.add("roleField", Json::string(info.role_field));
  if (info.references_unknown) entry.add("referencesUnknown", Json::boolean(true));
  return entry;
}

Result<void> pool_from_json(const Json& entry, PoolInfo& info) {
  ECSNAP_TRY(check_members(entry, {"type", "version", "owner", "role", "roleField", "referencesUnknown", "kinds"}));
  const Json* type = member(entry, "type");
  if (type == nullptr) return refuse(entry, "the schema of ", quote(entry.key), " has no 'type'");
  TypeParser parser;
  ECSNAP_TRY(parser.parse(*type));
  auto schema = Schema::make(std::move(parser.nodes));
  if (!schema) return refuse(*type, "the schema of ", quote(entry.key), ": ", schema.error().message());
  ECSNAP_TRY_VALUE(version, count_in(member(entry, "version"), UINT32_MAX));
  ECSNAP_TRY_VALUE(owner, text_in(member(entry, "owner")));
  ECSNAP_TRY_VALUE(role_field, text_in(member(entry, "roleField")));
  ECSNAP_TRY_VALUE(references_unknown, flag_in(member(entry, "referencesUnknown"), false));
  const Json* role = member(entry, "role");
  const auto* const named =
      std::ranges::find_if(role_names, [&](auto name) { return role != nullptr && same_letters(role->text, name); });
  ECSNAP_TRY_VALUE(role_number, count_in(named == std::end(role_names) ? role : nullptr, 255));
  info.schema = std::move(*schema);
  info.version = static_cast<std::uint32_t>(version);
  info.owner = std::move(owner);
  info.role = static_cast<SceneRole>(named == std::end(role_names) ? role_number : named - role_names);
  info.role_field = std::move(role_field);
  info.references_unknown = references_unknown;
  return {};
}

}  // namespace ecsnap::detail
