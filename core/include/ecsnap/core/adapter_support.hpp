// Small things that an adapter's own code is likely to need. Unlike <ecsnap/core/errors.hpp>, it defines no macro for
// control flow, so a header that games include can use it.
#pragma once

#include "ecsnap/core/detail/attributes.hpp"
#include "ecsnap/core/detail/buffer.hpp"
#include "ecsnap/core/detail/component.hpp"
#include "ecsnap/core/detail/instructions.hpp"
#include "ecsnap/core/detail/scope_exit.hpp"
#include "ecsnap/core/detail/value_type.hpp"
#include "ecsnap/core/messages.hpp"

/// Before a function, asks that all its calls be inlined, or that it never be, where the compiler can be asked.
#define ECSNAP_FLATTEN ECSNAP_DETAIL_FLATTEN
#define ECSNAP_NOINLINE ECSNAP_DETAIL_NOINLINE

namespace ecsnap::adapter_support {

/// `split_version(id)` gives a stable id without its suffix, such as ".v2", and that version; 0 if it has none.
using detail::split_version;

/// `move_into(to, from)` moves one value over another, even of a type that cannot be assigned.
using detail::move_into;

/// `Holdable<T>` says whether a load can make and move a `T`. A transient type need not be.
using detail::Holdable;

/// `prefetch(address)` asks the processor to bring memory into its cache. Any address is safe.
using detail::prefetch;

/// Calls a plain loop, as the compiler has vectorised it for the best instructions that this processor has.
template <auto Loop, class... Arguments>
auto vectorised(Arguments... arguments) {
  return detail::vectorised<Loop>(detail::best_instructions(), arguments...);
}

/// `ScopeExit guard(action)` calls the function when the guard leaves scope, unless `dismiss` was called.
using detail::ScopeExit;

}  // namespace ecsnap::adapter_support
