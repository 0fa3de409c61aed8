#pragma once

#include <functional>
#include <vector>

#include "ecsnap/core/hook_call.hpp"

namespace ecsnap {

class Hooks;

namespace detail {

using Hook = std::function<Result<void>(const HookCall&)>;

struct HookLists {
  std::vector<Hook> before_save;
  std::vector<Hook> before_commit;
  std::vector<Hook> after_commit;
};

inline const HookLists& lists_of(const Hooks& hooks) noexcept;

}  // namespace detail

/// Functions of `(const HookCall&)` that return a `Result<void>` or nothing. They run once for each world, in the
/// order in which they were added, on the thread that saves or loads, and on several at once if several do. Add them
/// before other threads use the `Snapshotter`.
class Hooks {
 public:
  /// Before a save, a capture or a hash looks at the world. A failure fails that call.
  template <class Hook>
  Hooks& before_save(Hook hook) {
    return add(lists_.before_save, std::move(hook));
  }
  /// Once a load has been checked and migrated, while the world is still the old one. A failure stops the commit.
  template <class Hook>
  Hooks& before_commit(Hook hook) {
    return add(lists_.before_commit, std::move(hook));
  }
  /// Whenever the `before_commit` hooks have run, even if the commit then did not; see `HookCall::committed`. A
  /// failure after a commit is reported as `changed`, and does not stop the other hooks.
  template <class Hook>
  Hooks& after_commit(Hook hook) {
    return add(lists_.after_commit, std::move(hook));
  }

 private:
  friend const detail::HookLists& detail::lists_of(const Hooks& hooks) noexcept;

  template <class Hook>
  Hooks& add(std::vector<detail::Hook>& list, Hook hook) {
    list.emplace_back(
        [hook = std::move(hook)](const HookCall& call) mutable { return detail::call_for_result(hook, call); });
    return *this;
  }

  detail::HookLists lists_;
};

inline const detail::HookLists& detail::lists_of(const Hooks& hooks) noexcept { return hooks.lists_; }

}  // namespace ecsnap
