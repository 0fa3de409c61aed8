#include <algorithm>
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "ecsnap/formatters/detail/shared.hpp"
#include "items.hpp"
#include "keyed.hpp"
#include "plan.hpp"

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
    const Rollback leave([&] { in_.trail.pop_back(); });
    for (index = 0; index < count; ++index, values += plan.size) {
      const Kind stored = take_tag(in_);
      const bool done = stored == tag::object ? in_.nested([&] { return read_members(*plan.type, values, in_); })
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
      case Step::Op::choice: return choice(step, data, value);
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

  // A value with no name keeps its number, unless a name that meant another value has moved there.
  bool check_unnamed(const Schema::Node& node, const TypeInfo& type, const std::byte* fixed) {
    std::array<std::byte, 8> wide{};
    std::copy_n(fixed, scalar_size(schema_.node(node.members[0].node).kind), wide.begin());
    const auto number = load<std::uint64_t>(wide.data());
    const auto& today = type.data().enumerators;
    const auto own = std::ranges::find(today, number, &Schema::Enumerator::value);
    if (own == today.end() || std::ranges::count(node.enumerators, number, &Schema::Enumerator::value) != 0 ||
        std::ranges::count(node.enumerators, own->name, &Schema::Enumerator::name) == 0) {
      return true;
    }
    return in_.fail(ErrorCode::incompatible,
                    concat("it is stored as ", number, ", which had no name, and ", quote(own->name), " of ",
                           type.name(), " has moved to that number"));
  }

  bool convert(const Step& step, void* value, const std::byte* fixed) {
    const Schema::Node& node = schema_.node(step.node);
    if (node.kind == Kind::enumeration && !check_unnamed(node, *step.type, fixed)) return false;
    if (!converter_) converter_ = std::make_unique<Converter>(in_.around());
    auto& [tokens, reader] = *converter_;
    tokens.shape.clear();
    tokens.side.clear();
    if (!transcode(schema_, step.node, fixed, in_, tokens)) return false;
    reader.begin(tokens);
    return in_.take_over(reader, keyed(step, value, reader));
  }

  bool list(const Plan& plan, const TypeInfo& type, void* value) {
    const ListOps& ops = type.data().list;
    const std::uint64_t stored = in_.shape.varint();
    if (!in_.charge_list(stored, plan.cost + ops.node_size) || !check_count(in_, stored, *plan.layout)) return false;
    const auto count = static_cast<std::size_t>(stored);
    if (ops.data == nullptr || plan.layout->variable || (!plan.steps.empty() && !plan.type->data().trivial)) {
      return read_items(type, value, count, in_, [&](void* one) { return item(plan, one); });
    }
    ops.reset(value, count);
    if (!array(plan, ops.data(value), count, in_.side.take(count * plan.layout->fixed_size).data())) return false;
    if (ops.finish != nullptr) ops.finish(value);
    return true;
  }

  bool choice(const Step& step, const TypeData& data, void* value) {
    const ChoiceOps& ops = data.choice;
    const auto index = static_cast<std::size_t>(in_.shape.varint(step.plans.size() - 1));
    if (!in_.intact()) return false;
    if (step.choices[index] == SIZE_MAX) {
      return in_.fail(missing_alternative(schema_.node(step.node).members[index].name, *step.type));
    }
    const Plan* plan = step.plans[index];
    if (plan != nullptr && !in_.charge(Cost::memory_bytes, held_cost(data, plan->cost, plan->size))) return false;
    void* chosen = ops.emplace(value, step.choices[index]);
    return plan == nullptr || in_.nested([&] { return item(*plan, chosen); });
  }

  struct Converter {
    explicit Converter(const Surroundings& around) : tokens(around), reader(around) {}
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
