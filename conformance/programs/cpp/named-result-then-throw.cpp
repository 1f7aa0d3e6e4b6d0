// reference: g++
#include "failing.h"

Ticket after(bool fails) { Ticket a(10); Ticket t(2); Commit c{fails}; return t; }
Ticket kept(bool fails) {
  Ticket t(3);
  try { Commit c{fails}; return t; } catch (int) { printf("still %d ", t.n); }
  return t;
}
Ticket dropped(bool fails) {
  Ticket t(4);
  try { Commit c{fails}; return t; } catch (int) { printf("still %d ", t.n); }
  throw 1;
}

int main() { both(after); both(kept); both(dropped); }
