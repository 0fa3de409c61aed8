#include <algorithm>

#include "alternatives.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "ecsnap/formatters/detail/shared.hpp"
#include "items.hpp"
#include "keyed.hpp"
#include "plan.hpp"
#include "unnamed_values.hpp"

namespace ecsnap::detail {
namespace {

class PackedReader {
 public:
  PackedReader(const Binding& binding, ValueReader& in) noexcept : schema_(binding.schema()), in_(in) {}

  /// Reads `count` values whose fixed parts lie together. `index` ends at the one that failed.
  bool run(const Plan& plan, std::byte* values, std::size_t count, const std::byte* fixed, std::size_t& index) {
    const std::size_t stride = plan.layout->fixed_size;
    if (count == 0) return true;
    if (plan.raw) {
      copy_numbers(values, fixed, count * stride, 1);
      return true;
    }
    if (!plan.bools.empty() && !check_bools(plan, count, fixed, index)) return false;
    for (const Copy& copy : plan.copies) {
      copy_strided(values + copy.memory, plan.size, fixed + copy.packed, stride, count, copy);
    }
    if (plan.steps.empty()) return true;
    if (plan.type->data().serialize != nullptr && plan.steps[0].op == Step::Op::keyed)
      return keyed_run(plan, values, count, index);
    // As in the writer, one string or one vector has a loop with no choices in it.
    const Step& first = plan.steps[0];
    const auto each = [&, size = plan.size](auto read) {
      std::byte* part = values + first.memory;
      for (index = 0; index < count && read(part); ++index) part += size;
      return index == count || in_.within(first.path);
    };
    if (plan.steps.size() == 1 && first.op == Step::Op::string)
      return each([&](std::byte* part) { return read_string(in_, *reinterpret_cast<std::string*>(part)); });
    if (plan.steps.size() == 1 && first.op == Step::Op::list)
      return each(
          [&](std::byte* part) { return in_.nested([&] { return list(*first.plans[0], *first.type, part); }); });
    for (index = 0; index < count; ++index, values += plan.size, fixed += stride) {
      for (const Step& one : plan.steps)
        if (!step(one, values + one.memory, fixed + one.packed)) return in_.within(one.path);
    }
    return true;
  }

 private:
  bool check_bools(const Plan& plan, std::size_t count, const std::byte* fixed, std::size_t& index) {
    const std::size_t stride = plan.layout->fixed_size;
    for (const Copy& bools : plan.bools) {
      for (std::size_t at = bools.packed; at < bools.packed + bools.size; ++at) {
        std::size_t row = 0;
        while (row < count && fixed[row * stride + at] <= std::byte{1}) ++row;
        if (row == count) continue;
        index = row;
        return in_.check_bool(fixed[row * stride + at]);
      }
    }
    return true;
  }

  // The loop of `run` for keyed values, with all that is the same for each of them taken out.
  bool keyed_run(const Plan& plan, std::byte* values, std::size_t count, std::size_t& index) {
    in_.trail.push_back(plan.steps[0].full_path);
    const ScopeExit leave([&] { in_.trail.pop_back(); });
    for (index = 0; index < count; ++index, values += plan.size) {
      const Kind stored = take_tag(in_);
      const bool done = stored == tag::object && in_.hint.empty()
                            ? in_.nested([&] { return read_members(*plan.type, values, in_); })
                            : read_keyed(*plan.type, values, stored, in_);
      if (!done) return false;
    }
    return true;
  }

  bool whole(const Plan& plan, void* value, const std::byte* fixed) {
    std::size_t index = 0;
    return run(plan, static_cast<std::byte*>(value), 1, fixed, index);
  }

  bool item(const Plan& plan, void* value) {
    const ByteSpan fixed = in_.side.take(plan.layout->fixed_size);
    return in_.intact() && whole(plan, value, fixed.data());
  }

  bool array(const Plan& plan, void* items, std::size_t count, const std::byte* fixed) {
    std::size_t index = 0;
    return run(plan, static_cast<std::byte*>(items), count, fixed, index) || in_.within(index);
  }

  bool step(const Step& step, std::byte* value, const std::byte* fixed) {
    if (step.op == Step::Op::skip) return Scanner(schema_, in_).skip(step.node, fixed);
    const TypeData& data = step.type->data();
    switch (step.op) {
      case Step::Op::skip:
      case Step::Op::convert: return convert(step, value, fixed);
      case Step::Op::keyed: return keyed(step, value, in_);
      case Step::Op::shared: return assign_shared(*step.type, value, load<std::uint32_t>(fixed), in_);
      case Step::Op::string: return read_string(in_, *reinterpret_cast<std::string*>(value));
      case Step::Op::array: return array(*step.plans[0], value, data.count, fixed);
      case Step::Op::list: return in_.nested([&] { return list(*step.plans[0], *step.type, value); });
      case Step::Op::choice:
      case Step::Op::unwrap: return choice(step, data, value);
      case Step::Op::text: return text(step, value, fixed);
      case Step::Op::items: return in_.nested([&] { return items(step, value, fixed); });
      case Step::Op::wrap:
      case Step::Op::own: return wrap(step, data, value, fixed);
      case Step::Op::proxy:
        return read_stand_in(*step.type, value, in_,
                             [&](void* stand_in) { return whole(*step.plans[0], stand_in, fixed); });
    }
    return false;
  }

  static bool keyed(const Step& step, void* value, ValueReader& in) {
    in.trail.push_back(step.full_path);
    const bool done = read_keyed(*step.type, value, take_tag(in), in);
    in.trail.pop_back();
    return done;
  }

  // Nothing if the value has a name.
  [[nodiscard]] std::optional<std::uint64_t> unnamed_number(const Schema::Node& node, const std::byte* fixed) const {
    std::array<std::byte, 8> wide{};
    std::copy_n(fixed, scalar_size(schema_.node(node.members[0].node).kind), wide.begin());
    const auto number = load<std::uint64_t>(wide.data());
    if (std::ranges::count(node.enumerators, number, &Schema::Enumerator::value) != 0) return std::nullopt;
    return number;
  }

  bool convert(const Step& step, void* value, const std::byte* fixed) {
    const Schema::Node& node = schema_.node(step.node);
    const bool enumerations = node.kind == Kind::enumeration && step.type->kind() == Kind::enumeration;
    if (const auto stored = enumerations ? unnamed_number(node, fixed) : std::nullopt) {
      const Result<std::uint64_t> today = renumber_unnamed(node, *step.type, *stored);
      if (!today) return in_.fail(today.error());
      if (*today != *stored) {
        assign_enumeration(*step.type, value, *today);
        return in_.charge(Cost::work, 16 + node.enumerators.size());
      }
    }
    return as_keyed(step.node, fixed, [&](ValueReader& reader) { return keyed(step, value, reader); });
  }

  // Shows `read` a stored value in the keyed form.
  template <class Read>
  bool as_keyed(std::uint32_t node, const std::byte* fixed, Read read) {
    if (!converter_) converter_ = std::make_unique<Converter>(in_.around());
    auto& [tokens, reader] = *converter_;
    tokens.shape.clear();
    tokens.side.clear();
    if (!transcode(schema_, node, fixed, in_, tokens)) return false;
    reader.begin(tokens);
    return in_.take_over(reader, read(reader));
  }

  bool text(const Step& step, void* value, const std::byte* fixed) {
    const Schema::Node& node = schema_.node(step.node);
    const bool string = node.kind == Kind::string;
    const std::size_t width = string ? 1 : schema_.layout(node.members[0].node).fixed_size;
    ByteSpan units = node.kind == Kind::array ? ByteSpan(fixed, node.count * width)
                                              : in_.side.take(saturating_product(in_.shape.varint(), width));
    // An array pads its text with zeros.
    const auto is_zero = [](std::byte one) { return one == std::byte{0}; };
    while (node.kind == Kind::array && !units.empty() && std::ranges::all_of(units.last(width), is_zero))
      units = units.first(units.size() - width);
    return in_.intact() && read_text(*step.type, value, units, width, string || node.hint == hint::text, in_);
  }

  bool items(const Step& step, std::byte* value, const std::byte* fixed) {
    const Schema::Node& node = schema_.node(step.node);
    const bool tuple = node.kind == Kind::tuple;
    const auto node_at = [&](std::size_t index) { return node.members[tuple ? index : 0].node; };
    const auto plan_at = [&](std::size_t index) { return step.plans[std::min(index, step.plans.size() - 1)]; };
    std::uint64_t count = tuple ? node.members.size() : node.count;
    if (node.kind == Kind::list) {
      count = in_.shape.varint();
      if (!check_count(in_, count, schema_.layout(node_at(0)))) return false;
    }
    // Each item's fixed part is the next of the whole, or for a list lies before its rest. Null if it is cut off.
    const auto next_fixed = [&](std::size_t index, const std::byte*& part) {
      const std::size_t size = schema_.layout(node_at(index)).fixed_size;
      part = node.kind == Kind::list ? in_.side.take(size).data() : fixed;
      if (node.kind != Kind::list && size != 0) fixed += size;
      return in_.intact();
    };
    const std::byte* part = nullptr;
    const TypeData& data = step.type->data();
    if (data.kind == Kind::list) {
      std::size_t index = 0;
      return in_.charge_list(count, cost_of(data.item.get()) + data.list.node_size) &&
             read_items(*step.type, value, static_cast<std::size_t>(count), in_, [&](void* one) {
               const std::size_t at = index++;
               return next_fixed(at, part) && whole(*plan_at(at), one, part);
             });
    }
    Places places(*step.type);
    const auto drop = [&](ValueReader& reader) { return places.drop(take_tag(reader), reader); };
    for (std::size_t i = 0; i < count; ++i) {
      const bool done = next_fixed(i, part) && (i < places.count() ? whole(*plan_at(i), value + places.offset(i), part)
                                                                   : as_keyed(node_at(i), part, drop));
      if (!done) return in_.within(i);
    }
    return true;
  }

  bool wrap(const Step& step, const TypeData& data, void* value, const std::byte* fixed) {
    const Plan& plan = *step.plans[0];
    const bool owns = step.op == Step::Op::own;
    if (!owns && !in_.charge(Cost::memory_bytes, held_cost(data, plan.cost, plan.size))) return false;
    void* const held =
        owns ? make_pointee(*step.type, value, nullptr, in_) : data.choice.emplace(value, step.choices[0]);
    if (held == nullptr) return false;
    // The stored value has counted its own depth. Only a stand-in can lead back to its own type.
    if (plan.type->data().proxy.save == nullptr) return whole(plan, held, fixed);
    return in_.nested([&] { return whole(plan, held, fixed); });
  }

  bool list(const Plan& plan, const TypeInfo& type, void* value) {
    const ListOps& ops = type.data().list;
    const std::uint64_t stored = in_.shape.varint();
    if (!in_.charge_list(stored, plan.cost + ops.node_size) || !check_count(in_, stored, *plan.layout)) return false;
    const auto count = static_cast<std::size_t>(stored);
    if (ops.data == nullptr || plan.layout->variable || (!plan.steps.empty() && !plan.type->data().trivial)) {
      return read_items(type, value, count, in_, [&](void* one) { return item(plan, one); });
    }
    return read_all_items(type, value, count, in_, [&](void* first) {
      return array(plan, first, count, in_.side.take(count * plan.layout->fixed_size).data());
    });
  }

  bool choice(const Step& step, const TypeData& data, void* value) {
    const ChoiceOps& ops = data.choice;
    const auto index = static_cast<std::size_t>(in_.shape.varint(step.plans.size() - 1));
    if (!in_.intact()) return false;
    const Schema::Node& node = schema_.node(step.node);
    if (step.choices[index] == SIZE_MAX)
      return in_.fail(missing_alternative(node.members[index].name, node.members[index].hint, *step.type));
    const Plan* plan = step.plans[index];
    if (step.op == Step::Op::unwrap)
      return plan == nullptr ? read_null(*step.type, value, in_) : in_.nested([&] { return item(*plan, value); });
    if (plan != nullptr && !in_.charge(Cost::memory_bytes, held_cost(data, plan->cost, plan->size))) return false;
    void* chosen = ops.emplace(value, step.choices[index]);
    return plan == nullptr || in_.nested([&] { return item(*plan, chosen); });
  }

  struct Converter {
    explicit Converter(const CodecContext& around) : tokens(around), reader(around) {}
    ValueWriter tokens;
    ValueReader reader;
  };

  const Schema& schema_;
  ValueReader& in_;
  std::unique_ptr<Converter> converter_;
};

}  // namespace

bool read_rows(const Binding& binding, ValueReader& in, void* values, std::size_t count) {
  const ByteSpan fixed = in.fixed.take(std::uint64_t{count} * binding.root().layout->fixed_size);
  if (!in.fixed.ok()) return in.malformed();
  return PackedReader(binding, in).run(binding.root(), static_cast<std::byte*>(values), count, fixed.data(), in.row);
}

}  // namespace ecsnap::detail
