#include <algorithm>
#include <deque>
#include <random>

#include "ecsnap/saves/mirror.hpp"
#include "mirror_capture.hpp"
#include "mirror_tracking.hpp"
#include "saves/state.hpp"
#include "worlds/entity_finder.hpp"

namespace ecsnap {

struct MirrorSource::State {
  using Entry = std::pair<const detail::Subject, detail::Tracked>;

  State(const Snapshotter& snap, MirrorSourceOptions given)
      : shared(detail::state_of(snap)), options(std::move(given)) {}

  Result<std::vector<std::byte>> encode(const ConstWorldRef& world, Tick tick, const Subset& view) {
    if (options.max_bytes < detail::least_packet_bytes) {
      return detail::fail(ErrorCode::invalid_argument, "max_bytes is ", options.max_bytes, "; it must be at least ",
                          detail::least_packet_bytes);
    }
    if (tick <= last_tick)
      return detail::fail(ErrorCode::invalid_argument, "tick ", tick, " is not later than the last, ", last_tick);
    const SaveOptions saving{
        .subset = Subset(view).compact(), .allow_dropped = options.allow_dropped, .context = options.context};
    ECSNAP_TRY(capture.capture(*detail::SourceLoan(shared), world, saving, shared.registries.components));
    ECSNAP_TRY(follow(detail::adapter_of(world)));

    detail::SentPacket packet{number + 1, tick, declared, {}};
    out.clear();
    detail::put_packet_head({stream, packet.number, acknowledged, tick}, out);
    ECSNAP_TRY(declare(packet));
    choose_records(detail::adapter_of(world), packet);
    std::ranges::sort(packet.records, {}, &detail::SentRecord::subject);
    detail::Subject next = 0;
    for (const detail::SentRecord& record : packet.records) {
      put_varint(out, record.subject - std::exchange(next, record.subject + 1));
      out.append(detail::ByteSpan(records).first(record.end).subspan(record.start));
    }
    detail::seal_packet(out);
    std::vector<std::byte> bytes(out.begin(), out.end());
    sent.push_back(std::move(packet));
    if (sent.size() > detail::packet_window) sent.pop_front();
    ++number;
    last_tick = tick;
    return bytes;
  }

  // Brings `tracked` up to the capture. Both are in the order of their subjects.
  Result<void> follow(IWorldAdapter& world) {
    std::optional<detail::EntityFinder> finder;
    auto known = tracked.begin();
    for (std::size_t i = 0; i <= capture.members.size() + 1; ++i) {
      const bool at_end = i > capture.members.size();
      const Entity entity = i == 0 || at_end ? Entity{} : capture.members[i - 1];
      const detail::Subject subject = at_end ? UINT64_MAX : entity ? entity.index + detail::Subject{1} : 0;
      while (known != tracked.end() && known->first < subject) {
        if (!finder) {
          ECSNAP_TRY_VALUE(made, detail::EntityFinder::of(world, table_room));
          finder = made;
        }
        known = note_gone(known, *finder);
      }
      const bool is_known = known != tracked.end() && known->first == subject;
      if (at_end || (i == 0 && !is_known && capture.captured[0].rows.empty())) continue;
      if (!is_known) known = tracked.try_emplace(known, subject);
      note_present((known++)->second, entity.generation, capture.captured[i]);
    }
    return {};
  }

  std::map<detail::Subject, detail::Tracked>::iterator note_gone(
      std::map<detail::Subject, detail::Tracked>::iterator at, const detail::EntityFinder& finder) {
    detail::Tracked& one = at->second;
    if (!one.ever_sent) return tracked.erase(at);
    if (one.current) {
      begin_anew(one);
      one.destroyed = !finder.alive({static_cast<std::uint32_t>(at->first - 1), one.generation});
    }
    return std::next(at);
  }

  void note_present(detail::Tracked& one, std::uint32_t generation, const detail::ViewCapture::Captured& now) const {
    const bool stays = one.current && one.generation == generation;
    if (stays && one.current->rows == now.rows) return;
    auto version = std::make_shared<const detail::EntityVersion>(detail::EntityVersion{generation, now.rows});
    if (!stays) begin_anew(one);
    one.current = std::move(version);
    one.generation = generation;
    one.highest_pool = now.highest_pool;
    one.in_flight = false;
  }

  void begin_anew(detail::Tracked& one) const noexcept {
    one.current = one.base = nullptr;
    one.transfer.reset();
    one.base_number = 0;
    one.first_number = number + 1;
    one.in_flight = false;
  }

  Result<void> declare(detail::SentPacket& packet) {
    records.clear();
    const std::size_t room = options.max_bytes - detail::most_frame_bytes;
    for (; packet.declared < capture.pools.size(); ++packet.declared) {
      const std::size_t before = records.size();
      detail::put_declaration(capture.pools[packet.declared], records);
      if (records.size() <= room) continue;
      if (before == 0) {
        return detail::fail(ErrorCode::invalid_argument, detail::name_of(capture.pools[packet.declared].key()),
                            " has a name that no packet of ", options.max_bytes, " bytes can hold");
      }
      records.resize(before);
      break;
    }
    put_varint(out, packet.declared - declared);
    out.append(records);
    return {};
  }

  void choose_records(IWorldAdapter& world, detail::SentPacket& packet) {
    waiting.clear();
    for (Entry& entry : tracked) {
      detail::Tracked& one = entry.second;
      if (!one.is_pending() || (one.current && one.highest_pool > packet.declared)) continue;
      const Entity entity{static_cast<std::uint32_t>(entry.first - 1), one.generation};
      const bool is_asked = options.priority && one.current && entry.first != detail::resources_subject;
      const double priority = is_asked ? options.priority({world, shared.registries.components, entity}) : 1;
      // What is on its way will most likely arrive.
      one.claim += (priority > 0 ? priority : 0) * (one.in_flight && !one.transfer ? 0.25 : 1);
      ++one.waited;
      waiting.push_back(&entry);
    }
    records.clear();
    std::size_t room = options.max_bytes - detail::packet_checksum_bytes - out.size();
    overdue.clear();
    for (Entry* const entry : waiting)
      if (entry->second.waited > detail::longest_wait) overdue.push_back(entry);
    std::ranges::stable_sort(overdue, std::greater(), [](const Entry* entry) { return entry->second.waited; });
    add_records(overdue, room - room / detail::overdue_share, room, packet);
    std::erase_if(waiting, [](const Entry* entry) { return entry->second.waited == 0; });
    std::ranges::stable_sort(waiting, std::greater(), [](const Entry* entry) { return entry->second.claim; });
    add_records(waiting, 0, room, packet);
  }

  // Takes from the front of `entries` for as long as more than `spared` of the room is left.
  void add_records(std::span<Entry* const> entries, std::size_t spared, std::size_t& room, detail::SentPacket& packet) {
    constexpr int most_misses = 4;
    int misses = 0;
    for (Entry* const entry : entries) {
      if (room <= spared) break;
      const std::size_t address = detail::varint_size(entry->first);
      detail::SentRecord record{entry->first, entry->second.current};
      record.start = records.size();
      if (room <= address || !put_record(entry->second, packet.number, room - address, record)) {
        records.resize(record.start);
        if (++misses == most_misses) break;
        continue;
      }
      record.end = records.size();
      room -= address + record.end - record.start;
      packet.records.push_back(std::move(record));
      entry->second.ever_sent = entry->second.in_flight = true;
      entry->second.claim = 0;
      entry->second.waited = 0;
    }
  }

  // Appends to `records`, and says whether that fits.
  bool put_record(detail::Tracked& one, std::uint64_t packet_number, std::size_t room, detail::SentRecord& record) {
    if (one.transfer) return put_piece(*one.transfer, packet_number, room, record);
    if (!one.current) {
      put_varint(records, one.destroyed ? detail::record_kind::destroyed : detail::record_kind::left);
    } else {
      put_varint(records, detail::record_kind::whole + (one.base ? packet_number - one.base_number : 0));
    }
    if (!one.base) put_varint(records, one.generation);
    if (one.current)
      detail::put_row_edits(one.base ? std::string_view(one.base->rows) : "", one.current->rows, capture.forms,
                            records);
    const std::size_t size = records.size() - record.start;
    if (size <= room) return true;
    if (size + detail::varint_size(record.subject) <= options.max_bytes - detail::most_frame_bytes) return false;

    auto transfer = std::make_unique<detail::Transfer>();
    transfer->version = one.current;
    transfer->number = packet_number;
    transfer->record.assign(detail::ByteSpan(records).subspan(record.start));
    transfer->units_left = (size + detail::piece_unit - 1) / detail::piece_unit;
    transfer->arrived.resize(transfer->units_left);
    one.transfer = std::move(transfer);
    records.resize(record.start);
    return put_piece(*one.transfer, packet_number, room, record);
  }

  // It goes round the units that are not acknowledged.
  bool put_piece(detail::Transfer& transfer, std::uint64_t packet_number, std::size_t room,
                 detail::SentRecord& record) {
    const std::size_t count = transfer.arrived.size();
    std::size_t first = transfer.next_unit % count;
    while (transfer.arrived[first]) first = (first + 1) % count;
    for (const std::uint64_t field : {detail::record_kind::piece, packet_number - transfer.number,
                                      std::uint64_t{transfer.record.size()}, std::uint64_t{first}})
      put_varint(records, field);
    const std::size_t head = records.size() - record.start + detail::varint_size(room);
    std::size_t end = first;
    while (end < count && !transfer.arrived[end] && head + (end + 1 - first) * detail::piece_unit <= room) ++end;
    if (end == first) return false;
    const std::size_t stop = std::min(end * detail::piece_unit, transfer.record.size());
    put_sized(records, detail::ByteSpan(transfer.record).first(stop).subspan(first * detail::piece_unit));
    record.version = transfer.version;
    record.first_unit = first;
    record.units = end - first;
    transfer.next_unit = end;
    return true;
  }

  void take_acknowledged(const detail::SentRecord& record, std::uint64_t packet_number) noexcept {
    const auto found = tracked.find(record.subject);
    if (found == tracked.end() || packet_number < found->second.first_number) return;
    detail::Tracked& one = found->second;
    if (!record.version) {
      tracked.erase(found);
    } else if (record.units == 0) {
      if (packet_number > one.base_number)
        std::tie(one.base, one.base_number) = std::tie(record.version, packet_number);
    } else if (one.transfer && one.transfer->version == record.version && one.transfer->number <= packet_number) {
      detail::Transfer& transfer = *one.transfer;
      for (std::size_t unit = record.first_unit; unit < record.first_unit + record.units; ++unit) {
        transfer.units_left -= transfer.arrived[unit] ? 0 : 1;
        transfer.arrived[unit] = true;
      }
      if (transfer.units_left != 0) return;
      std::tie(one.base, one.base_number) = std::tie(transfer.version, transfer.number);
      one.transfer.reset();
    }
  }

  const detail::SnapshotterState& shared;
  MirrorSourceOptions options;
  std::uint32_t stream = std::random_device()();
  std::uint64_t number = 0;  ///< Of the last packet.
  Tick last_tick = MirrorUpdate::no_tick;
  std::uint64_t acknowledged = 0;
  std::size_t declared = 0;  ///< The client knows the pools up to this one.
  std::map<detail::Subject, detail::Tracked> tracked;
  std::deque<detail::SentPacket> sent;
  detail::ViewCapture capture;
  EntityTable table_room;
  std::vector<Entry*> waiting;
  std::vector<Entry*> overdue;
  detail::Bytes records;
  detail::Bytes out;
};

MirrorSource::MirrorSource(const Snapshotter& snap, MirrorSourceOptions options)
    : state_(std::make_unique<State>(snap, std::move(options))) {}
MirrorSource::MirrorSource(MirrorSource&& other) noexcept = default;
MirrorSource& MirrorSource::operator=(MirrorSource&& other) noexcept = default;
MirrorSource::~MirrorSource() = default;

Result<std::vector<std::byte>> MirrorSource::encode(const ConstWorldRef& world, Tick tick,
                                                    const Subset& view) noexcept {
  return detail::guarded([&] { return state_->encode(world, tick, view); });
}

void MirrorSource::acknowledge(Tick tick) noexcept {
  State& state = *state_;
  const auto packet = std::ranges::lower_bound(state.sent, tick, {}, &detail::SentPacket::tick);
  if (packet == state.sent.end() || packet->tick != tick) return;
  state.acknowledged = std::max(state.acknowledged, packet->number);
  state.declared = std::max(state.declared, packet->declared);
  for (const detail::SentRecord& record : std::exchange(packet->records, {}))
    state.take_acknowledged(record, packet->number);
}

std::size_t MirrorSource::pending() const noexcept {
  return static_cast<std::size_t>(
      std::ranges::count_if(state_->tracked, [](const State::Entry& entry) { return entry.second.is_pending(); }));
}

}  // namespace ecsnap
