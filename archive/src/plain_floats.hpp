#pragma once

#include <cfenv>

namespace ecsnap::detail {

/// While it lasts, floats round to nearest and never trap, whatever the caller has set. It leaves no flag behind.
class PlainFloats {
 public:
  PlainFloats() noexcept {
    std::feholdexcept(&saved_);
    std::fesetround(FE_TONEAREST);
  }
  PlainFloats(const PlainFloats&) = delete;
  PlainFloats& operator=(const PlainFloats&) = delete;
  ~PlainFloats() {
    std::fesetenv(&saved_);
    // MinGW's leaves the flags of the vector unit as they are.
    if (const int added = std::fetestexcept(FE_ALL_EXCEPT) & ~raised_; added != 0) std::feclearexcept(added);
  }

 private:
  int raised_ = std::fetestexcept(FE_ALL_EXCEPT);
  std::fenv_t saved_{};
};

}  // namespace ecsnap::detail
