#include "facts.hpp"

#include <set>
#include <vector>

namespace ecsnap::detail {
namespace {

// Joins what `own` says of the type and of each of its parts.
template <class Own>
Facts gather_facts(const TypeInfo& root, Own own) {
  Facts facts = 0;
  std::set<const TypeInfo*> seen{&root};
  for (std::vector<const TypeInfo*> open{&root}; !open.empty();) {
    const TypeInfo& type = *open.back();
    open.pop_back();
    facts |= own(type);
    const auto add = [&](const TypeInfo& part) {
      if (seen.insert(&part).second) open.push_back(&part);
    };
    if (type.data().item && type.data().pointer.get == nullptr) add(type.data().item.get());
    for (const Field& field : type.data().fields) add(field.type());
  }
  return facts;
}

Facts pointer_facts(const TypeInfo& type) {
  const TypeData& data = type.data();
  if (data.proxy.save != nullptr) return 0;
  if (data.serialize != nullptr) return fact::points | fact::serializes;
  if (data.kind == Kind::keyed) return fact::points | fact::derives;
  return data.kind == Kind::shared ? fact::points : 0;
}

bool may_point(const TypeInfo& type) { return gather_facts(type, pointer_facts) != 0; }

bool is_lossy(const TypeData& data) {
  if (data.proxy.save != nullptr) return data.item.get().kind() != Kind::entity;
  if (data.kind != Kind::structure || data.all_listed) return data.serialize != nullptr;
  std::size_t listed = 0;
  for (const Field& field : data.fields) listed += field.type().size();
  return listed < data.value.size();
}

Facts own_facts(const TypeInfo& type) {
  const TypeData& data = type.data();
  Facts facts = pointer_facts(type);
  if (data.proxy.save != nullptr && may_point(data.item.get())) facts |= fact::converts;
  if (data.pointer.weak) facts |= fact::weak;
  if (is_lossy(data)) facts |= fact::lossy;
  if (data.list.order.same_order != nullptr) facts |= fact::stateful;
  if (data.list.placing != Placing::as_given && may_point(key_type_of(type)))
    facts |= data.list.placing == Placing::by_key ? fact::orders : fact::by_address;
  return facts;
}

}  // namespace

Facts find_facts(const TypeInfo& type) {
  const Facts facts = fact::known | gather_facts(type, own_facts);
  type.facts({}).store(facts, std::memory_order_relaxed);
  return facts;
}

const TypeInfo& key_type_of(const TypeInfo& list) {
  const TypeInfo& item = list.data().item.get();
  return list.data().list.map ? item.data().fields[0].type() : item;
}

bool looks_through_pointers(const TypeInfo& type) {
  const TypeData& data = type.data();
  // A stand-in that is just a pointer is a handle's, which has no reason to look.
  if (data.proxy.save != nullptr) return type.kind() != Kind::shared && (facts_of(type) & fact::points) != 0;
  return data.list.placing == Placing::by_key && (facts_of(key_type_of(type)) & fact::points) != 0;
}

}  // namespace ecsnap::detail
