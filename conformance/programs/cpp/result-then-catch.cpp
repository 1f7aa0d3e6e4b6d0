// reference: g++
#include "failing.h"

Ticket again(bool fails) {
  for (int attempt = 1;; ++attempt) {
    try { Commit c{fails && attempt < 3}; return Ticket(attempt); } catch (int) { printf("retry "); }
  }
}
Ticket outside(bool fails) {
  Commit c{fails};
  try { return Ticket(1); } catch (int) { printf("never "); }
  return Ticket(2);
}
Ticket handler(bool fails) {
  try { throw 'x'; } catch (char) { Commit c{fails}; return Ticket(5); }
}
Ticket whole(bool fails) try { Commit c{fails}; return Ticket(6); } catch (int) { return Ticket(7); }
Ticket sealed(bool fails) noexcept {
  try { Commit c{fails}; return Ticket(8); } catch (...) { return Ticket(9); }
}

int main() { both(again); both(outside); both(handler); both(whole); both(sealed); }
