#pragma once

#include <cstddef>
#include <string>

namespace bench {

// One way to save one world and load it back. Only save() and load() are timed. Failures are thrown.
class Contender {
 public:
  virtual ~Contender() = default;

  // Returns the number of bytes saved.
  virtual std::size_t save() = 0;
  // For a side that loads over the world that it saved: changes that world, so that the load has work to undo.
  virtual void disturb() {}
  // Loads the last save, into a new world unless the row says otherwise.
  virtual void load() = 0;
  // How the loaded world differs from the saved one; empty when it does not.
  virtual std::string difference() const = 0;
  // Destroys the loaded world.
  virtual void discard() = 0;
};

}  // namespace bench
