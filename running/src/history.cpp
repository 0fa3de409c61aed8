#include "ecsnap/saves/history.hpp"

#include <algorithm>
#include <bit>

#include "history_frames.hpp"
#include "saves/state.hpp"
#include "worlds/load.hpp"

namespace ecsnap {

struct History::State {
  State(const detail::Registries& its_registries, const WorldRef& its_world, const HistoryOptions& options)
      : registries(its_registries),
        world(its_world),
        capacity(options.capacity),
        keeps_memory(!options.deltas),
        save_options{.allow_dropped = options.allow_dropped, .context = options.context},
        load_options{.context = options.context, .unknown_classes = UnknownPools::keep, .in_place = options.in_place},
        source(registries),
        load_budget(registries.limits),
        frames(options.deltas ? detail::make_delta_frames(registries.limits) : detail::make_whole_frames()) {}

  [[nodiscard]] std::size_t first_from(Tick tick) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(ticks, tick) - ticks.begin());
  }

  Result<Snapshot> get(Tick tick, bool lasting) {
    if (std::ranges::binary_search(ticks, tick)) return frames->get(first_from(tick), lasting);
    if (ticks.empty()) return detail::fail(ErrorCode::not_found, "the history has no tick ", tick, "; it is empty");
    return detail::fail(ErrorCode::not_found, "the history has no tick ", tick, "; its oldest is ", ticks.front(),
                        " and its newest ", ticks.back());
  }

  template <class Body>
  Result<void> alone(Body body) noexcept {
    return detail::guarded([&]() -> Result<void> {
      if (busy)
        return detail::fail(ErrorCode::invalid_argument, "a hook or a formatter used the history that called it");
      busy = true;
      const detail::ScopeExit end([&] { busy = false; });
      return body();
    });
  }

  const detail::Registries& registries;
  WorldRef world;
  std::size_t capacity;
  bool keeps_memory;
  SaveOptions save_options;
  LoadOptions load_options;
  detail::WorldSource source;
  detail::Budget load_budget;
  std::optional<detail::Load> load;
  std::uint64_t load_revision = 0;
  std::vector<Tick> ticks;  // In ascending order, one for each of the frames.
  std::unique_ptr<detail::IHistoryFrames> frames;
  Changes changes;
  bool busy = false;
};

History::History(const Snapshotter& snap, const WorldRef& world, const HistoryOptions& options)
    : state_(std::make_unique<State>(detail::state_of(snap).registries, world, options)) {}
History::History(History&& other) noexcept = default;
History& History::operator=(History&& other) noexcept = default;
History::~History() = default;

Result<void> History::capture(Tick tick) noexcept {
  State& state = *state_;
  return state.alone([&]() -> Result<void> {
    if (state.capacity == 0) return detail::fail(ErrorCode::invalid_argument, "HistoryOptions::capacity is 0");
    const std::size_t end = state.first_from(tick);
    const std::size_t first = end == state.capacity ? 1 : 0;
    state.ticks.reserve(std::bit_ceil(end - first + 1));
    ECSNAP_TRY(state.frames->add(first, end, [&state](detail::SnapshotData& data) {
      const detail::ScopeExit release([&] { state.source.release(); });
      return state.source.capture(detail::adapter_of(state.world), state.save_options, data);
    }));
    state.ticks.resize(state.first_from(tick));
    if (state.ticks.size() == state.capacity) state.ticks.erase(state.ticks.begin());
    state.ticks.push_back(tick);
    return {};
  });
}

Result<void> History::restore(Tick tick) noexcept {
  State& state = *state_;
  return state.alone([&]() -> Result<void> {
    ECSNAP_TRY_VALUE(held, state.get(tick, false));  // A copy, since a hook may clear the history.
    if (!state.load)
      state.load.emplace(state.registries, state.load_options, state.load_budget, detail::Load::Purpose::one_world);
    detail::Load& load = *state.load;
    // The pools that were kept may be those of a plugin that has gone since.
    if (std::exchange(state.load_revision, state.registries.revision()) != state.registries.revision()) load.recycle();
    const detail::ScopeExit recycle([&] {
      if (state.keeps_memory) {
        load.recycle();
      } else {
        state.load.reset();
      }
    });
    state.load_budget = detail::Budget(state.registries.limits);
    detail::SnapshotSource blocks(held, &state.load_budget);
    ECSNAP_TRY(load.stage(blocks, detail::adapter_of(state.world).native()));
    ECSNAP_TRY(load.commit(detail::adapter_of(state.world), Operation::restore));
    state.changes = std::move(load.staging().result.changes);
    return {};
  });
}

const Changes& History::changes() const noexcept { return state_->changes; }

Result<Snapshot> History::snapshot(Tick tick) noexcept {
  return detail::guarded([&] { return state_->get(tick, true); });
}

void History::clear() noexcept {
  state_->ticks.clear();
  state_->frames->clear(state_->busy);
}

bool History::contains(Tick tick) const noexcept { return std::ranges::binary_search(state_->ticks, tick); }

std::optional<History::Tick> History::oldest() const noexcept {
  return size() == 0 ? std::nullopt : std::optional(state_->ticks.front());
}

std::optional<History::Tick> History::newest() const noexcept {
  return size() == 0 ? std::nullopt : std::optional(state_->ticks.back());
}

std::optional<History::Tick> History::before(Tick tick) const noexcept {
  const std::size_t next = state_->first_from(tick);
  return next == 0 ? std::nullopt : std::optional(state_->ticks[next - 1]);
}

std::optional<History::Tick> History::after(Tick tick) const noexcept {
  const auto next = std::ranges::upper_bound(state_->ticks, tick);
  return next == state_->ticks.end() ? std::nullopt : std::optional(*next);
}

std::size_t History::size() const noexcept { return state_->ticks.size(); }
std::size_t History::capacity_bytes() const noexcept { return state_->frames->capacity_bytes(); }

}  // namespace ecsnap
