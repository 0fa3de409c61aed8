// One packet's way into a mirror: its records are read against the versions that they name, and the results are then
// compared with what the world was last given.
#include <algorithm>

#include "ecsnap/formatters/detail/scanner.hpp"
#include "mirror_state.hpp"
#include "snapshots/translator.hpp"
#include "worlds/entity_finder.hpp"

namespace ecsnap::detail {
namespace {

Entity remote_of(Subject subject, const EntityVersion& version) noexcept {
  return {static_cast<std::uint32_t>(subject - 1), version.generation};
}

const MirrorRow* row_in(std::span<const MirrorRow> rows, std::uint32_t pool) noexcept {
  const auto found = std::ranges::lower_bound(rows, pool, {}, &MirrorRow::pool);
  return found != rows.end() && found->pool == pool ? &*found : nullptr;
}

std::span<const Held::Target> targets_in(const Held& held, std::uint32_t pool) noexcept {
  return {std::ranges::lower_bound(held.targets, pool, {}, &Held::Target::pool),
          std::ranges::upper_bound(held.targets, pool, {}, &Held::Target::pool)};
}

class PacketApplier {
 public:
  explicit PacketApplier(MirrorState& state)
      : state_(state),
        world_(adapter_of(state.world)),
        budget_(state.options.limits.value_or(state.registries.limits)),
        commit_(state.registries, budget_, [this](Entity remote) { return local_after(remote); }) {}

  Result<MirrorUpdate> apply(ByteSpan bytes) {
    ECSNAP_TRY(state_.registries.check());
    ECSNAP_TRY_VALUE(packet, open_packet(bytes, budget_));
    head_ = packet.head;
    const std::optional<PacketHead>& newest = state_.newest;
    if ((newest && newest->stream != head_.stream) || head_.acknowledged > (newest ? newest->number : 0))
      return unused(PacketUse::unrelated);
    if (newest && head_.number <= newest->number) return unused(PacketUse::late);

    ECSNAP_TRY(declare(packet.declarations));
    ECSNAP_TRY(read_records(packet.records));
    if (lacks_base_) return unused(PacketUse::unrelated);
    state_.arriving = &next_;
    const ScopeExit end([&] { state_.arriving = nullptr; });
    ECSNAP_TRY_VALUE(finder, EntityFinder::of(world_, state_.table_room));
    ECSNAP_TRY_VALUE(ids, place_entities(finder));
    ECSNAP_TRY(hang_children(finder));
    for (auto& [subject, held] : next_.held)
      if (held.applied() != nullptr) ECSNAP_TRY(stage(subject, held));
    ECSNAP_TRY(check_memory());
    const Result<void> committed = commit_.commit(world_, ids, state_.options.context);
    if (committed || committed.error().code == ErrorCode::changed) take_in();
    if (!committed) return failure(committed.error());
    update_.tick = head_.tick;
    return std::move(update_);
  }

 private:
  struct Piece {
    Assembly* assembly;
    std::size_t first_unit;
    ByteSpan bytes;
  };

  [[nodiscard]] MirrorUpdate unused(PacketUse use) const {
    MirrorUpdate nothing;
    // Another source would take this mirror's tick for that of a packet of its own.
    if (use == PacketUse::late && state_.newest) nothing.tick = state_.newest->tick;
    nothing.use = use;
    return nothing;
  }

  [[nodiscard]] Entity local_after(Entity remote) const noexcept {
    return MirrorState::local_in(state_.find_next(remote.index + Subject{1}), remote);
  }

  Result<void> declare(std::vector<PoolDeclaration>& declarations) {
    if (std::exchange(state_.revision, state_.registries.revision()) != state_.registries.revision())
      for (auto& [number, known] : state_.tables.declared) known.pool.reset();
    for (PoolDeclaration& one : declarations) {
      const std::uint32_t number = one.number;
      if (const auto known = state_.tables.declared.find(number); known != state_.tables.declared.end()) {
        if (known->second.declaration != one) return malformed_packet();
        continue;
      }
      added_memory_ += sizeof(Declared) + one.id.size() + one.instance.size();
      if (!next_.declared.try_emplace(number, Declared{std::move(one)}).second) return malformed_packet();
    }
    return Budget(budget_.limits()).charge(Cost::pools, state_.tables.declared.size() + next_.declared.size());
  }

  Result<const MirroredPool*> pool_numbered(std::uint32_t number) {
    for (MirrorTables* tables : {&state_.tables, &next_}) {
      const auto found = tables->declared.find(number);
      if (found == tables->declared.end()) continue;
      std::optional<MirroredPool>& pool = found->second.pool;
      if (pool) return &*pool;
      ECSNAP_TRY_VALUE(own, MirroredPool::of(found->second.declaration, state_.registries.components));
      return &pool.emplace(std::move(own));
    }
    return malformed_packet();
  }

  Result<void> read_records(Cursor in) {
    for (Subject subject = 0; in.left() != 0 && !lacks_base_; ++subject) {
      subject += in.varint(last_subject);
      const std::uint64_t kind = in.varint();
      if (subject > last_subject || (subject == resources_subject && kind < record_kind::piece))
        return malformed_packet();
      const Held* before = state_.find(subject);
      ECSNAP_TRY(budget_.charge(Cost::entities, 1));
      Held& held = next_.held[subject];
      if (kind < record_kind::piece) {
        const std::uint32_t generation = in.varint32();
        const EntityVersion* last = before == nullptr ? nullptr : before->applied();
        if (kind == record_kind::left && last != nullptr && last->generation == generation) leaving_.insert(subject);
        continue;
      }
      if (before != nullptr) held = *before;
      ECSNAP_TRY(kind == record_kind::piece ? read_piece(in, held) : read_version(in, kind, head_.number, held));
    }
    if (!in.ok()) return malformed_packet();
    return {};
  }

  Result<void> read_version(Cursor& in, std::uint64_t kind, std::uint64_t number, Held& held) {
    if (kind < record_kind::whole || kind - record_kind::whole >= number) return malformed_packet();
    const std::uint64_t base_number = kind == record_kind::whole ? 0 : number - (kind - record_kind::whole);
    const auto base = std::ranges::find(held.versions, base_number, &Held::Version::number);
    lacks_base_ = base_number != 0 && base == held.versions.end();
    if (lacks_base_) return {};
    const auto generation =
        base_number != 0 ? base->state->generation : static_cast<std::uint32_t>(in.varint(Entity::any_generation - 1));
    const auto form_of = [&](std::uint32_t pool) -> Result<const RowForm*> {
      if (pool == objects_pool) return &objects_form_;
      return pool_numbered(pool).map([](const MirroredPool* known) { return &known->form; });
    };
    const std::string_view old_rows = base_number != 0 ? std::string_view(base->state->rows) : "";
    ECSNAP_TRY_VALUE(rows, take_row_edits(in, old_rows, std::cref(form_of), budget_));
    // The server's next base is this one, or a later one whose acknowledgement can still count.
    std::erase_if(held.versions, [&](const Held::Version& one) {
      return one.number < base_number || (one.number != base_number && one.number + packet_window <= number);
    });
    held.versions.push_back(
        {number, std::make_shared<const EntityVersion>(EntityVersion{generation, std::move(rows)})});
    held.assembly.reset();
    return {};
  }

  Result<void> read_piece(Cursor& in, Held& held) {
    const std::uint64_t number = head_.number - in.varint(head_.number - 1);
    const auto size = static_cast<std::size_t>(in.varint(SIZE_MAX / 2));
    const auto first = static_cast<std::size_t>(in.varint(size / piece_unit));
    const ByteSpan bytes = in.sized();
    const std::size_t end = first * piece_unit + bytes.size();
    if (!in.ok() || bytes.empty() || end > size || (end != size && end % piece_unit != 0)) return malformed_packet();
    if (!held.versions.empty() && number <= held.versions.back().number) return {};

    if (!held.assembly || held.assembly->number != number) {
      ECSNAP_TRY(budget_.charge(Cost::decoded_bytes, size));
      ECSNAP_TRY(Budget(budget_.limits()).charge(Cost::memory_bytes, state_.memory + (assembling_ += size)));
      const std::size_t units = (size + piece_unit - 1) / piece_unit;
      held.assembly =
          std::make_shared<Assembly>(Assembly{number, std::vector<std::byte>(size), std::vector<bool>(units), units});
    }
    if (held.assembly->record.size() != size) return malformed_packet();
    const Piece piece{held.assembly.get(), first, bytes};
    if (new_units(piece) != held.assembly->units_left) {
      pieces_.push_back(piece);
      return {};
    }
    // The assembly stays as it is, in case the packet fails.
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, size));
    std::vector<std::byte> record = held.assembly->record;
    std::ranges::copy(bytes, record.data() + first * piece_unit);
    Cursor whole(record);
    const std::uint64_t kind = whole.varint();
    ECSNAP_TRY(read_version(whole, kind, number, held));
    if (!lacks_base_ && !whole.finished()) return malformed_packet();
    return {};
  }

  static std::size_t new_units(const Piece& piece) noexcept {
    std::size_t count = 0;
    for (std::size_t i = 0; i * piece_unit < piece.bytes.size(); ++i)
      count += piece.assembly->arrived[piece.first_unit + i] ? 0 : 1;
    return count;
  }

  // Says which entities go and come, and adds those that refer to any of them.
  Result<NextIds> place_entities(const EntityFinder& finder) {
    std::vector<Subject> moved;
    std::vector<Subject> entering;
    for (auto& [subject, held] : next_.held) {
      if (subject == resources_subject) continue;
      const Held* before = state_.find(subject);
      const EntityVersion* last = before == nullptr ? nullptr : before->applied();
      const EntityVersion* now = held.applied();
      const bool goes = last != nullptr && (now == nullptr || now->generation != last->generation);
      if (goes) {
        (leaving_.contains(subject) ? update_.left : update_.destroyed)
            .push_back({before->local, remote_of(subject, *last)});
        if (finder.alive(before->local)) commit_.destroy(before->local);
      }
      // One that the client has destroyed itself comes again.
      const bool comes = now != nullptr && (last == nullptr || goes || !finder.alive(before->local));
      if (comes) entering.push_back(subject);
      if (goes || comes) moved.push_back(subject);
    }
    for (const Subject subject : moved) {
      const auto slot = static_cast<std::uint32_t>(subject - 1);
      const auto& all = state_.tables.referrers;
      for (auto one = all.lower_bound({slot, 0}); one != all.end() && one->first == slot; ++one) {
        const Held& referrer = state_.tables.held.at(one->second);
        if (one->second == resources_subject || finder.alive(referrer.local))
          next_.held.try_emplace(one->second, referrer);
      }
    }
    ECSNAP_TRY_VALUE(ids, world_.next_ids(entering.size(), state_.table_room));
    if (ids.ids.size() != entering.size() || ids.slot_count >= Entity::null_index)
      return fail(ErrorCode::limit, "the world has no slots left");
    for (std::size_t i = 0; i < entering.size(); ++i) {
      Held& held = next_.held[entering[i]];
      held.local = ids.ids[i];
      update_.entered.push_back({held.local, remote_of(entering[i], *held.applied())});
      next_.remotes.try_emplace(held.local, update_.entered.back().remote);
    }
    return std::move(ids);
  }

  // Entities are as of different ticks, so their parents can form a cycle that the server never had. The link that
  // would close one is left null, and is tried again with each packet.
  Result<void> hang_children(const EntityFinder& finder) {
    for (const Subject subject : state_.tables.unhung)
      if (const Held& child = state_.tables.held.at(subject); finder.alive(child.local))
        next_.held.try_emplace(subject, child);
    std::vector<std::pair<Subject, Entity>> links;
    for (auto& [subject, held] : next_.held) {
      ECSNAP_TRY_VALUE(parent, parent_in(held));
      const Held* before = state_.find(subject);
      const bool is_settled = before != nullptr && before->local == held.local && before->parent == parent;
      held.parent = is_settled ? parent : Entity{};
      if (parent && !is_settled) links.emplace_back(subject, parent);
    }
    for (const auto& [subject, parent] : links) {
      Entity above = parent;
      while (above && above.index + Subject{1} != subject) {
        ECSNAP_TRY(budget_.charge(Cost::work, work_cost::known_dead_reference));
        const Held* ancestor = state_.find_next(above.index + Subject{1});
        above = ancestor != nullptr ? ancestor->parent : Entity{};
      }
      if (above) next_.unhung.insert(subject);
      if (!above) next_.held[subject].parent = parent;
    }
    return {};
  }

  // Gives the server's handle, or null unless that entity is mirrored.
  Result<Entity> parent_in(const Held& held) {
    for (const MirrorRow& row : split_rows(held.applied() != nullptr ? std::string_view(held.applied()->rows) : "")) {
      if (row.pool == objects_pool) continue;
      ECSNAP_TRY_VALUE(pool, pool_numbered(row.pool));
      if (!pool->is_of_parents() || row.bytes.size() < sizeof(Entity)) continue;
      const Entity parent{load<std::uint32_t>(row.bytes.data()), load<std::uint32_t>(row.bytes.data() + 4)};
      if (!local_after(parent)) break;
      return remote_of(parent.index + Subject{1}, *state_.find_next(parent.index + Subject{1})->applied());
    }
    return Entity{};
  }

  Result<void> add_targets(ByteSpan row, const Schema& schema, std::uint32_t pool, std::vector<Held::Target>& targets) {
    if (!may_refer(schema)) return {};
    ValueReader in({budget_});
    Scanner scanner(schema, in);
    if (!open_row(row, schema, block_, in) || !scanner.pass_row()) return failure(in.take_error());
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, scanner.references().size() * memory_cost::dead_reference));
    for (const auto [kind, at] : scanner.references()) {
      const auto first = load<std::uint32_t>(at);
      if (kind == Kind::shared && first != 0) targets.push_back({pool, {}});
      if (kind == Kind::entity && first != Entity::null_index)
        targets.push_back({pool, {first, load<std::uint32_t>(at + 4)}});
    }
    return {};
  }

  Result<void> add_targets(const MirrorRow& row, bool is_of_resources, std::vector<Held::Target>& targets) {
    if (row.pool == objects_pool) {
      for (Cursor in(row.bytes); in.left() != 0;)
        ECSNAP_TRY(add_targets(in.sized(), objects_schema_, row.pool, targets));
      return {};
    }
    ECSNAP_TRY_VALUE(pool, pool_numbered(row.pool));
    if (pool->declared->resource != is_of_resources) return malformed_packet();
    return add_targets(row.bytes, pool->component->schema, row.pool, targets).map_error([&](const Error& error) {
      return error.within(name_of(pool->declared->key()));
    });
  }

  // A row is given again if it differs, or if one of its references leads elsewhere now.
  Result<void> stage(Subject subject, Held& held) {
    const Held* before = state_.find(subject);
    const bool stays = before != nullptr && before->applied() != nullptr && before->local == held.local;
    const std::vector<MirrorRow> old_rows = split_rows(stays ? std::string_view(before->applied()->rows) : "");
    const std::vector<MirrorRow> rows = split_rows(held.applied()->rows);
    const auto has_moved = [&](const Held::Target& target) {
      const Held* earlier = state_.find(target.remote.index + Subject{1});
      return MirrorState::local_in(earlier, target.remote) != local_after(target.remote);
    };
    const auto has_pointer = [&](std::uint32_t pool) {
      return std::ranges::count(targets_in(held, pool), Entity{}, &Held::Target::remote) != 0;
    };
    std::vector<std::uint32_t> given;
    held.targets.clear();
    for (const MirrorRow& row : rows) {
      const MirrorRow* old = row_in(old_rows, row.pool);
      const bool same = old != nullptr && text_of(old->bytes) == text_of(row.bytes);
      if (same) std::ranges::copy(targets_in(*before, row.pool), std::back_inserter(held.targets));
      if (!same) ECSNAP_TRY(add_targets(row, subject == resources_subject, held.targets));
      ECSNAP_TRY_VALUE(pool, row.pool == objects_pool ? Result<const MirroredPool*>() : pool_numbered(row.pool));
      const bool is_hung_anew = same && pool != nullptr && pool->is_of_parents() && before->parent != held.parent;
      if (!same || is_hung_anew || std::ranges::any_of(targets_in(held, row.pool), has_moved))
        given.push_back(row.pool);
    }
    if (before == nullptr || held.targets != before->targets) {
      retargeted_.push_back(subject);
      for (const Held::Target& target : held.targets)
        if (target.remote) next_.referrers.emplace(target.remote.index, subject);
    }
    const auto is_gone = [&](const MirrorRow& old) { return old.pool != objects_pool && !row_in(rows, old.pool); };
    if (stays && given.empty() && std::ranges::none_of(old_rows, is_gone)) return {};

    // The rows of one entity share its objects, so they are given together.
    const bool gives_objects =
        std::ranges::any_of(given, [&](std::uint32_t pool) { return pool == objects_pool || has_pointer(pool); });
    const MirrorRow* objects = gives_objects ? row_in(rows, objects_pool) : nullptr;
    ECSNAP_TRY(commit_.begin_entity(held.local, objects != nullptr ? objects->bytes : ByteSpan()));
    for (const MirrorRow& row : rows) {
      if (row.pool == objects_pool) continue;
      if (!std::ranges::binary_search(given, row.pool) && !(gives_objects && has_pointer(row.pool))) continue;
      ECSNAP_TRY_VALUE(pool, pool_numbered(row.pool));
      commit_.put(*pool, row.bytes, !pool->is_of_parents() || held.parent);
    }
    for (const MirrorRow& old : old_rows) {
      if (!is_gone(old)) continue;
      ECSNAP_TRY_VALUE(pool, pool_numbered(old.pool));
      commit_.remove(*pool);
    }
    update_.resources_changed |= subject == resources_subject;
    if (stays && subject != resources_subject)
      update_.changed.push_back({held.local, remote_of(subject, *held.applied())});
    return {};
  }

  Result<void> check_memory() {
    memory_ = state_.memory + added_memory_;
    std::uint64_t count = state_.tables.held.size();
    for (const auto& [subject, held] : next_.held) {
      const Held* before = state_.find(subject);
      memory_ = memory_ + held.memory() - (before == nullptr ? 0 : before->memory());
      count = count + (held.memory() != 0 ? 1 : 0) - (before == nullptr ? 0 : 1);
    }
    Budget whole(budget_.limits());
    return whole.charge(Cost::memory_bytes, memory_)
        .and_then([&] { return whole.charge(Cost::entities, count); })
        .map_error([](const Error& error) { return error.within("what the mirror holds"); });
  }

  void take_in() noexcept {
    MirrorTables& tables = state_.tables;
    for (const Piece& piece : pieces_) {
      Assembly& assembly = *piece.assembly;
      assembly.units_left -= new_units(piece);
      std::ranges::copy(piece.bytes, assembly.record.data() + piece.first_unit * piece_unit);
      for (std::size_t i = 0; i * piece_unit < piece.bytes.size(); ++i) assembly.arrived[piece.first_unit + i] = true;
    }
    for (const auto& [subject, held] : next_.held) {
      const auto before = tables.held.find(subject);
      if (before == tables.held.end()) continue;
      if (before->second.local != held.local) tables.remotes.erase(before->second.local);
      if (held.applied() == nullptr || std::ranges::binary_search(retargeted_, subject))
        for (const Held::Target& target : before->second.targets)
          tables.referrers.erase({target.remote.index, subject});
      tables.held.erase(before);
    }
    std::erase_if(next_.held, [](const auto& entry) { return entry.second.memory() == 0; });
    tables.held.merge(next_.held);
    tables.remotes.merge(next_.remotes);
    tables.referrers.merge(next_.referrers);
    tables.declared.merge(next_.declared);
    tables.unhung.swap(next_.unhung);
    state_.memory = memory_;
    state_.newest = head_;
  }

  MirrorState& state_;
  IWorldAdapter& world_;
  Budget budget_;
  MirrorCommit commit_;
  PacketHead head_;
  MirrorTables next_;
  MirrorUpdate update_;
  std::set<Subject> leaving_;
  std::vector<Subject> retargeted_;
  std::vector<Piece> pieces_;
  bool lacks_base_ = false;
  std::uint64_t assembling_ = 0;
  std::uint64_t added_memory_ = 0;
  std::uint64_t memory_ = 0;
  const RowForm objects_form_ = {};
  const Schema objects_schema_ = keyed_schema();
  Block block_;
};

}  // namespace

Result<MirrorUpdate> apply_packet(MirrorState& state, ByteSpan packet) {
  if (state.arriving != nullptr)
    return fail(ErrorCode::invalid_argument, "a hook or a listener gave a packet to the mirror that called it");
  return PacketApplier(state).apply(packet);
}

}  // namespace ecsnap::detail
