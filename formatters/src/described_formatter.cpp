#include "ecsnap/formatters/described_formatter.hpp"

#include "ecsnap/core/detail/failure.hpp"
#include "plan.hpp"

namespace ecsnap::detail {
namespace {

class BoundDecoder final : public IRowDecoder {
 public:
  explicit BoundDecoder(Binding bound) noexcept : binding(std::move(bound)) {}

  bool read(ValueReader& in, void* values, std::size_t count) const override {
    const TypeInfo& type = *binding.root().type;
    if (!binding.root().raw) type.data().construct(type, values, count);
    Rollback undo([&] { type.data().value.destroy(values, count); });
    if (!read_rows(binding, in, values, count)) return false;
    undo.dismiss();
    return true;
  }

  Binding binding;
};

class DescribedCodec final : public IRowCodec {
 public:
  explicit DescribedCodec(Binding binding) noexcept : own_(std::move(binding)) {}

  const Binding& binding() const { return own_.binding; }
  const Schema& schema() const override { return binding().schema(); }
  std::uint64_t value_cost() const override { return binding().root().cost; }

  std::size_t write(ValueWriter& out, const void* values, std::size_t count, bool lasting) const override {
    return write_rows(binding(), out, values, count, lasting);
  }

  std::shared_ptr<const IRowDecoder> decoder(const Schema& stored, ValueReader& in) const override {
    if (stored == schema()) return {std::shared_ptr<void>(), &own_};
    auto other = Binding::make(stored, *binding().root().type);
    if (other) return std::make_shared<BoundDecoder>(std::move(*other));
    in.fail(other.error());
    return nullptr;
  }

 private:
  BoundDecoder own_;
};

Result<std::shared_ptr<const IRowCodec>> make_codec(const TypeInfo& type) {
  ECSNAP_TRY_VALUE(schema, type.schema());
  ECSNAP_TRY_VALUE(binding, Binding::make(schema, type));
  return std::make_shared<DescribedCodec>(std::move(binding));
}

}  // namespace

DescribedRows::DescribedRows(const TypeInfo& described) : type(described), codec(make_codec(described)) {}

// One value alone is a block of one row: its fixed part, and then, if its type has more, the other lanes with sizes.
void DescribedRows::write(const void* value, ISnapshotBackend& out) const {
  if (!codec) return out.fail(codec.error());
  Budget budget{Limits{}};
  ValueWriter row({budget});
  if ((*codec)->write(row, value, 1, true) != 1) return out.fail(row.take_error());
  Block& block = row.end();
  out.write_bytes(block.fixed().view());
  if (!(*codec)->schema().layout().variable) return;
  for (const Lane* lane : {&block.keys(), &block.shape(), &block.side()}) out.write_string(text_of(lane->view()));
}

void DescribedRows::read(void* value, ISnapshotBackend& in) const {
  if (!codec) return in.fail(codec.error());
  const Binding& binding = static_cast<const DescribedCodec&>(**codec).binding();
  const Schema::Layout& layout = binding.schema().layout();
  Block block;
  block.place.rows = 1;
  in.read_bytes({block.fixed().own().extend(layout.fixed_size), layout.fixed_size});
  if (layout.variable) {
    for (Lane* lane : {&block.keys(), &block.shape(), &block.side()}) lane->own().append(bytes_of(in.read_string()));
  }
  Budget budget{Limits{}};
  ValueReader row({budget});
  if (in.ok() && !(row.begin(block, layout.fixed_size) && read_rows(binding, row, value, 1) && row.end())) {
    in.fail(row.take_error());
  }
}

}  // namespace ecsnap::detail
