#pragma once

#include <ecsnap/ecsnap.hpp>
#include <string>

namespace pets {

struct Pet {
  std::string name;
  ecsnap::Entity owner;
};
ECSNAP_FIELDS(Pet, name, owner);

}  // namespace pets
