#include "plan.hpp"

#include <algorithm>

#include "ecsnap/formatters/detail/shared.hpp"
#include "items.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {
namespace {

// Stores 1 for any bool that is not 0, in `count` rows that each have `size` of them together.
void settle_bools(std::byte* first, std::size_t size, std::size_t stride, std::size_t count) noexcept {
  for (std::byte* column = first; column != first + size; ++column) {
    std::byte seen{};
    std::size_t done = 0;
    for (const std::byte* next = column; done + 4 <= count; done += 4, next += 4 * stride)
      seen |= next[0] | next[stride] | next[2 * stride] | next[3 * stride];
    for (; done < count; ++done) seen |= column[done * stride];
    if (seen <= std::byte{1}) continue;
    for (std::size_t row = 0; row < count; ++row) column[row * stride] = stored_bool(column[row * stride]);
  }
}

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
    const auto write = [&](std::size_t row) { return steps(plan, values + row * plan.size, lane, at + row * stride); };
    if (plan.steps.size() == 1 && first.op == Step::Op::string) {
      const std::uint64_t longest = out_.around().budget.limits().string_bytes;
      return short_rows(
          count, part, [&](std::size_t row) { return text(row).data(); }, write,
          [&](std::size_t row, Short& next) {
            const std::string& one = text(row);
            const std::size_t size = one.size();
            if (size > longest || !next.take(size, size, 0, ValueStream::string_cost(size))) return false;
            copy_short(next.side - size, one.data(), size);
            return true;
          });
    }
    if (plan.steps.size() == 1 && items != nullptr && first.plans[0]->steps.empty() &&
        out_.depth() < out_.around().budget.limits().depth) {
      const Plan& item = *first.plans[0];
      const ListOps& ops = first.type->data().list;
      const std::size_t item_size = item.layout->fixed_size;
      const std::uint64_t cost = item.cost + ops.node_size;
      return short_rows(
          count, part, [&](std::size_t row) { return items(part(row)); }, write,
          [&](std::size_t row, Short& next) {
            const std::size_t size = ops.size(part(row));
            if (!next.take(size, size * item_size, size,
                           size * cost + memory_cost::allocation * std::min<std::size_t>(size, 1)))
              return false;
            copies(item, static_cast<const std::byte*>(items(part(row))), size, next.side - size * item_size);
            return true;
          });
    }
    return each_row(count, part, heap, write);
  }

  static void copies(const Plan& plan, const std::byte* values, std::size_t count, std::byte* to) noexcept {
    if (count == 0) return;  // An empty vector's items may be at null, which takes no offset.
    if (plan.raw) return copy_numbers(to, values, count * plan.size, 1);
    for (const Copy& copy : plan.copies) {
      copy_strided(to + copy.packed, plan.layout->fixed_size, values + copy.memory, plan.size, count, copy);
    }
    for (const Copy& bools : plan.bools) settle_bools(to + bools.packed, bools.size, plan.layout->fixed_size, count);
  }

 private:
  /// Where the next row goes, and what is left of the limits, apart from the writer so that it can stay in registers.
  struct Short {
    static constexpr std::size_t most_bytes = 256;

    bool take(std::size_t count, std::size_t bytes, std::uint64_t elements, std::uint64_t memory) noexcept {
      if (count >= 0x80 || bytes > most_bytes || elements > elements_left || memory > memory_left) return false;
      *shape++ = static_cast<std::byte>(count);
      side += bytes;
      filled += 1 + bytes;
      elements_left -= elements;
      memory_left -= memory;
      return true;
    }

    std::byte* shape;
    std::byte* side;
    std::size_t filled;
    std::uint64_t elements_left;
    std::uint64_t memory_left;
  };

  // Lengths defeat the branch predictor, so the processor would not reach a later row's memory by itself.
  template <class Part, class Heap>
  static void look_ahead(std::size_t row, std::size_t count, Part part, Heap heap) {
    constexpr std::size_t ahead = 16;
    if (row + 4 * ahead < count) prefetch(part(row + 4 * ahead));
    if (row + ahead < count) prefetch(heap(row + ahead));
  }

  template <class Part, class Heap, class Write>
  std::size_t each_row(std::size_t count, Part part, Heap heap, Write write) {
    std::size_t row = 0;
    for (; (out_.row = row) < count && !out_.full(); ++row) {
      look_ahead(row, count, part, heap);
      if (!write(row)) break;
    }
    return row;
  }

  // `write` takes each row that `write_short` will not, and so reports every failure.
  template <class Part, class Heap, class Write, class WriteShort>
  std::size_t short_rows(std::size_t count, Part part, Heap heap, Write write, WriteShort write_short) {
    constexpr std::size_t batch = 128;
    Budget& budget = out_.around().budget;
    std::size_t row = 0;
    while (row < count && !out_.full()) {
      const std::size_t end = std::min(count, row + batch);
      out_.shape.reserve(out_.shape.size() + (end - row));
      out_.side.reserve(out_.side.size() + (end - row) * Short::most_bytes);
      Short next{out_.shape.end(), out_.side.end(), out_.shape.size() + out_.side.size(), budget.left(Cost::elements),
                 budget.left(Cost::memory_bytes)};
      for (; row < end && next.filled < block_bytes && write_short(row, next); ++row)
        look_ahead(row, count, part, heap);
      out_.shape.resize(static_cast<std::size_t>(next.shape - out_.shape.data()));
      out_.side.resize(static_cast<std::size_t>(next.side - out_.side.data()));
      out_.charge(Cost::elements, budget.left(Cost::elements) - next.elements_left);
      out_.charge(Cost::memory_bytes, budget.left(Cost::memory_bytes) - next.memory_left);
      if (row == end || out_.full()) continue;
      if (!write(out_.row = row)) break;
      ++row;
    }
    return out_.row = row;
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
      case Step::Op::proxy:
        return write_stand_in(*step.type, value, out_,
                              [&](void* stand_in) { return whole(*step.plans[0], stand_in, lane, at); });
      default: return false;  // The others are only for a stored type that is not today's.
    }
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
