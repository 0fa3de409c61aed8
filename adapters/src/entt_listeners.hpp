// Tells a group's listeners from the game's, and sets the game's aside.
#pragma once

#include "entt_store.hpp"

namespace ecsnap::entt_adapter {

/// Whether a listener of the signal has this instance.
[[nodiscard]] bool is_heard_by(const SignalOps& ops, void* signal, const void* instance);
/// Whether the signal has a listener that is no group's.
[[nodiscard]] bool is_heard_by_game(const IRegistry& registry, const SignalOps& ops, void* signal);

/// The listeners that are muted now. It keeps its memory for the next time.
class MutedListeners {
 public:
  /// Takes from the pool's signals every listener but the groups'. If it throws, `unmute` still puts back all.
  void mute(const IRegistry& registry, const Signals& signals);
  /// Puts them back in their order, before any that were connected since.
  void unmute();

 private:
  struct Muted {
    const SignalOps* ops;
    void* signal;
    std::size_t end;  ///< Of its listeners in `aside_`.
  };

  std::vector<Muted> muted_;
  std::vector<Listener> aside_;
  std::vector<Listener> connected_;
};

}  // namespace ecsnap::entt_adapter
