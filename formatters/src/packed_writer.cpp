#include "plan.hpp"

#include <algorithm>

#include "ecsnap/formatters/detail/shared.hpp"
#include "items.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {
namespace {

class PackedWriter {
 public:
  explicit PackedWriter(ValueWriter& out) noexcept : out_(out) {}

  // A fixed part is named by its lane and offset, since writing the rest of a value may move the lane.
  bool steps(const Plan& plan, const std::byte* value, Bytes& lane, std::size_t at) {
    for (const Step& one : plan.steps)
      if (!step(one, const_cast<std::byte*>(value) + one.memory, lane, at + one.packed)) return out_.within(one.path);
    return true;
  }

  /// Does the steps of rows until the block is full, and gives how many are done.
  std::size_t rows(const Plan& plan, const std::byte* values, std::size_t count, Bytes& lane, std::size_t at) {
    const std::size_t stride = plan.layout->fixed_size;
    if (std::ranges::all_of(plan.steps,
                            [](const Step& one) { return one.type->data().proxy.save_entities != nullptr; })) {
      for (const Step& one : plan.steps)
        one.type->data().proxy.save_entities(values + one.memory, plan.size, count, lane.data() + at + one.packed,
                                             stride);
      return count;
    }
    const Step& first = plan.steps[0];
    const auto part = [&](std::size_t row) { return const_cast<std::byte*>(values) + row * plan.size + first.memory; };
    const auto text = [&](std::size_t row) -> const std::string& { return *reinterpret_cast<std::string*>(part(row)); };
    const auto items = first.op == Step::Op::list ? first.type->data().list.data : nullptr;
    const auto heap = [&](std::size_t row) -> const void* {
      return first.op == Step::Op::string ? text(row).data() : items != nullptr ? items(part(row)) : nullptr;
    };
    // One string or one vector is so common that it has a loop with no choices in it.
    if (plan.steps.size() == 1 && first.op == Step::Op::string)
      return each_row(count, part, heap,
                      [&](std::size_t row) { return out_.put_string(text(row)) || out_.within(first.path); });
    if (plan.steps.size() == 1 && items != nullptr) {
      return each_row(count, part, heap, [&](std::size_t row) {
        return out_.nested([&] { return list(*first.plans[0], *first.type, part(row)); }) || out_.within(first.path);
      });
    }
    return each_row(count, part, heap,
                    [&](std::size_t row) { return steps(plan, values + row * plan.size, lane, at + row * stride); });
  }

  static void copies(const Plan& plan, const std::byte* values, std::size_t count, std::byte* to) noexcept {
    if (plan.raw) return copy_numbers(to, values, count * plan.size, 1);
    for (const Copy& copy : plan.copies) {
      copy_strided(to + copy.packed, plan.layout->fixed_size, values + copy.memory, plan.size, count, copy);
    }
  }

 private:
  // Lengths defeat the branch predictor, so the processor would not reach a later row's memory by itself.
  template <class Part, class Heap, class Write>
  std::size_t each_row(std::size_t count, Part part, Heap heap, Write write) {
    constexpr std::size_t ahead = 12;
    std::size_t row = 0;
    for (; (out_.row = row) < count && !out_.full(); ++row) {
      if (row + 4 * ahead < count) prefetch(part(row + 4 * ahead));
      if (row + ahead < count) prefetch(heap(row + ahead));
      if (!write(row)) break;
    }
    return row;
  }

  bool whole(const Plan& plan, const void* value, Bytes& lane, std::size_t at) {
    copies(plan, static_cast<const std::byte*>(value), 1, lane.data() + at);
    if (plan.steps.empty()) return true;
    return steps(plan, static_cast<const std::byte*>(value), lane, at);
  }

  bool item(const Plan& plan, const void* value) {
    const std::size_t at = out_.side.size();
    out_.side.extend(plan.layout->fixed_size);
    return whole(plan, value, out_.side, at);
  }

  bool step(const Step& step, std::byte* value, Bytes& lane, std::size_t at) {
    const TypeData& data = step.type->data();
    switch (step.op) {
      case Step::Op::string: return out_.put_string(*reinterpret_cast<const std::string*>(value));
      case Step::Op::array: return array(*step.plans[0], value, data.count, lane, at);
      case Step::Op::list: return out_.nested([&] { return list(*step.plans[0], *step.type, value); });
      case Step::Op::choice: return choice(step, data, value);
      case Step::Op::keyed: return write_keyed(*step.type, value, out_);
      case Step::Op::shared: {
        std::uint32_t number = 0;
        if (!number_shared(*step.type, value, out_, number)) return false;
        store(lane.data() + at, number);
        return true;
      }
      case Step::Op::skip:
      case Step::Op::convert: break;
      case Step::Op::proxy:
        return out_.charge(Cost::work, data.proxy.work) &&
               data.proxy.save(value, [&](void* stand_in) { return whole(*step.plans[0], stand_in, lane, at); });
    }
    return false;
  }

  bool array(const Plan& plan, const std::byte* items, std::size_t count, Bytes& lane, std::size_t at) {
    copies(plan, items, count, lane.data() + at);
    for (std::size_t i = 0; i < count && !plan.steps.empty(); ++i)
      if (!steps(plan, items + i * plan.size, lane, at + i * plan.layout->fixed_size)) return out_.within(i);
    return true;
  }

  bool list(const Plan& plan, const TypeInfo& type, void* value) {
    const ListOps& ops = type.data().list;
    const std::size_t count = ops.size(value);
    if (!out_.charge_list(count, plan.cost + ops.node_size)) return false;
    put_varint(out_.shape, count);
    if (count == 0) return true;
    if (ops.data != nullptr && !plan.layout->variable) {
      const std::size_t at = out_.side.size();
      out_.side.extend(count * plan.layout->fixed_size);
      return array(plan, static_cast<const std::byte*>(ops.data(value)), count, out_.side, at);
    }
    return write_items(type, value, out_, [&](void* one) { return item(plan, one); });
  }

  bool choice(const Step& step, const TypeData& data, void* value) {
    const ChoiceOps& ops = data.choice;
    const std::size_t index = ops.index(value);
    if (index >= step.plans.size()) return out_.fail(ErrorCode::formatter, "a variant has no value");
    put_varint(out_.shape, index);
    const Plan* plan = step.plans[index];
    if (plan == nullptr) return true;
    if (!out_.charge(Cost::memory_bytes, held_cost(data, plan->cost, plan->size))) return false;
    return out_.nested([&] { return item(*plan, ops.get(value)); });
  }

  ValueWriter& out_;
};

}  // namespace

std::size_t write_rows(const Binding& binding, ValueWriter& out, const void* values, std::size_t count, bool lasting) {
  const Plan& plan = binding.root();
  const auto* rows = static_cast<const std::byte*>(values);
  const std::size_t stride = plan.layout->fixed_size;
  if (plan.raw && lasting) {
    out.block.fixed().lend_piece({rows, count * stride});
    return count;
  }
  Bytes& fixed = out.block.fixed().own();
  const std::size_t start = fixed.size();
  fixed.extend(count * stride);
  if (!plan.steps.empty()) {
    count = PackedWriter(out).rows(plan, rows, count, fixed, start);
    fixed.resize(start + count * stride);
  }
  PackedWriter::copies(plan, rows, count, fixed.data() + start);
  return count;
}

}  // namespace ecsnap::detail
