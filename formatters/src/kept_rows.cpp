// A record is its fixed part and then, if its schema has more, its sized shape and its side.
#include "ecsnap/formatters/detail/kept_rows.hpp"

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "ecsnap/formatters/detail/shared.hpp"
#include "ecsnap/formatters/detail/values.hpp"

namespace ecsnap::detail {
namespace {

class KeptDecoder final : public IRowDecoder {
 public:
  explicit KeptDecoder(KeptData& kept) noexcept : kept_(kept) {}

  bool read(ValueReader& in, void* values, std::size_t count) const override {
    auto* records = static_cast<Record*>(values);
    std::size_t made = 0;
    ScopeExit undo([&] { std::destroy_n(records, made); });
    if (!in.charge(Cost::work, count * work_cost::record)) return false;
    Scanner scanner(kept_.info.schema, in);
    ValueWriter row(in.around());
    row.keys = &kept_.keys;
    for (; made < count; ++made, ++in.row) {
      row.begin({});
      const std::size_t shape = in.shape.left();
      if (!scanner.copy_row(row)) return false;
      const std::size_t size = row.block.fixed().size() + shape - in.shape.left() + row.side.size();
      if (!in.charge(Cost::memory_bytes, record_cost(size))) return false;
      for (const auto [kind, at] : scanner.references()) {
        if (kind == Kind::shared && !in.around().shared_in->check(load<std::uint32_t>(at), in)) return false;
      }
      std::construct_at(records + made, close_record(row, kept_.info.schema));
    }
    undo.dismiss();
    return true;
  }

 private:
  KeptData& kept_;
};

class KeptCodec final : public IRowCodec {
 public:
  explicit KeptCodec(const KeptData& kept) noexcept : kept_(kept) {}

  const Schema& schema() const override { return kept_.info.schema; }
  std::uint64_t value_cost() const override { return sizeof(Record); }

  std::size_t write(ValueWriter& out, const void* values, std::size_t count, bool /*lasting*/) const override {
    out.row = 0;
    while (out.row < count && !out.full() && write_record(static_cast<const Record*>(values)[out.row], kept_, out))
      ++out.row;
    return out.row;
  }

  std::shared_ptr<const IRowDecoder> decoder(const Schema& /*stored*/, ValueReader& in) const override {
    in.fail(ErrorCode::invalid_argument, "kept rows are read into a pool of their own");
    return nullptr;
  }

 private:
  const KeptData& kept_;
};

class RecordDecoder final : public IRecordDecoder {
 public:
  Result<Value> decode(const KeptData& kept, const Record& record, Budget& pass) const override {
    return decode_record(kept, record, pass);
  }
};

}  // namespace

const IRecordDecoder& record_decoder() noexcept {
  static constexpr RecordDecoder decoder{};
  return decoder;
}

std::shared_ptr<const IRowCodec> make_kept_codec(const KeptData& kept) { return std::make_shared<KeptCodec>(kept); }

std::shared_ptr<const IRowDecoder> make_kept_decoder(KeptData& kept) {
  kept.decoder = &record_decoder();
  return std::make_shared<KeptDecoder>(kept);
}

bool write_record(const Record& record, const KeptData& kept, ValueWriter& out) {
  if (!out.charge(Cost::work, work_cost::record)) return false;
  ValueReader in(out.around());
  open_record(record, kept, in);
  const std::size_t fixed_and_side = in.fixed.left() + in.side.left();
  const std::size_t shape = out.shape.size();
  Scanner scanner(kept.info.schema, in);
  if (!scanner.copy_row(out)) return out.fail(in.take_error());
  if (!out.charge(Cost::memory_bytes, record_cost(fixed_and_side + out.shape.size() - shape))) return false;
  return renumber_pointers(scanner, out);
}

bool renumber_pointers(const Scanner& scanner, ValueWriter& out) {
  for (const auto [kind, at] : scanner.references()) {
    auto number = load<std::uint32_t>(at);
    if (kind != Kind::shared || number == 0) continue;
    if (!out.around().shared_out->renumber(number, out)) return false;
    store(at, number);
  }
  return true;
}

void open_record(const Record& record, const KeptData& kept, ValueReader& in) {
  const Layout& layout = kept.info.schema.layout();
  Cursor all(bytes_of(record.bytes));
  in.fixed = Cursor(all.take(layout.fixed_size));
  in.shape = Cursor(layout.variable ? all.sized() : ByteSpan());
  in.side = all;
  in.keys = kept.keys.keys();
  in.version = kept.info.version;
}

Record close_record(ValueWriter& row, const Schema& schema) {
  Bytes& bytes = row.block.fixed().own();
  if (schema.layout().variable) put_sized(bytes, row.shape);
  Record record;
  record.bytes.reserve(bytes.size() + row.side.size());
  record.bytes.append(text_of(bytes)).append(text_of(row.side));
  return record;
}

}  // namespace ecsnap::detail
