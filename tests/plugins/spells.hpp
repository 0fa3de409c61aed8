// Classes of the game's, which a plugin makes with its own copy of their code.
#pragma once

#include <ecsnap/ecsnap.hpp>
#include <memory>

namespace spells {

struct Spell {
  virtual ~Spell() = default;
};
struct Bolt : Spell {
  int power = 0;
};
ECSNAP_FIELDS(Bolt, power);
/// Is never registered.
struct ForkedBolt final : Bolt {};

struct Wand {
  std::shared_ptr<Spell> spell;
};
ECSNAP_FIELDS(Wand, spell);

}  // namespace spells
