#pragma once

namespace ecsnap::detail {

struct SharedHome;

/// Frees a shared object that a load made.
struct SharedDeleter {
  SharedHome* home;
  void operator()(const void* object) const noexcept;
};

}  // namespace ecsnap::detail
