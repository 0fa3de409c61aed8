#include "zenecs.hpp"

#include <algorithm>
#include <set>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::string_view zenecs_signature = "ZENSNAP1";
constexpr std::string_view zenecs_family = zenecs_signature.substr(0, 7);

// With the whole file at hand, every count can be checked against what is left, from a pipe or from gzip too.
Result<Bytes> read_to_end(ISnapshotBackend& in, Budget& budget) {
  constexpr std::size_t step = std::size_t{64} << 10;
  Bytes bytes;
  for (std::size_t size = step; size == step;) {
    size = BackendAccess::read_up_to(in, {bytes.extend(step), step});
    bytes.resize(bytes.size() - step + size);
    if (const auto& error = in.error()) return failure(*error);
    ECSNAP_TRY(budget.charge(Cost::decoded_bytes, size));
    ECSNAP_TRY(budget.charge(Cost::memory_bytes, size));
  }
  return bytes;
}

// The arguments of a generic type have assemblies too, inside brackets, and those are part of its name.
std::string_view without_assembly(std::string_view type) noexcept {
  std::ptrdiff_t depth = 0;
  for (std::size_t i = 0; i < type.size(); ++i) {
    if (type[i] == ',' && depth == 0) return type.substr(0, i);
    depth += type[i] == '[' ? 1 : type[i] == ']' ? -1 : 0;
    if (type[i] == '\\') ++i;
  }
  return type;
}

class ZenecsReader {
 public:
  ZenecsReader(ByteSpan bytes, Budget& budget, WorldDraft& world) noexcept
      : size_(bytes.size()), in_(bytes), budget_(budget), world_(world) {}

  Result<void> read() {
    ECSNAP_TRY_VALUE(signature, take(zenecs_signature.size(), "the signature"));
    if (text_of(signature) != zenecs_signature)
      return fail(ErrorCode::foreign, "it is ", quote(text_of(signature)), ", and only ZENSNAP1 can be read");
    ECSNAP_TRY(read_entities());
    constexpr std::size_t smallest_pool = 6;
    ECSNAP_TRY_VALUE(pools, count(smallest_pool, "the number of pools"));
    ECSNAP_TRY(budget_.charge(Cost::pools, pools));
    for (std::uint32_t i = 0; i < pools; ++i) ECSNAP_TRY(read_pool());
    if (in_.finished()) return {};
    return fail(ErrorCode::corrupt, "more bytes follow the last pool, at offset ", offset());
  }

 private:
  [[nodiscard]] std::size_t offset() const noexcept { return size_ - in_.left(); }

  Result<ByteSpan> take(std::size_t size, std::string_view what) {
    if (size <= in_.left()) return in_.take(size);
    return fail(ErrorCode::truncated, "it is cut off at offset ", size_, ", inside ", what);
  }

  Result<std::uint32_t> number(std::string_view what) {
    ECSNAP_TRY_VALUE(bytes, take(4, what));
    const auto value = load<std::int32_t>(bytes.data());
    if (value >= 0) return static_cast<std::uint32_t>(value);
    return fail(ErrorCode::corrupt, what, " at offset ", offset() - 4, " is negative: ", value);
  }

  Result<std::uint32_t> count(std::size_t bytes_each, std::string_view what) {
    ECSNAP_TRY_VALUE(value, number(what));
    if (value <= in_.left() / bytes_each) return value;
    return fail(ErrorCode::truncated, "it is cut off: ", what, " at offset ", offset() - 4, " is ", value,
                ", and only ", in_.left(), " bytes are left");
  }

  Result<ByteSpan> counted(std::size_t bytes_each, std::string_view what) {
    ECSNAP_TRY_VALUE(items, count(bytes_each, what));
    return in_.take(items * bytes_each);
  }

  Result<std::string_view> text(std::string_view what) {
    std::uint64_t size = 0;
    for (unsigned shift = 0;; shift += 7) {
      if (shift > 28) return fail(ErrorCode::corrupt, what, " at offset ", offset() - 5, " has no valid length");
      ECSNAP_TRY_VALUE(byte, take(1, what));
      size |= static_cast<std::uint64_t>(byte[0] & std::byte{0x7F}) << shift;
      if (byte[0] < std::byte{0x80}) break;
    }
    ECSNAP_TRY_VALUE(bytes, take(static_cast<std::size_t>(std::min<std::uint64_t>(size, size_)), what));
    if (size > budget_.limits().string_bytes) return failure(budget_.string_refusal(size));
    return text_of(bytes);
  }

  // Index 0, and those that a command buffer had reserved, are in neither list and so are retired.
  Result<void> read_entities() {
    ECSNAP_TRY_VALUE(next_id, number("the next id"));
    if (next_id == 0) return fail(ErrorCode::corrupt, "the next id is 0, and ids start at 1");
    ECSNAP_TRY_VALUE(generations, counted(4, "the number of generations"));
    ECSNAP_TRY_VALUE(free, counted(4, "the length of the free list"));
    ECSNAP_TRY_VALUE(alive, counted(1, "the size of the alive bitmap"));

    // The table is as long as the world's capacity. Past the next id, only a generation other than 0 says anything.
    auto stored = static_cast<std::uint32_t>(generations.size() / 4);
    const auto generation = [&](std::size_t index) { return load<std::int32_t>(&generations[4 * index]); };
    while (stored > next_id && generation(stored - 1) == 0) --stored;
    const std::uint32_t slots = std::max(next_id, stored);
    ECSNAP_TRY(budget_.charge(Cost::entities, slots));
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, std::uint64_t{slots} * 16));
    EntityTable::Parts parts;
    parts.generations.extend_zeroed(slots);
    for (std::uint32_t index = 0; index < stored; ++index) {
      if (generation(index) < 0) return fail(ErrorCode::corrupt, "entity ", index, " has a negative generation");
      parts.generations[index] = static_cast<std::uint32_t>(generation(index));
    }

    std::vector<bool> listed(next_id);
    const auto list = [&](std::int64_t index, std::string_view where, Buffer<std::uint32_t>& to) -> Result<void> {
      if (index <= 0 || index >= next_id)
        return fail(ErrorCode::corrupt, where, " has entity ", index, ", which was never handed out");
      if (listed[static_cast<std::size_t>(index)])
        return fail(ErrorCode::corrupt, where, " has entity ", index, ", which is alive or is in it twice");
      listed[static_cast<std::size_t>(index)] = true;
      to.push_back(static_cast<std::uint32_t>(index));
      return {};
    };
    for (std::size_t i = 0; i < alive.size(); ++i) {
      for (auto bits = static_cast<unsigned>(alive[i]); bits != 0; bits &= bits - 1)
        ECSNAP_TRY(list(8 * static_cast<std::int64_t>(i) + std::countr_zero(bits), "the alive bitmap", parts.live));
    }
    // The world that was saved takes the file's first entry next, and a table takes its last.
    for (std::uint32_t index = slots; index > next_id; --index) parts.free.push_back(index - 1);
    for (std::size_t end = free.size(); end != 0; end -= 4)
      ECSNAP_TRY(list(load<std::int32_t>(&free[end - 4]), "the free list", parts.free));
    return world_.entities.assign(std::move(parts));
  }

  Result<void> read_pool() {
    const std::size_t start = offset();
    ECSNAP_TRY_VALUE(stable_id, text("a stable id"));
    ECSNAP_TRY_VALUE(type, text("a type name"));
    const std::string_view id = stable_id.empty() ? without_assembly(type) : stable_id;
    if (id.empty()) return fail(ErrorCode::corrupt, "the pool at offset ", start, " has no stable id and no type name");
    if (id.find('#') != std::string_view::npos)
      return fail(ErrorCode::corrupt, "the id ", quote(id),
                  " holds a '#', which separates an id from an instance name");
    if (!ids_.insert(id).second) return fail(ErrorCode::corrupt, "two pools have the id ", quote(id));
    const Result<void> records = read_records(id);
    return records ? records : failure(records.error().within("component " + quote(id)));
  }

  Result<void> read_records(std::string_view id) {
    ECSNAP_TRY_VALUE(rows, count(8, "the number of records"));
    if (rows == 0) return {};
    const EntityTable& entities = world_.entities;
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, 1024 + 4 * std::uint64_t{id.size()} + 32 * std::uint64_t{rows}));
    ECSNAP_TRY_VALUE(opaque, Schema::make({{.kind = Kind::opaque}}));
    PoolDraft& pool =
        world_.pools.emplace_back(PoolDraft{{.id = std::string(id), .schema = opaque, .references_unknown = true}});
    has_record_.resize(entities.slot_count());
    Bytes side;
    Bytes shape;
    for (std::uint32_t row = 0; row < rows; ++row) {
      ECSNAP_TRY_VALUE(index, number("a record's entity"));
      if (!entities.occupied(index))
        return fail(ErrorCode::corrupt, "entity ", index, " has a record and is not alive");
      if (has_record_[index]) return fail(ErrorCode::corrupt, "entity ", index, " has two records");
      has_record_[index] = true;
      ECSNAP_TRY_VALUE(payload, counted(1, "a record's size"));
      ECSNAP_TRY(budget_.charge(Cost::memory_bytes, payload.size() + 16));
      side.assign(payload);
      // The shape of an opaque record is its size and then how many references it has.
      shape.clear();
      put_varint(shape, payload.size());
      put_varint(shape, 0);
      pool.owners.push_back(index);
      pool.rows.push_back(world_.store.add(side, shape));
    }
    for (const std::uint32_t index : pool.owners) has_record_[index] = false;
    return {};
  }

  std::size_t size_;
  Cursor in_;
  Budget& budget_;
  WorldDraft& world_;
  std::set<std::string_view> ids_;
  std::vector<bool> has_record_;  // By slot, in the pool that is being read.
};

}  // namespace

bool starts_as_zenecs(std::string_view start) noexcept {
  return start.starts_with(zenecs_family) || (!start.empty() && zenecs_family.starts_with(start));
}

Result<Draft> read_zenecs(ISnapshotBackend& in, Budget& budget) {
  ECSNAP_TRY_VALUE(bytes, read_to_end(in, budget));
  Draft draft;
  draft.worlds.push_back(std::make_unique<WorldDraft>());
  const Result<void> read = ZenecsReader(bytes, budget, *draft.worlds.back()).read();
  if (!read) return failure(read.error().within("ZenECS"));
  return draft;
}

}  // namespace ecsnap::detail
