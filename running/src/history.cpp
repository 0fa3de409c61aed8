#include "ecsnap/saves/history.hpp"

#include <algorithm>
#include <bit>

#include "saves/state.hpp"
#include "worlds/load.hpp"

namespace ecsnap {

struct History::State {
  struct Frame {
    Tick tick;
    std::shared_ptr<detail::SnapshotData> data;
    bool shared = false;  ///< A user's `Snapshot` may hold it, so it is never filled again.
  };

  State(const detail::Registries& its_registries, const WorldRef& its_world, const HistoryOptions& options)
      : registries(its_registries),
        world(its_world),
        capacity(options.capacity),
        save_options{.allow_dropped = options.allow_dropped, .context = options.context},
        load_options{.context = options.context, .unknown_classes = UnknownPools::keep},
        source(registries),
        load_budget(registries.limits),
        load(registries, load_options, load_budget, detail::Load::Purpose::one_world) {}

  std::vector<Frame>::iterator first_from(Tick tick) {
    return std::ranges::lower_bound(frames, tick, {}, &Frame::tick);
  }

  Result<Frame*> find(Tick tick) {
    if (const auto found = first_from(tick); found != frames.end() && found->tick == tick) return &*found;
    if (frames.empty()) return detail::fail(ErrorCode::not_found, "the history has no tick ", tick, "; it is empty");
    return detail::fail(ErrorCode::not_found, "the history has no tick ", tick, "; its oldest is ", frames.front().tick,
                        " and its newest ", frames.back().tick);
  }

  void drop(std::vector<Frame>::iterator first, std::vector<Frame>::iterator last) noexcept {
    for (auto frame = first; frame != last; ++frame)
      if (!frame->shared) idle.push_back(std::move(frame->data));
    frames.erase(first, last);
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
  SaveOptions save_options;
  LoadOptions load_options;
  detail::WorldSource source;
  detail::Budget load_budget;
  detail::Load load;
  std::uint64_t load_revision = 0;
  std::vector<Frame> frames;                                // In the order of their ticks.
  std::vector<std::shared_ptr<detail::SnapshotData>> idle;  // With room for every buffer.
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
    if (state.idle.empty()) {
      const std::size_t room = std::bit_ceil(state.frames.size() + 1);
      state.frames.reserve(room);
      state.idle.reserve(room);
      state.idle.push_back(std::make_shared<detail::SnapshotData>());
    }
    {
      const detail::ScopeExit release([&] { state.source.release(); });
      ECSNAP_TRY(state.source.capture(detail::adapter_of(state.world), state.save_options, *state.idle.back()));
    }
    State::Frame frame{tick, std::move(state.idle.back())};
    state.idle.pop_back();
    state.drop(state.first_from(tick), state.frames.end());
    if (state.frames.size() == state.capacity) state.drop(state.frames.begin(), state.frames.begin() + 1);
    state.frames.push_back(std::move(frame));
    return {};
  });
}

Result<void> History::restore(Tick tick) noexcept {
  State& state = *state_;
  return state.alone([&]() -> Result<void> {
    ECSNAP_TRY_VALUE(frame, state.find(tick));
    // The pools that were kept may be those of a plugin that has gone since.
    if (std::exchange(state.load_revision, state.registries.revision()) != state.registries.revision())
      state.load.recycle();
    const detail::ScopeExit recycle([&] { state.load.recycle(); });
    state.load_budget = detail::Budget(state.registries.limits);
    const Snapshot held(frame->data);  // A hook may clear the history.
    detail::SnapshotSource blocks(held, &state.load_budget);
    ECSNAP_TRY(state.load.stage(blocks, detail::adapter_of(state.world).native()));
    return state.load.commit(detail::adapter_of(state.world), Operation::restore);
  });
}

Result<Snapshot> History::snapshot(Tick tick) noexcept {
  return detail::guarded([&]() -> Result<Snapshot> {
    ECSNAP_TRY_VALUE(frame, state_->find(tick));
    frame->shared = true;
    return Snapshot(frame->data);
  });
}

// A hook may call this while a frame is being filled or read, so then the frames are not used again.
void History::clear() noexcept {
  if (state_->busy) {
    state_->frames.clear();
  } else {
    state_->drop(state_->frames.begin(), state_->frames.end());
  }
}

bool History::contains(Tick tick) const noexcept {
  return std::ranges::binary_search(state_->frames, tick, {}, &State::Frame::tick);
}

std::optional<History::Tick> History::oldest() const noexcept {
  return size() == 0 ? std::nullopt : std::optional(state_->frames.front().tick);
}

std::optional<History::Tick> History::newest() const noexcept {
  return size() == 0 ? std::nullopt : std::optional(state_->frames.back().tick);
}

std::optional<History::Tick> History::before(Tick tick) const noexcept {
  const auto next = state_->first_from(tick);
  return next == state_->frames.begin() ? std::nullopt : std::optional(std::prev(next)->tick);
}

std::optional<History::Tick> History::after(Tick tick) const noexcept {
  const auto next = std::ranges::upper_bound(state_->frames, tick, {}, &State::Frame::tick);
  return next == state_->frames.end() ? std::nullopt : std::optional(next->tick);
}

std::size_t History::size() const noexcept { return state_->frames.size(); }

std::size_t History::capacity_bytes() const noexcept {
  std::size_t total = 0;
  for (const State::Frame& frame : state_->frames) total += frame.data->lanes.capacity();
  for (const auto& data : state_->idle) total += data->lanes.capacity();
  return total;
}

}  // namespace ecsnap
