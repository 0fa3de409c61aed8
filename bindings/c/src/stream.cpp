// A stream reads nothing until it is asked, and keeps its save open until it is released.
#include <cerrno>
#include <numeric>

#include "layouts.hpp"

namespace ecsnap::c {
namespace {

class Stream {
 public:
  Stream(const ecsnap_save& save, std::size_t world, std::size_t pool, bool strings_as_bytes)
      : save_(save), world_(save.view.world(world)), key_(world, pool), room_(save.view.limits(), strings_as_bytes) {
    if (pool < world_.pools().size()) pool_ = world_.pool(pool);
  }

  /// Runs a callback, and gives its error number. A stream that has failed stays so.
  template <class Body>
  int answer(Body body) noexcept {
    if (outcome_) outcome_ = errors::guarded([&] { return prepare().and_then([&] { return body(*this); }); });
    if (outcome_) return 0;
    (void)errors::guarded([&]() -> Result<void> {
      message = concat(to_string(outcome_.error().code), ": ", outcome_.error().message());
      return {};
    });
    return outcome_.error().code == ErrorCode::out_of_memory ? ENOMEM : EIO;
  }

  Result<void> describe(ArrowSchema& out) const {
    batches_->describe(out);
    return {};
  }

  Result<void> next(ArrowArray& out) {
    out.release = nullptr;
    if (!room_.entities) ECSNAP_TRY(world_.entities().map([&](auto table) { room_.entities = std::move(table); }));
    if (pool_) return position_ < pool_->batch_count() ? next_rows(*pool_, out) : Result<void>();
    return key_.second == ECSNAP_ENTITIES ? next_entities(out) : next_objects(out);
  }

  std::string message;

 private:
  Result<void> prepare() {
    if (batches_) return {};
    std::vector<std::string> leading = {"_slot", "_generation"};
    std::unique_ptr<Column> values;
    if (key_.second == ECSNAP_SHARED_OBJECTS) {
      leading = {"_number"};
      values = box_column(room_, json_column(room_));
    } else if (pool_) {
      ECSNAP_TRY_VALUE(own, columns_of(*pool_));
      values = std::move(own);
      if (pool_->info().resource) leading.clear();
      // No consumer takes a table without columns.
      if (leading.empty() && !values) values = box_column(room_, presence_column(room_));
    }
    batches_ = std::make_unique<Batches>(room_, leading, std::move(values));
    return {};
  }

  Result<std::unique_ptr<Column>> columns_of(const StoredPool& pool) {
    const Schema& schema = pool.info().schema;
    if (schema.node().kind != Kind::keyed)
      return columns_for(room_, schema).map_error([&](const Error& error) {
        return error.within(quote(pool.info().key()));
      });
    const std::scoped_lock lock(save_.shapes->mutex);
    std::shared_ptr<const Shape>& shape = save_.shapes->by_pool[key_];
    if (!shape) ECSNAP_TRY(shape_of(pool).map([&](auto found) { shape = std::move(found); }));
    return columns_for(room_, *shape);
  }

  Result<void> give(std::size_t rows, std::span<const std::uint32_t> first, ArrowArray& out) {
    const std::span<const std::uint32_t> leading[] = {first, generations_};
    if (room_.spend(8 * first.size())) batches_->give(rows, leading, out);
    ++position_;
    if (!room_.error) return {};
    if (out.release != nullptr) out.release(&out);
    return failure(*room_.error);
  }

  Result<void> find_generations(std::span<const std::uint32_t> owners) {
    const EntityTable& entities = *room_.entities;
    seen_.resize(entities.slot_count());
    generations_.resize(owners.size());
    for (std::size_t row = 0; row < owners.size(); ++row) {
      const std::uint32_t slot = owners[row];
      if (!entities.occupied(slot) || std::exchange(seen_[slot], 1) != 0)
        return fail(ErrorCode::corrupt, "entity ", slot,
                    entities.occupied(slot) ? " has two rows" : " has a row, and is not alive");
      generations_[row] = entities.at(slot).generation;
    }
    return {};
  }

  Result<void> next_rows(const StoredPool& pool, ArrowArray& out) {
    ECSNAP_TRY_VALUE(batch, pool.batch(position_));
    const auto in_pool = [&](const Error& error) { return error.within("pool " + quote(pool.info().key())); };
    ECSNAP_TRY(find_generations(batch.owners()).map_error(in_pool));
    Column* const values = batches_->values();
    const auto& layout = pool.info().schema.layout();
    const bool gathers = values != nullptr && !layout.variable && values->gathers();
    if (gathers) values->gather(batch.bytes().fixed.data(), layout.fixed_size, batch.size());
    for (std::size_t row = 0; values != nullptr && !gathers && row < batch.size(); ++row) {
      ValueCursor whole(batch.value(row));
      values->add(whole);
      if (!room_.error) continue;
      const std::string owner = batch.owners().empty() ? "" : concat(", entity ", batch.owners()[row]);
      return failure(in_pool(room_.error->within(concat("row ", batch.first_row() + row, owner))));
    }
    return give(batch.size(), batch.owners(), out).map_error(in_pool);
  }

  Result<void> next_entities(ArrowArray& out) {
    const std::span<const std::uint32_t> live = room_.entities->live();
    if (position_ != 0 || live.empty()) return {};
    ECSNAP_TRY(find_generations(live));
    return give(live.size(), live, out);
  }

  Result<void> next_objects(ArrowArray& out) {
    ECSNAP_TRY_VALUE(objects, position_ == 0 ? world_.shared_objects() : IndexedPool());
    if (objects.size() == 0) return {};
    std::vector<std::uint32_t> numbers(objects.size());
    std::iota(numbers.begin(), numbers.end(), 1U);
    for (std::size_t row = 0; row < objects.size(); ++row) {
      ValueCursor whole(objects.value(row));
      batches_->values()->add(whole);
    }
    return give(numbers.size(), numbers, out);
  }

  ecsnap_save save_;
  WorldView world_;
  std::optional<StoredPool> pool_;
  std::pair<std::size_t, std::size_t> key_;
  ColumnRoom room_;
  std::unique_ptr<Batches> batches_;
  std::size_t position_ = 0;
  std::vector<std::uint8_t> seen_;
  BulkVector<std::uint32_t> generations_;
  Result<void> outcome_;
};

Stream& stream_of(ArrowArrayStream* self) noexcept { return *static_cast<Stream*>(self->private_data); }

}  // namespace
}  // namespace ecsnap::c

using namespace ecsnap;
using namespace ecsnap::c;

ecsnap_code ecsnap_stream(const ecsnap_save* save, size_t world, size_t pool, uint32_t flags,
                          ArrowArrayStream* stream) {
  return call({save, stream}, [&]() -> Result<void> {
    if ((flags & ~ECSNAP_STRINGS_AS_BYTES) != 0)
      return fail(ErrorCode::invalid_argument, "the flags ", flags, " are not known");
    ECSNAP_TRY(world_at(save->view, world));
    if (pool != ECSNAP_ENTITIES && pool != ECSNAP_SHARED_OBJECTS) ECSNAP_TRY(pool_at(save->view, world, pool));
    stream->private_data = new Stream(*save, world, pool, flags != 0);
    stream->get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
      return stream_of(self).answer([&](const Stream& own) { return own.describe(*out); });
    };
    stream->get_next = [](ArrowArrayStream* self, ArrowArray* out) {
      return stream_of(self).answer([&](Stream& own) { return own.next(*out); });
    };
    stream->get_last_error = [](ArrowArrayStream* self) { return stream_of(self).message.c_str(); };
    stream->release = [](ArrowArrayStream* self) {
      delete &stream_of(self);
      self->release = nullptr;
    };
    return {};
  });
}
