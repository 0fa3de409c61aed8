#include "ecsnap/formatters/binary_formatter.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"

namespace ecsnap::detail {
namespace {

/// A window on one record: the end of the side lane to write, or a part of it to read.
class RecordBackend final : public ISnapshotBackend {
 public:
  explicit RecordBackend(const ValueStream& stream)
      : scope{stream.around().budget, stream.around().components, stream.around().context, stream.version} {
    BackendAccess::set_scope(*this, &scope);
  }

  void open(ByteSpan record) noexcept {
    reset();
    set_window({const_cast<std::byte*>(record.data()), record.size()});
  }
  void append_to(Bytes& lane) noexcept {
    lane_ = &lane;
    start_ = lane.size();
    scope.references.clear();
    reset();
    set_window({lane.end(), 0, lane.capacity() - start_});
  }
  /// Makes what was written a part of the lane, and gives its size.
  std::size_t close() {
    lane_->resize(start_ + window_length());
    return window_length();
  }

  RecordScope scope;

 private:
  // This runs below the user's code, which may be built without exceptions.
  Result<void> grow_window(std::size_t capacity) override {
    if (lane_ == nullptr) return ISnapshotBackend::grow_window(capacity);
    return guarded([&]() -> Result<void> {
      const std::size_t length = close();
      lane_->reserve(start_ + capacity);
      set_window({lane_->data() + start_, length, lane_->capacity() - start_});
      return {};
    });
  }

  Bytes* lane_ = nullptr;
  std::size_t start_ = 0;
};

bool put_references(Buffer<std::uint64_t>& places, ValueWriter& out) {
  // A formatter that seeks back may write them in any order, and may write one again.
  if (places.size() > 1) {
    std::sort(places.begin(), places.end());
    places.resize(static_cast<std::size_t>(std::unique(places.begin(), places.end()) - places.begin()));
  }
  put_varint(out.shape, places.size());
  std::uint64_t end = 0;
  for (const std::uint64_t place : places) {
    if (place < end) return out.fail(ErrorCode::formatter, "the formatter wrote one entity across another");
    put_varint(out.shape, place - end);
    end = place + 8;
  }
  return true;
}

class OpaqueCodec final : public IRowCodec, public IRowDecoder {
 public:
  OpaqueCodec(const IBoxedFormatter& formatter, Schema schema)
      : formatter_(formatter), type_(FormatterAccess::value_type(formatter)), schema_(std::move(schema)) {}

  const Schema& schema() const override { return schema_; }
  std::uint64_t value_cost() const override { return type_.size(); }

  std::size_t write(ValueWriter& out, const void* values, std::size_t count, bool /*lasting*/) const override {
    RecordBackend record(out);
    record.scope.references = std::move(out.references);
    const std::size_t stride = type_.size();
    for (out.row = 0; out.row < count && !out.full(); ++out.row) {
      record.append_to(out.side);
      FormatterAccess::write(formatter_, static_cast<const std::byte*>(values) + out.row * stride, record);
      if (const auto& error = record.error()) {
        out.fail(*error);
        break;
      }
      const std::size_t size = record.close();
      put_varint(out.shape, size);
      if (!charge(out, size) || !put_references(record.scope.references, out)) break;
    }
    out.references = std::move(record.scope.references);
    return out.row;
  }

  std::shared_ptr<const IRowDecoder> decoder(const Schema& stored, ValueReader& in) const override {
    if (stored == schema_) return {std::shared_ptr<void>(), this};
    in.fail(ErrorCode::incompatible, concat("it is stored as ", stored.text(), ", and ", type_.id.name(),
                                            " has a hand-written formatter; give that a new id and an upgrade"));
    return nullptr;
  }

  bool read(ValueReader& in, void* values, std::size_t count) const override {
    RecordBackend record(in);
    record.scope.reader = &in;
    Scanner scanner(schema_, in);
    const std::size_t stride = type_.size();
    std::size_t made = 0;
    ScopeExit undo([&] { type_.destroy(values, made); });
    for (; made < count; ++in.row) {
      const ByteSpan bytes = in.side.take(in.shape.varint());
      if (!in.intact() || !scanner.opaque_references(bytes.size(), bytes.data()) || !charge(in, bytes.size())) {
        return false;
      }
      record.open(bytes);
      FormatterAccess::read(formatter_, static_cast<std::byte*>(values) + made * stride, record);
      ++made;
      if (const auto& error = record.error()) {
        // The file is whole, so reading past the end of a record is the formatter's failure.
        return in.fail(error->code == ErrorCode::truncated ? ErrorCode::formatter : error->code, error->message());
      }
      if (record.position() != bytes.size()) {
        return in.fail(ErrorCode::formatter,
                       concat("the formatter read ", record.position(), " of the record's ", bytes.size(), " bytes"));
      }
    }
    undo.dismiss();
    return true;
  }

 private:
  // What a value allocates cannot be seen, so its record stands for that.
  bool charge(ValueStream& stream, std::size_t record_size) const {
    return type_.trivial() || stream.charge(Cost::memory_bytes, record_size);
  }

  const IBoxedFormatter& formatter_;
  const ValueType& type_;
  Schema schema_;
};

}  // namespace

Result<std::shared_ptr<const IRowCodec>> make_opaque_codec(const IBoxedFormatter& formatter) {
  ECSNAP_TRY_VALUE(schema, Schema::make({{.kind = Kind::opaque}}));
  return std::make_shared<OpaqueCodec>(formatter, std::move(schema));
}

}  // namespace ecsnap::detail
