// Never built: mistaken.cmake compiles it with each mistake in turn.
#include <ecsnap/formatters/standard_types.hpp>

struct Player {
  int level;
  float health;
  std::string name;
};
class Account {
  [[maybe_unused]] int secret_gold_ = 0;
};

#if defined(TYPO)
ECSNAP_FIELDS(Player, level, helth, name);
#elif defined(PRIVATE)
ECSNAP_FIELDS(Account, secret_gold_);
#elif defined(FORGOTTEN)
ECSNAP_FIELDS(Player, level, name);
#elif defined(ENUMERATION)
enum class Mood { calm, merry };
ECSNAP_FIELDS(Mood, calm, merry);
#endif
