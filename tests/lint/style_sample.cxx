// Shows that the rules of style.yaml can fail. Each marked line must be reported, and no other.
struct Text {
  ~Text();
};
Text text();
void act();
void other();
int number();

template <class T, class... Rest>
void in_a_template(T value, Rest... rest) {
  value ? value.first() : value.second();  // refused
  value.first(), value.second();           // refused
  (rest.first(), ...);
}

struct Pair {
  void first();
  void second();
  explicit operator bool() const;
};
template void in_a_template(Pair, Pair, Pair);

int sample(bool which, int count) {
  which ? act() : other();                                   // refused
  which ? text() : Text();                                   // refused
  (void)(which ? number() : count);                          // refused
  if (count > 1) which ? number() : count;                   // refused
  for (int i = 0; i < count; ++i) which ? number() : count;  // refused
  count = (act(), number());                                 // refused
  for (int i = 0; i < count; ++i) act(), act();              // refused
  for (int i = 0, j = 0, k = 0; i < count; ++i, ++j, ++k) act();
  if (which ? count > 1 : count > 2) act();
  count = which ? number() : count;
  return which ? count : number();
}
