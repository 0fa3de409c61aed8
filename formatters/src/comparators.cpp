#include "comparators.hpp"

#include <algorithm>

#include "ecsnap/formatters/detail/ordering.hpp"
#include "ecsnap/formatters/serializer.hpp"
#include "items.hpp"
#include "keyed.hpp"
#include "scratch_writer.hpp"

namespace ecsnap::detail {
namespace {

bool refuse_order(ValueStream& stream) {
  return stream.fail(
      ErrorCode::formatter,
      concat("its comparator or hasher would load as a null one, or one of another order; ", comparator_advice));
}

/// Shows a callback each member of a keyed value that is no scalar.
class MemberLister final : public Serializer {
 public:
  using See = std::function<bool(const TypeInfo&, std::byte*)>;
  MemberLister(ValueStream& stream, See see)
      : Serializer(true, stream.around().context), stream_(stream), see_(std::move(see)) {}

  bool charge(std::uint64_t /*count*/, std::uint64_t /*bytes_each*/) override { return ok(); }
  void fail(std::string message) override { stream_.fail(ErrorCode::formatter, std::move(message)); }
  bool ok() const noexcept override { return stream_.ok(); }

 private:
  bool scalar(const Key& /*key*/, Kind /*kind*/, void* /*value*/) override { return ok(); }
  bool described(const Key& /*key*/, const TypeInfo& type, void* value) override {
    return ok() && latching(stream_, [&] { return see_(type, static_cast<std::byte*>(value)); });
  }
  bool push(const Key& /*key*/, std::size_t* /*array_size*/) override { return ok(); }
  void pop(bool /*array*/) override {}

  ValueStream& stream_;
  See see_;
};

/// Walks a live value beside its twin: the default value that a load would fill.
class TwinWalk {
 public:
  explicit TwinWalk(ValueWriter& out) noexcept : out_(out) {}

  bool from_default(const TypeInfo& type, std::byte* live) {
    if (!matters(type)) return true;
    if (type.data().construct == nullptr) return value(type, live, {});
    const Allocation room(2 * type.size(), type.id().alignment());
    std::memset(room.data(), 0, 2 * type.size());
    type.data().construct(type, room.data(), 2);
    const ScopeExit destroy([&] { type.data().value.destroy(room.data(), 2); });
    return value(type, live, {room.data(), true, type.size()});
  }

 private:
  struct Twin {
    std::byte* at = nullptr;
    bool alive = false;         // Otherwise it is only bytes, such as those of an empty optional.
    std::size_t to_second = 0;  // A second default value lies this far on.

    [[nodiscard]] Twin part(std::size_t offset) const { return {at == nullptr ? at : at + offset, alive, to_second}; }
  };

  static bool matters(const TypeInfo& type) { return (facts_of(type) & (fact::stateful | fact::serializes)) != 0; }

  bool value(const TypeInfo& type, std::byte* live, Twin twin) {
    const TypeData& data = type.data();
    if (!matters(type)) return true;
    if (data.proxy.save != nullptr) {
      const Result<bool> done = data.proxy.save(live, out_.around().context, [&](void* stand_in) {
        return from_default(data.item.get(), static_cast<std::byte*>(stand_in));
      });
      return done ? *done : out_.fail(done.error());
    }
    switch (data.kind) {
      case Kind::keyed: return keyed(type, live, twin);
      case Kind::list: return list(type, live, twin);
      case Kind::optional:
      case Kind::variant: return choice(data, live);
      case Kind::array:
        for (std::size_t i = 0, size = data.item.get().size(); i < data.count; ++i)
          if (!value(data.item.get(), live + i * size, twin.part(i * size))) return out_.within(i);
        return true;
      default:
        return std::ranges::all_of(data.fields, [&](const Field& field) {
          return value(field.type(), live + field.offset, twin.part(field.offset)) || out_.within(field.name);
        });
    }
  }

  bool choice(const TypeData& data, std::byte* live) {
    const std::size_t index = data.choice.index(live);
    if (data.kind == Kind::optional && index == 0) return true;
    const TypeInfo& held = data.kind == Kind::optional ? data.item.get() : data.fields[index].type();
    return from_default(held, static_cast<std::byte*>(data.choice.get(live)));
  }

  bool list(const TypeInfo& type, std::byte* live, Twin twin) {
    const ListOps& ops = type.data().list;
    const TypeInfo& item = type.data().item.get();
    const std::size_t count = ops.size(live);
    if (ops.order.same_order != nullptr && count != 0) {
      trial_.expect(type, live);
      const bool kept = keeps_order(ops.order, live, twin);
      if (!kept && open_functions_ == 0) return refuse_order(out_);
      in_doubt_ |= !kept;
    }
    if (!matters(item)) return true;
    std::size_t index = 0;
    const auto next = [&](void* one) {
      ++index;
      return from_default(item, static_cast<std::byte*>(one)) || out_.within(index - 1);
    };
    if (ops.data == nullptr) return ops.each(live, next);
    while (index < count)
      if (!next(static_cast<std::byte*>(ops.data(live)) + index * item.size())) return false;
    return true;
  }

  static bool keeps_order(const OrderOps& order, const std::byte* live, Twin twin) {
    if (twin.at == nullptr) return false;
    if (order.same_state != nullptr && order.same_state(live, twin.at)) return true;
    if (!twin.alive || !order.make_callable(twin.at) || !order.make_callable(twin.at + twin.to_second)) return false;
    if ((order.addresses(live) & ~order.addresses(twin.at)) != 0) return false;
    // A comparator that looks into its own object cannot be called while that object is empty.
    return order.other_addresses(twin.at, twin.at + twin.to_second) || order.same_order(live, twin.at);
  }

  bool keyed(const TypeInfo& type, std::byte* live, Twin twin) {
    if (type.data().serialize == nullptr) return true;  // A pointee is checked as it is written.
    MemberLister members(out_, [&](const TypeInfo& member_type, std::byte* member) {
      const auto offset = reinterpret_cast<std::uintptr_t>(member) - reinterpret_cast<std::uintptr_t>(live);
      const bool inside = offset < type.size() && member_type.size() <= type.size() - offset;
      return inside ? value(member_type, member, {twin.part(offset).at, false}) : from_default(member_type, member);
    });
    ++open_functions_;
    type.data().serialize(live, members);
    if (--open_functions_ != 0 || !std::exchange(in_doubt_, false) || !twin.alive) return out_.ok();
    return out_.ok() && try_load(type, live, twin.at);
  }

  // Any other failure may be for want of the load's context.
  bool try_load(const TypeInfo& type, const std::byte* live, std::byte* twin) {
    Budget budget(out_.around().budget.limits());
    LocalPointers pointers;
    const CodecContext around{budget, out_.around().components, out_.around().context, &pointers, &pointers};
    ValueWriter tokens(around);
    tokens.scratch = true;
    if (!write_keyed(type, live, tokens)) return true;
    ValueReader in(around);
    in.begin(tokens);
    in.trial = &trial_;
    return read_keyed(type, twin, take_tag(in), in) || !trial_.refused || out_.take_error_of(in);
  }

  ValueWriter& out_;
  OrderTrial trial_;
  int open_functions_ = 0;
  bool in_doubt_ = false;
};

}  // namespace

bool check_default_order(const TypeInfo& type, const void* value, ValueWriter& out) {
  return TwinWalk(out).from_default(type, static_cast<std::byte*>(const_cast<void*>(value)));
}

void OrderTrial::expect(const TypeInfo& list, const void* value) {
  const std::uint64_t addresses = list.data().list.order.addresses(value);
  addresses_.try_emplace(&list, addresses).first->second &= addresses;
}

bool OrderTrial::has_addresses(const TypeInfo& list, const void* value) const {
  const auto expected = addresses_.find(&list);
  return expected == addresses_.end() || (expected->second & ~list.data().list.order.addresses(value)) == 0;
}

bool OrderTrial::refuse(ValueStream& stream) {
  refused = true;
  return refuse_order(stream);
}

std::uint64_t address_words(const void* state, std::size_t words) noexcept {
  std::uint64_t found = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(words, 32); ++i) {
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(state) + i * sizeof word, sizeof word);
    // No system maps its first pages, and none uses the bits just below a pointer's tag.
    if (word >= 0x1'0000 && (std::uint64_t{word} >> 48 & 0xFF) == 0) found |= std::uint64_t{1} << i;
  }
  return found;
}

bool differ_in_address(const void* state, const void* other, std::size_t size) noexcept {
  constexpr std::size_t word = sizeof(void*);
  for (std::size_t at = 0; at + word <= size; at += word) {
    const std::byte* const own = static_cast<const std::byte*>(state) + at;
    if (address_words(own, 1) != 0 && std::memcmp(own, static_cast<const std::byte*>(other) + at, word) != 0)
      return true;
  }
  return false;
}

}  // namespace ecsnap::detail
