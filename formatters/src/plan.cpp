#include "plan.hpp"

#include <algorithm>
#include <map>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

std::string joined(const std::string& path, std::string_view name) {
  constexpr std::size_t longest = 400;  // A recursive type has paths of any length.
  if (path.size() > longest) return path;
  return concat(path, path.empty() || name.empty() || name[0] == '[' ? "" : ".", name);
}

void add_copy(std::vector<Copy>& copies, const Copy& next) {
  if (!copies.empty()) {
    Copy& last = copies.back();
    if (last.memory + last.size == next.memory && last.packed + last.size == next.packed &&
        (little_endian_host || last.width == next.width)) {
      last.size += next.size;
      return;
    }
  }
  copies.push_back(next);
}

// Two moves that overlap copy any size from `Size` to twice that.
template <std::size_t Size>
void copy_pairs(std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride, std::size_t count,
                std::size_t size) noexcept {
  for (; count != 0; --count, to += to_stride, from += from_stride) {
    std::memcpy(to, from, Size);
    std::memcpy(to + size - Size, from + size - Size, Size);
  }
}

}  // namespace

class Binder {
 public:
  explicit Binder(Binding& binding) : binding_(binding), schema_(binding.schema_) {}

  // Plans wait in a queue, since a stored schema may nest far deeper than the stack can.
  Result<void> bind(const TypeInfo& type) {
    plan_for(0, type, {});
    for (std::size_t i = 0; i < binding_.plans_.size(); ++i) {
      Plan& plan = binding_.plans_[i];
      outer_path_ = paths_[i];
      ECSNAP_TRY(add(plan, *plan.type, {plan.node, 0, 0, {}}));
      plan.raw = little_endian_host && plan.type->data().trivial && plan.steps.empty() && plan.bools.empty() &&
                 plan.copies.size() == 1 && plan.copies[0].size == plan.size && plan.size == plan.layout->fixed_size;
    }
    return {};
  }

 private:
  struct Place {
    std::uint32_t node;
    std::size_t memory;
    std::size_t packed;
    std::string path;
  };

  const Plan* plan_for(std::uint32_t node, const TypeInfo& type, const std::string& path) {
    const Plan*& known = known_[{node, &type}];
    if (known == nullptr) {
      known = &binding_.plans_.emplace_back(Plan{&type, node, &schema_.layout(node), type.size(), cost_of(type)});
      paths_.push_back(joined(outer_path_, path));
    }
    return known;
  }

  static Step& add_step(Plan& plan, Step::Op op, const TypeInfo& type, const Place& place) {
    return plan.steps.emplace_back(Step{op, &type, place.node, place.memory, place.packed, place.path});
  }

  static void add_scalars(Plan& plan, Kind kind, std::size_t count, const Place& place) {
    const Copy copy{place.memory, place.packed, scalar_size(kind) * count,
                    static_cast<std::uint8_t>(number_width(kind))};
    add_copy(plan.copies, copy);
    if (kind == Kind::boolean) add_copy(plan.bools, copy);
  }

  Result<void> add(Plan& plan, const TypeInfo& type, const Place& place) {
    const TypeData& data = type.data();
    const Schema::Node& node = schema_.node(place.node);
    if (data.proxy.save != nullptr) {
      add_step(plan, Step::Op::proxy, type, place).plans = {plan_for(place.node, data.item.get(), place.path)};
      return {};
    }
    if (node.kind != data.kind || node.count != data.count) return mismatch(type, place);
    switch (node.kind) {
      case Kind::string: add_step(plan, Step::Op::string, type, place); return {};
      case Kind::enumeration:
        return add(plan, data.item.get(), {node.members[0].node, place.memory, place.packed, place.path});
      case Kind::structure: return add_members(plan, type, place);
      case Kind::array: return add_array(plan, type, place);
      case Kind::list:
        add_step(plan, Step::Op::list, type, place).plans = {
            plan_for(node.members[0].node, data.item.get(), joined(place.path, "[]"))};
        return {};
      default: add_scalars(plan, node.kind, 1, place); return {};
    }
  }

  Result<void> add_members(Plan& plan, const TypeInfo& type, const Place& place) {
    const Schema::Node& node = schema_.node(place.node);
    if (node.members.size() != type.data().fields.size()) return mismatch(type, place);
    std::size_t packed = place.packed;
    for (const Schema::Member& member : node.members) {
      const Field* field = type.field(member.name);
      if (field == nullptr) return mismatch(type, place);
      ECSNAP_TRY(add(plan, field->type(),
                     {member.node, place.memory + field->offset, packed, joined(place.path, member.name)}));
      packed += schema_.layout(member.node).fixed_size;
    }
    return {};
  }

  Result<void> add_array(Plan& plan, const TypeInfo& type, const Place& place) {
    const Schema::Node& node = schema_.node(place.node);
    if (node.count == 0) return {};
    const TypeInfo& item = type.data().item.get();
    const Kind kind = schema_.node(node.members[0].node).kind;
    if (kind <= Kind::entity && item.data().proxy.save == nullptr && item.data().kind == kind) {
      add_scalars(plan, kind, node.count, place);
    } else {
      add_step(plan, Step::Op::array, type, place).plans = {
          plan_for(node.members[0].node, item, joined(place.path, "[]"))};
    }
    return {};
  }

  tl::unexpected<Error> mismatch(const TypeInfo& type, const Place& place) const {
    const std::string path = joined(outer_path_, place.path);
    const auto own = type.schema();
    return fail(ErrorCode::incompatible, path.empty() ? "it" : "field " + quote(path), " is stored as ",
                schema_.text(place.node), ", which cannot become ", own ? own->text() : type.name());
  }

  Binding& binding_;
  const Schema& schema_;
  std::map<std::pair<std::uint32_t, const TypeInfo*>, const Plan*> known_;
  std::vector<std::string> paths_;  // Where each plan was first needed.
  std::string outer_path_;
};

Result<Binding> Binding::make(const Schema& stored, const TypeInfo& type) {
  Binding binding;
  binding.schema_ = stored;
  ECSNAP_TRY(Binder(binding).bind(type));
  return binding;
}

std::uint64_t cost_of(const TypeInfo& type) {
  const TypeData& data = type.data();
  const auto beyond_size = [](const TypeInfo& part) { return cost_of(part) - part.size(); };
  std::uint64_t cost = type.size() + data.heap_size;
  if (data.trivial || data.proxy.save != nullptr) return cost;
  if (data.kind == Kind::array) cost += data.count * beyond_size(data.item.get());
  for (const Field& field : data.fields) cost += beyond_size(field.type());
  return cost;
}

void copy_strided(std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride,
                  std::size_t count, const Copy& copy) noexcept {
  const std::size_t size = copy.size;
  if (!little_endian_host || size > 32) {
    for (; count != 0; --count, to += to_stride, from += from_stride) copy_numbers(to, from, size, copy.width);
    return;
  }
  const auto pairs = size >= 16  ? copy_pairs<16>
                     : size >= 8 ? copy_pairs<8>
                     : size >= 4 ? copy_pairs<4>
                     : size >= 2 ? copy_pairs<2>
                                 : copy_pairs<1>;
  pairs(to, to_stride, from, from_stride, count, size);
}

}  // namespace ecsnap::detail
