#include "ecsnap/formatters/detail/described_formatter.hpp"

#include <algorithm>

#include "comparators.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "items.hpp"
#include "plan.hpp"

namespace ecsnap::detail {
namespace {

// Whether a read sets all of a value, and runs no constructor of the user's that it could tell from an assignment.
bool read_sets_all(const TypeInfo& type) {
  const TypeData& data = type.data();
  if (data.proxy.save != nullptr) return data.trivial && data.item.get().kind() == Kind::entity;
  if (data.kind <= Kind::entity || data.kind == Kind::enumeration || data.kind == Kind::string) return true;
  if (data.kind == Kind::array) return read_sets_all(data.item.get());
  if (data.kind == Kind::list) return data.list.data != nullptr && data.item.get().data().trivial;
  return data.kind == Kind::structure && data.all_listed &&
         std::ranges::all_of(data.fields, [](const Field& field) { return read_sets_all(field.type()); });
}

class BoundDecoder final : public IRowDecoder {
 public:
  explicit BoundDecoder(Binding bound, const ValueType* made_late = nullptr) noexcept
      : binding(std::move(bound)), late(made_late) {}

  bool read(ValueReader& in, void* values, std::size_t count) const override {
    if (late == nullptr) return overwrite(in, values, count, 0);
    const TypeInfo& room = *binding.root().type;
    const Allocation rooms(count * room.size(), room.id().alignment());
    if (!overwrite(in, rooms.data(), count, 0)) return false;
    const ScopeExit end_rooms([&] { room.data().value.destroy(rooms.data(), count); });
    std::size_t moved = 0;
    ScopeExit undo([&] { late->destroy(values, moved); });
    for (; moved < count; ++moved)
      late->move(static_cast<std::byte*>(values) + moved * late->size(), rooms.data() + moved * room.size());
    undo.dismiss();
    return true;
  }

  bool overwrite(ValueReader& in, void* values, std::size_t count, std::size_t existing) const {
    const TypeInfo& type = *binding.root().type;
    ScopeExit undo([&] { type.data().value.destroy(values, existing); });
    if (!binding.root().raw && !needs_no_defaults)
      type.data().construct(type, static_cast<std::byte*>(values) + existing * type.size(), count - existing);
    existing = count;
    if (!read_rows(binding, in, values, count)) return false;
    undo.dismiss();
    return true;
  }

  Binding binding;
  const ValueType* late;  ///< Set if the binding is to the room of a value that is made late.
  bool needs_no_defaults = false;
};

class DescribedCodec final : public IRowCodec {
 public:
  DescribedCodec(Binding binding, std::optional<BoundDecoder> late)
      : own_(std::move(binding)), late_(std::move(late)), unhinted_(schema().without_hints()) {
    const TypeInfo& type = *own_.binding.root().type;
    (void)facts_of(type);  // Now, so that a capture allocates nothing.
    if (!late_) (type.data().trivial ? own_.needs_no_defaults : can_overwrite_) = read_sets_all(type);
  }

  const Binding& binding() const { return own_.binding; }
  const BoundDecoder& reader() const { return late_ ? *late_ : own_; }
  const Schema& schema() const override { return binding().schema(); }
  std::uint64_t value_cost() const override { return binding().root().cost; }

  std::size_t write(ValueWriter& out, const void* values, std::size_t count, bool lasting) const override {
    const TypeInfo& type = *binding().root().type;
    out.facts = facts_of(type);
    const std::size_t written = write_rows(binding(), out, values, count, lasting);
    if ((out.facts & fact::stateful) == 0 || !out.ok()) return written;
    for (out.row = 0; out.row < written; ++out.row)
      if (!check_comparators(type, static_cast<const std::byte*>(values) + out.row * type.size(), out)) break;
    return out.row;
  }

  std::shared_ptr<const IRowDecoder> decoder(const Schema& stored, ValueReader& in) const override {
    if (stored == schema() || stored == unhinted_) return {std::shared_ptr<void>(), &reader()};
    auto other = Binding::make(stored, *reader().binding.root().type, in.around().budget);
    if (!other) {
      in.fail(other.error());
      return nullptr;
    }
    in.skipped.insert(other->skipped.begin(), other->skipped.end());
    return std::make_shared<BoundDecoder>(std::move(*other), reader().late);
  }

  bool can_overwrite() const override { return can_overwrite_; }
  bool overwrite(ValueReader& in, void* values, std::size_t count, std::size_t existing) const override {
    return own_.overwrite(in, values, count, existing);
  }

  void list_risks(const Schema& stored, std::vector<std::string>& risks) const override {
    risks = detail::list_risks(stored, *binding().root().type, false);
  }

 private:
  BoundDecoder own_;
  std::optional<BoundDecoder> late_;
  Schema unhinted_;  // As format 1.0 has it.
  bool can_overwrite_ = false;
};

CodecContext around(ISnapshotBackend& backend, Budget& otherwise) {
  const RecordScope* scope = BackendAccess::scope(backend);
  return scope == nullptr ? CodecContext{otherwise} : CodecContext{scope->budget, scope->components, scope->context};
}

void write_lane(ByteSpan lane, std::span<const Scanner::Reference> references, ISnapshotBackend& out) {
  const std::uint64_t start = out.position();
  out.write_bytes(lane);
  RecordScope* scope = BackendAccess::scope(out);
  for (const auto [kind, at] : references) {
    const auto offset = reinterpret_cast<std::uintptr_t>(at) - reinterpret_cast<std::uintptr_t>(lane.data());
    if (scope != nullptr && kind == Kind::entity && offset < lane.size()) scope->references.push_back(start + offset);
  }
}

Result<std::shared_ptr<const IRowCodec>> make_codec(const TypeInfo& type, const TypeInfo* room = nullptr,
                                                    const ValueType* value = nullptr) {
  ECSNAP_TRY_VALUE(schema, type.schema());
  Budget unlimited(no_limits);
  ECSNAP_TRY_VALUE(binding, Binding::make(schema, type, unlimited));
  std::optional<BoundDecoder> late;
  if (room != nullptr) {
    ECSNAP_TRY_VALUE(to_room, Binding::make(schema, *room, unlimited));
    late.emplace(std::move(to_room), value);
  }
  return std::make_shared<DescribedCodec>(std::move(binding), std::move(late));
}

class UntypedFormatter final : public IBoxedFormatter {
 public:
  UntypedFormatter(const TypeInfo& type, const ValueType& value, const TypeInfo* room)
      : built_(type.weak_from_this().lock()),
        value_(value),
        room_(room),
        rows_(room == nullptr ? DescribedRows(type) : DescribedRows(type, *room, value)) {
    FormatterAccess::mark_untyped(*this);
  }

  const TypeInfo* type_info() const override { return &rows_.type; }
  const ValueType& value_type() const override { return value_; }
  void write_value(const void* value, ISnapshotBackend& out) const override { rows_.write(value, out); }
  Result<std::shared_ptr<const IRowCodec>> codec() const override { return rows_.codec; }

  bool read_value(void* storage, ISnapshotBackend& in) const override {
    if (room_ != nullptr) {
      return with_default(*room_, [&](void* room) {
        rows_.read(room, in);
        if (in.ok()) value_.move(storage, room);
        return in.ok();
      });
    }
    rows_.type.data().construct(rows_.type, storage, 1);
    ScopeExit undo([&] { value_.destroy(storage); });
    rows_.read(storage, in);
    undo.dismiss();
    return true;
  }

 private:
  std::shared_ptr<const TypeInfo> built_;  // Null for a C++ type.
  const ValueType& value_;
  const TypeInfo* room_;
  DescribedRows rows_;
};

}  // namespace

std::vector<std::string> list_risks(const Schema& stored, const TypeInfo& type, bool keyed) {
  Risks risks{.keyed = keyed};
  Budget budget{Limits{}};
  if (const auto bound = Binding::make(stored, type, budget, &risks); !bound)
    risks.all.push_back(bound.error().message());
  return std::move(risks.all);
}

DescribedRows::DescribedRows(const TypeInfo& described) : type(described), codec(make_codec(described)) {}

DescribedRows::DescribedRows(const TypeInfo& described, const TypeInfo& room, const ValueType& value)
    : type(described), codec(make_codec(described, &room, &value)) {}

std::unique_ptr<IBoxedFormatter> make_untyped_formatter(const TypeInfo& type, const ValueType& value,
                                                        const TypeInfo* room) {
  return std::make_unique<UntypedFormatter>(type, value, room);
}

// One value alone is a block of one row: its fixed part, and then, if its type has more, the other lanes with sizes.
void DescribedRows::write(const void* value, ISnapshotBackend& out) const {
  if (!codec) return out.fail(codec.error());
  Budget own{Limits{}};
  ValueWriter row(around(out, own));
  row.hints = false;  // Within a hand-written record they would count in the hash, and nothing could drop them.
  if ((*codec)->write(row, value, 1, true) != 1) return out.fail(row.take_error());

  // A copy says where the entities are, which a hand-written formatter around this one has to record.
  const Schema& schema = (*codec)->schema();
  Budget counted(no_limits);
  ValueReader in({counted});
  ValueWriter copy({counted});
  Scanner scanner(schema, in);
  row.block.place.rows = 1;
  if (!in.begin(row.end(), schema.layout().fixed_size) || !scanner.copy_row(copy)) return out.fail(in.take_error());
  Block& block = copy.end();
  write_lane(block.fixed().view(), scanner.references(), out);
  if (!schema.layout().variable) return;
  for (const Lane* lane : {&block.keys(), &block.shape(), &block.side()}) {
    out.write_count(lane->size());
    write_lane(lane->view(), scanner.references(), out);
  }
}

void DescribedRows::read(void* value, ISnapshotBackend& in) const {
  if (!codec) return in.fail(codec.error());
  const Binding& binding = static_cast<const DescribedCodec&>(**codec).reader().binding;
  const Layout& layout = binding.schema().layout();
  Block block;
  block.place.rows = 1;
  in.read_bytes({block.fixed().own().extend(layout.fixed_size), layout.fixed_size});
  if (layout.variable) {
    for (Lane* lane : {&block.keys(), &block.shape(), &block.side()}) lane->own().append(bytes_of(in.read_string()));
  }
  Budget own{Limits{}};
  CodecContext surroundings = around(in, own);
  const RecordScope* scope = BackendAccess::scope(in);
  ValueReader* const outer = scope == nullptr ? nullptr : scope->reader;
  surroundings.skips_unknown_classes = outer != nullptr && outer->around().skips_unknown_classes;
  ValueReader row(surroundings);
  if (in.ok() && !(row.begin(block, layout.fixed_size) && read_rows(binding, row, value, 1) && row.end())) {
    in.fail(row.take_error());
  }
  if (outer != nullptr) outer->take_over(row, true);
}

}  // namespace ecsnap::detail
