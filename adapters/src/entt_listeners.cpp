#include "entt_listeners.hpp"

#include <algorithm>

namespace ecsnap::entt_adapter {
namespace {

constexpr char news_instance = 0;

bool is_the_games(const IRegistry& registry, const Listener& listener) {
  for (std::size_t group = 0; group < registry.group_count(); ++group)
    if (registry.group_handler(group) == listener.instance) return false;
  return listener.instance != &news_instance;
}

}  // namespace

bool listen_for_news(const Signals& signals) {
  bool was_listening = true;
  for (void* const signal : {signals.construction, signals.update}) {
    if (is_heard_by(*signals.ops, signal, &news_instance)) continue;
    signals.ops->add(signal, signals.ops->news_listener(&news_instance));
    was_listening = false;
  }
  return was_listening;
}

bool is_heard_by(const SignalOps& ops, void* signal, const void* instance) {
  for (std::size_t i = 0; i < ops.size(signal); ++i)
    if (ops.at(signal, i).instance == instance) return true;
  return false;
}

bool is_heard_by_game(const IRegistry& registry, const SignalOps& ops, void* signal) {
  for (std::size_t i = 0; i < ops.size(signal); ++i)
    if (is_the_games(registry, ops.at(signal, i))) return true;
  return false;
}

void publish(const IRegistry& registry, const Signals& signals, void* Signals::*signal, std::uint64_t id) {
  // A listener may disconnect itself, or others.
  for (std::size_t i = signals.ops == nullptr ? 0 : signals.ops->size(signals.*signal); i-- != 0;)
    if (i < signals.ops->size(signals.*signal))
      signals.ops->call(signals.ops->at(signals.*signal, i), registry.registry, id);
}

void MutedListeners::mute(const IRegistry& registry, const Signals& signals, Whose whose) {
  if (signals.ops == nullptr) return;
  const SignalOps& ops = *signals.ops;
  for (void* const signal : {signals.construction, signals.update, signals.destruction}) {
    if (whose == Whose::the_games && !is_heard_by_game(registry, ops, signal)) continue;
    const std::size_t first = aside_.size();
    for (std::size_t i = 0; i < ops.size(signal); ++i) aside_.push_back(ops.at(signal, i));
    muted_.push_back({&ops, signal, aside_.size()});
    ops.clear(signal);
    for (const Listener& listener : std::span(aside_).subspan(first))
      if (whose == Whose::the_games && !is_the_games(registry, listener)) ops.add(signal, listener);
  }
}

// This allocates only if a listener was connected meanwhile.
void MutedListeners::unmute() {
  std::size_t first = 0;
  for (const auto& [ops, signal, end] : muted_) {
    const std::span<const Listener> before = std::span(aside_).first(end).subspan(std::exchange(first, end));
    connected_.clear();
    for (std::size_t i = 0; i < ops->size(signal); ++i) {
      const Listener now = ops->at(signal, i);
      if (std::ranges::find(before, now.delegate, &Listener::delegate) == before.end()) connected_.push_back(now);
    }
    ops->clear(signal);
    for (const Listener& listener : before) ops->add(signal, listener);
    for (const Listener& listener : connected_) ops->add(signal, listener);
  }
  muted_.clear();
  aside_.clear();
}

}  // namespace ecsnap::entt_adapter
