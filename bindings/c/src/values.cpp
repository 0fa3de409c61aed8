#include "calls.hpp"

namespace ecsnap::c {
namespace {

ecsnap_text text_for_c(const std::string& text) noexcept { return {text.c_str(), text.size()}; }
const ecsnap_value* handle_of(const Value* value) noexcept { return reinterpret_cast<const ecsnap_value*>(value); }
Value& owned(ecsnap_value* handle) noexcept { return *reinterpret_cast<Value*>(handle); }

template <class Make>
ecsnap_value* make_value(Make make) noexcept {
  ecsnap_value* made = nullptr;
  (void)call({}, [&] { return give(make(), &made); });
  return made;
}

template <class Make>
ecsnap_value* make_of_items(std::span<ecsnap_value* const> items, Make make) noexcept {
  ecsnap_value* made = std::ranges::count(items, nullptr) == 0 ? make_value(make) : nullptr;
  for (ecsnap_value* item : items) ecsnap_value_free(item);
  return made;
}

}  // namespace

const Value& value_of(const ecsnap_value* handle) noexcept {
  static const Value null;
  return handle == nullptr ? null : *reinterpret_cast<const Value*>(handle);
}

Result<void> give(Result<Value> value, ecsnap_value** out) {
  if (!value) return failure(std::move(value).error());
  *out = reinterpret_cast<ecsnap_value*>(new Value(std::move(*value)));
  return {};
}

}  // namespace ecsnap::c

using namespace ecsnap;
using namespace ecsnap::c;

ecsnap_kind ecsnap_value_kind(const ecsnap_value* value) {
  const auto of_number = []<class T>(T number) -> ecsnap_kind {
    if constexpr (std::is_floating_point_v<T>) {
      return ECSNAP_FLOAT;
    } else {
      return std::in_range<std::int64_t>(number) ? ECSNAP_INT : ECSNAP_UINT;
    }
  };
  constexpr ecsnap_kind kinds[] = {ECSNAP_NULL,   ECSNAP_BOOL, ECSNAP_INT,   ECSNAP_TEXT, ECSNAP_ENTITY_REFERENCE,
                                   ECSNAP_SHARED, ECSNAP_LIST, ECSNAP_OBJECT};
  static_assert(std::size(kinds) == std::variant_size_v<Value::Data>);
  const Value::Data& data = value_of(value).data();
  const auto* number = std::get_if<2>(&data);
  return number != nullptr ? std::visit(of_number, *number) : kinds[data.index()];
}

int ecsnap_value_bool(const ecsnap_value* value) { return value_of(value).as<bool>().value_or(false) ? 1 : 0; }
int64_t ecsnap_value_int(const ecsnap_value* value) { return value_of(value).as<std::int64_t>().value_or(0); }
uint64_t ecsnap_value_uint(const ecsnap_value* value) { return value_of(value).as<std::uint64_t>().value_or(0); }
double ecsnap_value_float(const ecsnap_value* value) { return value_of(value).as<double>().value_or(0); }

ecsnap_text ecsnap_value_text(const ecsnap_value* value) {
  const auto* text = std::get_if<std::string>(&value_of(value).data());
  return text == nullptr ? ecsnap_text{"", 0} : text_for_c(*text);
}

ecsnap_entity ecsnap_value_entity(const ecsnap_value* value) {
  const Entity entity = value_of(value).as<Entity>().value_or(Entity());
  return {entity.index, entity.generation};
}

uint32_t ecsnap_value_shared(const ecsnap_value* value) {
  return value_of(value).as<Value::Shared>().value_or(Value::Shared()).number;
}

size_t ecsnap_value_size(const ecsnap_value* list_or_object) {
  const Value& whole = value_of(list_or_object);
  if (whole.list() != nullptr) return whole.list()->size();
  return whole.object() == nullptr ? 0 : whole.object()->size();
}

const ecsnap_value* ecsnap_value_item(const ecsnap_value* list_or_object, size_t position) {
  const Value& whole = value_of(list_or_object);
  if (position >= ecsnap_value_size(list_or_object)) return nullptr;
  return handle_of(whole.list() != nullptr ? &(*whole.list())[position] : &(*whole.object())[position].second);
}

ecsnap_text ecsnap_value_key(const ecsnap_value* object, size_t position) {
  const Value::Object* members = value_of(object).object();
  return members == nullptr || position >= members->size() ? ecsnap_text{"", 0}
                                                           : text_for_c((*members)[position].first);
}

const ecsnap_value* ecsnap_value_member(const ecsnap_value* object, const char* key) {
  return key == nullptr || value_of(object).object() == nullptr ? nullptr : handle_of(value_of(object).find(key));
}

ecsnap_value* ecsnap_new_null() {
  return make_value([] { return Value(); });
}
ecsnap_value* ecsnap_new_bool(int truth) {
  return make_value([&] { return Value(truth != 0); });
}
ecsnap_value* ecsnap_new_int(int64_t number) {
  return make_value([&] { return Value(number); });
}
ecsnap_value* ecsnap_new_uint(uint64_t number) {
  return make_value([&] { return Value(number); });
}
ecsnap_value* ecsnap_new_float(double number) {
  return make_value([&] { return Value(number); });
}
ecsnap_value* ecsnap_new_text(const char* data, size_t size) {
  return make_value([&] { return Value(std::string(data, data + size)); });
}
ecsnap_value* ecsnap_new_entity(ecsnap_entity entity) {
  return make_value([&] { return Value(entity_of(entity)); });
}
ecsnap_value* ecsnap_new_shared(uint32_t number) {
  return make_value([&] { return Value(Value::Shared{number}); });
}

ecsnap_value* ecsnap_new_list(ecsnap_value* const* items, size_t count) {
  return make_of_items({items, count}, [&] {
    Value::List list;
    list.reserve(count);
    for (std::size_t i = 0; i < count; ++i) list.push_back(std::move(owned(items[i])));
    return Value(std::move(list));
  });
}

ecsnap_value* ecsnap_new_object(const ecsnap_text* keys, ecsnap_value* const* items, size_t count) {
  return make_of_items({items, count}, [&] {
    Value::Object members;
    members.reserve(count);
    for (std::size_t i = 0; i < count; ++i)
      members.emplace_back(std::string(keys[i].data, keys[i].data + keys[i].size), std::move(owned(items[i])));
    return Value(std::move(members));
  });
}

void ecsnap_value_free(ecsnap_value* value) { delete reinterpret_cast<Value*>(value); }
