#include "mirror_state.hpp"
#include "saves/state.hpp"

namespace ecsnap {
namespace detail {

std::uint64_t Held::memory() const noexcept {
  constexpr std::uint64_t each_entity = 256;
  constexpr std::uint64_t each_part = 96;
  if (versions.empty() && !assembly) return 0;
  std::uint64_t size = each_entity + each_part * (versions.size() + targets.size());
  for (const Version& one : versions) size += one.state->rows.size();
  return size + (assembly ? assembly->record.size() : 0);
}

Entity MirrorState::local_in(const Held* held, Entity remote) noexcept {
  const EntityVersion* version = held == nullptr || !remote ? nullptr : held->applied();
  const bool is_it =
      version != nullptr && (remote.generation == version->generation || remote.generation == Entity::any_generation);
  return is_it ? held->local : Entity{};
}

const Held* MirrorState::find(Subject subject) const noexcept {
  const auto found = tables.held.find(subject);
  return found == tables.held.end() ? nullptr : &found->second;
}

const Held* MirrorState::find_next(Subject subject) const noexcept {
  if (arriving != nullptr)
    if (const auto found = arriving->held.find(subject); found != arriving->held.end()) return &found->second;
  return find(subject);
}

}  // namespace detail

struct Mirror::State : detail::MirrorState {};

Mirror::Mirror(const Snapshotter& snap, const WorldRef& world, const MirrorOptions& options)
    : state_(std::make_unique<State>(State{{detail::state_of(snap).registries, world, options}})) {}
Mirror::Mirror(Mirror&& other) noexcept = default;
Mirror& Mirror::operator=(Mirror&& other) noexcept = default;
Mirror::~Mirror() = default;

Result<MirrorUpdate> Mirror::apply(std::span<const std::byte> packet) noexcept {
  return detail::guarded([&] { return detail::apply_packet(*state_, packet); });
}

Entity Mirror::local(Entity remote_entity) const noexcept {
  return State::local_in(state_->find_next(remote_entity.index + detail::Subject{1}), remote_entity);
}

Entity Mirror::remote(Entity local_entity) const noexcept {
  for (const detail::MirrorTables* tables : {&std::as_const(state_->tables), state_->arriving}) {
    if (tables == nullptr) continue;
    if (const auto found = tables->remotes.find(local_entity); found != tables->remotes.end()) return found->second;
  }
  return {};
}

std::vector<Mirrored> Mirror::entities() const {
  std::vector<Mirrored> all;
  for (const auto& [subject, held] : state_->tables.held)
    if (held.local) all.push_back({held.local, {static_cast<std::uint32_t>(subject - 1), held.applied()->generation}});
  return all;
}

}  // namespace ecsnap
