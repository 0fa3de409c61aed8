#include "access_list.hpp"

namespace ecsnap::detail {
namespace {

// The attribute is its version and then, in this order, entries of a tag, rights and an id.
constexpr std::uint32_t attribute_version = 2;
enum class AccessTag : std::uint16_t { owner = 1, user = 2, own_group = 4, group = 8, mask = 16, others = 32 };
constexpr std::uint32_t no_id = UINT32_MAX;
constexpr std::uint16_t all_rights = 7;

}  // namespace

AccessList AccessList::of_mode(std::uint32_t mode) {
  AccessList list;
  list.owner_ = static_cast<Rights>(mode >> 6 & all_rights);
  list.group_ = static_cast<Rights>(mode >> 3 & all_rights);
  list.others_ = static_cast<Rights>(mode & all_rights);
  return list;
}

std::optional<AccessList> AccessList::decode(ByteSpan attribute) {
  Cursor in(attribute);
  if (in.get<std::uint32_t>() != attribute_version) return std::nullopt;
  AccessList list;
  while (in.ok() && in.left() != 0) {
    const auto tag = in.get<AccessTag>();
    const auto rights = in.get<Rights>();
    const auto id = in.get<std::uint32_t>();
    switch (tag) {
      case AccessTag::owner: list.owner_ = rights; break;
      case AccessTag::user: list.users_[id] = rights; break;
      case AccessTag::own_group: list.group_ = rights; break;
      case AccessTag::group: list.groups_[id] = rights; break;
      case AccessTag::mask: list.mask_ = rights; break;
      case AccessTag::others: list.others_ = rights; break;
      default: return std::nullopt;
    }
  }
  if (!in.ok()) return std::nullopt;
  return list;
}

Bytes AccessList::encode() const {
  Bytes attribute;
  put(attribute, attribute_version);
  const auto add = [&](AccessTag tag, Rights rights, std::uint32_t id) {
    put(attribute, tag);
    put(attribute, rights);
    put(attribute, id);
  };
  // Linux ignores a list whose mask is empty, and would give its named users the rights of others.
  auto needed = static_cast<Rights>(group_ | others_);
  add(AccessTag::owner, owner_, no_id);
  for (const auto& [user, rights] : users_) {
    add(AccessTag::user, rights, user);
    needed |= rights;
  }
  add(AccessTag::own_group, group_, no_id);
  for (const auto& [group, rights] : groups_) {
    add(AccessTag::group, rights, group);
    needed |= rights;
  }
  add(AccessTag::mask, mask_.value_or(needed), no_id);
  add(AccessTag::others, others_, no_id);
  return attribute;
}

// A new entry may need a wider mask, which must not widen the others.
void AccessList::fold_mask() noexcept {
  const Rights mask = std::exchange(mask_, std::nullopt).value_or(all_rights);
  group_ &= mask;
  for (auto& entry : users_) entry.second &= mask;
  for (auto& entry : groups_) entry.second &= mask;
}

void AccessList::keep_former_owner(std::uint32_t user) {
  if (is_plain() && (owner_ & group_ & others_ & mask_.value_or(all_rights)) == owner_) return;
  fold_mask();
  users_[user] = owner_;
}

void AccessList::change_group(std::uint32_t former, std::uint32_t present) {
  fold_mask();
  if (groups_.empty() && group_ == others_) return;
  const auto named = groups_.extract(present);
  groups_[former] |= group_;
  if (named) {
    group_ = named.mapped();
    return;
  }
  // Its members were among the others, but for those whom another group's entry held to less.
  group_ = others_;
  for (const auto& entry : groups_) group_ &= entry.second;
}

std::uint32_t AccessList::safe_mode() const noexcept {
  const Rights mask = mask_.value_or(all_rights);
  std::uint32_t group = group_ & mask;
  std::uint32_t others = others_;
  for (const auto& entry : users_) {
    group &= entry.second;
    others &= entry.second & mask;
  }
  for (const auto& entry : groups_) others &= entry.second & mask;
  return std::uint32_t{owner_} << 6 | group << 3 | others;
}

}  // namespace ecsnap::detail
