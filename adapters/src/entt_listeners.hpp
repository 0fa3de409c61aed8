// Tells a group's listeners from the game's, and sets the game's aside.
#pragma once

#include "entt_store.hpp"

namespace ecsnap::entt_adapter {

/// Whether a listener of the signal has this instance.
[[nodiscard]] bool is_heard_by(const SignalOps& ops, void* signal, const void* instance);
/// Whether the signal has a listener that is neither a group's nor the adapter's own.
[[nodiscard]] bool is_heard_by_game(const IRegistry& registry, const SignalOps& ops, void* signal);

/// Has a pool tell the registry's state of each row that is added or replaced. Says whether it did so already.
bool listen_for_news(const Signals& signals);

/// Calls the listeners of one of the signals, as EnTT does.
void publish(const IRegistry& registry, const Signals& signals, void* Signals::*signal, std::uint64_t id);

/// The listeners that are muted now. It keeps its memory for the next time.
class MutedListeners {
 public:
  enum class Whose : std::uint8_t { the_games, all };

  /// Takes listeners from the pool's signals. If it throws, `unmute` still puts back all.
  void mute(const IRegistry& registry, const Signals& signals, Whose whose = Whose::the_games);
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
