#pragma once

#include <charconv>

#include "calls.hpp"

namespace ecsnap::c {

/// Reads the other ways in which people and tables give a value: a reference as a slot or as {slot, generation}, a
/// tuple as an object, a variant with its "_tag", an enumeration as digits, an optional's content as {value}, a pointer
/// as a bare number, and a duration as one or in "ns".
class Respelling {
 public:
  Respelling(SnapshotEditor& editor, const std::optional<std::string>& world) noexcept
      : editor_(editor), world_(world) {}

  Result<Value> described(const Schema& schema, std::uint32_t index, const Value& given, const ValueView& old,
                          std::uint64_t depth = 0) {
    const Schema::Node& node = schema.node(index);
    if (given.is_null() || depth > editor_.original().limits().depth) return given;
    const auto part = [&](const Schema::Member& member, const Value& value, const std::optional<ValueView>& before) {
      return described(schema, member.node, value, before.value_or(ValueView()), depth + 1);
    };
    if (node.kind == Kind::entity) return reference(given);
    if (node.kind == Kind::keyed) return keyed(given, old, depth);
    if (node.kind == Kind::shared && given.as<std::uint32_t>()) return Value(Value::Shared{*given.as<std::uint32_t>()});
    if (node.kind == Kind::duration) return duration(node.members[0].name, given);
    if (node.kind == Kind::enumeration) return enumerator(node, given);
    if (node.kind == Kind::optional) {
      const Kind held = schema.node(node.members[0].node).kind;
      const bool may_be_null = held == Kind::optional || held == Kind::entity || held == Kind::shared;
      const Value* boxed = may_be_null && given.object() != nullptr ? given.find("value") : nullptr;
      if (boxed != nullptr && held == Kind::optional)
        return described(schema, index, Value::List(1, *boxed), old, depth + 1);
      if (held != Kind::optional)
        return part(node.members[0], boxed != nullptr ? *boxed : given, old.part(std::size_t{0}));
    }
    if (node.kind == Kind::tuple && given.object() != nullptr) {
      const std::optional<Value::List> items = tuple_items(given);
      return items ? described(schema, index, *items, old, depth + 1) : given;
    }
    if (node.kind == Kind::structure && given.object() != nullptr && !old.is_null()) {
      ECSNAP_TRY_VALUE(whole, with_empty_fields(schema, node, given, old));
      if (whole) return described(schema, index, *whole, old, depth + 1);
    }
    if (const auto tag = given["_tag"].as<std::string>(); tag && node.kind == Kind::variant) {
      const Value* held = given.find(*tag);
      return described(schema, index, Value::Object{{*tag, held != nullptr ? *held : Value::Object()}}, old, depth + 1);
    }
    return each_part(given, [&](const std::string* name, std::size_t position, const Value& value) -> Result<Value> {
      const auto member =
          name != nullptr ? std::ranges::find(node.members, *name, &Schema::Member::name)
          : node.kind == Kind::tuple
              ? node.members.begin() + static_cast<std::ptrdiff_t>(std::min(position, node.members.size()))
              : node.members.begin();
      if (member == node.members.end()) return value;
      return part(*member, value,
                  name != nullptr ? old.part(*name) : old.part(node.kind == Kind::tuple ? position : 0));
    });
  }

  /// Only the old value can say where a reference belongs.
  Result<Value> keyed(const Value& given, const ValueView& old, std::uint64_t depth = 0) {
    if (old.kind() == Kind::entity) return reference(given);
    if (old.is_null() || depth > editor_.original().limits().depth) return given;
    return each_part(given, [&](const std::string* name, std::size_t /*position*/, const Value& value) {
      return keyed(value, (name != nullptr ? old.part(*name) : old.part(std::size_t{0})).value_or(ValueView()),
                   depth + 1);
    });
  }

 private:
  template <class Respell>
  static Result<Value> each_part(const Value& given, Respell respell) {
    if (const Value::List* items = given.list()) {
      Value::List all;
      for (const Value& item : *items) {
        ECSNAP_TRY_VALUE(made, respell(nullptr, all.size(), item));
        all.push_back(std::move(made));
      }
      return Value(std::move(all));
    }
    if (given.object() == nullptr) return given;
    Value::Object all;
    for (const auto& [name, member] : *given.object()) {
      ECSNAP_TRY_VALUE(made, respell(&name, all.size(), member));
      all.emplace_back(name, std::move(made));
    }
    return Value(std::move(all));
  }

  /// A table leaves out the fields that have no data. Gives nothing if none of them is missing.
  Result<std::optional<Value>> with_empty_fields(const Schema& schema, const Schema::Node& node, const Value& given,
                                                 const ValueView& old) {
    std::optional<Value::Object> whole;
    for (const Schema::Member& member : node.members) {
      const auto& layout = schema.layout(member.node);
      if (layout.fixed_size != 0 || layout.variable || given.find(member.name) != nullptr) continue;
      const std::optional<ValueView> before = old.part(member.name);
      if (!before) continue;
      ECSNAP_TRY_VALUE(empty, before->to_value(editor_.original().limits()));
      if (!whole) whole = *given.object();
      whole->emplace_back(member.name, std::move(empty));
    }
    return whole ? std::optional<Value>(std::move(*whole)) : std::nullopt;
  }

  static std::optional<Value::List> tuple_items(const Value& given) {
    Value::List items;
    while (items.size() < given.object()->size()) {
      const Value* item = given.find(concat(items.size()));
      if (item == nullptr && items.size() < 2) item = given.find(items.empty() ? "key" : "value");
      if (item == nullptr) return std::nullopt;
      items.push_back(*item);
    }
    return items;
  }

  static Value enumerator(const Schema::Node& node, const Value& given) {
    const auto* text = std::get_if<std::string>(&given.data());
    if (text == nullptr || std::ranges::count(node.enumerators, *text, &Schema::Enumerator::name) != 0) return given;
    const auto parsed = [&](auto number) {
      const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), number);
      return error == std::errc() && end == text->data() + text->size() ? Value(number) : given;
    };
    return text->starts_with('-') ? parsed(std::int64_t{0}) : parsed(std::uint64_t{0});
  }

  static Value duration(const std::string& unit, const Value& given) {
    static const std::map<std::string_view, std::int64_t> nanoseconds = {
        {"us", 1'000}, {"ms", 1'000'000}, {"s", 1'000'000'000}};
    if (given.as<double>()) return Value::Object{{unit, given}};
    const auto count = given["ns"].as<std::int64_t>();
    const auto each = nanoseconds.find(unit);
    if (!count || each == nanoseconds.end()) return given;
    if (*count % each->second == 0) return Value::Object{{unit, *count / each->second}};
    return Value::Object{{unit, static_cast<double>(*count) / static_cast<double>(each->second)}};
  }

  Result<Value> reference(const Value& given) {
    if (const auto slot = given.as<std::uint32_t>())
      return editor_.resolve({*slot, Entity::any_generation}, world_).map([](Entity entity) { return Value(entity); });
    const auto slot = given["slot"].as<std::uint32_t>();
    const auto generation = given["generation"].as<std::uint32_t>();
    return slot && generation ? Value(Entity{*slot, *generation}) : given;
  }

  SnapshotEditor& editor_;
  const std::optional<std::string>& world_;
};

}  // namespace ecsnap::c
